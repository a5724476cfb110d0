"""How many of a jury's wrong submissions the cases of `judge harden` catch.

    harden.py JUDGE [--seconds S] PACKAGE...

Judge gets each ICPC package without its secret cases and its wrong submissions. A wrong submission
counts if it passes the samples, unless neither the new cases nor the jury's catch it here.
"""

from __future__ import annotations

import argparse
import collections
import tempfile
from pathlib import Path

from packages import ask, copy

WRONG = ("wrong_answer", "time_limit_exceeded", "run_time_error")
# Accepted submissions were timed on another machine, so only their answers are held against a case.
AMPLE_SECONDS = 30


def verdict(options: argparse.Namespace, package: Path, source: Path) -> str:
    limit = AMPLE_SECONDS if source.parent.name == "accepted" else options.time_limit
    runs = ask(options, "run", package, source, "--fail-fast", "-t", limit).get("runs")
    return str(runs[0]["verdict"]) if runs else "JE"


def measure(options: argparse.Namespace, package: Path, scratch: Path) -> list[str]:
    blind = copy(package, scratch, "secret", *WRONG)
    wrong = [
        one for kind in WRONG for one in sorted(package.glob(f"submissions/{kind}/*"))
    ]
    wrong = [one for one in wrong if verdict(options, blind, one) == "AC"]
    if not wrong:
        return []
    accepted = sorted(package.glob("submissions/accepted/*"))
    accepted = [one for one in accepted if verdict(options, blind, one) == "AC"]
    flags = ["--save", blind / "data" / "secret", "--max-time", options.seconds]
    found = ask(options, "harden", blind, *flags)
    print(package.name, found.get("error") or f"{len(found['cases'])} cases")
    outcomes = []
    for source in wrong + accepted:
        own, kind = verdict(options, blind, source), source.parent.name
        if kind == "accepted":
            outcome = "accepted, passes" if own == "AC" else "accepted, FAILS"
        elif own != "AC":
            outcome = f"{kind}, caught"
        elif verdict(options, package, source) != "AC":
            outcome = f"{kind}, MISSED"
        else:
            continue
        if not outcome.endswith("passes"):
            print(f"  {outcome}: {source.name} {own}", flush=True)
        outcomes.append(outcome)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge")
    parser.add_argument("packages", nargs="+", type=Path)
    parser.add_argument("--seconds", default="300")
    parser.add_argument("--time-limit", default="2")
    options = parser.parse_args()
    counts: collections.Counter[str] = collections.Counter()
    for package in options.packages:
        with tempfile.TemporaryDirectory() as scratch:
            counts.update(measure(options, package, Path(scratch)))
    for outcome, count in sorted(counts.items()):
        print(f"{count:4} {outcome}")


if __name__ == "__main__":
    main()
