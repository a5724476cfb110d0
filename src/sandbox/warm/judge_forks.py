"""Forks the interpreter for each run. The other end is server.rs."""

import _socket
import _thread
import _weakref
import atexit
import ctypes
import gc
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Standard error is a socket to the launcher, until a fork gets its own streams.
LAUNCHER = 2
LONGEST_ORDER = 1 << 16
PR_SET_PDEATHSIG, SIGKILL, RLIMIT_FSIZE, SECCOMP_SET_MODE_FILTER = 1, 9, 1, 1
# With more new objects than this, looking at them costs more than freeing them.
MOST_NEW_BLOCKS = 50_000


class Ending:
    """Skips freeing the interpreter, if the script ended well and nothing would notice.

    `atexit` drops this object once threads are joined and all its callbacks have run.
    """

    def __init__(self, leave: "Any") -> None:
        self.leave = leave
        self.streams = (sys.stdout, sys.stderr)
        self.main = sys.modules["__main__"]
        self.loader = self.main.__loader__
        gc.collect()
        self.promotions = self.count_promotions()
        self.blocks = sys.getallocatedblocks()

    def count_promotions(self) -> "list[int]":
        """While these stay the same, all new objects are in the young generations."""
        return [older["collections"] for older in gc.get_stats()[1:]]

    def ran_to_its_end(self) -> bool:
        """Python removes two names after the script, unless `SystemExit` ends it."""
        names = vars(self.main)
        return (
            sys.modules.get("__main__") is self.main
            and names.get("__loader__", self.loader) is not self.loader
            and "__file__" not in names
            and "__cached__" not in names
            and not hasattr(sys, "last_value")
        )

    def may_act_when_freed(self, thing: "Any") -> bool:
        if issubclass(type(thing), type):
            return "__del__" in vars(thing)
        callback = thing.__callback__
        # Abstract classes and weak sets only tidy their own tables.
        return not (
            callback is None
            or getattr(callback, "__module__", None) == "_weakrefset"
            or (type(callback) is type(len) and callback.__name__ == "_destroy")
        )

    def has_finalisers(self) -> bool:
        new = gc.get_objects(0) + gc.get_objects(1)
        kinds = set(map(type, new)).difference((Ending, io.BytesIO, io.StringIO))
        if any(hasattr(kind, "__del__") or "Proxy" in kind.__name__ for kind in kinds):
            return True
        watched = {
            kind for kind in kinds if issubclass(kind, (type, _weakref.ReferenceType))
        }
        return any(self.may_act_when_freed(one) for one in new if type(one) in watched)

    def __del__(self) -> None:
        try:
            if (
                self.ran_to_its_end()
                and _thread._count() == 0
                # Only this module can move objects out of sight, or watch the collector.
                and "gc" not in sys.modules
                and sys.stdout is self.streams[0]
                and sys.stderr is self.streams[1]
                and sys.getallocatedblocks() - self.blocks < MOST_NEW_BLOCKS
                and self.count_promotions() == self.promotions
                and not self.has_finalisers()
            ):
                for stream in self.streams:
                    stream.flush()
                self.leave(0)
        except BaseException:  # noqa: BLE001
            # Python's own ending meets the same trouble, and reports it.
            return


class Server:
    def __init__(self) -> None:
        self.libc = ctypes.CDLL(None)
        # Looked up and made once, rather than in each fork.
        self.fork, self.syscall = self.libc.fork, self.libc.syscall
        self.prctl, self.setrlimit = self.libc.prctl, self.libc.setrlimit
        self.pair = ctypes.c_ulong * 2

    def receive(self, descriptor: int) -> "tuple[bytes, list[int]]":
        socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, descriptor)
        message, attached, _, _ = socket.recvmsg(LONGEST_ORDER, _socket.CMSG_SPACE(16))
        socket.detach()
        if not attached:
            os._exit(0)
        return message, memoryview(attached[0][2]).cast("i").tolist()

    def wait_for_run(self) -> int:
        """Returns only in a fork, with the socket that it alone shares with the launcher."""
        while True:
            _, (channel,) = self.receive(LAUNCHER)
            # The fork of a fork is an orphan, which the launcher adopts and can measure.
            between = self.fork()
            if between == 0:
                run = os.fork()
                if run == 0:
                    return channel
                os.write(channel, b"%d" % run)
                os._exit(0)
            if between < 0:
                os._exit(1)
            os.waitpid(between, 0)
            os.write(channel, b"adopted")
            os.close(channel)

    def become_run(self, channel: int) -> None:
        """Does what the launcher does to a program before `exec`."""
        order, descriptors = self.receive(channel)
        numbers, signal_filter, *arguments = order.split(b"\0")
        file_size, restrict_self, seccomp = map(int, numbers.split())
        word = ctypes.c_long
        failed = self.prctl(PR_SET_PDEATHSIG, word(SIGKILL))
        failed |= self.setrlimit(RLIMIT_FSIZE, self.pair(file_size, file_size))
        for ruleset in descriptors[3:]:
            failed |= self.syscall(word(restrict_self), word(ruleset), word(0))
        if signal_filter:
            code = bytes.fromhex(signal_filter.decode())
            buffer = ctypes.create_string_buffer(code)
            program = self.pair(len(code) // 8, ctypes.addressof(buffer))
            mode = word(SECCOMP_SET_MODE_FILTER)
            failed |= self.syscall(word(seccomp), mode, word(0), program)
        if failed:
            os._exit(1)
        for number, descriptor in enumerate(descriptors[:3]):
            os.dup2(descriptor, number)
        for descriptor in descriptors:
            os.close(descriptor)
        for argv in (sys.argv, getattr(sys, "orig_argv", [])):
            argv.extend(map(os.fsdecode, arguments))
        if "threading" in sys.modules:
            thread = sys.modules["threading"].main_thread()
            getattr(thread, "_set_native_id", int)()
        os.write(channel, b"confined")
        os.close(channel)


def serve(greeting: bytes, tidy: "Callable[[], None]", kept: object) -> None:
    """Returns only in a fork that is ready to run the script."""
    server = Server()
    # Nothing else may be left to hold it.
    atexit.register(type, kept)
    is_cpython = sys.implementation.name == "cpython"
    if is_cpython:
        tidy()
        # These versions are known to end as `Ending` expects.
        if (3, 8) <= sys.version_info < (3, 14):
            atexit.register(type, Ending(server.libc.exit))
    os.write(LAUNCHER, greeting)
    server.become_run(server.wait_for_run())
    if not is_cpython:
        # PyPy's `ctypes` would import itself again for each call.
        tidy()
