#!/usr/bin/env python3
"""Checks that no race decides a verdict.

Judges right and wrong programs for every kind of task many times, with far more jobs
than cores and busy loops beside them. Each program must get its one verdict every time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

INPUT, ANSWER = "1 2\n", "3\n"
# A busy loop also ends when this script does.
BUSY_LOOP = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


def c(body: str) -> str:
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib"))
    return f"{headers}int main(int argc, char **argv) {{ int a, b, c; {body} }}\n"


def adders(start: str = "") -> dict[str, str]:
    """Programs that read two numbers, each named after the verdict that it must get."""
    read = start + 'if (scanf("%d %d", &a, &b) != 2) abort();'
    return {
        "AC_adds.c": c(read + 'printf("%d\\n", a + b);'),
        "WA_subtracts.c": c(read + 'printf("%d\\n", a - b);'),
        "RTE_crashes.c": c(read + "abort();"),
        "RTE_crashes_at_once.c": c("abort();"),
        "RTE_crashes_after_answering.c": c(
            read + 'printf("%d\\n", a + b); fflush(stdout); abort();'
        ),
    }


@dataclass
class Task:
    name: str
    programs: dict[str, str]
    files: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    # The names of a case's input and answer.
    case: tuple[str, str] = ("{}.in", "{}.out")


def communication(name: str, manager: str, programs: dict[str, str]) -> Task:
    files = {
        "task.yaml": "name: sum\ntime_limit: 5\nnum_processes: 1\nuser_io: fifo_io\n",
        "check/manager.c": c(manager),
    }
    case = ("input/input{}.txt", "output/output{}.txt")
    return Task(name, programs, files, case=case)


def communications() -> list[Task]:
    def manager(writes: int, between: str, at_end: str) -> str:
        return (
            f'FILE *to = fopen(argv[{writes}], "w"); fputs("1 2\\n", to); {between}(to);'
            f'FILE *from = fopen(argv[{3 - writes}], "r");'
            f'if (fscanf(from, "%d", &c) != 1) {at_end};'
            'puts(c == 3 ? "1" : "0");'
        )

    def pipes(reads: int) -> str:
        return (
            f'freopen(argv[{reads}], "r", stdin);'
            f'freopen(argv[{3 - reads}], "w", stdout);'
        )

    unlucky = {"JE_adds.c": adders(pipes(1))["AC_adds.c"]}
    opens_pipes = 'fopen(argv[2], "w"); fopen(argv[1], "r");'
    return [
        communication("communication", manager(2, "fflush", "c = 0"), adders(pipes(1))),
        communication("swapped pipes", manager(1, "fflush", "c = 0"), adders(pipes(2))),
        communication("closed pipe", manager(2, "fclose", "c = 0"), adders(pipes(1))),
        communication(
            "frail manager", manager(2, "fflush", "abort()"), adders(pipes(1))
        ),
        communication("broken manager", opens_pipes + "abort();", unlucky),
    ]


def tasks() -> list[Task]:
    named = 'freopen("in.txt", "r", stdin); freopen("out.txt", "w", stdout);'
    checker = c('return fscanf(fopen(argv[2], "r"), "%d", &c) != 1 || c != 3;')
    interactor = c(
        'puts("1 2"); fflush(stdout); return scanf("%d", &c) != 1 || c != 3;'
    )
    # It asks for 1 + 2, and then for 3 + 4.
    two_passes = c(
        'char path[9999]; fscanf(fopen(argv[1], "r"), "%d %d", &a, &b);'
        'if (scanf("%d", &c) != 1 || c != a + b) return 43;'
        'sprintf(path, "%s/nextpass.in", argv[3]);'
        'if (a == 1) fputs("3 4\\n", fopen(path, "w"));'
        "return 42;"
    )
    multi_pass = {
        "problem.yaml": "problem_format_version: 2025-09\nname: sum\ntype: multi-pass\n",
        "output_validator/check.c": two_passes,
    }
    python = {
        "AC_adds.py": "print(sum(map(int, input().split())))",
        "AC_never_flushes.py": "import gc\no = open(1, 'w')\ngc.freeze()\no.write('3')",
        "WA_guesses.py": "print(4)",
        "RTE_divides.py": "print(3)\n1 // 0",
    }
    files = ["--input-file", "in.txt", "--output-file", "out.txt"]
    secret = ("data/secret/{}.in", "data/secret/{}.ans")
    return [
        Task("batch", adders()),
        Task("named files", adders(named), flags=files),
        Task("checker", adders(), {"check.c": checker}, ["--checker", "p/check.c"]),
        Task(
            "interactive", adders(), {"ask.c": interactor}, ["--interactor", "p/ask.c"]
        ),
        Task("multi-pass", adders(), multi_pass, case=secret),
        *communications(),
        Task("warm Python", python),
    ]


def verdicts(task: Task, judge: str, runs: int, jobs: int) -> dict[str, Counter[str]]:
    """How often each program got each verdict, on as many equal cases as there are runs."""
    files = {f"p/{name}": text for name, text in task.files.items()} | task.programs
    for number in range(runs):
        for name, text in zip(task.case, (INPUT, ANSWER)):
            files["p/" + name.format(number)] = text
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        command = [judge, "run", "p", *task.programs, *task.flags]
        command += ["-t", "5", "-j", str(jobs), "--json", "-"]
        ran = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=False
        )
    if not ran.stdout:
        sys.exit(f"{task.name}: {ran.stderr}")
    return {
        run["submission"]: Counter(case["verdict"] for case in run["cases"])
        for run in json.loads(ran.stdout)["runs"]
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="of each program")
    parser.add_argument("--judge", default=os.environ.get("JUDGE", "judge"))
    arguments = parser.parse_args()
    judge = arguments.judge
    judge = os.path.abspath(judge) if os.sep in judge else judge
    cores = os.cpu_count() or 1
    busy = [subprocess.Popen([sys.executable, "-c", BUSY_LOOP]) for _ in range(cores)]
    faults = 0
    try:
        for task in tasks():
            # A worker starts Python warm only after three cold runs.
            jobs = max(1, min(4 * cores, arguments.runs // 4))
            found = verdicts(task, judge, arguments.runs, jobs)
            for program in task.programs:
                counts = found[program]
                is_right = counts == {program.partition("_")[0]: arguments.runs}
                faults += not is_right
                mark = "ok" if is_right else "FAULT"
                print(f"{mark:6}{task.name:16}{program:32}{dict(counts)}", flush=True)
    finally:
        for loop in busy:
            loop.kill()
            loop.wait()
    print(f"{faults} programs varied or got the wrong verdict")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
