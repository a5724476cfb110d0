"""Calls a program's function, or runs tests on it, and writes what came of it as JSON.

The answer is never in this process: judge compares the value that is written.
"""

import io
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAMES = vars(sys.modules["__main__"])


def begin() -> None:
    """The program is a module, so its own tests do not run, and its prints are no answer."""
    NAMES["__name__"] = "submission"
    sys.modules["submission"] = sys.modules["__main__"]
    sys.stdout = sys.stderr
    # The case is no input. A warm interpreter runs this before there is one.
    sys.stdin = io.TextIOWrapper(io.BytesIO())


def read_case() -> str:
    return os.pread(0, os.fstat(0).st_size, 0).decode()


def plain(value: "Any") -> object:
    """Other numbers and numpy's arrays count as the plain values that they equal."""
    package = type(value).__module__.partition(".")[0]
    if package == "numpy":
        return value.tolist()
    if package in ("decimal", "fractions"):
        for number in (int(value), float(value)):
            if number == value:
                return number
    raise TypeError(f"an object of the class {type(value).__name__}")


def answer(value: object) -> None:
    try:
        line = json.dumps(value, default=plain)
    except (TypeError, ValueError, ArithmeticError) as error:
        line = f"<{error}>"
    rest = memoryview(b"\n%s\n" % line.encode())
    while rest:
        rest = rest[os.write(1, rest) :]


def with_integer_keys(argument: object) -> object:
    if isinstance(argument, dict):
        try:
            return {int(key): value for key, value in argument.items()}
        except ValueError:
            pass
    return argument


def call(name: str, has_integer_keys: bool) -> None:
    arguments = json.loads(read_case())
    if has_integer_keys:
        arguments = [with_integer_keys(argument) for argument in arguments]
    if hasattr(NAMES.get("Solution"), name):
        function = getattr(NAMES["Solution"](), name)
    elif name in NAMES:
        function = NAMES[name]
    else:
        raise NameError(f"the program has no function {name}")
    answer(function(*arguments))


def run_tests() -> None:
    tests = read_case()
    try:
        exec(compile(tests, "tests", "exec"), NAMES)  # noqa: S102
    except AssertionError as error:
        step = error.__traceback__
        while step and step.tb_next:
            step = step.tb_next
        if step is None or step.tb_frame.f_code.co_filename != "tests":
            raise
        answer(tests.split("\n")[step.tb_lineno - 1].strip())
    else:
        answer("passed")
