"""For --ignore-prompts: `input` prints no prompt, and a last pause needs no line."""

from __future__ import annotations

import builtins
import sys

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
    return not any(isinstance(node, (ast.For, ast.While)) for node in around) and any(
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and getattr(node.value.func, "id", "") == "input"
        for node in around
    )


def input(prompt: object = "", /) -> str:
    global has_paused
    try:
        return read_line()
    except EOFError:
        caller = sys._getframe(1)
        if has_paused or not is_pause(
            str(prompt), caller.f_code.co_filename, caller.f_lineno
        ):
            raise
        has_paused = True
        return ""


builtins.input = input
