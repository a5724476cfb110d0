"""Checks the facts of a shape. A fact about several rows holds within each list, not across tests."""

from __future__ import annotations

import graphlib
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from shape_layout import ROOT, Input, Json, Misfit, Value, choice

Edge = tuple[int, int]

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "Below": operator.lt,
    "AtMost": operator.le,
    "Equal": operator.eq,
    "AtLeast": operator.ge,
    "Above": operator.gt,
    "Differs": operator.ne,
}
# What a bound's limit becomes as the least value, and as the greatest.
LOWER = {"Equal": 0, "AtLeast": 0, "Above": 1}
UPPER = {"Equal": 0, "AtMost": 0, "Below": -1}


def size(value: Value) -> int:
    return len(value) if isinstance(value, bytes) else int(value)


def outline(word: bytes) -> bytes:
    return re.sub(rb"[a-zA-Z]+", b"a", re.sub(rb"[0-9]+", b"0", word))


def is_balanced(word: bytes) -> bool:
    awaited = []
    for byte in word:
        if byte in b"([{":
            awaited.append(b")]}"[b"([{".index(byte)])
        elif byte in b")]}" and (not awaited or awaited.pop() != byte):
            return False
    return not awaited


def is_prime(number: int) -> bool:
    """By the test of Miller and Rabin. No number from 2^64 on counts as one."""
    bases = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
    if not 2 <= number < 2**64 or any(number % base == 0 for base in bases):
        return number in bases
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    exponents = [(number - 1) >> shift for shift in range(1, twos + 1)]
    return all(
        pow(base, exponents[-1], number) == 1
        or any(pow(base, exponent, number) == number - 1 for exponent in exponents)
        for base in bases
    )


def leaves(expression: Json) -> Iterator[tuple[str, Json]]:
    kind, content = choice(expression)
    if kind == "Operation":
        for side in content[1]:
            yield from leaves(side)
    elif kind != "Number":
        yield kind, content


def written_decimals(expression: Json) -> int:
    kind, content = choice(expression)
    if kind == "Operation":
        return max(map(written_decimals, content[1]))
    return int(content[1]) if kind == "Number" else 0


def joins(edges: list[Edge]) -> int:
    """How many of the edges join vertices that the earlier ones left apart."""
    leaders: dict[int, int] = {}

    def leader(vertex: int) -> int:
        while leaders.setdefault(vertex, vertex) != vertex:
            leaders[vertex] = leaders[leaders[vertex]]
            vertex = leaders[vertex]
        return vertex

    joined = 0
    for edge in edges:
        one, other = map(leader, edge)
        leaders[one] = other
        joined += one != other
    return joined


def leads(edges: list[Edge], start: int, goal: int) -> bool:
    onwards: dict[int, list[int]] = {}
    for one, other in edges:
        onwards.setdefault(one, []).append(other)
    reached = [start]
    while reached and reached[-1] != goal:
        reached += onwards.pop(reached.pop(), [])
    return bool(reached)


def is_acyclic(edges: list[Edge]) -> bool:
    order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for start, end in edges:
        order.add(end, start)
    try:
        order.prepare()
    except graphlib.CycleError:
        return False
    return True


class Facts(Input):
    def __init__(self, shape: Json, text: bytes) -> None:
        super().__init__(shape, text)
        self.facts = shape["facts"]

    def occurrences(self, own: int) -> dict[int, list[int]]:
        """The rows of a list, by the row that they lie in, also where there are none."""
        known = self.lists[own]
        parents = enumerate(self.rows[known["parent"]])
        found: dict[int, list[int]] = {
            parent: [] for parent, (_, form, _) in parents if form == known["form"]
        }
        for row, (parent, _, _) in enumerate(self.rows[own]):
            found[parent].append(row)
        return found

    def bounds(self, fields: list[int]) -> list[Json]:
        own = (
            fact["rule"]
            for fact in self.facts
            if fact["fields"] in ([field] for field in fields)
        )
        return [content for kind, content in map(choice, own) if kind == "Bound"]

    def limits(
        self, bounds: list[Json], side: dict[str, int], own: int, row: int
    ) -> list[int]:
        wanted = (bound for bound in bounds if bound["relation"] in side)
        return [
            self.value(bound["limit"], own, row, 0) + side[bound["relation"]]
            for bound in wanted
        ]

    def span(self, ends: list[int], parent: int) -> int | None:
        """One less than the number of vertices that the bounds of an edge's two ends allow."""
        own = self.fields[ends[0]]["list"]

        def is_fixed(bound: Json) -> bool:
            return all(
                kind == "Field" and self.fields[field]["list"] != own
                for kind, field in leaves(bound["limit"])
            )

        lows, highs = [], []
        for end in ends:
            fixed = list(filter(is_fixed, self.bounds([end])))
            lows += sorted(
                self.limits(fixed, LOWER, self.lists[own]["parent"], parent)
            )[-1:]
            highs += sorted(
                self.limits(fixed, UPPER, self.lists[own]["parent"], parent)
            )[:1]
        return max(highs) - min(lows, default=1) if highs else None

    def holds_of_graph(
        self, rule: str, ends: list[int], parent: int, edges: list[Edge]
    ) -> bool:
        if rule == "Simple":
            return len(
                {frozenset(edge) for edge in edges if edge[0] != edge[1]}
            ) == len(edges)
        if rule == "Acyclic":
            return is_acyclic(edges)
        needed = self.span(ends, parent)
        return (
            needed is not None
            and joins(edges) >= needed
            and (rule == "Connected" or len(edges) == needed)
        )

    def holds_in_list(self, fact: Json, parent: int, rows: list[int]) -> bool:
        fields, (rule, content) = fact["fields"], choice(fact["rule"])
        present = [row for row in rows if self.columns[fields[0]][row] is not None]
        values = [self.columns[fields[0]][row] for row in present]
        own, decimals = self.fields[fields[0]]["list"], self.decimals(fields[0])

        def keeps(value: int, bound: Json) -> bool:
            is_throughout = rule == "Sum" and content["is_throughout"]
            outer = ROOT if is_throughout else self.lists[own]["parent"]
            limit = self.value(bound["limit"], outer, parent, decimals)
            return bool(RELATIONS[bound["relation"]](value, limit))

        if rule == "Sum":
            terms = (self.value(content["term"], own, row, decimals) for row in present)
            return keeps(sum(terms), content["bound"])
        if rule == "Row":
            which, bound = content
            kept = [keeps(size(value), bound) for value in values]
            return (
                any(kept)
                if which == "Some"
                else all(kept[:1] if which == "First" else kept[-1:])
            )
        if rule == "Letters":
            return keeps(b"".join(values).count(content["letter"]), content["bound"])
        if rule == "EveryValue":
            counts, span = Counter(values), self.span(fields, parent)
            times = content and self.value(
                content, self.lists[own]["parent"], parent, 0
            )
            return span == len(counts) - 1 and (
                content is None or set(counts.values()) <= {times}
            )
        if rule == "Count":
            limit = self.value(content["limit"], self.lists[own]["parent"], parent, 0)
            return bool(RELATIONS[content["relation"]](len(values), limit))
        if rule == "Changing":
            return all(map(operator.ne, values, values[1:]))
        if rule == "OnceInAll":
            return b"".join(values).count(content) == 1
        if rule == "Border":
            outer = (
                word for row, word in zip(present, values) if row in (rows[0], rows[-1])
            )
            return set(
                b"".join([*outer, *(word[:1] + word[-1:] for word in values)])
            ) <= {content}
        if rule == "Sorted":
            ordered = values[::-1] if content["is_downward"] else values
            return all(
                map(
                    operator.lt if content["is_strict"] else operator.le,
                    ordered,
                    ordered[1:],
                )
            )
        if rule == "Permutation":
            constant = [
                bound
                for bound in self.bounds(fields)
                if not any(leaves(bound["limit"]))
            ]
            low = max(self.limits(constant, LOWER, 0, 0), default=1)
            return sorted(values) == list(range(low, low + len(values)))
        tuples: list[Any] = [
            tuple(self.columns[field][row] for field in fields) for row in present
        ]
        if rule in ("Distinct", "DistinctThroughout"):
            return len(set(tuples)) == len(tuples)
        if rule == "Path":
            start, goal = (
                self.value(end, self.lists[own]["parent"], parent, 0) for end in content
            )
            return leads(tuples, start, goal)
        return self.holds_of_graph(rule, fields, parent, tuples)

    def holds_of_matrices(self, rule: str, field: int) -> bool:
        own = self.fields[field]["list"]
        cells = self.occurrences(own)
        for lines in self.occurrences(self.lists[own]["parent"]).values():
            matrix = [
                tuple(self.columns[field][cell] for cell in cells.get(line, []))
                for line in lines
            ]
            if any(len(line) != len(matrix) for line in matrix):
                return False
            if rule == "Symmetric" and matrix != list(zip(*matrix)):
                return False
            if rule == "ZeroDiagonal" and any(
                line[at] != 0 for at, line in enumerate(matrix)
            ):
                return False
        return True

    def holds_of_cells(self, grid: int, rule: Json) -> bool:
        lines = self.fields[grid]["list"]
        test, grids = self.lists[lines]["parent"], self.occurrences(lines)
        named = (field for own in rule["place"] for _, field in leaves(own))
        picking = max([test, *(self.fields[field]["list"] for field in named)])
        for row in range(len(self.rows[picking])):
            line, at = (self.value(own, picking, row, 0) for own in rule["place"])
            rows = grids.get(self.above(picking, row, test), [])
            word = self.columns[grid][rows[line - 1]] if 0 < line <= len(rows) else b""
            if (
                not 0 < at <= len(word)
                or (word[at - 1] == rule["letter"]) != rule["is_equal"]
            ):
                return False
        return True

    def test_of_comparison(
        self, own: int, claim: Json, condition: Json
    ) -> Callable[[int, Value], Any]:
        sides = [
            one[side] for one in (claim, condition) if one for side in ("left", "right")
        ]
        named = (
            field for side in sides for kind, field in leaves(side) if kind == "Field"
        )
        decimals = max(*map(self.decimals, named), *map(written_decimals, sides))

        def meets(comparison: Json, row: int) -> Any:
            left, right = (
                self.value(comparison[side], own, row, decimals)
                for side in ("left", "right")
            )
            return RELATIONS[comparison["relation"]](left, right)

        return lambda row, _: (
            condition and not meets(condition, row) or meets(claim, row)
        )

    def test_of_value(
        self, field: int, rule: str, content: Json
    ) -> Callable[[int, Value], Any] | None:
        """For a rule that holds of each value, given its row."""
        own, decimals = self.fields[field]["list"], self.decimals(field)
        if rule == "Bound":
            relation, limit = RELATIONS[content["relation"]], content["limit"]
            if any(leaves(limit)):
                return lambda row, value: relation(
                    size(value), self.value(limit, own, row, decimals)
                )
            constant = self.value(limit, 0, 0, decimals)
            return lambda _, value: relation(size(value), constant)
        if rule == "Compare":
            return self.test_of_comparison(own, content["claim"], content["condition"])
        if rule == "Multiple":
            return lambda row, value: (
                size(value) % (self.value(content, own, row, 0) or size(value) * 2 or 1)
                == 0
            )
        if rule == "Letters" and not content["is_in_all"]:
            bound = content["bound"]
            return lambda row, value: RELATIONS[bound["relation"]](
                value.count(content["letter"]), self.value(bound["limit"], own, row, 0)
            )
        if rule in ("Among", "NotAmong"):
            source = self.fields[content]["list"]
            known = {
                (row[0], value)
                for row, value in zip(self.rows[source], self.columns[content])
            }
            return lambda row, value: (
                ((self.above(own, row, self.lists[source]["parent"]), value) in known)
                == (rule == "Among")
            )
        words = list(map(bytes, content)) if rule in ("OneOf", "Like") else []
        tests: dict[str, Callable[[int, Value], Any]] = {
            "Even": lambda _, value: size(value) % 2 == 0,
            "NoLeading": lambda _, value: value[0] != content,
            "UpToPowerOfTen": lambda _, value: (
                re.fullmatch(rb"0|[1-9][0-9]*", value)
                and (len(value) <= content or value == b"1" + b"0" * content)
            ),
            "Unlike": lambda row, value: (
                value
                != self.columns[content][
                    self.above(own, row, self.fields[content]["list"])
                ]
            ),
            "Beside": lambda row, value: RELATIONS[content[0]](
                size(value), size(self.columns[content[1]][row])
            ),
            "Prime": lambda _, value: is_prime(value),
            "Odd": lambda _, value: size(value) % 2 == 1,
            "OneOf": lambda _, value: value in words,
            "Like": lambda _, value: outline(value) in map(outline, words),
            "Once": lambda _, value: value.count(content) == 1,
            "Balanced": lambda _, value: is_balanced(value),
            "After": lambda row, value: value > self.columns[content][row],
        }
        return tests.get(rule)

    def holds(self, fact: Json) -> bool:
        field, (rule, content) = fact["fields"][0], choice(fact["rule"])
        test = self.test_of_value(field, rule, content)
        if test:
            return all(
                value is None or test(row, value)
                for row, value in enumerate(self.columns[field])
            )
        if rule == "DistinctThroughout" or rule == "Sum" and content["is_throughout"]:
            return self.holds_in_list(fact, 0, list(range(len(self.columns[field]))))
        if rule == "Cell":
            return self.holds_of_cells(field, content)
        if rule in ("Symmetric", "ZeroDiagonal"):
            return self.holds_of_matrices(rule, field)
        return all(
            self.holds_in_list(fact, *one)
            for one in self.occurrences(self.fields[field]["list"]).items()
        )


def check(shape: Json, text: bytes) -> None:
    """Raises Misfit unless the input fits."""
    read = Facts(shape, text)
    for fact, words in zip(shape["facts"], shape["fact_texts"]):
        if not read.holds(fact):
            raise Misfit(f"`{words}` does not hold")
