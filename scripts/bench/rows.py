"""The rows of the benchmark. `scripts/bench.sh` runs this in its work directory."""

import itertools
import json
import os
import shutil
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import inputs
from course import course
from measure import expect, medians, peak_megabytes, run, show

HERE = Path(__file__).resolve().parent
JUDGE = "judge run -j2 --sandbox required"
PYTHON = "/usr/bin/python3"
WITH_DEBIANS_PYTHON = f"env 'PATH=/usr/bin:{os.environ['PATH']}'"


def plain_sum() -> None:
    """The source for judge, and the binary that judge's own flags make of it."""
    Path("sum.cpp").write_text(inputs.SUM)
    run("g++ -O2 -std=gnu++20 -pthread sum.cpp -o sum")


def build_loop() -> None:
    run(f"gcc -O2 -pthread '{HERE}/spawn_loop.c' -o spawn_loop")


def spawn() -> None:
    plain_sum()
    build_loop()
    cases = inputs.sums("sums-3000", 3000)
    judge = f"{JUDGE} {cases} sum.cpp"
    expect(judge, "3000 AC")
    ours, bare = medians([judge, f"./spawn_loop ./sum {cases} 3000"], 15)
    show("3,000 cases / posix_spawn loop (s)", ours, bare, ours / bare, "at most 0.5")


def peers() -> None:
    plain_sum()
    # With a fresh answer in its cache, oj does not look for updates.
    known = {"time": int(time.time()), "version": "0.0.0"}
    cache = Path(os.environ["XDG_CACHE_HOME"], "online-judge-tools/pypi.json")
    cache.parent.mkdir(parents=True, exist_ok=True)
    names = ("online-judge-tools", "online-judge-api-client")
    cache.write_text(json.dumps(dict.fromkeys(names, known)))

    cases, package = inputs.sums("sums-200", 200), inputs.package("sumpackage", 200)
    judge, oj = f"{JUDGE} {cases} sum.cpp", f"oj test -j2 -d {cases} -c ./sum"
    expect(judge, "200 AC")
    expect(oj, "test success: 200 cases")
    ours, theirs = medians([judge, oj], 9)
    show("200 cases / oj (s)", ours, theirs, theirs / ours, "at least 12 times faster")

    source = "submissions/accepted/sum.cpp"
    judge, bapc = f"{JUDGE} . {source}", f"bt run -j2 --no-generate --no-bar {source}"
    expect(judge, "200 AC", package)
    expect(bapc, "AC", package)
    ours, theirs = medians([judge, bapc], 5, package)
    show(
        "200 cases / BAPCtools (s)",
        ours,
        theirs,
        theirs / ours,
        "at least 12 times faster",
    )


def builtin() -> None:
    cases = inputs.boards("boards-20000", 20_000, 50)
    judge = f"{JUDGE} {cases} --solver triangles"
    expect(judge, "20000 AC")
    ours, cat = medians([judge, f"find {cases} -type f -exec cat {{}} +"], 11)
    show("20,000 boards / find and cat (s)", ours, cat, ours / cat, "at most 1")


def slowest_family(arguments: str) -> tuple[float, str]:
    """The median CPU milliseconds of the family that takes longest, and its name."""
    run(f"{JUDGE} {arguments} --json family.json")
    times = defaultdict(list)
    for case in json.loads(Path("family.json").read_text())["runs"][0]["cases"]:
        times[case["name"].split("/")[0]].append(case["cpu_ms"])
    return max((statistics.median(own), family) for family, own in times.items())


def solver() -> None:
    cases = inputs.boards_by_family("families", 25)
    flood = HERE / "../../problems/triangles/submissions/accepted/flood_fill.c"
    ours, our_worst = slowest_family(f"{cases} --solver triangles")
    theirs, their_worst = slowest_family(f"{cases} '{flood}' --filter '*/[0-2]'")
    show(
        "worst board / flood fill (ms)",
        ours,
        theirs,
        theirs / ours,
        "at least 1,000 times faster",
    )
    print(f"  worst families: {our_worst}; {their_worst}")


def stream() -> None:
    case = inputs.large_echo("echo-100mb")
    judge = f"judge run -j2 {case} -c cat"
    expect(judge, "1 AC")
    ours, bare = medians([judge, f"sh -c 'cat {case}/1.in | cmp - {case}/1.out'"], 11)
    show("100 MB answer / cat and cmp (s)", ours, bare, ours / bare, "at most 1.5")
    print(f"  peak memory: {peak_megabytes(judge):.1f} MB, under 32")


def build() -> None:
    sources, cases = inputs.submissions("forty", 40), inputs.sums("sums-1", 1)
    cold = f"rm -rf cold; XDG_CACHE_HOME=$PWD/cold {JUDGE} {cases} -s {sources}"
    plain = f"mkdir -p plain; ls {sources} | xargs -P2 -I@ g++ -O2 {sources}/@ -o plain/@.out"
    ours, theirs = medians([f"sh -c '{cold}'", f"sh -c '{plain}'"], 3)
    show("40 cold builds / g++ -O2 (s)", ours, theirs, ours / theirs, "at most 0.6")


def scale() -> None:
    folders = [inputs.boards(f"small-{count}", count, 6) for count in (200_000, 20_000)]
    large, small = (f"{JUDGE} {folder} --solver triangles" for folder in folders)
    expect(large, "200000 AC")
    expect(small, "20000 AC")
    ours, tenth = medians([large, small], 7)
    show("200,000 cases / 20,000 (s)", ours, tenth, ours / tenth, "at most 11")
    print(f"  peak memory: {peak_megabytes(large):.1f} MB, under 150")


def python() -> None:
    build_loop()
    Path("sum.py").write_text(inputs.SUM_IN_PYTHON)
    cases = inputs.sums("sums-1000", 1000)
    judge = f"{WITH_DEBIANS_PYTHON} {JUDGE} {cases} sum.py"
    expect(judge, "1000 AC")
    ours, bare = medians([judge, f"./spawn_loop {PYTHON} {cases} 1000 sum.py"], 5)
    show("1,000 Python cases / fresh (s)", ours, bare, ours / bare, "at most 0.15")


def batch() -> None:
    build_loop()
    cases, sources = inputs.sums("sums-1000", 1000), inputs.programs(200)
    Path("programs").mkdir(exist_ok=True)
    with open("programs.jsonl", "w") as records:
        for at, source in enumerate(sources):
            Path(f"programs/{at}.py").write_text(source)
            own = (f"{cases}/{case}" for case in range(at, 1000, len(sources)))
            pairs = [
                [Path(f"{c}.{end}").read_text() for end in ("in", "out")] for c in own
            ]
            print(json.dumps({"source": source, "cases": pairs}), file=records)
    judge = f"{WITH_DEBIANS_PYTHON} judge batch -j2 --sandbox required programs.jsonl"
    expect(judge, "200 AC")
    names = " ".join(f"programs/{at}.py" for at in range(len(sources)))
    ours, bare = medians([judge, f"./spawn_loop {PYTHON} {cases} 1000 {names}"], 5)
    show("200 programs on 5 cases / fresh (s)", ours, bare, ours / bare, "at most 0.15")


def stress() -> None:
    plain_sum()
    Path("generator.py").write_text(inputs.GENERATOR)
    Path("sum.py").write_text(inputs.SUM_IN_PYTHON)
    count, cases = 500, inputs.sums("sums-1", 1)
    arguments = (
        f"stress -j2 --sandbox required {cases} sum.cpp --generator generator.py"
        f" --reference sum.py --seed 1 --max-time 600 --max-inputs {count}"
    )
    commands = [f"judge {arguments}", f"judge {arguments} --cold"]
    for command in commands:
        expect(command, f"{count} ")
    ours, theirs = (count / time for time in medians(commands, 3))
    show(
        "stress / --cold (inputs/s)",
        ours,
        theirs,
        ours / theirs,
        "at least 4",
    )


def edits_of(what: str, start: str, flags: str, plain: str) -> None:
    """Starts with an empty cache, and times the third edit and the six after it."""
    cache, numbers = Path("cold").resolve(), itertools.count()
    shutil.rmtree(cache, ignore_errors=True)
    cases = inputs.sums("sums-1", 1)
    judge = f"env 'XDG_CACHE_HOME={cache}' {JUDGE} {cases} edited.cpp {flags}"

    def change() -> None:
        source = inputs.CONTEST_STYLE.replace("NUMBER", str(next(numbers)))
        Path("edited.cpp").write_text(start + source)

    commands = [judge, f"{plain} edited.cpp -o edited"]
    first, _ = medians(commands, 1, before_each=change)
    medians(commands, 1, before_each=change)
    ours, theirs = medians(commands, 7, before_each=change)
    show(what, ours, theirs, ours / theirs, "" if flags else "at most 0.45")
    print(f"  the first edit: {first:.2f} s")


def edit() -> None:
    edits_of("an edit / g++ -O2 (s)", "", "", "g++ -O2")
    edits_of("the same after pragmas (s)", inputs.PRAGMAS, "", "g++ -O2")
    checked = "g++ -Og -g1 -fsanitize=address,undefined -D_GLIBCXX_DEBUG"
    edits_of("with --debug / g++ with sanitizers (s)", "", "--debug", checked)


def again(what: str, judge: str, words: str) -> None:
    """Each round empties the cache, and runs the command twice."""
    cache = Path("cold").resolve()
    judge = f"env 'XDG_CACHE_HOME={cache}' {judge} --reuse"
    first, ours = medians(
        [judge, judge], 3, before_each=lambda: shutil.rmtree(cache, ignore_errors=True)
    )
    expect(judge, words)
    show(what, ours, first, ours / first, "at most 0.05")


def reuse() -> None:
    plain_sum()
    Path("sum.py").write_text(inputs.SUM_IN_PYTHON)
    cases = inputs.sums("sums-3000", 3000)
    again(
        "run --reuse again / first, C++ (s)", f"{JUDGE} {cases} sum.cpp", "3000 reused"
    )
    again(
        "run --reuse again / first, Python (s)",
        f"{JUDGE} {cases} sum.py",
        "3000 reused",
    )
    package = inputs.package_with_examples("underived", 200, "")
    verify = f"judge verify -j2 --sandbox required {package}"
    again("verify --reuse again / first (s)", verify, "results reused")


def derived() -> None:
    plain_sum()
    packages = [
        inputs.package_with_examples("underived", 200, ""),
        inputs.package_with_examples("stated", 200, "limits:\n  time_limit: 1\n"),
    ]
    commands = [f"{JUDGE} {package} sum.cpp" for package in packages]
    expect(commands[0], "derived")
    expect(commands[0], "cached")
    expect(commands[1], "stated in")
    ours, stated = medians(commands, 21)
    show("derived limit, again / stated (s)", ours, stated, ours / stated, "about 1")


def main() -> None:
    judging = (spawn, peers, builtin, solver, stream, build, scale, course)
    repeating = (python, batch, stress, edit, reuse, derived)
    rows = {row.__name__: row for row in judging + repeating}
    if unknown := set(sys.argv[1:]) - rows.keys():
        raise SystemExit(f"unknown rows {sorted(unknown)}; there are {list(rows)}")
    print(f"{'work / baseline':<46} {'judge':>10} {'baseline':>10} {'ratio':>9}  reach")
    for name in sys.argv[1:] or rows:
        rows[name]()


main()
