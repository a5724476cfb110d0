//! The rows of data sets, each under its own benchmark's rules.

use serde_json::{Value, json};

use super::{batch, check, lines, source, verdicts_in};
use crate::support::{Desk, SUM_PY, needs};

/// What Python's `pickle`, `zlib` and `base64` make of an expression.
fn packed(desk: &Desk, expression: &str) -> String {
    let code = format!(
        "import base64, pickle, zlib\nprint(base64.b64encode(zlib.compress(pickle.dumps({expression}))).decode())"
    );
    desk.write("pack.py", code).shell("python3 pack.py").exits(0).stdout.trim().to_owned()
}

fn printing(text: &str) -> Value {
    source(&format!("print({text:?})"))
}

#[test]
fn live_code_bench() {
    needs!("python3");
    let desk = Desk::new();
    let test = |input: &str, output: &str, kind: &str| {
        json!([{"input": input, "output": output, "testtype": kind}]).to_string()
    };
    let (public, private) = (test("1 2\n", "3\n", "stdin"), test("2 2\n", "4.0\n", "stdin"));
    let row = |id: &str, private: &str| json!({"question_id": id, "public_test_cases": public, "private_test_cases": private, "metadata": "{}"});
    let call = json!({"question_id": "call", "public_test_cases": test("[2, 1]\n\"a\"", "[[1, \"a\"]]", "functional"),
        "private_test_cases": "[]", "metadata": "{\"func_name\": \"least\"}"});
    let problems = [
        row("plain", &private),
        row("packed", &packed(&desk, &format!("{private:?}"))),
        row("code", &packed(&desk, "print")),
        call,
    ];
    desk.write("problems.jsonl", lines(&problems));
    let least = "class Solution:\n    def least(self, a: List[int], b: str): return [(nsmallest(1, a)[0], b)]";
    let rows = [
        (json!({"question_id": "plain", "code_list": [SUM_PY]}), "AC", ""),
        (json!({"question_id": "packed", "code_list": ["print(3)"]}), "WA", "case 2"),
        (
            json!({"id": "packed", "code": "print('%.2e' % reduce(add, map(int, stdin.read().split())))"}),
            "AC",
            "",
        ),
        (
            json!({"question_id": "plain", "code": "print(sum(map(int, input().split())) + 1e-12)"}),
            "WA",
            "",
        ),
        (
            json!({"question_id": "plain", "code": "def f(n): return n and f(n - 1)\nf(20000)\n1 / 0"}),
            "RTE",
            "ZeroDivision",
        ),
        (json!({"question_id": "call", "code": least}), "AC", ""),
        (
            json!({"question_id": "code", "code": SUM_PY}),
            "JE",
            "problems.jsonl, line 3: `private_test_cases`: its pickle is not just a string",
        ),
        (
            json!({"question_id": "absent", "code": SUM_PY}),
            "JE",
            "`absent` is not in problems.jsonl",
        ),
    ];
    for flags in ["-j1", "--cold"] {
        // A traceback has the program's own numbers of lines.
        check(&desk, json!({}), &format!("--problems problems.jsonl {flags}"), &rows)
            .says("line 3, in <module>");
    }
}

#[test]
fn apps_and_taco() {
    needs!("python3");
    let tests = |io: &str, code: &str| json!({"input_output": io, "solution": code});
    let in_lines = r#"{"inputs": [["1", "2"]], "outputs": [["0.5", "3"]]}"#;
    let wrapped = r#"{"fn_name": "f", "inputs": [[{"1": 2}]], "outputs": [[123456789012345678901234567890]]}"#;
    let rows = [
        (
            tests(
                in_lines,
                "a, b = int(input()), int(input())\nprint(a / b + 1e-4, floor(a + b), sep='\\n')",
            ),
            "AC",
            "",
        ),
        (tests(in_lines, "print(3, 0.5, sep='\\n')"), "WA", ""),
        (tests(wrapped, "def f(d): return 123456789012345678901234567888 + d[1]"), "AC", ""),
        (tests(wrapped, "def f(d): return 123456789012345678901234567891"), "WA", "expected 1234"),
        (
            tests(
                r#"{"fn_name": "f", "inputs": [[]], "outputs": [Infinity]}"#,
                "def f(): return math.inf",
            ),
            "AC",
            "",
        ),
        (
            tests(
                r#"{"fn_name": "f", "inputs": ["1\n[2]"], "outputs": ["3"]}"#,
                "def f(a, b): return a + b[0]",
            ),
            "AC",
            "",
        ),
        (
            json!({"input_output": in_lines, "solutions": "[\"print('0.5\\\\n3')\"]"}),
            "JE",
            "--source-key",
        ),
        (
            json!({"input_output": in_lines, "solutions": "[\"print('0.5\\\\n3')\"]", "response": null}),
            "WA",
            "",
        ),
        (
            json!({"input_output": in_lines, "source": "atcoder", "response": "print('0.5\\n3')"}),
            "AC",
            "",
        ),
        (
            tests(r#"{"inputs": ["1"], "outputs": []}"#, ""),
            "JE",
            "`inputs` has 1 items, and `outputs` has 0",
        ),
        (tests("", ""), "JE", "no cases"),
    ];
    check(&Desk::new(), json!({"source": "codeforces", "time_limit": "1.0 seconds"}), "", &rows);
}

#[test]
fn code_contests() {
    needs!("python3", "g++");
    let desk = Desk::new();
    let row = json!({"name": "1_A. Half", "source": 2, "time_limit": {"seconds": 0, "nanos": 400_000_000},
        "memory_limit_bytes": 100_000_000, "input_file": "half.in", "output_file": "",
        "public_tests": {"input": ["1\n"], "output": ["YES 0.5\n"]},
        "private_tests": {"input": [], "output": []}, "generated_tests": [{"input": "1", "output": "yes\n0.5"}]});
    desk.write("problems.jsonl", lines(std::slice::from_ref(&row)));
    let rows = [
        (printing("Yes 0.500009"), "AC", ""),
        (source("print('yes', int(open('half.in').read()) / 2)"), "AC", ""),
        (printing("Yes 0.50002"), "WA", ""),
        (source("import time\nwhile time.process_time() < 20: pass"), "TLE", "the limit is 400 ms"),
        (source("x = b'x' * (200 << 20)"), "MLE", "the limit is 96 MiB"),
    ];
    check(
        &desk,
        json!({"problem": "1_A. Half"}),
        "--problems problems.jsonl --fail-fast",
        &rows[..4],
    );
    check(&desk, json!({"problem": 0, "time_limit": 10}), "--problems problems.jsonl", &rows[4..]);
    let solutions = json!({"language": [3, 2], "solution": ["print('no')", "#include <cstdio>\nint main() { puts(\"yes 0.5\"); }"]});
    assert_eq!(
        verdicts_in(
            &batch(
                &desk,
                &[super::with(&row, json!({"solutions": solutions}))],
                "--source-key solutions"
            )
            .stdout
        ),
        "WA AC"
    );
}

#[test]
fn codeforces_of_open_r1() {
    needs!("python3");
    let row = json!({"id": "1/A", "official_tests": [{"input": "4\r\n", "output": "YES\r\n1 a\r\n"}], "generated_tests": 20,
        "time_limit": 2.0, "memory_limit": 256.0, "input_mode": "stdio", "generated_checker": null, "interaction_format": null});
    let checker = "import sys\nn, jury, own = (open(path).read().split() for path in sys.argv[1:])\nprint(100 * (jury[0] == 'YES' and int(own[0]) == int(n[0])))";
    let checked = |text: &str| super::with(&printing(text), json!({"generated_checker": checker}));
    let rows = [
        (printing("Yes 1 a"), "AC", ""),
        (printing("YES 1 A"), "WA", ""),
        (
            json!({"input_mode": "file", "source": "open('output.txt', 'w').write('yes 1 a' * (open('input.txt').read() == '4\\n'))"}),
            "AC",
            "",
        ),
        (checked("4"), "AC", ""),
        (checked("5"), "WA", "rejected by the checker"),
        (checked("four"), "WA", "Traceback"),
        (json!({"interaction_format": "Ask.", "source": ""}), "JE", "interactive"),
    ];
    check(&Desk::new(), row, "", &rows);
}

#[test]
fn human_eval() {
    needs!("python3");
    let desk = Desk::new();
    let row = json!({"task_id": "T/0", "entry_point": "twice", "test": "def check(candidate):\n    assert candidate(2) == 4 * one()\n",
        "prompt": "def one(): return 1\n\ndef twice(n):\n    \"\"\"Doubles.\"\"\"\n"});
    desk.write("problems.jsonl", lines(&[row, json!({"task_id": "T/1"})]));
    let completion = |text: &str| json!({"completion": text});
    let rows = [
        (completion("    return 2 * n\n"), "AC", ""),
        (
            completion(
                "Sure:\n```python\ndef twice(n):\n    return n + n\n\nif __name__ == '__main__':\n    input()\n```",
            ),
            "AC",
            "",
        ),
        (completion("    return n"), "WA", "assert candidate(2)"),
        (completion("    print('\"passed\"')\n    exit(0)"), "WA", "ended before"),
        (completion("    assert n > 5"), "RTE", "AssertionError"),
        (completion("  return"), "CE", ""),
        (completion("from __future__ import annotations\ndef twice(n: N): return 2 * n"), "AC", ""),
    ];
    check(&desk, json!({"task_id": "T/0"}), "--problems problems.jsonl", &rows)
        .exits(0)
        .says("left out of the problems: problems.jsonl, line 2: it has no tests")
        .says("1 problem: pass@1 42.9%, pass@5 100.0%");
}
