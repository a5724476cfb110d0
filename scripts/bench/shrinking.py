"""How small, and how soon, `judge shrink` makes failing cases."""

import json
import random
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

LARGE = 1000
SMALL = 200
SECONDS = 60
# So that a slow wrong answer is no timeout, and no limit has to be derived.
TIME_LIMIT = "10"

SUM = """#include <stdio.h>
int main(void) {
    int n;
    TOTAL total = 0;
    if (scanf("%d", &n) != 1) return 1;
    for (int a; n-- && scanf("%d", &a) == 1;) total += a;
    printf("%lld\\n", (long long)total);
}
"""


@dataclass
class Result:
    before: int
    after: int
    seconds: float
    note: str

    def is_small(self) -> bool:
        return (
            0 < self.after <= max(SMALL, self.before / 100) and self.seconds <= SECONDS
        )


def shrink(judge: str, words: list[str], case: Path, saved: Path) -> Result:
    """The time includes builds that are not cached, and the choice of a reference."""
    found = Path(f"{saved}.in")
    found.unlink(missing_ok=True)
    flags = ["--save", str(saved), "--force", "--shrink-time", str(SECONDS * 3 // 4)]
    start = time.monotonic()
    done = subprocess.run(
        [judge, "shrink", *words, *flags], capture_output=True, text=True, check=False
    )
    seconds = time.monotonic() - start
    Path(f"{saved}.log").write_text(done.stdout + done.stderr)
    marks = {
        "No validator has seen": "inferred",
        "generated input": "generated",
        "cut short": "cut",
    }
    note = " ".join(word for mark, word in marks.items() if mark in done.stdout)
    if done.returncode != 1 or not found.exists():
        return Result(case.stat().st_size, 0, seconds, done.stderr.strip()[-150:])
    return Result(case.stat().st_size, found.stat().st_size, seconds, note)


def show(name: str, result: Result) -> None:
    mark = "ok  " if result.is_small() else "MISS"
    sizes = f"{result.before:>9} {result.after:>7}"
    print(
        f"{mark} {name:<60} {sizes} {result.seconds:6.1f} s  {result.note}", flush=True
    )


def many_numbers(judge: str, work: Path) -> None:
    tests, numbers = work / "sum", random.Random(1)
    tests.mkdir(exist_ok=True)
    for name, count, most in ("1", 3, 9), ("2", 5, 100), ("3", 200_000, 10**9):
        values = [numbers.randint(1, most) for _ in range(count)]
        (tests / f"{name}.in").write_text(f"{count}\n{' '.join(map(str, values))}\n")
        (tests / f"{name}.out").write_text(f"{sum(values)}\n")
    right, wrong = work / "right.c", work / "wrong.c"
    right.write_text(SUM.replace("TOTAL", "long long"))
    wrong.write_text(SUM.replace("TOTAL", "int"))
    words = [str(tests), str(wrong), "--reference", str(right)]
    show("200,000 numbers", shrink(judge, words, tests / "3.in", work / "numbers"))


def large_failure(judge: str, package: Path, source: Path) -> Path | str:
    """The first large case that `source` fails, if that is a wrong answer, or else why there is none."""
    inputs = [
        path
        for kind in ("sample", "secret")
        for path in (package / "data" / kind).rglob("*.in")
    ]
    large = sorted(
        str(path) for path in inputs if path.exists() and path.stat().st_size > LARGE
    )
    if not large:
        return "no large case"
    command = [
        judge,
        "run",
        *large,
        str(source),
        "-t",
        TIME_LIMIT,
        "--fail-fast",
        "--json",
        "-",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        return "cannot be run"
    run = json.loads(done.stdout)["runs"][0]
    failures = [
        case for case in run["cases"] if case["verdict"] not in ("AC", "SKIPPED")
    ]
    if failures and failures[0]["verdict"] == "WA":
        return Path(failures[0]["evidence"]["input_file"])
    return f"{run['verdict']} on the large cases"


def main(judge: str, work: Path, folders: list[Path]) -> None:
    many_numbers(judge, work)
    results, left_out = [], {}
    for source in sorted(
        one
        for folder in folders
        for one in folder.glob("**/submissions/wrong_answer/*")
    ):
        package = source.parents[2]
        case = large_failure(judge, package, source)
        if isinstance(case, str):
            left_out[str(source)] = case
            continue
        name = f"{package.name}-{source.name}"
        results.append(
            shrink(judge, [str(case), str(source), "-t", TIME_LIMIT], case, work / name)
        )
        show(name, results[-1])
    for reason in sorted(set(left_out.values())):
        print(f"left out: {list(left_out.values()).count(reason)}, {reason}")
    if results:
        small = sum(result.is_small() for result in results)
        size = statistics.median(result.after or result.before for result in results)
        seconds = statistics.median(result.seconds for result in results)
        print(
            f"{small} of {len(results)} became small; medians {size:g} bytes and {seconds:.1f} s"
        )


if __name__ == "__main__":
    main(
        sys.argv[1], Path(sys.argv[2]), [Path(name).resolve() for name in sys.argv[3:]]
    )
