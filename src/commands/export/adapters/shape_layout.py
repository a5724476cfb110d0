"""Reads an input by the layout of a shape: lists within lists, whose rows have fields.

Any white space separates tokens, but lines must break where the shape says.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import count
from typing import Any

# A part of the shape's JSON. A choice is its name, or a table from its name to its contents.
Json = Any
# A number, as a whole number of its field's last decimal place; a word; or None in a row of another form.
Value = Any

ROOT = 0
BLANKS = b" \t\n\r\f"
TOKEN = re.compile(rb"[ \t\r\f]*([^ \t\n\r\f]*)")
TOKENS = re.compile(rb"[^ \t\n\r\f]+")
NUMBER = re.compile(
    rb"-?(?:0|[1-9][0-9]{0,35})|-?(?:0|[1-9][0-9]{0,17})\.([0-9]{1,18})"
)


class Misfit(Exception):
    """How the input departs from the shape."""


def choice(json: Json) -> tuple[str, Json]:
    return (json, None) if isinstance(json, str) else next(iter(json.items()))


def divided(left: int, right: int) -> int:
    """Rounds towards zero."""
    return (
        0
        if right == 0
        else abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    )


def evaluate(
    expression: Json,
    decimals: int,
    value_of: Callable[[int], tuple[int, int]],
    place: int,
) -> int:
    """In units of the last of `decimals` places. `value_of` gives a field's digits and decimals."""
    kind, content = choice(expression)
    one: int = 10**decimals
    if kind != "Operation":
        digits, own = (
            (place, 0)
            if kind == "Place"
            else value_of(content)
            if kind == "Field"
            else content
        )
        return divided(digits * one, 10**own)
    operator, operands = content
    left, right = (
        evaluate(side, 0 if operator == "Raise" else decimals, value_of, place)
        for side in operands
    )
    if operator == "Raise":
        power: int = left ** min(abs(right), 200)
        return divided(one, power) if right < 0 else power * one
    if operator in ("Min", "Max"):
        return min(left, right) if operator == "Min" else max(left, right)
    if operator == "Multiply":
        return divided(left * right, one)
    if operator == "Divide":
        return divided(left * one, right)
    return left + right if operator == "Add" else left - right


class Input:
    """An input that has been read: a table for each list, and a column for each field."""

    def __init__(self, shape: Json, text: bytes) -> None:
        self.lists, self.fields = shape["lists"], shape["fields"]
        # For each row: the row that it lies in, its form, and its place there from 1.
        self.rows: list[list[tuple[int, int, int]]] = [[] for _ in self.lists]
        self.columns: list[list[Value]] = [[] for _ in self.fields]
        self.columns_of = [
            [
                column
                for column, field in zip(self.columns, self.fields)
                if field["list"] == own
            ]
            for own in range(len(self.lists))
        ]
        self.text, self.at, self.end = text, 0, len(text.rstrip(BLANKS))
        # A count must not make empty rows without end.
        self.empty_rows = len(text) + 1000
        self.read_row(ROOT, 0, 1)
        if self.at < self.end:
            raise self.expected("the end of the input")

    def decimals(self, field: int) -> int:
        kind, content = choice(self.fields[field]["kind"])
        return int(content["decimals"]["end"]) if kind == "Number" else 0

    def above(self, own: int, row: int, outer: int) -> int:
        """The row of the list `outer` that a row of the list `own` is, or lies in."""
        while own > outer:
            own, row = self.lists[own]["parent"], self.rows[own][row][0]
        return row

    def value(self, expression: Json, own: int, row: int, decimals: int) -> int:
        def value_of(field: int) -> tuple[int, int]:
            value = self.columns[field][
                self.above(own, row, self.fields[field]["list"])
            ]
            return len(value) if isinstance(
                value, bytes
            ) else value or 0, self.decimals(field)

        return evaluate(expression, decimals, value_of, self.rows[own][row][2])

    def expected(self, what: object) -> Misfit:
        line = self.text.count(b"\n", 0, self.at) + 1
        return Misfit(f"line {line}: expected {what}, found {self.peek()[:40]!r}")

    def rest_of_line(self) -> bytes:
        end = self.text.find(b"\n", self.at)
        return self.text[self.at : end if end >= 0 else None]

    def peek(self) -> bytes:
        token = TOKEN.match(self.text, self.at)
        assert token, "the pattern matches an empty text too"
        self.at = token.start(1)
        return token[1]

    def end_line(self) -> None:
        if self.peek():
            raise self.expected("the end of the line")
        self.at = min(len(self.text), self.at + 1)

    def read_word(self, name: str, alphabet: list[int] | None) -> bytes:
        is_rest_of_line = alphabet is not None and ord(" ") in alphabet
        starts_line = self.at == 0 or self.text[self.at - 1] == ord("\n")
        word = b"" if is_rest_of_line and starts_line else self.peek()
        if is_rest_of_line:
            word = self.rest_of_line()
        if not word or alphabet is not None and word.translate(None, bytes(alphabet)):
            raise self.expected(name)
        self.at += len(word)
        return word

    def read_number(self, name: str, decimals: Json) -> int:
        token = self.peek()
        number = NUMBER.fullmatch(token)
        places = len(number[1] or b"") if number else -1
        if not decimals["start"] <= places <= decimals["end"]:
            raise self.expected(name)
        self.at += len(token)
        return int(token.replace(b".", b"") + b"0" * (decimals["end"] - places))

    def read_field(self, field: int) -> None:
        name, (kind, content) = (
            self.fields[field]["name"],
            choice(self.fields[field]["kind"]),
        )
        if kind == "Word":
            self.columns[field][-1] = self.read_word(name, content["alphabet"])
        else:
            self.columns[field][-1] = self.read_number(name, content["decimals"])

    def read_row(self, own: int, parent: int, place: int) -> None:
        forms, form = self.lists[own]["forms"], 0
        if len(forms) > 1:
            keys = [bytes(parts[0]["Literal"]) for parts in forms]
            if self.peek() not in keys:
                raise self.expected(f"one of {keys}")
            form = keys.index(self.peek())
        self.rows[own].append((parent, form, place))
        for column in self.columns_of[own]:
            column.append(None)
        start = self.at
        for kind, content in map(choice, forms[form]):
            if kind == "Field":
                self.read_field(content)
            elif kind == "List":
                self.read_list(content, len(self.rows[own]) - 1)
            elif kind == "LineEnd":
                self.end_line()
            elif self.peek() == bytes(content):
                self.at += len(content)
            else:
                raise self.expected(bytes(content))
        self.empty_rows -= self.at == start
        if self.empty_rows < 0:
            raise self.expected("more")

    def leaves(self, last_line: list[list[int]] | None) -> bool:
        """Whether a list without a count ends here. Its last line is taken."""
        if last_line is None:
            return self.at >= self.end
        if TOKENS.findall(self.rest_of_line()) == list(map(bytes, last_line)):
            self.at += len(self.rest_of_line())
            self.end_line()
            return True
        if self.at >= self.end:
            raise self.expected(b" ".join(map(bytes, last_line)))
        return False

    def read_list(self, own: int, parent: int) -> None:
        kind, content = choice(self.lists[own]["length"])
        length = None
        if kind == "Counted":
            length = self.value(content, self.lists[own]["parent"], parent, 0)
            if length < 0:
                raise self.expected("a count that is not negative")
        elif kind == "RestOfLine":
            tokens = max(0, len(TOKENS.findall(self.rest_of_line())) - content)
            length = -(-tokens // len(self.lists[own]["forms"][0]))
        for place in count(1):
            if self.leaves(content) if length is None else place > length:
                return
            self.read_row(own, parent, place)
