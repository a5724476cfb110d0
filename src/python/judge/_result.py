"""A result is the JSON that `judge batch` wrote, with its keys as attributes too."""

from __future__ import annotations

from typing import Any


class Case(dict[str, Any]):
    """One program on one case."""

    @property
    def name(self) -> str:
        return str(self["name"])

    @property
    def verdict(self) -> str:
        return str(self["verdict"])

    @property
    def cpu_ms(self) -> float:
        return float(self["cpu_ms"])

    @property
    def message(self) -> str | None:
        return self.get("message")


class Result(dict[str, Any]):
    """One program on all its cases."""

    @property
    def id(self) -> Any:
        return self["id"]

    @property
    def verdict(self) -> str:
        """`AC`, or that of the first failure. `JE` says that it could not be judged."""
        return str(self["verdict"])

    @property
    def passed(self) -> int:
        return int(self["passed"])

    @property
    def total(self) -> int:
        return int(self["total"])

    @property
    def message(self) -> str | None:
        """Why it failed."""
        return self.get("message")

    @property
    def cases(self) -> list[Case]:
        return [Case(case) for case in self["cases"]]
