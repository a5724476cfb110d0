"""The benchmark's inputs. Each is made once, from fixed seeds."""

import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import run

SUM = """#include <iostream>
int main() { long long a, b; std::cin >> a >> b; std::cout << a + b << "\\n"; }
"""

CONTEST_STYLE = """#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long long> values(2);
    for (auto &value : values) cin >> value;
    sort(values.begin(), values.end());
    map<long long, int> seen;
    for (auto value : values) seen[value + NUMBER]++;
    long long sum = 0;
    for (auto [value, count] : seen) sum += (value - NUMBER) * count;
    cout << sum << endl;
}
"""

SUM_IN_PYTHON = "a, b = map(int, input().split())\nprint(a + b)\n"

GENERATOR = """import random
import sys

random.seed(int(sys.argv[1]))
print(random.randint(1, 1000), random.randint(1, 1000))
"""

VALIDATOR = """import re
import sys

sys.exit(42 if re.fullmatch(r"\\d+ \\d+\\n", sys.stdin.read()) else 43)
"""

PRAGMAS = """#pragma GCC optimize("O3,unroll-loops")
#define NDEBUG
"""

Cell = Callable[[int, int], str]


# As programs begin in LiveCodeBench's generations: most import `sys` or nothing.
OPENINGS = [""] * 4 + ["import sys\n"] * 3 + ["import math\n", "import heapq, sys\n"]
OPENINGS += ["import sys\nfrom collections import deque\n"]


def programs(count: int) -> list[str]:
    """Different programs that add two numbers."""
    body = "def main():\n    a, b = map(int, input().split())\n    print(a + {0} + b - {0})\nmain()\n"
    return [OPENINGS[at % len(OPENINGS)] + body.format(at) for at in range(count)]


def once(name: str, fill: Callable[[Path], None]) -> str:
    """The directory `name`, filled under another name first in case that is interrupted."""
    if not Path(name).exists():
        draft = Path(f"{name}-draft")
        draft.mkdir(parents=True, exist_ok=True)
        fill(draft)
        draft.rename(name)
    return name


def sums(name: str, count: int, answer: str = "out") -> str:
    def fill(folder: Path) -> None:
        for index in range(count):
            (folder / f"{index}.in").write_text(f"{index} {index * 7}\n")
            (folder / f"{index}.{answer}").write_text(f"{index * 8}\n")

    return once(name, fill)


def board(cell: Cell, height: int = 50) -> str:
    rows = ("".join(cell(i, j) for j in range(2 * i + 1)) for i in range(height))
    return f"{height}\n" + "\n".join(rows) + "\n"


def mixed(rng: random.Random, colours: int, around: float, row: float) -> Cell:
    def cell(_row: int, _column: int) -> str:
        draw = rng.random()
        if draw < around + row:
            return "A" if draw < around else "R"
        return str(int(rng.random() * colours))

    return cell


def families() -> Iterator[tuple[str, Cell]]:
    """Kinds of fifty-row board that might be the worst for one method or the other."""
    rng = random.Random(1)
    shares = itertools.product(
        (1, 2, 3, 10), (0, 0.2, 0.35, 0.5, 0.8), (0, 0.005, 0.03, 0.15)
    )
    for colours, around, row in shares:
        yield f"{colours}-colours-{around}-a-{row}-r", mixed(rng, colours, around, row)
    yield "checkerboard", lambda _, j: "A" if j % 2 else rng.choice("01")
    yield "all-r", lambda _i, _j: "R"
    yield "a-and-r", lambda _i, _j: rng.choice("AR")
    yield "stripes", lambda i, _: "A" if i % 2 else rng.choice("01R")


def boards(name: str, count: int, height: int) -> str:
    def fill(folder: Path) -> None:
        kinds = [cell for _, cell in families()]
        for index in range(count):
            text = board(kinds[index % len(kinds)], height)
            (folder / f"{index}.in").write_text(text)
        run(f"judge gen {folder} --solver triangles")

    return once(name, fill)


def boards_by_family(name: str, each: int) -> str:
    def fill(folder: Path) -> None:
        for family, cell in families():
            (folder / family).mkdir(exist_ok=True)
            for index in range(each):
                (folder / family / f"{index}.in").write_text(board(cell))
        run(f"judge gen {folder} --solver triangles")

    return once(name, fill)


def large_echo(name: str) -> str:
    def fill(folder: Path) -> None:
        rng = random.Random(2)
        block = "".join(f"{rng.randrange(10**8, 10**9)}\n" for _ in range(100_000))
        for ending in ("in", "out"):
            (folder / f"1.{ending}").write_text(block * 100)

    return once(name, fill)


def submissions(name: str, count: int) -> str:
    def fill(folder: Path) -> None:
        for index in range(count):
            source = CONTEST_STYLE.replace("NUMBER", str(index))
            (folder / f"{index}.cpp").write_text(source)

    return once(name, fill)


def package(name: str, count: int) -> str:
    def fill(folder: Path) -> None:
        sums(str(folder / "data/secret"), count, "ans")
        (folder / "submissions/accepted").mkdir(parents=True, exist_ok=True)
        (folder / "submissions/accepted/sum.cpp").write_text(SUM)
        (folder / "statement").mkdir(exist_ok=True)
        (folder / "statement/problem.en.tex").write_text("\\problemname{}\n")
        # BAPCtools asks for PyPy unless it is told of another Python.
        (folder.parent / "languages.yaml").write_text(
            "python3:\n  compile: 'python3 -m py_compile {files}'\n"
            "  run: 'python3 {mainfile}'\n"
        )
        (folder / "problem.yaml").write_text(
            "problem_format_version: 2025-09\nname: Sum\n"
            "uuid: 00000000-0000-4000-8000-000000000000\nlimits:\n  time_limit: 1\n"
        )

    return once(name, fill)


def package_with_examples(name: str, count: int, limit: str) -> str:
    """A package with a validator and three submissions. It may state no time limit."""

    def fill(folder: Path) -> None:
        sums(str(folder / "data/secret"), count, "ans")
        files = {
            "problem.yaml": f"problem_format_version: 2025-09\nname: Sum\n{limit}",
            "input_validators/form.py": VALIDATOR,
            "submissions/accepted/sum.cpp": SUM,
            "submissions/accepted/sum.py": SUM_IN_PYTHON,
            "submissions/wrong_answer/zero.py": "print(0)\n",
        }
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)

    return once(name, fill)
