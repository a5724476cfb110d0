//! A Python program that is forked from a waiting interpreter behaves as one that starts cold.

mod compiled;
mod confined;

use serde_json::Value;

use crate::support::{Desk, REPOSITORY, Ran, SUM_PY, needs, without_measurements};

/// The first run starts cold, and so do the first three of a program that shares no interpreter.
const CASES: usize = 5;
const LOG: (&str, &str) = ("JUDGE_LOG", "debug");

/// With cases in `t` that have no answers, so that the report shows what a program prints.
fn desk() -> Desk {
    let desk = Desk::new();
    for case in 1..=CASES {
        desk.write(&format!("t/{case}.in"), format!("{case} 2\n"));
    }
    desk
}

fn desk_with_sums() -> Desk {
    let desk = Desk::new();
    for case in 1..=CASES {
        desk.pair(&format!("t/{case}"), format!("{case} 2\n"), format!("{}\n", case + 2));
    }
    desk
}

fn logged(desk: &Desk, arguments: &str) -> Ran {
    desk.judge_with(&[LOG], &format!("run -j1 {arguments} --json -"))
}

fn warm_starts(ran: &Ran) -> usize {
    ran.stderr.matches("start: Warm").count()
}

/// What the cases of each run gave.
fn results(ran: &Ran) -> Vec<(Value, Value)> {
    let report = without_measurements(ran.json());
    let runs = report["runs"].as_array().unwrap();
    runs.iter().map(|run| (run["submission"].clone(), run["cases"].clone())).collect()
}

/// Judges both ways, and returns the warm one.
#[track_caller]
fn same_both_ways(desk: &Desk, arguments: &str) -> Ran {
    let (warm, cold) = (logged(desk, arguments), logged(desk, &format!("{arguments} --cold")));
    assert_eq!(warm_starts(&cold), 0);
    assert_eq!(warm.status, cold.status);
    for (warm, cold) in results(&warm).into_iter().zip(results(&cold)) {
        assert_eq!(warm, cold);
    }
    warm
}

/// Each prints, or ends with, something that a careless fork would change.
const PROBES: &[(&str, &str)] = &[
    (
        "main",
        "import sys\nprint(list(globals()), __name__, __file__ == sys.argv[0], sys.argv[1:], type(__loader__))",
    ),
    (
        "paths",
        "import os, sys\nprint(sys.path, sys.flags, sep='\\n')\nprint([k for k in os.environ], os.environ.get('PYTHONPATH'), len(sys.path_hooks))",
    ),
    (
        "modules",
        "import sys, zlib\nprint(zlib.crc32(repr((sorted(sys.modules), sorted(sys.path_importer_cache))).encode()))",
    ),
    (
        "depth",
        "import traceback\ndef f(n):\n    try: return f(n + 1)\n    except RecursionError: return n\nprint(f(0), len(traceback.extract_stack()))",
    ),
    (
        "streams",
        "import os, sys\nfor s in sys.stdin, sys.stdout, sys.stderr:\n    print(s, s.seekable(), s.line_buffering, s.errors, os.get_inheritable(s.fileno()))\nprint(input(), sys.stdin.seek(0), sys.stdin.read(), open('/dev/stdin').read(), os.dup(0))",
    ),
    (
        "signals",
        "import signal\nprint([int(s) for s in range(1, 32) if signal.getsignal(s)], signal.pthread_sigmask(0, []))",
    ),
    ("limits", "import resource\nprint(*[resource.getrlimit(r) for r in range(10)], sep='\\n')"),
    (
        "state",
        "import builtins, math, os, sys\nprint(hasattr(builtins, 'x'), hasattr(math, 'x'), os.listdir(), 'X' in os.environ)\nbuiltins.x = math.x = os.environ['X'] = input()\nopen('left', 'w').close()",
    ),
    (
        "atexit",
        "import atexit\natexit.register(print, 'last')\natexit.register(print, 'first', end=' ')",
    ),
    (
        "thread",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print(threading.main_thread().name))).start()",
    ),
    (
        "deep",
        "import sys, threading\nsys.setrecursionlimit(10**6)\nthreading.stack_size(1 << 26)\ndef f(n): return n and 1 + f(n - 1)\nthreading.Thread(target=lambda: print(f(30000))).start()",
    ),
    ("unflushed", "out = open(1, 'w')\nout.write('kept')"),
    ("frozen", "import gc\nout = open(1, 'w')\ngc.freeze()\nout.write('kept')"),
    ("thawed", "import gc\nout = open(1, 'w')\nout.write('kept')\ngc.freeze()\ngc.unfreeze()"),
    ("strings", "print(*set('one two three four five six seven'.split()))"),
    ("generator", "def g():\n    try: yield\n    finally: print('closed')\nit = g()\nnext(it)"),
    (
        "replaced",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint('wrapped')",
    ),
    (
        "closed",
        "import os\nprint('lost')\nos.close(1)\nimport atexit\natexit.register(print, 'lost too')",
    ),
    ("status", "raise SystemExit(3)"),
    ("cleared", "import sys\nleave = sys.exit\nleave((globals().clear(), 4)[1])"),
    ("message", "exit('no answer')"),
    ("traceback", "def f(): return 1 // 0\nf()"),
    ("interrupt", "import os, time\nos.kill(os.getpid(), 2)\ntime.sleep(5)"),
    ("abort", "import os\nos.abort()"),
    ("foreign", "import ctypes\nctypes.CDLL(None).puts(b'from C')"),
    ("bad_import", "from math import nothing\nimport re"),
];

fn probes_agree(language: &str, probes: &[(&str, &str)]) {
    let desk = desk();
    for (name, code) in probes {
        desk.write(&format!("probes/{name}_probe.py"), code);
    }
    let warm = same_both_ways(&desk, &format!("t -s probes --language {language}"));
    for (name, _) in probes.iter().filter(|(name, _)| *name != "foreign") {
        let starts = warm.stderr.matches(&format!("/{name}_probe.py: start: Warm")).count();
        assert!(starts >= CASES - 3, "{name}: {}", warm.stderr);
    }
}

#[test]
fn a_program_sees_and_ends_the_same_in_cpython() {
    needs!("python3");
    probes_agree("python3", PROBES);
}

#[test]
fn a_program_sees_and_ends_the_same_in_pypy() {
    needs!("pypy3");
    // How deep PyPy can go depends on its compiler's progress.
    let probes: Vec<_> = PROBES.iter().copied().filter(|(name, _)| *name != "depth").collect();
    probes_agree("pypy", &probes);
}

#[test]
fn every_python_program_in_the_repository_does_the_same() {
    needs!("python3");
    let desk = desk();
    let mut count = 0;
    for folder in ["problems", "scripts", "src", "tests"] {
        for entry in walkdir::WalkDir::new(format!("{REPOSITORY}/{folder}")) {
            let path = entry.unwrap().into_path();
            if path.extension().is_none_or(|extension| extension != "py") {
                continue;
            }
            count += 1;
            let name = path.strip_prefix(REPOSITORY).unwrap();
            let Ok(in_problems) = name.strip_prefix("problems") else {
                desk.write(&format!("others/p{count}.py"), std::fs::read(&path).unwrap());
                continue;
            };
            let problem = in_problems.iter().next().unwrap().display();
            let sample = format!("{REPOSITORY}/testdata/{problem}/sample");
            let input = std::fs::read_dir(sample).unwrap().map(|entry| entry.unwrap().path());
            let input = input.filter(|path| path.extension().unwrap() == "in").min().unwrap();
            for case in 1..=CASES {
                desk.write(&format!("{problem}/{case}.in"), std::fs::read(&input).unwrap());
            }
            let manifest =
                std::fs::read_to_string(format!("{REPOSITORY}/problems/{problem}/problem.toml"));
            let signature = manifest
                .unwrap()
                .lines()
                .find(|line| line.starts_with("signature"))
                .map(str::to_owned);
            desk.write(&format!("{problem}/problem.toml"), signature.unwrap_or_default());
            desk.write(&format!("for-{problem}/p{count}.py"), std::fs::read(&path).unwrap());
        }
    }
    for problem in ["tetris", "triangles"] {
        assert!(warm_starts(&same_both_ways(&desk, &format!("{problem} -s for-{problem}"))) >= 4);
    }
    assert!(warm_starts(&same_both_ways(&desk, "t -s others")) >= 8);
}

#[test]
fn each_run_has_its_own_random_numbers() {
    needs!("python3");
    let desk = desk();
    desk.write("dice.py", "import random\nprint(random.getrandbits(64))");
    let ran = logged(&desk, "t dice.py");
    let cases = ran.json()["runs"][0]["cases"].as_array().unwrap().clone();
    let printed: std::collections::HashSet<_> =
        cases.iter().map(|case| case["evidence"]["output"].to_string()).collect();
    assert_eq!((printed.len(), warm_starts(&ran)), (CASES, CASES - 1), "{}", ran.all());
}

#[test]
fn a_companion_still_takes_the_place_of_a_standard_module() {
    needs!("python3");
    let desk = desk();
    desk.write("a/main.py", "import fractions\nprint(fractions.mine)")
        .write("a/fractions.py", "mine = input()");
    same_both_ways(&desk, "t a/main.py").says(r#""output": "5 2"#);
}

#[test]
fn generators_references_validators_and_checkers_start_warm_with_their_own_arguments() {
    needs!("python3");
    let desk = Desk::new();
    desk.write(
        "p/problem.toml",
        "generator = 'gen.py'\nreference = 'ref.py'\nvalidator = 'valid.py'\nchecker = 'check.py'",
    );
    desk.write("p/gen.py", "import sys\nprint(int(sys.argv[1]), 1)").write("p/ref.py", SUM_PY);
    desk.write("p/valid.py", "assert len(input().split()) == 2");
    desk.write(
        "p/check.py",
        "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
    );
    desk.write("sol.py", "a, b = map(int, input().split())\nprint(a + b + (a == 7))");
    let ran =
        desk.judge_with(&[LOG], "stress p sol.py -j1 --seed 1 --max-time 300").exits(1).says("7 1");
    let warm = ran.stderr.lines().filter(|line| line.ends_with("start: Warm"));
    assert_eq!(warm.collect::<std::collections::HashSet<_>>().len(), 5, "{}", ran.all());
}

#[test]
fn both_sides_of_a_dialogue_start_warm() {
    needs!("python3");
    let desk = desk();
    desk.write("judge.py", "import sys\nn = int(open(sys.argv[1]).read().split()[0])\nprint(n, flush=True)\nsys.exit(int(input()) != 2 * n)");
    desk.write("twice.py", "n = int(input())\nprint(2 * n + (n == 4) if n < 5 else 1 // 0)");
    let ran = logged(&desk, "t twice.py --interactor judge.py").cases_are("AC AC AC WA RTE");
    assert_eq!(warm_starts(&ran), 4, "{}", ran.stderr);
}

#[test]
fn start_up_is_charged_to_every_case() {
    needs!("python3");
    let desk = desk_with_sums();
    desk.write("sum.py", SUM_PY);
    desk.write(
        "slow/sitecustomize.py",
        "import time\nheld = b'x' * (30 << 20)\nwhile time.process_time() < 0.2: pass",
    );
    let ran = logged(&desk, "t sum.py -I slow --time-limit 10").exits(0);
    let last = &ran.json()["runs"][0]["cases"][CASES - 1];
    assert_eq!(warm_starts(&ran), CASES - 1);
    assert!(
        last["cpu_ms"].as_f64() >= Some(200.0) && last["memory_kib"].as_u64() >= Some(30 << 10),
        "{last}"
    );
}

#[test]
fn a_case_near_a_limit_is_judged_again_cold_and_so_are_the_rest() {
    needs!("python3");
    let desk = desk_with_sums();
    let on_fourth = |work: &str| {
        format!(
            "import time\na, b = map(int, input().split())\nif a == 4:\n    {work}\nprint(a + b)"
        )
    };
    desk.write("slow.py", on_fourth("while time.process_time() < 1.5: pass"));
    desk.write("large.py", on_fourth("held = b'x' * (200 << 20)"));
    for (arguments, verdicts) in
        [("slow.py", "AC AC AC AC AC"), ("large.py --memory-limit 100", "AC AC AC MLE AC")]
    {
        let ran = logged(&desk, &format!("t {arguments}")).cases_are(verdicts);
        let starts: Vec<_> =
            ran.stderr.lines().filter_map(|line| Some(line.split_once("start: ")?.1)).collect();
        assert_eq!(starts, ["Cold", "Warm", "Warm", "WarmNearLimit", "Cold", "Cold"]);
    }
}

#[test]
fn it_starts_cold_by_itself_where_a_fork_would_differ() {
    needs!("python3");
    let desk = desk_with_sums();
    desk.write("sum.py", SUM_PY).write("hashes.py", format!("hash('a')\n{SUM_PY}"));
    desk.write("nodes.py", format!("class Node: pass\n{{Node(), Node()}}\n{SUM_PY}"));
    desk.write("freed.py", format!("class A:\n    def __del__(self): pass\n{SUM_PY}"));
    desk.write("noisy/sitecustomize.py", "import sys\nprint('hello', file=sys.stderr)");
    desk.write("holding/sitecustomize.py", "held = open(__file__)");
    desk.write(
        "threaded/sitecustomize.py",
        "import _thread, time\n_thread.start_new_thread(time.sleep, (20,))",
    );
    for arguments in [
        "hashes.py",
        "nodes.py",
        "freed.py",
        "sum.py -I noisy",
        "sum.py -I holding",
        "sum.py -I threaded",
    ] {
        assert_eq!(
            warm_starts(&logged(&desk, &format!("t {arguments}")).exits(0)),
            0,
            "{arguments}"
        );
    }
    // An interpreter that ignores the hook must not run the program an extra time.
    desk.write(".config/judge/config.toml", "[languages.python3]\nflags = ['-I']");
    desk.write("once.py", format!("open('mark', 'x')\n{SUM_PY}"));
    assert_eq!(warm_starts(&logged(&desk, "t once.py").exits(0)), 0);
}
