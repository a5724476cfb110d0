"""Forks the interpreter for each run. The other end is server.rs."""

import _socket
import atexit
import ctypes
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Standard error is a socket to the launcher, until a fork gets its own streams.
LAUNCHER = 2
LONGEST_ORDER = 1 << 16
PR_SET_PDEATHSIG, SIGKILL, RLIMIT_FSIZE, SECCOMP_SET_MODE_FILTER = 1, 9, 1, 1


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
    os.write(LAUNCHER, greeting)
    server.become_run(server.wait_for_run())
    if not is_cpython:
        # PyPy's `ctypes` would import itself again for each call.
        tidy()
