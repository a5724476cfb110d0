"""The client. It keeps one process, and starts another if that is gone."""

from __future__ import annotations

import collections
import dataclasses
import datetime
import json
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Union

from judge._process import Died, JudgeError, Process, find_executable
from judge._result import Result

Path = Union[str, "os.PathLike[str]"]

MOST_ATTEMPTS = 5
# How far `run_many` reads ahead, so that one slow program does not idle the workers.
AHEAD_FOR_EACH_JOB = 128


def plain(value: Any) -> object:
    """What tables of data hold besides JSON's own values."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, (os.PathLike, datetime.date)):
        return str(value)
    raise TypeError(f"a record cannot hold an object of {type(value)}")


def to_line(record: Mapping[str, Any]) -> bytes:
    # A model's text may have half of a surrogate pair.
    text = json.dumps(record, default=plain, ensure_ascii=False)
    return text.encode(errors="replace") + b"\n"


@dataclasses.dataclass
class Sent:
    line: bytes
    answer: Future[list[Result]]
    attempts: int = 1

    def was_lost(self) -> bool:
        return self.answer.done() and isinstance(self.answer.exception(), Died)


class Judge:
    """Judges programs. Threads may share it, and it may be pickled or forked.

    The options are the flags of `judge batch`, with `_` for `-`: `jobs=4`,
    `problems="test.jsonl"`, `fail_fast=True`, `time_limit=2`, `sandbox="required"`.
    Its process starts on first use, and ends with `close`.
    """

    def __init__(self, *, executable: Path | None = None, **options: Any) -> None:
        self._executable = executable
        self._options = options
        self._directory = os.getcwd()
        self._begin()

    def _begin(self) -> None:
        self._lock = threading.Lock()
        self._process: Process | None = None
        self._closing: weakref.finalize[[], Judge] | None = None
        JUDGES.add(self)

    def __getstate__(self) -> dict[str, Any]:
        return {"_executable": self._executable, "_options": self._options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _directory=os.getcwd())
        self._begin()

    def __enter__(self) -> Judge:  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _command(self) -> list[str]:
        command = [os.fspath(self._executable or find_executable()), "batch"]
        for name, given in self._options.items():
            flag = "--" + name.replace("_", "-")
            if name in ("out", "shard"):
                raise JudgeError(f"{flag} is only for the command line")
            for value in given if isinstance(given, (list, tuple)) else [given]:
                if value is not None and value is not False:
                    command.append(flag if value is True else f"{flag}={value}")
        return command

    def _send(self, line: bytes) -> Future[list[Result]]:
        with self._lock:
            if self._process is None or self._process.ending:
                if self._closing:
                    self._closing.detach()
                self._process = Process(self._command(), self._directory)
                self._closing = weakref.finalize(self, self._process.close)
            process = self._process
        return process.send(line)

    def _send_record(self, record: Mapping[str, Any]) -> Sent:
        try:
            line = to_line(record)
        except (TypeError, ValueError) as error:
            refusal: Future[list[Result]] = Future()
            nothing = {"verdict": "JE", "passed": 0, "total": 0, "cases": []}
            refusal.set_result(
                [Result(id=record.get("id"), **nothing, message=str(error))]
            )
            return Sent(b"", refusal)
        return Sent(line, self._send(line))

    def _first_answer(self, waiting: collections.deque[Sent]) -> list[Result]:
        while isinstance(failure := waiting[0].answer.exception(), Died):
            if waiting[0].attempts == MOST_ATTEMPTS:
                raise JudgeError(f"after {MOST_ATTEMPTS} attempts, {failure}")
            waiting[0].attempts += 1
            for sent in filter(Sent.was_lost, waiting):
                sent.answer = self._send(sent.line)
        return waiting.popleft().answer.result()

    def run_groups(
        self, records: Iterable[Mapping[str, Any]]
    ) -> Iterator[list[Result]]:
        """As `run_many`, but with one list for each record."""
        most = AHEAD_FOR_EACH_JOB * (self._options.get("jobs") or os.cpu_count() or 1)
        waiting: collections.deque[Sent] = collections.deque()
        try:
            for record in records:
                waiting.append(self._send_record(record))
                while waiting and (len(waiting) >= most or waiting[0].answer.done()):
                    yield self._first_answer(waiting)
            while waiting:
                yield self._first_answer(waiting)
        finally:
            if waiting and (process := self._process):
                process.abandon(sent.answer for sent in waiting)

    def run_many(self, records: Iterable[Mapping[str, Any]]) -> Iterator[Result]:
        """Judges records, or a data set's rows, lazily and in their order.

        A record with a list of programs gives a result for each.
        """
        for results in self.run_groups(records):
            yield from results

    def run(
        self,
        source: str,
        language: str | None = None,
        cases: Iterable[Sequence[Any] | Mapping[str, Any]] | None = None,
        **record: Any,
    ) -> Result:
        """Judges one program on pairs of an input and its answer, or on a `problem`.

        With `function="f"`, a pair has a list of arguments and the value to return.
        Other keywords are a record's keys, such as `time_limit` and `tolerance`.
        """
        if isinstance(source, (list, tuple)):
            raise TypeError("`run` takes one program; `run_many` takes a list of them")
        listed = None if cases is None else list(cases)
        (result,) = self.run_many(
            [{**record, "source": source, "language": language, "cases": listed}]
        )
        return result

    def close(self) -> None:
        """Ends the process. A later use starts another."""
        with self._lock:
            closing, self._process = self._closing, None
        if closing:
            closing()

    def _begin_in_fork(self) -> None:
        if self._process:
            self._process.disown()
        self._begin()


JUDGES: weakref.WeakSet[Judge] = weakref.WeakSet()


def begin_in_fork() -> None:
    for judge in list(JUDGES):
        judge._begin_in_fork()


os.register_at_fork(after_in_child=begin_in_fork)
