"""Reads the arguments, calls the submission's method and prints the result."""

from __future__ import annotations

import importlib
import re
import sys
from typing import Any

NUMBER = re.compile(r"\s*(\S+)[ \t\r]*\n?")
LINE = re.compile(r"(.*)\n?")


class Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.source, self.at)
        if found is None:
            sys.exit("the input does not fit the signature")
        self.at = found.end()
        return found[1]

    def read(self, kind: str) -> object:
        if kind.endswith("[]"):
            return tuple(self.read(kind[:-2]) for _ in range(int(self.take(NUMBER))))
        if kind == "String":
            return self.take(LINE)
        return float(self.take(NUMBER)) if kind == "double" else int(self.take(NUMBER))


def text(kind: str, value: Any) -> str:
    if kind.endswith("[]"):
        items = [text(kind[:-2], item) for item in value]
        separator = "\n" if kind == "String[]" else " "
        return f"{len(items)}\n{separator.join(items)}" if items else "0"
    return f"{value:.12f}" if kind == "double" else str(value)


def main(class_name: str, method: str, returns: str, *parameters: str) -> None:
    reader = Reader(sys.stdin.read())
    arguments = [reader.read(kind) for kind in parameters]
    # TopCoder ignores what a method prints, so that goes to standard error.
    answer, sys.stdout = sys.stdout, sys.stderr
    solution = getattr(importlib.import_module("submission"), class_name)()
    print(text(returns, getattr(solution, method)(*arguments)), file=answer, flush=True)
