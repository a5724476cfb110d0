"""Holds an interpreter just before it opens its script, to be forked for each run.

The interpreter is started with the real command line, and finds this module as
`sitecustomize` on PYTHONPATH. Each fork returns from here, so Python itself runs the
script. The module is short because compiling it counts as the program's start-up.
"""

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Standard error is a socket to the launcher, whose end is server.rs.
LAUNCHER = 2
LONGEST_MESSAGE = 4000


def import_ahead(script: str) -> None:
    loaded = set(sys.modules)
    for name in os.read(LAUNCHER, LONGEST_MESSAGE).split()[1:]:
        __import__(name.decode())
    new = set(sys.modules) - loaded
    if new and any(
        name.partition(".")[0] in new for name in os.listdir(os.path.dirname(script))
    ):
        raise ImportError("a file of the program takes the place of a module")


def get_ready(script: str) -> "tuple[Any, list[Any], float]":
    path = sys.path[:]
    # PyPy has put the script's folder there already.
    sys.path[:] = [folder for folder in path if folder != os.path.dirname(script)]
    import_ahead(script)
    microseconds = time.process_time() * 1e6

    modules, finders = set(sys.modules), set(sys.path_importer_cache)
    sys.path.insert(0, os.path.dirname(__file__))
    forks = __import__("judge_forks")
    for name in set(sys.modules) - modules:
        del sys.modules[name]
    for folder in set(sys.path_importer_cache) - finders:
        del sys.path_importer_cache[folder]
    sys.path[:] = path
    return forks, forks.prepare(HOOKS), microseconds


def hold(script: str) -> None:
    forks, renewals, microseconds = get_ready(script)
    # With nothing for a fork to do here, it may be held later, as it opens the script.
    is_done = sys.implementation.name == "cpython" and not renewals
    state = "done" if is_done else "ready"
    os.write(LAUNCHER, f"{state} {microseconds:.0f} {' '.join(sys.modules)}".encode())
    # Otherwise the launcher holds it in this call, and each fork returns from it.
    arguments = os.read(LAUNCHER, LONGEST_MESSAGE)
    for renew in renewals:
        renew()
    if arguments.endswith(b"\0"):
        forks.take_arguments(arguments)


def before_script(path: str) -> None:
    """Python's last step before it opens a script is to ask whether it is an archive."""
    if [path] == sys.argv:
        # Python is going through the old list, which must neither change nor be freed.
        sys.path_hooks = [hook for hook in HOOKS if hook is not before_script]
        try:
            hold(path)
        except BaseException:  # noqa: BLE001
            os._exit(1)
    raise ImportError


def step_aside() -> None:
    """Leaves the paths as they would be without this module."""
    own, _, others = os.environ["PYTHONPATH"].partition(":")
    if others:
        os.environ["PYTHONPATH"] = others
    else:
        del os.environ["PYTHONPATH"]
    if os.environ.get("LD_BIND_NOW") == "judge":
        del os.environ["LD_BIND_NOW"]
    sys.path.remove(own)
    sys.path_importer_cache.pop(own, None)
    del sys.modules[__name__]


HOOKS: "list[Any]" = sys.path_hooks
HOOKS.append(before_script)
step_aside()
# The one that this module hid. If there is none, `site` expects the error.
__import__("sitecustomize")
