"""What a forked interpreter renews as it starts, and leaves out as it ends."""

import _thread
import _weakref
import atexit
import gc
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# These leave nothing in the C library's own buffers, which only a full ending flushes.
QUIET_PACKAGES = {*getattr(sys, "stdlib_module_names", ()), "numpy", "sortedcontainers"}


class Ending:
    """Skips freeing the interpreter, if the script ended well and nothing would notice.

    `atexit` drops this object once threads are joined and all its callbacks have run.
    """

    def __init__(self) -> None:
        self.leave = os._exit
        self.modules = set(sys.modules)
        self.streams = (sys.stdout, sys.stderr)
        self.main = sys.modules["__main__"]
        self.loader = self.main.__loader__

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

    def has_new_packages(self) -> bool:
        return len(sys.modules) != len(self.modules) and any(
            name.partition(".")[0] not in QUIET_PACKAGES or "ctypes" in name
            for name in sys.modules.keys() - self.modules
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

    def may_have_finalisers(self) -> bool:
        new = gc.get_objects(0) + gc.get_objects(1)
        kinds = set(map(type, new))
        # While this object is young, so are all that are newer.
        if Ending not in kinds:
            return True
        for kind in kinds - HARMLESS_KINDS:
            if hasattr(kind, "__del__") or "Proxy" in kind.__name__:
                return True
            if issubclass(kind, (type, _weakref.ReferenceType)) and any(
                self.may_act_when_freed(one) for one in new if type(one) is kind
            ):
                return True
        return False

    def __del__(self) -> None:
        try:
            if (
                self.ran_to_its_end()
                and _thread._count() == 0
                # Only this module can move objects out of sight, or watch the collector.
                and "gc" not in sys.modules
                and sys.stdout is self.streams[0]
                and sys.stderr is self.streams[1]
                and not self.has_new_packages()
                and not self.may_have_finalisers()
            ):
                for stream in self.streams:
                    stream.flush()
                self.leave(0)
        except BaseException:  # noqa: BLE001
            # Python's own ending meets the same trouble, and reports it.
            return


HARMLESS_KINDS = {Ending, io.BytesIO, io.StringIO, dict, list, set, tuple}
HARMLESS_KINDS |= {type(len), type(Ending.__del__)}


def prepare(kept: object) -> "list[Callable[[], object]]":
    """Returns what each fork must call, for what would be new in a cold start."""
    # Nothing else may be left to hold it.
    atexit.register(type, kept)
    renewals = [
        sys.modules[name].seed
        for name in ("random", "numpy.random")
        if name in sys.modules
    ]
    if "threading" in sys.modules:
        thread = sys.modules["threading"].main_thread()
        renewals.append(getattr(thread, "_set_native_id", int))
    # These versions are known to end as `Ending` expects.
    is_known = sys.implementation.name == "cpython" and sys.version_info < (3, 14)
    if is_known and sys.version_info >= (3, 8) and "scipy" not in sys.modules:
        gc.collect()
        atexit.register(type, Ending())
    return renewals


def take_arguments(arguments: bytes) -> None:
    for argv in (sys.argv, getattr(sys, "orig_argv", [])):
        argv.extend(map(os.fsdecode, arguments.split(b"\0")[:-1]))
