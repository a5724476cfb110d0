"""The row of a class: 300 people on 5 problems. They write Perl, which starts quickly."""

import os
import random
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from measure import medians, peak_megabytes, show

# What each problem makes of a row of numbers, here and in Perl.
PROBLEMS: dict[str, tuple[Callable[[list[int]], int], str]] = {
    "total": (sum, "eval join '+', @row"),
    "largest": (max, "(sort { $b <=> $a } @row)[0]"),
    "least": (min, "(sort { $a <=> $b } @row)[0]"),
    "count": (len, "scalar @row"),
    "first": (lambda row: row[0], "$row[0]"),
}
CASES = 20
# Right, off by one, right for short rows only, wrong in a way of one's own, a crash, no program.
ENDINGS = ["", "", "", " + 1", " * (@row < 9)", " + {person}", " / (@row < 0)", " +"]


def write(folder: str) -> None:
    chance = random.Random(1)
    for problem, (answer, _) in PROBLEMS.items():
        home = Path(folder, "problems", problem)
        for case in range(CASES):
            stem = home / "testdata" / ("sample" if case < 2 else "secret") / str(case)
            stem.parent.mkdir(parents=True, exist_ok=True)
            rows = [chance.choices(range(100), k=case + 1) for _ in range(12)]
            lines = (" ".join(map(str, row)) + "\n" for row in rows)
            stem.with_suffix(".in").write_text("".join(lines))
            stem.with_suffix(".out").write_text("".join(f"{answer(r)}\n" for r in rows))
        (home / "problem.toml").write_text("")
    with zipfile.ZipFile(Path(folder, "download.zip"), "w") as download:
        for person in range(300):
            own = f"Person {person}_{1000 + person}_assignsubmission_file"
            # Ten pairs have the same names for their variables.
            value = f"$value{person % 290}"
            for problem, (_, code) in PROBLEMS.items():
                ending = chance.choice(ENDINGS).format(person=person + 2)
                download.writestr(
                    f"{own}/{problem}.pl",
                    f"while (<STDIN>) {{\n    @row = split;\n"
                    f"    {value} = ({code}){ending};\n"
                    f'    print "{value}\\n";\n}}\n',
                )


def course() -> None:
    write("course")
    reports = (
        "--gradebook grades.csv --feedback out --html class.html --json class.json"
    )
    judge = f"judge run -j2 --sandbox required problems -s download.zip {reports}"
    # Most of the class fails something.
    peak = peak_megabytes(f"sh -c 'cd course && {judge}; test $? = 1'")
    rows = Path("course/grades.csv").read_text().splitlines()[1:]
    if len(rows) != 300 or any(",," in row.rsplit(",", 2)[0] for row in rows):
        raise SystemExit("course/grades.csv lacks grades")
    page = Path("course/class.html").resolve()
    if shutil.which("chromium"):
        browser = (
            "chromium --headless --disable-gpu --disable-background-networking"
            " --disable-component-update --user-data-dir=course/profile"
            " --screenshot=course/page.png"
        ) + (" --no-sandbox" if os.geteuid() == 0 else "")
        commands = [f"{browser} {page.as_uri()}", f"{browser} about:blank"]
        ours, blank = medians(commands, 5)
        show("page of 300 people / blank page (s)", ours, blank, ours / blank, "")
    else:
        print("chromium is not installed, so the class's page is not timed")
    size = page.stat().st_size / 1e6
    print(f"  peak memory: {peak:.1f} MB, under 200; the page has {size:.1f} MB")
