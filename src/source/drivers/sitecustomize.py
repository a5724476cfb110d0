"""For --ignore-prompts: `input` prints no prompt, and a last pause needs no line."""

from __future__ import annotations

import builtins
import sys

# Importing it would cost every run, and a student may have a `types.py`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType

read_line = builtins.input
has_paused = False


def is_pause(prompt: str, path: str, line: int) -> bool:
    """Whether a call only waits for a key. A loop that reads to the end needs its EOFError."""
    import ast

    words = prompt.lower().replace(",", " ").split()
    if {"press", "hit"} & set(words):
        return True
    try:
        with open(path, "rb") as source:
            tree = ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):
        return False
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    if not around or any(isinstance(node, (ast.For, ast.While)) for node in around):
        return False
    statement = around[-1]
    if not isinstance(statement, (ast.Expr, ast.Assign, ast.AnnAssign)):
        return False
    call = statement.value
    # As in `input().strip()`.
    while isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
        call = call.func.value
    if not isinstance(call, ast.Call) or getattr(call.func, "id", "") != "input":
        return False
    if isinstance(statement, ast.Expr):
        return True
    targets = (
        statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    )
    names = {getattr(target, "id", None) for target in targets}
    # A function that stands above may be called later.
    later = [node for node in ast.walk(tree) if getattr(node, "lineno", 0) >= line]
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.Lambda)) and node not in around:
            later.extend(ast.walk(node))
    return None not in names and not any(
        isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Load)
        and node.id in names
        for node in later
    )


def show_error(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Python's own report, without the frames of this file."""
    cause: BaseException | None = error
    while cause:
        step = cause.__traceback__
        while step:
            if step.tb_next and step.tb_next.tb_frame.f_globals is globals():
                step.tb_next = None
            step = step.tb_next
        cause = cause.__context__
    sys.__excepthook__(kind, error, trace)


def input(prompt: object = "", /) -> str:
    global has_paused
    try:
        return read_line()
    except Exception as error:
        caller = sys._getframe(1)
        if (
            isinstance(error, EOFError)
            and not has_paused
            and is_pause(str(prompt), caller.f_code.co_filename, caller.f_lineno)
        ):
            has_paused = True
            return ""
        if sys.excepthook is sys.__excepthook__:
            sys.excepthook = show_error
        raise


builtins.input = input
