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

# Importing these does nothing that belongs to one run. `random` reseeds itself in a fork.
INERT_MODULES = (
    " __future__ argparse array bisect cmath collections copy dataclasses decimal enum"
    " fractions functools heapq io itertools json math operator os queue random re"
    " statistics string sys threading time typing "
)


def leading_imports(source: bytes) -> "list[str]":
    """The inert modules that the script imports before it does anything else."""
    names: list[str] = []
    lines = iter(source.decode("latin-1").replace("\r", "\n").split("\n"))
    for line in lines:
        if line.startswith('"""'):
            line = line[3:]
            while '"""' not in line:
                line = next(lines, '"""!')
            if line.partition('"""')[2].strip() or '\\"""' in line:
                break
            continue
        code = line.partition("#")[0]
        words = code.split()
        if not words:
            continue
        if words[0] not in ("import", "from") or ";" in code or "\\" in code:
            break
        parts = code[len("import") :].split(",") if words[0] == "import" else words[1:2]
        for part in parts:
            name = part.split()[0]
            if f" {name} " not in INERT_MODULES:
                return names
            names.append(name)
    return names


def import_ahead(script: str) -> None:
    loaded = set(sys.modules)
    with open(script, "rb") as file:
        for name in leading_imports(file.read()):
            __import__(name)
    new = set(sys.modules) - loaded
    if new and any(
        name.partition(".")[0] in new for name in os.listdir(os.path.dirname(script))
    ):
        raise ImportError("a file of the program takes the place of a module")


def hold(script: str) -> None:
    path = sys.path[:]
    # PyPy has put the script's folder there already.
    sys.path[:] = [folder for folder in path if folder != os.path.dirname(script)]
    import_ahead(script)
    microseconds = time.process_time() * 1e6
    with open("/proc/self/status", "rb") as status:
        peak = status.read().partition(b"VmHWM:")[2].split()[0]

    modules, finders = set(sys.modules), set(sys.path_importer_cache)

    def tidy() -> None:
        for name in set(sys.modules) - modules:
            del sys.modules[name]
        for folder in set(sys.path_importer_cache) - finders:
            del sys.path_importer_cache[folder]
        sys.path[:] = path

    sys.path.insert(0, os.path.dirname(__file__))
    __import__("judge_forks").serve(b"ready %d %s" % (microseconds, peak), tidy, HOOKS)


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
    sys.path.remove(own)
    sys.path_importer_cache.pop(own, None)
    del sys.modules[__name__]


HOOKS: "list[Any]" = sys.path_hooks
HOOKS.insert(0, before_script)
step_aside()
# The one that this module hid. If there is none, `site` expects the error.
__import__("sitecustomize")
