"""One `judge batch`, which is sent lines and answers each when it is ready."""

from __future__ import annotations

import collections
import importlib.metadata
import json
import logging
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import IO, cast

from judge._result import Result

LOG = logging.getLogger("judge")
GRACE_SECONDS = 5
TROUBLE = 2


class JudgeError(RuntimeError):
    """Judge could not run. A wrong program, or a bad record, is a result instead."""


class Died(JudgeError):
    """The process was ended from outside, so another may do its work."""


def find_executable() -> str:
    """The one that was installed with this package, even if it is not on PATH."""
    try:
        files = importlib.metadata.files("judge") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    own = [str(file.locate()) for file in files if file.name == "judge"]
    # `pip install --target` moves it from where its record says.
    own.append(os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin/judge"))
    found = next(filter(os.path.isfile, own), None) or shutil.which("judge")
    if found is None:
        raise JudgeError("the program `judge` is not installed; pass `executable=`")
    return found


def whole_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Without a buffered reader, whose lock a fork would inherit held."""
    rest = bytearray()
    while chunk := stream.read(1 << 16):
        *ends, start = chunk.split(b"\n")
        for end in ends:
            yield bytes(rest + end)
            rest.clear()
        rest += start


class Process:
    def __init__(self, command: Sequence[str], directory: str) -> None:
        # Programs get this environment's Python and packages, activated or not.
        path = [os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]
        try:
            # In a session of its own, Ctrl-C is left for the caller to handle.
            self.child = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=directory,
                env={**os.environ, "PATH": os.pathsep.join(path), "NO_COLOR": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise JudgeError(f"cannot start {command[0]}: {error}") from error
        streams = (self.child.stdin, self.child.stdout, self.child.stderr)
        self.input, self.output, self.errors = cast("tuple[IO[bytes], ...]", streams)
        self.owner = os.getpid()
        self.writing, self.counting = threading.Lock(), threading.Lock()
        self.lines = 0
        self.pending: dict[int, tuple[Future[list[Result]], list[Result]]] = {}
        self.ending: JudgeError | None = None
        self.last_words: collections.deque[str] = collections.deque(maxlen=8)
        self.listener = threading.Thread(target=self.hear_warnings, daemon=True)
        self.listener.start()
        threading.Thread(target=self.hear_results, daemon=True).start()

    def hear_warnings(self) -> None:
        with self.errors:
            for line in whole_lines(self.errors):
                self.last_words.append(text := line.decode(errors="replace"))
                # Each JE says why itself, and their number means nothing to one caller.
                if text.startswith("warning: ") and " JE " not in text:
                    LOG.warning("%s", text.removeprefix("warning: "))

    def take(self, result: Result) -> None:
        line = result.pop("line")
        if "message" in result:
            result["message"] = result["message"].removeprefix(f"line {line}: ")
        future, results = self.pending[line]
        results.append(result)
        if len(results) == result.get("samples", 1):
            del self.pending[line]
            future.set_result(sorted(results, key=lambda one: one.get("sample", 0)))

    def hear_results(self) -> None:
        try:
            with self.output:
                for line in whole_lines(self.output):
                    self.take(Result(json.loads(line)))
        finally:
            status = self.child.wait()
            self.listener.join(GRACE_SECONDS)
            kind = JudgeError if status == TROUBLE else Died
            words = "\n".join([f"judge ended with status {status}", *self.last_words])
            with self.counting:
                self.ending = kind(words)
            for future, _ in self.pending.values():
                future.set_exception(self.ending)
            with self.writing:
                self.input.close()

    def send(self, line: bytes) -> Future[list[Result]]:
        """Waits while judge has no room for more."""
        future: Future[list[Result]] = Future()
        with self.writing:
            with self.counting:
                if self.ending or self.input.closed:
                    future.set_exception(self.ending or Died("judge was closed"))
                    return future
                self.lines += 1
                self.pending[self.lines] = (future, [])
            try:
                rest = memoryview(line)
                while rest:
                    rest = rest[self.input.write(rest) :]
            except BrokenPipeError:
                # The reader of results learns why.
                pass
            except BaseException:
                # Half a line would spoil the next.
                self.child.terminate()
                raise
        return future

    def abandon(self, answers: Iterable[Future[list[Result]]]) -> None:
        """Ends the process if it works only on these. The next record starts another."""
        with self.counting:
            open_answers = {future for future, _ in list(self.pending.values())}
            if self.owner == os.getpid() and set() < open_answers <= set(answers):
                self.ending = Died("its records were abandoned")
                self.child.terminate()

    def close(self) -> None:
        if self.owner != os.getpid():
            return
        if self.pending:
            self.child.terminate()
        with self.writing:
            self.input.close()
        try:
            self.child.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()

    def disown(self) -> None:
        """In a fork. The parent's judge must still see the end of its input."""
        for stream in (self.input, self.output, self.errors):
            stream.close()
