"""How often `judge stress` exposes a faulty program, and how often it accuses a right one.

    findings.py JUDGE exposed|accused [--samples-only] [--seconds S] [--each N] TASK...

A task is a folder with samples, a `statement.*`, and programs in `right/` and `wrong/`. A wrong
program is compared with the right one of its name, and a right program with the next right one.
No validator is at hand, so each finding is printed: it counts as confirmed only if every other
right program gives the reference's answer, and the rest must be read against the statement.
"""

from __future__ import annotations

import argparse
import collections
import itertools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# Programs that were accepted under PyPy must not lose to the clock here.
LIMITS = ["--time-limit", "10", "--memory-limit", "1024"]
MOST_WITNESSES = 4


def passes(judge: str, cases: Path, program: Path) -> bool:
    command = [judge, "run", str(cases), str(program), "--tolerance", "1e-6", *LIMITS]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def pairs(task: Path, is_faulty: bool, right: list[Path]) -> list[tuple[Path, Path]]:
    if not is_faulty:
        return list(itertools.pairwise(right))
    return [
        (task / "wrong" / one.name, one)
        for one in right
        if (task / "wrong" / one.name).exists()
    ]


def search(
    options: argparse.Namespace, cases: Path, program: Path, reference: Path
) -> Any:
    command = [
        options.judge,
        "stress",
        str(cases),
        str(program),
        "--reference",
        str(reference),
    ]
    command += [
        "--seed",
        "1",
        "--max-time",
        options.seconds,
        "--shrink-time",
        "5",
        "--json",
        "-",
    ]
    command += ["--save", str(cases.parent / "found" / "1"), "--force", *LIMITS]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    return (
        json.loads(ran.stdout)
        if ran.stdout
        else {"found": False, "error": ran.stderr[-300:]}
    )


def measure(options: argparse.Namespace, task: Path, scratch: Path) -> list[str]:
    cases = scratch / "cases"
    left_out = ["right", "wrong", *(["statement.*"] if options.samples_only else [])]
    shutil.copytree(task, cases, ignore=shutil.ignore_patterns(*left_out))
    some = sorted((task / "right").glob("*"))[: options.each + MOST_WITNESSES]
    right = [one for one in some if passes(options.judge, cases, one)]
    candidates = pairs(task, options.kind == "exposed", right)
    outcomes = []
    for program, reference in [
        own for own in candidates if passes(options.judge, cases, own[0])
    ][: options.each]:
        result = search(options, cases, program, reference)
        outcome = (
            "doubted"
            if result.get("input_bytes")
            else "error"
            if "error" in result
            else "nothing"
        )
        if result["found"]:
            witnesses = [one for one in right if one not in (program, reference)]
            agree = not result["answer_file"] or all(
                passes(options.judge, scratch / "found", one) for one in witnesses
            )
            outcome = f"found by {result['validity']}" + (
                "" if agree else ", but right programs differ"
            )
        shown = {
            key: result.get(key)
            for key in ("verdict", "tried", "input", "description", "unread", "error")
        }
        print(
            task.name,
            program.name,
            outcome,
            json.dumps({key: own for key, own in shown.items() if own})[:400],
            flush=True,
        )
        outcomes.append(outcome)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge")
    parser.add_argument("kind", choices=["exposed", "accused"])
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--samples-only", action="store_true")
    parser.add_argument("--seconds", default="30")
    parser.add_argument("--each", type=int, default=1, help="programs of each task")
    options = parser.parse_args()
    counts: collections.Counter[str] = collections.Counter()
    for task in options.tasks:
        with tempfile.TemporaryDirectory() as scratch:
            counts.update(measure(options, task, Path(scratch)))
    for outcome, count in counts.most_common():
        print(
            f"{count:4} of {counts.total()} ({count / counts.total():.1%}): {outcome}"
        )


if __name__ == "__main__":
    main()
