//! `--diagnose` and `--debug`.

use crate::support::{Desk, Ran, needs};

const OFF_THE_END: &str = "#include <cstdio>\n#include <vector>\nint main() {\n  int a, b; scanf(\"%d %d\", &a, &b);\n  \
    std::vector<int> v(4);\n  printf(\"%d\\n\", v[a + b + 1] * 0);\n}\n";

fn diagnosis(ran: &Ran) -> String {
    ran.case()["evidence"]["diagnosis"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_bad_index_is_named_after_the_verdict_and_in_every_report() {
    needs!("g++");
    let desk = Desk::with_sum();
    desk.write("sol.cpp", OFF_THE_END);
    let cause = "sol.cpp:6: index 4 of a vector of size 4";
    assert_eq!(diagnosis(&desk.run("t sol.cpp").cases_are("WA")), "");

    let files = "--json r.json --junit r.xml --html r.html --markdown r.md --csv r.csv";
    let ran = desk
        .judge_with(&[("GITHUB_ACTIONS", "true")], &format!("run t sol.cpp --diagnose {files}"));
    let ran = ran
        .exits(1)
        .says("6 | printf(\"%d\\n\", v[a + b + 1] * 0);")
        .says("::error file=sol.cpp,line=6,");
    assert!(ran.stdout.find("Failed: 1 case (1 WA)").unwrap() < ran.stdout.find(cause).unwrap());
    for file in ["r.json", "r.xml", "r.html", "r.md", "r.csv"] {
        assert!(desk.read(file).contains(cause), "{file}");
    }
    desk.judge("report r.json").exits(1).says(cause);
    assert_eq!(diagnosis(&desk.run("t sol.cpp --diagnose --no-diagnose")), "");
}

#[test]
fn clangs_checked_build_names_the_line_too() {
    needs!("clang++", "llvm-symbolizer");
    let desk = Desk::with_sum();
    desk.write("sol.cpp", OFF_THE_END)
        .c("over.c", "volatile int big = 2000000000; printf(\"%d\", big + big);");
    if desk.shell("clang -fsanitize=address,undefined over.c").status != Some(0) {
        needs!("Clang's sanitizer libraries");
    }
    desk.write(
        ".config/judge/config.toml",
        "[languages.cpp]\ntools = ['clang++']\n[languages.c]\ntools = ['clang']",
    );
    desk.c("null.c", "*(volatile int *) 0 = 1;");
    for (source, cause) in [
        ("sol.cpp", "sol.cpp:6: index 4 of a vector of size 4"),
        ("over.c", "over.c:19: signed integer overflow"),
        ("null.c", "null.c:19: "),
    ] {
        let found = diagnosis(&desk.run(&format!("t {source} --diagnose")).exits(1));
        assert!(found.starts_with(cause), "{found}");
    }
}

#[test]
fn each_mistake_in_c_is_put_into_words_and_keeps_its_verdict() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let table = [
        (
            "overflow",
            "printf(\"%d\", b * 2000000000);",
            "WA",
            "signed integer overflow: 2 * 2000000000",
        ),
        ("array", "row[b] = 1; puts(\"0\");", "WA", "index 2 of an array of size 2"),
        (
            "heap",
            "int *p = malloc(4 * b); p[b] = a; printf(\"%d\", p[b]);",
            "WA",
            "a write past the end of a block of 8 bytes",
        ),
        (
            "local",
            "char one[9] = \"\", two[2] = \"ab\"; printf(\"%s%s.\", one, two);",
            "WA",
            "a read past the end of `two`",
        ),
        (
            "between",
            "char one[4] = \"\", two[4] = \"\"; sprintf(one, \"%15d\", a); puts(two);",
            "",
            "a write outside an array",
        ),
        ("zero", "printf(\"%d\", 7 / (b - 2));", "", "division by zero"),
        ("assert", "assert(a == b);", "RTE", "Assertion `a == b' failed"),
        (
            "unset",
            "int s; for (int i = 0; i < b; i++) s ^= i * a; printf(\"%d\", s | 4);",
            "WA",
            "may be used uninitialized",
        ),
    ];
    for (name, body, ..) in table {
        let start =
            "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\nint row[2], spare[9];\n";
        desk.write(
            &format!("s/{name}.c"),
            format!("{start}int main() {{ int a, b; scanf(\"%d %d\", &a, &b);\n{body}\n}}\n"),
        );
    }
    let report = desk.run("t -s s --diagnose").exits(1).json();
    for (name, body, verdict, cause) in table {
        let runs = report["runs"].as_array().unwrap();
        let run = runs.iter().find(|run| run["submission"] == format!("s/{name}.c")).unwrap();
        let found = run["cases"][0]["evidence"]["diagnosis"].as_str().unwrap();
        let first = found.lines().next().unwrap();
        assert!(first.starts_with(&format!("s/{name}.c:6: ")) && first.contains(cause), "{found}");
        assert!(found.contains(&format!("6 | {body}")), "{found}");
        // Arm does not trap a division by zero.
        assert!(verdict.is_empty() || run["verdict"] == verdict, "{run}");
    }
}

/// Each is the third line of a program that has read `a` and `b`, and prints something else than 3.
const UNSET: [(&str, &str); 7] = [
    ("counters", "int h[100]; h[a]++; printf(\"%d\", h[a] | 4);"),
    ("sum", "int s; for (int i = 0; i < b; i++) s += i; printf(\"%d\", s | 4);"),
    ("flag", "int found; if (a > 5) found = 1; if (found) b = 7; printf(\"%d\", b);"),
    ("wide", "long long p; p *= b; printf(\"%lld\", p | 4);"),
    ("heap", "int *p = (int *) malloc(400); printf(\"%d\", p[b] | 4);"),
    ("letters", "char w[20]; w[0] = 'x'; printf(\"%d\", w[a] | 4);"),
    ("unended", "char w[20]; w[0] = 'x'; printf(\"%.99s\", w);"),
];

fn unset_uses_are_named(desk: &Desk, extension: &str, table: &[(&str, &str)]) {
    let start =
        "#include <stdio.h>\n#include <stdlib.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b);";
    for (name, body) in table {
        desk.write(&format!("s/{name}.{extension}"), format!("{start}\n{body}\n}}\n"));
    }
    let report = desk.run("t -s s --diagnose").exits(1).json();
    assert_eq!(report["runs"].as_array().unwrap().len(), table.len());
    for run in report["runs"].as_array().unwrap() {
        let evidence = &run["cases"][0]["evidence"];
        let place = format!("{}:4: ", run["submission"].as_str().unwrap());
        let first = evidence["diagnosis"].as_str().unwrap().lines().next().unwrap();
        assert!(first.starts_with(&place) && first.contains("unset"), "{run}");
        let discreet = evidence["discreet_diagnosis"].as_str().unwrap();
        assert!(discreet.contains("never given a value"), "{run}");
    }
}

#[test]
fn the_first_use_of_an_unset_variable_is_named_with_its_line() {
    needs!("gcc", "g++");
    let desk = Desk::with_sum();
    if desk.shell("gcc -ftrivial-auto-var-init=pattern -E -x c /dev/null").status != Some(0) {
        needs!("GCC 12");
    }
    unset_uses_are_named(&desk, "c", &UNSET);
    let member = "struct P { int x; P() {} }; P *p = new P; printf(\"%d\", p->x | 4);";
    unset_uses_are_named(desk.remove("s"), "cpp", &[UNSET[0], ("member", member)]);
}

#[test]
fn clangs_checked_build_finds_unset_variables_too() {
    needs!("clang", "llvm-symbolizer");
    let desk = Desk::with_sum();
    desk.write(".config/judge/config.toml", "[languages.c]\ntools = ['clang']");
    unset_uses_are_named(&desk, "c", &[UNSET[0], UNSET[2], UNSET[4]]);
}

#[test]
fn a_diagnosis_that_finds_nothing_says_so() {
    needs!("gcc", "python3");
    let desk = Desk::with_sum();
    // Unset memory that is only copied or overwritten is no fault.
    let tidy = "struct { int x; char c; } p, q; int h[9]; p.x = h[argc] = -2; q = p; printf(\"%d\", q.x + h[1]);";
    desk.c("a.c", tidy).write("a.py", "print(4)");
    for (submission, words) in [
        ("a.c", "the checked build found no fault"),
        ("a.py", "the checked build found no fault"),
        ("-c true", "there is no checked build"),
    ] {
        let found = diagnosis(&desk.run(&format!("t {submission} --diagnose")).cases_are("WA"));
        assert!(found.starts_with(words), "{found}");
        desk.judge(&format!("run t {submission} --diagnose --csv r.csv")).exits(1);
        assert_eq!(desk.columns("r.csv", &["diagnosis"]), [""], "it is no cause");
    }
}

#[test]
fn an_endless_recursion_is_told_from_a_lack_of_memory() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write("deep.c", "int down(int n) {\n  volatile int k = n; return n < 0 ? 0 : down(n + 1) * k + k;\n}\nint main() { return down(0); }\n");
    let found = diagnosis(&desk.run("t deep.c --diagnose --memory-limit 32"));
    assert!(found.starts_with("deep.c:") && found.contains("stack overflow"), "{found}");
}

#[test]
fn checks_that_make_a_program_too_slow_are_dropped() {
    needs!("g++");
    let desk = Desk::with_sum();
    let source = "#include <algorithm>\n#include <cstdio>\n#include <vector>\nint main() {\n  std::vector<int> v(60000); long s = 0;\n  \
        for (int i = 0; i < 60000; i++) s += std::lower_bound(v.begin(), v.end(), i) - v.begin();\n  printf(\"%ld\", s + v[60000]);\n}\n";
    desk.write("sol.cpp", source);
    let found = diagnosis(&desk.run("t sol.cpp --diagnose -t 0.3").cases_are("WA"));
    assert!(found.starts_with("sol.cpp:7: "), "{found}");
}

#[test]
fn the_authors_line_is_lifted_out_of_any_trace() {
    let table = [
        (
            "python3",
            "a.py",
            "import json\ndef f():\n    json.loads('{')\nf()\n",
            "a.py:3: json.decoder.JSONDecodeError",
        ),
        (
            "rustc",
            "a.rs",
            "fn main() {\n let v = vec![std::env::args().count() as i32 * 2000000000; 2];\n println!(\"{}\", v.iter().sum::<i32>());\n}\n",
            "a.rs:3: attempt to add with overflow",
        ),
        (
            "javac",
            "a.java",
            "public class Sum {\n public static void main(String[] a) {\n  new java.util.ArrayList<Long>().get(4);\n}}\n",
            "a.java:3: java.lang.IndexOutOfBoundsException",
        ),
        ("bash", "a.sh", "set -u\n\necho $absent\n", "a.sh:3: absent: unbound variable"),
        (
            "fpc",
            "a.pas",
            "var a, b: longint;\nbegin read(a, b); b := b * 1000000000;\n a := b div (a - 1);\nend.\n",
            "a.pas:3: Runtime error 200: division by zero",
        ),
        ("ruby", "a.rb", "def f(x)\n\n 1 / x\nend\nf(0)\n", "a.rb:3: ZeroDivisionError"),
        ("php", "a.php", "<?php\n\necho intdiv(1, 0);\n", "a.php:3: DivisionByZeroError"),
        ("perl", "a.pl", "my $x = 0;\n\nprint 1 / $x;\n", "a.pl:3: Illegal division by zero"),
        ("node", "a.js", "function f() {\n\n null.x }\nf()\n", "a.js:3: TypeError"),
    ];
    for (_, name, source, cause) in table.into_iter().filter(|row| crate::support::has(&[row.0])) {
        let desk = Desk::with_sum();
        desk.write(name, source);
        let found = diagnosis(&desk.run(&format!("t {name} --diagnose")));
        assert!(found.starts_with(cause), "{found}");
        assert!(found.contains(source.lines().nth(2).unwrap().trim()), "{found}");
    }
}

#[test]
fn a_file_below_the_current_directory_has_a_short_name_and_callers_follow() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", "def f():\n    [][1]\nf()\n");
    let ran = desk.shell("GITHUB_ACTIONS=true $JUDGE run t \"$(pwd -P)/a.py\" --diagnose");
    ran.says("│ a.py:2: IndexError").says("called from line 3").says("a.py,line=2,");
}

#[test]
fn a_diagnosis_is_plain_text_and_its_discreet_form_has_no_input() {
    needs!("python3");
    let desk = Desk::new();
    desk.pair("t/1", "secret\n", "3\n").write("a.py", "raise KeyError(input())  # \x1b[2J\n");
    let ran = desk.run("t a.py --diagnose").omits("\x1b");
    assert!(diagnosis(&ran).starts_with("a.py:1: KeyError: 'secret'"));
    let discreet = "a.py:1: missing key\n    1 | raise KeyError(input())  # \\x1B[2J";
    assert_eq!(ran.case()["evidence"]["discreet_diagnosis"], discreet);
}

#[test]
fn a_checked_build_that_cannot_be_made_costs_only_the_diagnosis() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("a.c", "puts(\"4\");")
        .write(".config/judge/config.toml", "[languages.c]\ncheck-flags = ['-fno-such-check']\n");
    let ran = desk.run("t a.c --diagnose").exits(1).cases_are("WA");
    assert!(diagnosis(&ran).starts_with("there is no checked build: "), "{}", ran.stdout);
    desk.run("t a.c --debug").exits(2).runs_are("JE");
}

#[cfg(confines)]
#[test]
fn the_rerun_is_confined() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let answer = desk.path("t/1.out");
    desk.c(
        "a.c",
        &format!(
            "volatile int big = 2000000000; if (!fopen({answer:?}, \"r\")) big += big; puts(\"4\");"
        ),
    );
    assert!(diagnosis(&desk.run("t a.c --diagnose")).contains("signed integer overflow"));
    assert!(diagnosis(&desk.run("t a.c --diagnose --sandbox off")).contains("found no fault"));
}

#[test]
fn debug_defines_local_and_shows_what_passing_cases_say() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.pair("t/2", "2000000000 2000000000\n", "-294967296\n");
    let body = "int a, b; scanf(\"%d %d\", &a, &b);\n#ifdef LOCAL\nfprintf(stderr, \"a is %d\\n\", a);\n#endif\nprintf(\"%d\\n\", a + b);";
    desk.c("a.c", body);
    desk.run("t a.c").exits(0).omits("a is");
    let ran = desk.run("t a.c --debug").exits(1).cases_are("AC RTE");
    assert_eq!(ran.case()["evidence"]["stderr"], "a is 1");
    ran.says("│ a is 1")
        .says("signed integer overflow")
        .says("--debug --filter 2")
        .says("not a judge's");
    // The two builds do not take each other's place in the cache.
    desk.run("t a.c").exits(0).omits("a is");
}
