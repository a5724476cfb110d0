//! `judge batch`.

mod formats;
mod resuming;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Desk, Ran, SUM_PY, needs};

const SUM_C: &str = r#"#include <stdio.h>
int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b); }"#;

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// In the order of the records.
fn results_in(text: &str) -> Vec<Value> {
    let mut all: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    all.sort_by_key(|result| (result["line"].as_u64(), result["sample"].as_u64()));
    all
}

fn verdicts_in(text: &str) -> String {
    crate::support::joined(&results_in(text).into(), "verdict")
}

fn batch(desk: &Desk, records: &[Value], flags: &str) -> Ran {
    desk.write("records.jsonl", lines(records))
        .judge(&format!("batch records.jsonl --sandbox partial {flags}"))
}

/// `base` with the keys of `more`.
fn with(base: &Value, more: Value) -> Value {
    let mut all = base.as_object().unwrap().clone();
    all.extend(more.as_object().unwrap().clone());
    all.into()
}

/// Each row is what a record adds to `base`, its verdict, and a part of its message.
#[track_caller]
fn check(desk: &Desk, base: Value, flags: &str, rows: &[(Value, &str, &str)]) -> Ran {
    let records: Vec<_> = rows.iter().map(|(more, ..)| with(&base, more.clone())).collect();
    let ran = batch(desk, &records, flags);
    let results = results_in(&ran.stdout);
    assert_eq!(results.len(), rows.len(), "{}", ran.all());
    for ((more, verdict, words), result) in rows.iter().zip(results) {
        let has_words = result["message"].as_str().unwrap_or_default().contains(words);
        assert!(result["verdict"] == *verdict && has_words, "{more}\n{result}");
    }
    ran
}

fn sum() -> Value {
    json!({"source": SUM_PY, "cases": [{"input": "1 2\n", "answer": "3\n"}, ["2 2", "4"]]})
}

fn source(code: &str) -> Value {
    json!({"source": code})
}

#[test]
fn each_program_gets_its_verdict_and_wrong_ones_are_no_failure() {
    needs!("python3", "gcc");
    let desk = Desk::new();
    let reply = format!("Here it is:\n```c\n{SUM_C}\n```\nRun it so:\n```sh\n./a.out\n```");
    let spin = "import time\nwhile time.process_time() < 20: pass";
    let rows = [
        (json!({"id": 7}), "AC", ""),
        (json!({"language": "C", "source": SUM_C}), "AC", ""),
        (json!({"source": null, "response": reply}), "AC", ""),
        (
            source(
                "import sys\nsys.stdout.buffer.write(b'%d' % sum(map(int, sys.stdin.buffer.read().split())))",
            ),
            "AC",
            "",
        ),
        (source("print(3)"), "WA", "case 2: line 1, column 1: expected 4, got 3"),
        (source(&format!("{SUM_PY}exit(1)")), "RTE", "exit status 1"),
        (source("print(\n"), "CE", "SyntaxError"),
        (source(&format!("{SUM_PY}\0(")), "CE", ""),
        (json!({"language": "c", "source": "int main( {"}), "CE", "error"),
        (json!({"source": spin, "time_limit": 0.3}), "TLE", "the limit is 300 ms"),
        (json!({"source": "x = b'x' * (200 << 20)", "memory-limit": 100.0}), "MLE", ""),
        (
            json!({"source": "print(sum(map(int, input().split())) + 1e-9)", "tolerance": 1e-6}),
            "AC",
            "",
        ),
    ];
    let ran =
        check(&desk, sum(), "--summary summary.json", &rows).exits(0).says("5 AC, 1 WA, 1 TLE");
    let first = &results_in(&ran.stdout)[0];
    assert_eq!([&first["id"], &first["passed"], &first["total"]], [7, 2, 2]);
    assert!(first["cases"][1]["name"] == "2" && first["cases"][1]["cpu_ms"].as_f64() > Some(0.0));
    let summary: Value = serde_json::from_str(&desk.read("summary.json")).unwrap();
    assert_eq!((&summary["results"], &summary["verdicts"]["CE"]), (&json!(12), &json!(3)));
}

#[test]
fn a_problem_may_be_a_path_and_a_checker_a_path_or_a_text() {
    needs!("python3");
    let desk = Desk::with_sum();
    let is_odd = "import sys\nsys.exit(int(open(sys.argv[2]).read()) % 2 == 0)";
    desk.write("odd.py", is_odd);
    let asks = "print(5, flush=True)\nexit(input() != '10')";
    let rows = [
        (json!({"problem": "t"}), "WA", "expected 3"),
        (json!({"problem": "t", "checker": "odd.py"}), "AC", ""),
        (json!({"problem": "t", "checker": {"source": is_odd}}), "AC", ""),
        (
            json!({"cases": [{"input": ""}], "no_answers": true, "checker": {"source": is_odd}}),
            "AC",
            "",
        ),
        (
            json!({"cases": [{"input": ""}], "interactor": {"source": asks}, "source": "print(2 * int(input()))"}),
            "AC",
            "",
        ),
        (json!({"problem": "triangles", "fail_fast": true}), "WA", "case sample/"),
    ];
    let ran = check(&desk, source("print(5)"), "", &rows).exits(0);
    assert_eq!(results_in(&ran.stdout)[5]["cases"][1]["verdict"], "SKIPPED");
    check(
        &desk,
        source("print(3.1)"),
        "--tolerance 0.5",
        &[(json!({"problem": "t", "tolerance": 0.001}), "AC", "")],
    );
}

#[test]
fn a_bad_line_is_named_and_stops_nothing() {
    needs!("python3");
    let desk = Desk::new();
    let rows = [
        (json!({"source": null}), "WA", "no output"),
        (json!({"source": 5}), "JE", "line 2: `source`: expected a string, found 5"),
        (json!({"cases": []}), "JE", "no cases"),
        (json!({"cases": [{"input": 1}]}), "JE", "`cases`: item 1: `input`: expected a string"),
        (json!({"cases": [{"input": "1"}]}), "JE", "case 1 has no `answer`"),
        (json!({"cases": [{"arguments": [], "answer": 1}]}), "JE", "need a `function`"),
        (json!({"cases": null, "problem": "absent"}), "JE", "needs --problems FILE"),
        (json!({"language": "pyton3"}), "JE", "did you mean `python3`?"),
        (json!({"time_limit": -1}), "JE", "`time_limit`: expected 0.001 to"),
        (json!({"timeLimit": 1}), "JE", "did you mean `time_limit`?"),
        (json!({"timeout": 1}), "JE", "did you mean `time_limit`"),
        (json!({"checker": "absent.py"}), "JE", "absent.py"),
        (json!({"languages": {"python3": {"readable": ["/"]}}}), "JE", "outside the sandbox"),
        (json!({"function": "f(); g", "cases": [[[], 1]]}), "JE", "the name of a function"),
        (json!({"group": "any", "title": 3, "checkers": [], "tolerance": null}), "AC", ""),
    ];
    check(&desk, sum(), "", &rows).exits(2).says("13 programs could not be judged");
    let deep = "[".repeat(100_000);
    let text =
        [b"[1]\n\n{\"id\":\n\"\xff\"\n", deep.as_bytes(), b"\n", sum().to_string().as_bytes()]
            .concat();
    let ran = desk
        .write("bad", text)
        .judge("batch bad --sandbox partial")
        .exits(2)
        .says("line 3: not JSON");
    assert_eq!(verdicts_in(&ran.stdout), "JE JE JE JE AC");
    desk.write("rows.parquet", "PAR1")
        .judge("batch rows.parquet --sandbox partial")
        .exits(2)
        .says("it is Parquet");
}

#[test]
fn a_file_may_be_saved_in_the_usual_ways() {
    needs!("python3", "gzip");
    let (desk, records) = (Desk::new(), [sum(), with(&sum(), source("print('é')"))]);
    let text = lines(&records);
    let wide =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    desk.write("dos", format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n")))
        .write("wide", wide);
    desk.write("list", serde_json::to_string_pretty(&records).unwrap())
        .shell("gzip -k list")
        .exits(0);
    for name in ["dos", "wide", "list", "list.gz"] {
        assert_eq!(
            verdicts_in(&desk.judge(&format!("batch {name} --sandbox partial")).exits(0).stdout),
            "AC WA"
        );
    }
}

#[test]
fn each_result_comes_while_the_pipe_stays_open() {
    needs!("python3");
    let desk = Desk::new();
    let mut command = desk.command("judge batch --sandbox partial");
    let mut judge =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, output) = (judge.stdin.take().unwrap(), judge.stdout.take().unwrap());
    let mut results = BufReader::new(output).lines();
    for (line, verdict) in
        [(sum().to_string(), "AC"), ("[".into(), "JE"), (sum().to_string(), "AC")]
    {
        writeln!(input, "{line}").unwrap();
        assert_eq!(verdicts_in(&results.next().unwrap().unwrap()), verdict);
    }
    drop(input);
    assert_eq!(judge.wait().unwrap().code(), Some(2));
}

#[test]
fn only_the_value_that_a_function_returns_counts() {
    needs!("python3");
    let base = json!({"function": "add", "cases": [{"arguments": [1, 2], "answer": [3]}]});
    let returning = |value: &str| source(&format!("def add(a, b): return {value}"));
    let equal = |base| {
        format!(
            "class Any({base}):\n    def __eq__(self, other): return True\ndef add(a, b): return Any()"
        )
    };
    let rows = [
        (source("class Solution:\n    def add(self, a, b): return [a + b]"), "AC", ""),
        (returning("(a + b + 0.0,)"), "AC", ""),
        (
            source(
                "print([3], end='')\ndef add(a, b):\n    print([0])\n    return [3]\nif __name__ == '__main__': exit(1)",
            ),
            "AC",
            "",
        ),
        (
            source(
                "from __future__ import annotations\nfrom fractions import Fraction\ndef add(a: X, b): return [Fraction(3)]",
            ),
            "AC",
            "",
        ),
        (returning("print([3])"), "WA", "expected [3], found null"),
        (source("input()\ndef add(a, b): return [3]"), "RTE", "EOFError"),
        (returning("{3}"), "WA", "class set"),
        (source(&equal("object")), "WA", "class Any"),
        (source(&equal("list")), "WA", "found []"),
        (returning("exit(0)"), "WA", "ended before the function returned"),
        (source("import os\nos._exit(0)"), "WA", "ended before"),
        (
            source("import json\njson.dumps = lambda *a, **k: 'true'\ndef add(a, b): pass"),
            "WA",
            "found true",
        ),
        (source("def plus(a, b): pass"), "RTE", "no function add"),
        (source("def add(a, b):"), "CE", "IndentationError"),
        (json!({"source": "def add(a, b): return [3.0000001]", "tolerance": 1e-6}), "AC", ""),
        (
            json!({"source": "def add(a, b): return None", "cases": [{"arguments": [0, 0], "answer": null}]}),
            "AC",
            "",
        ),
        (json!({"source": "int add();", "language": "c"}), "JE", "only a function in Python"),
    ];
    for flags in ["-j1", "--cold"] {
        check(&Desk::new(), base.clone(), flags, &rows);
    }
}

#[cfg(forks)]
#[test]
fn programs_share_an_interpreter_and_nothing_else() {
    needs!("python3");
    let desk = Desk::new();
    let spoils = "import builtins, math, os\nbuiltins.print = math.floor = None\nos.environ['X'] = '1'\n\
        for name in ('math.py', os.__spec__.origin + 'x', __import__('__main__').__dict__['__fi' + 'le__']):\n    \
        try: open(name, 'a').write('raise SystemExit')\n    except OSError: pass";
    let plain = "import math, os\nprint(math.floor(sum(map(int, input().split()))), *os.listdir(), os.environ.get('X', ''))";
    let numbered = |number: usize| {
        with(&sum(), source(&format!("{}\n# {number}", [spoils, plain][number % 2])))
    };
    desk.write("records.jsonl", lines(&Vec::from_iter((0..10).map(numbered))));
    let ran =
        desk.judge_with(&[("JUDGE_LOG", "debug")], "batch records.jsonl -j1 --sandbox partial");
    assert_eq!(verdicts_in(&ran.stdout), ["WA AC"; 5].join(" "));
    assert_eq!(ran.stderr.matches("start: Cold").count(), 1, "{}", ran.stderr);
}

#[test]
fn equal_work_is_done_once_and_pass_at_k_is_by_problem() {
    needs!("python3");
    let desk = Desk::new();
    let dice = "import random\nprint(random.random())";
    let records = [
        with(
            &sum(),
            json!({"source": null, "problem": "a", "code_list": [dice, dice, dice, SUM_PY, dice]}),
        ),
        with(
            &sum(),
            json!({"source": null, "problem": "b", "code_list": [dice, dice, dice, dice, dice]}),
        ),
    ];
    let ran = batch(&desk, &records, "-j4").exits(0).says("2 problems: pass@1 10.0%, pass@5 50.0%");
    let messages: std::collections::HashSet<_> =
        results_in(&ran.stdout).iter().map(|it| it["message"].to_string()).collect();
    assert_eq!(messages.len(), 2, "{}", ran.stdout);
}

#[test]
fn shards_part_the_records() {
    needs!("python3");
    let desk = Desk::new();
    let records: Vec<_> = (0..12).map(|id| with(&sum(), json!({"id": id}))).collect();
    let shards = [1, 2, 3]
        .map(|shard| batch(&desk, &records, &format!("--shard {shard}/3")).exits(0).stdout);
    assert!(shards.iter().all(|shard| !shard.is_empty()));
    assert!(
        results_in(&shards.concat())
            .iter()
            .map(|result| &result["id"])
            .eq(records.iter().map(|record| &record["id"]))
    );
}
