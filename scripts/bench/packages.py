"""How valid the inputs are that judge draws for ICPC packages, and how costly its worst ones.

    packages.py JUDGE valid [--samples-only] PACKAGE...
    packages.py JUDGE slow|accepted [--seconds S] PACKAGE...
    packages.py JUDGE growth

`valid` withholds the validator, draws inputs, and then asks it. `slow` withholds the secret cases,
and runs `judge worst` on each submission that they make exceed the time limit. `accepted` does that
for one accepted submission, and compares with its slowest case. `growth` needs no package.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DRAWN = 100
VALIDATORS = ("input_validators", "input_format_validators")
ARRAY = "n\na[n]\nwhere\n1 <= n <= {}\n1 <= a <= 10^9\n"
# The exponent, the limit of n, and the loops around one step.
KNOWN_COSTS = [
    (1.0, 1_000_000, "for (i = 0; i < n; i++)"),
    (1.0, 200_000, "for (i = 0; i < n; i++) for (j = 0; j < 300; j++)"),
    (1.5, 200_000, "for (i = 0; i < n; i++) for (j = 0; j * j < n; j++)"),
    (2.0, 5_000, "for (i = 0; i < n; i++) for (j = 0; j < n; j++)"),
    (2.0, 200_000, "for (i = 0; i < n; i++) for (j = 0; j < i; j++)"),
    (
        3.0,
        500,
        "for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++)",
    ),
    (
        3.0,
        100_000,
        "for (i = 0; i < n; i++) for (j = 0; j < i; j++) for (k = 0; k < j; k++)",
    ),
]
PROGRAM = """#include <stdio.h>
int a[1000000], n, i, j, k; unsigned s;
int main(void) {{ scanf("%d", &n); for (i = 0; i < n; i++) scanf("%d", a + i);
{} s = s * 31 + (a[i] ^ j ^ k); printf("%u\\n", s); }}"""

# Whether it meets its goal, and what was seen.
Row = tuple[bool, str]


def ask(options: argparse.Namespace, *words: object) -> Any:
    command = [options.judge, *map(str, words), "--json", "-"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    return (
        json.loads(ran.stdout) if ran.stdout else {"error": ran.stderr.strip()[-200:]}
    )


def copy(package: Path, scratch: Path, *left_out: str) -> Path:
    return Path(
        shutil.copytree(
            package, scratch / package.name, ignore=shutil.ignore_patterns(*left_out)
        )
    )


def refusals(
    options: argparse.Namespace, validator: Path, inputs: Path
) -> list[str] | None:
    flags = ["--validator", validator, "--protocol", "icpc", "--allow-missing"]
    runs = ask(options, "run", inputs, "-c", "true", *flags).get("runs")
    return (
        [case["message"] for case in runs[0]["cases"] if case["verdict"] == "JE"]
        if runs and runs[0]["cases"]
        else None
    )


def valid(options: argparse.Namespace, package: Path, scratch: Path) -> Iterator[Row]:
    samples = shutil.copytree(package / "data" / "sample", scratch / "samples")
    validators = [
        one for name in VALIDATORS for one in sorted((package / name).glob("*"))
    ]
    validators = [
        one for one in validators if refusals(options, one, Path(samples)) == []
    ]
    if not validators:
        return
    blind = copy(
        package, scratch, *VALIDATORS, *(["secret"] if options.samples_only else [])
    )
    command = [
        options.judge,
        "shape",
        str(blind),
        "--draw",
        str(DRAWN),
        "--save",
        str(scratch / "drawn"),
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    drawn = len(list(scratch.glob("drawn/*.in")))
    refused = max(
        (refusals(options, one, scratch / "drawn") or [] for one in validators), key=len
    )
    why = refused[0][-160:] if refused else "" if drawn else ran.stderr[-160:]
    yield (
        drawn > 0 and len(refused) * 100 <= drawn,
        f"{drawn - len(refused)} of {drawn} {why!r}",
    )


def least_time(options: argparse.Namespace, source: Path, case: Path) -> float:
    """Of five runs on the input alone, so that both sides are measured alike."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(5):
            shutil.copy(f"{case}.in", f"{folder}/{number}.in")
        flags = ["--allow-missing", "-j", 1, "--time-limit", options.time_limit]
        cases = ask(options, "run", folder, source, *flags)["runs"][0]["cases"]
    return float(min(one["cpu_ms"] for one in cases))


def worst_cases(
    options: argparse.Namespace, package: Path, scratch: Path
) -> Iterator[Row]:
    is_slow = options.kind == "slow"
    sources = sorted(
        (
            package / "submissions" / ("time_limit_exceeded" if is_slow else "accepted")
        ).glob("*")
    )
    sources = (
        sources
        if is_slow
        else [one for one in sources if one.suffix in (".cc", ".cpp")][:1]
    )
    blind = copy(package, scratch, "secret")
    limit = ["--time-limit", options.time_limit]
    for source in sources:
        runs = ask(options, "run", package, source, "--fail-fast", *limit).get("runs")
        if not runs or runs[0]["verdict"] != ("TLE" if is_slow else "AC"):
            print(
                f"left out  {package.name} {source.name}: {runs[0]['verdict'] if runs else 'not judged'}",
                flush=True,
            )
            continue
        found = ask(
            options,
            "worst",
            blind,
            source,
            "--seed",
            1,
            "--max-time",
            options.seconds,
            *([] if is_slow else ["--save", scratch / "worst"]),
            *limit,
        )
        seen = f"{source.name}: {found.get('error') or found['description']}"
        if "error" in found or found["validity"] != "validator":
            yield False, f"{seen} ({found.get('validity')})"
        elif is_slow:
            yield (
                found["verdict"] == "TLE",
                f"{seen}: {found['cpu_ms']:.0f} ms, {found['growth']}",
            )
        else:
            slowest = max(runs[0]["cases"], key=lambda case: case["cpu_ms"])
            jury = least_time(options, source, package / "data" / slowest["name"])
            own = least_time(options, source, scratch / "worst")
            yield own >= 0.8 * jury, f"{seen}: {own:.1f} ms against {jury:.1f} ms"


def growth(options: argparse.Namespace, _: Path, scratch: Path) -> Iterator[Row]:
    for exponent, limit, loops in KNOWN_COSTS:
        (scratch / "shape").write_text(ARRAY.format(limit))
        (scratch / "a.c").write_text(PROGRAM.format(loops))
        found = ask(
            options,
            "worst",
            scratch / "a.c",
            "--shape",
            scratch / "shape",
            "--max-time",
            3,
        )
        yield (
            abs((found["exponent"] or 0) - exponent) <= 0.25,
            f"{exponent} up to {limit}: {found['exponent']}",
        )


def main() -> None:
    kinds = {
        "valid": valid,
        "slow": worst_cases,
        "accepted": worst_cases,
        "growth": growth,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge")
    parser.add_argument("kind", choices=list(kinds))
    parser.add_argument("packages", nargs="*", type=Path, default=[Path("known costs")])
    parser.add_argument("--samples-only", action="store_true")
    parser.add_argument(
        "--seconds", default="45", help="which leaves time to measure within a minute"
    )
    parser.add_argument("--time-limit", default="2")
    options = parser.parse_intermixed_args()
    results = []
    for package in options.packages:
        with tempfile.TemporaryDirectory() as scratch:
            for is_met, seen in kinds[options.kind](options, package, Path(scratch)):
                print(
                    f"{'met' if is_met else 'MISSED':8}  {package.name} {seen}",
                    flush=True,
                )
                results.append(is_met)
    print(f"{sum(results)} of {len(results)} meet the goal")


if __name__ == "__main__":
    main()
