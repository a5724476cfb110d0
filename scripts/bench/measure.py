"""Times commands in turn, so that a change in the machine's load hits them all alike."""

import json
import shlex
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path


def run(command: str, directory: str = ".") -> str:
    """The output of a command that must succeed."""
    done = subprocess.run(
        shlex.split(command), cwd=directory, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def expect(command: str, words: str, directory: str = ".") -> None:
    """Checks a verdict before it is timed. This also warms the caches."""
    if words not in (output := run(command, directory)):
        raise SystemExit(f"{command} did not say {words!r}:\n{output}")


def medians(
    commands: list[str],
    rounds: int,
    directory: str = ".",
    before_each: Callable[[], object] = lambda: None,
) -> list[float]:
    """The median wall time of each command, in seconds. Any failure ends the benchmark."""
    export = Path("times.json").resolve()
    hyperfine = ["hyperfine", "-N", "--runs", "1", "--export-json", str(export)]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        before_each()
        run(shlex.join(hyperfine + commands), directory)
        for own, result in zip(times, json.loads(export.read_text())["results"]):
            own.append(result["mean"])
    return [statistics.median(own) for own in times]


def peak_megabytes(command: str) -> float:
    """The peak resident memory of the command's largest process."""
    run(f"/usr/bin/time -f %M -o peak.txt {command}")
    return int(Path("peak.txt").read_text()) * 1024 / 1e6


def show(what: str, ours: float, theirs: float, ratio: float, reach: str) -> None:
    print(
        f"{what:<46} {ours:>10.4g} {theirs:>10.4g} {ratio:>9.3f}  {reach}", flush=True
    )
