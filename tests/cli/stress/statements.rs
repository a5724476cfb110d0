//! The statement as the source of a shape: finding it, checking it, and searching by it.

use serde_json::json;

use crate::support::{Desk, needs};

const SEARCH: &str = "--seed 1 --max-time 600 --max-inputs 200";
const STATEMENT: &str = r"Add the numbers.

## Input

The first line contains an integer $n$ ($2 \le n \le 30$).
The second line contains $n$ integers $a_1, \ldots, a_n$ ($0 \le a_i \le 5000$).

## Output

Print their sum.
";
const READ: &str = "n\na[n]\nwhere\n  2 <= n <= 30    # statement\n  0 <= a <= 5000  # statement\n";

fn sum(desk: &Desk, name: &str, step: &str) {
    let body = format!(
        r#"int n, a, last = -1, s = 0; scanf("%d", &n); for (int i = 0; i < n; i++) {{ scanf("%d", &a); s += a; {step}; last = a; }} printf("%d\n", s);"#
    );
    desk.c(name, &body);
}

/// Samples in `t`, and beside them a brute force and `sol.c`, which has `mistake`.
fn desk(mistake: &str) -> Desk {
    let desk = Desk::new();
    desk.pair("t/1", "4\n5 2 8 1\n", "16\n").pair("t/2", "3\n7 30 9\n", "46\n");
    sum(&desk, "brute.c", "");
    sum(&desk, "sol.c", mistake);
    desk
}

#[test]
fn a_statement_is_found_wherever_its_format_keeps_it() {
    let latex = STATEMENT
        .replace("## Input", r"\section*{Input}")
        .replace("## Output", r"\section*{Output}");
    let polygon = r#"<problem short-name="p"><judging><testset name="tests"><time-limit>1000</time-limit>
        <memory-limit>268435456</memory-limit><test-count>1</test-count><input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern><tests><test method="manual"/></tests></testset></judging></problem>"#;
    let dmoj = "test_cases:\n- {in: 1.in, out: 1.out, points: 1}";
    for (manifest, case, statement) in [
        (("notes", ""), ["1.in", "1.out"], "Statement.TXT"),
        (("problem.toml", ""), ["testdata/1.in", "testdata/1.out"], "statement.md"),
        (
            ("problem.toml", "statement = 'doc/a.md'"),
            ["testdata/1.in", "testdata/1.out"],
            "doc/a.md",
        ),
        (
            ("problem.yaml", "name: p"),
            ["data/secret/1.in", "data/secret/1.ans"],
            "problem_statement/problem.en.tex",
        ),
        (("problem.xml", polygon), ["tests/01", "tests/01.a"], "statements/english/problem.tex"),
        (
            ("task.yaml", "name: p\ntitle: p\nn_input: 1\ntime_limit: 1\nmemory_limit: 64"),
            ["input/input0.txt", "output/output0.txt"],
            "statement/statement.md",
        ),
        (("init.yml", dmoj), ["1.in", "1.out"], "problem.md"),
    ] {
        let (desk, at) = (Desk::new(), |name: &str| format!("p/{name}"));
        desk.write(&at(manifest.0), manifest.1)
            .write(&at(case[0]), "2\n1 2\n")
            .write(&at(case[1]), "3\n");
        desk.write(&at(statement), if statement.ends_with("tex") { &latex } else { STATEMENT });
        assert_eq!(desk.judge("shape p").exits(0).says(statement).stdout, READ, "{statement}");
    }
}

#[test]
fn the_shape_says_where_each_fact_is_from_and_what_was_not_read() {
    let desk = desk("");
    let promise = "It is guaranteed that the sum is a square.\n\n## Output";
    desk.write(
        "s.md",
        STATEMENT.replace("## Output", promise).replace(r"$0 \le a_i", r"$2 \le a_i"),
    );
    let ran =
        desk.judge("shape t --statement s.md --where 'n <= 9' --where 'sum of a <= 99'").exits(0);
    let lines: Vec<_> = ran
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for line in [
        "2 <= n <= 9 # statement, --where",
        "1 <= a <= 5000 # cases, statement",
        "sum of a <= 99 # --where",
        "# Dropped, since a case contradicts it: 2 <= a",
        "# Not read: It is guaranteed that the sum is a square",
    ] {
        assert!(lines.iter().any(|own| own == line), "{line}\n{}", ran.stdout);
    }
    desk.write("saved", &ran.stdout).judge("shape t --shape saved").exits(0).says("sum of a <= 99");
    desk.judge("shape t --where 'm <= 9'")
        .exits(2)
        .says("--where 'm <= 9': no line above has `m`")
        .says("a[n]");
    desk.write("s.pdf", "%PDF-1.4")
        .judge("shape t --statement s.pdf")
        .exits(2)
        .says("s.pdf: judge reads Markdown");
    desk.judge("shape t --statement none.md").exits(2).says("none.md");
    desk.write("huge.md", "a ".repeat(5 << 20))
        .judge("shape t --statement huge.md")
        .exits(2)
        .says("huge.md: larger than");
}

#[test]
fn add_keeps_a_statement_and_never_replaces_one() {
    let desk = desk("");
    desk.write("page.md", STATEMENT)
        .shell("\"$JUDGE\" add t --statement - < page.md")
        .exits(0)
        .says("t/statement.txt");
    assert_eq!(desk.judge("shape t").exits(0).stdout, READ);
    desk.judge("add t --statement page.md").exits(2).says("t/statement.txt exists");
    desk.judge("run t -c 'echo 16'").exits(1).says("2 cases").omits("statement");
}

#[test]
fn the_statement_gives_valid_inputs_that_the_samples_do_not_suggest() {
    needs!("gcc");
    for (mistake, input) in [
        ("if (a == last) s++", "2\n0 0\n"),
        ("if (a == 4321) s++", "2\n0 4321\n"),
        ("if (n > 24) s++", "25\n"),
    ] {
        let desk = desk(mistake);
        let ran = desk
            .write("statement.md", STATEMENT)
            .judge(&format!("stress t sol.c {SEARCH}0 --json -"));
        let found = ran.exits(1).says("the reference is brute.c").says("WA line 1").json();
        assert_eq!(found["validity"], "statement");
        assert!(found["input"].as_str().unwrap().starts_with(input), "{found}");
    }
}

#[test]
fn a_program_is_not_accused_of_what_the_statement_forbids() {
    needs!("gcc");
    let desk = desk("if (n == 1 || n > 30 || a > 5000) s++");
    desk.write("t/statement.md", STATEMENT)
        .judge(&format!("stress t sol.c {SEARCH}"))
        .exits(0)
        .says("at the limits, such as n = 30");
    // The samples alone show no single number, so that is only a doubt.
    desk.remove("t/statement.md")
        .judge(&format!("stress t sol.c {SEARCH}"))
        .exits(0)
        .says("Check the statement")
        .says("`3 <= n` does not hold");
}

#[test]
fn with_samples_alone_two_programs_only_differ_and_stay_within_what_is_shown() {
    needs!("gcc");
    let found = desk("if (a % 2) s++")
        .judge(&format!("stress t sol.c {SEARCH} --json -"))
        .exits(1)
        .says("The two programs differ")
        .omits("WA ")
        .json();
    assert_eq!(found["validity"], "samples");
    assert!(found["input"].as_str().unwrap().starts_with("3\n"), "{found}");
}

#[test]
fn several_answers_need_a_checker_and_a_tolerance_is_taken_from_the_statement() {
    needs!("gcc");
    let desk = desk("if (a == 77) s++");
    desk.write(
        "statement.md",
        STATEMENT.replace("their sum.", "a sum. If there are several answers, print any."),
    );
    let summary = desk
        .judge(&format!("stress t sol.c {SEARCH} --save found --json -"))
        .exits(2)
        .says("A checker is needed")
        .json();
    assert_eq!([&summary["found"], &summary["needs_checker"]], [&json!(false), &json!(true)]);
    assert!(!desk.path("found.in").exists());
    desk.write("sol.c", desk.read("brute.c").replace(r#""%d\n", s"#, r#""%.7f\n", s + 1e-7"#));
    desk.write(
        "statement.md",
        STATEMENT.replace("their sum.", "their sum, with an absolute error of at most $10^{-6}$."),
    );
    desk.judge(&format!("stress t sol.c {SEARCH}")).exits(0).says("a tolerance of 1e-6");
}

/// Hardly any drawn input has the answer of the sample.
#[test]
fn inputs_with_a_rare_answer_are_searched_too() {
    needs!("gcc");
    let desk = Desk::new();
    let statement = "Input\nOne line with a string $s$ of 12 lowercase letters.\nOutput\nYes if at most two differ from their mirror images.";
    desk.write("statement.txt", statement).pair("t/1", "qwertyytrewq\n", "Yes\n").pair(
        "t/2",
        "abcdefghijkl\n",
        "No\n",
    );
    for (name, most) in [("brute.c", "2"), ("sol.c", "2 - (s[0] - 100 == 13 && s[1] - 100 == 19)")]
    {
        desk.c(name, &format!(r#"char s[99]; int d = 0; scanf("%s", s); for (int i = 0; i < 6; i++) d += s[i] != s[11 - i]; puts(d <= {most} ? "Yes" : "No");"#));
    }
    desk.judge(&format!("stress t sol.c {SEARCH}00")).exits(1).says("expected Yes");
}

#[test]
fn drawn_inputs_are_valid_repeat_for_a_seed_and_replace_nothing() {
    let desk = desk("");
    let groups = "## Scoring\n\n| Group | Points | Limits |\n|---|---|---|\n| 1 | 40 | $n \\le 3$ |\n| 2 | 60 | None |\n";
    desk.write("t/statement.md", format!("{STATEMENT}{groups}"));
    desk.judge("shape t --draw").exits(0).says("input 5:").says("│ 30");
    for folder in ["a", "b"] {
        desk.judge(&format!("shape t --draw 40 --seed 7 --save {folder}"))
            .exits(0)
            .says("Saved 40 inputs");
    }
    assert!(
        (1..=40)
            .all(|number| desk.read(&format!("a/{number}.in"))
                == desk.read(&format!("b/{number}.in")))
    );
    desk.judge("shape t --draw 3 --save a").exits(2).says("a/1.in");
    desk.write(
        "a/problem.toml",
        format!("testdata = '.'\nallow-missing = true\nshape = '''\n{READ}'''"),
    )
    .judge("verify a")
    .says("40 inputs valid");
    desk.judge("shape t --draw 20 --group subtask1 --save c").exits(0);
    assert!(
        (1..=20).all(|number| ["2\n", "3\n"].contains(&&desk.read(&format!("c/{number}.in"))[..2]))
    );
}

#[test]
fn a_statement_with_its_samples_needs_no_cases() {
    needs!("gcc");
    let desk = desk("if (a == last) s++");
    desk.remove("t").write(
        "statement.md",
        format!("{STATEMENT}\n## Sample Input 1\n\n```\n2\n1 2\n```\n\n## Sample Output 1\n3\n"),
    );
    desk.judge(&format!("stress sol.c {SEARCH}")).exits(1).says("│ 0 0");
}

#[test]
fn gen_takes_a_statement_only_if_all_of_it_is_read_and_a_group_has_its_own_bounds() {
    let desk = Desk::new();
    desk.pair("p/testdata/1", "2\n1 2\n", "3\n")
        .write("s.md", STATEMENT)
        .write("p/problem.toml", "[[generate]]\nname = 'big'");
    desk.judge("gen p --statement s.md --where 'n = 17'").exits(0);
    assert!(desk.read("p/testdata/big.in").starts_with("17\n"));
    desk.write("s.md", STATEMENT.replace("## Output", "No two numbers touch.\n## Output"));
    desk.judge("gen p --statement s.md --force")
        .exits(2)
        .says("not all the rules of the inputs are known");
    let tables = "[[group]]\nname = 'small'\npoints = 1\n[[generate]]\nname = 'small/a'";
    desk.write(
        "q/problem.toml",
        format!("shape = '''\n{READ}in group small\n  n <= 2\n'''\n{tables}"),
    )
    .judge("gen q")
    .exits(0);
    assert!(desk.read("q/testdata/small/a.in").starts_with("2\n"));
}

#[test]
fn a_constraint_that_was_not_read_keeps_a_failure_in_doubt_until_it_is_added() {
    needs!("gcc");
    let desk = desk("if (a % 7 == 3) s++");
    desk.write("statement.md", STATEMENT.replace("## Output", "No number is lonely.\n## Output"));
    let ran = desk
        .judge(&format!("stress t sol.c {SEARCH} --json -"))
        .exits(0)
        .says("Check the statement")
        .says("No number is lonely");
    assert_eq!(
        [&ran.json()["found"], &ran.json()["unread"]],
        [&json!(false), &json!(["No number is lonely"])]
    );
    desk.judge(&format!("stress t sol.c {SEARCH} --where 'a is odd'")).exits(1);
}

#[test]
fn a_sample_that_fails_counts_without_a_reference_and_whatever_is_unread() {
    needs!("gcc");
    let desk = desk("s++");
    desk.write(
        "t/statement.md",
        STATEMENT.replace("## Output", "It is guaranteed that fish fly.\n## Output"),
    );
    desk.judge(&format!("stress t sol.c {SEARCH}")).exits(1).says("Failed on");
    desk.write("t/statement.md", STATEMENT).remove("brute.c");
    desk.judge(&format!("stress t sol.c {SEARCH}")).exits(1).says("WA").says("Failed on");
}

#[test]
fn a_limit_from_the_samples_or_an_unread_group_is_not_the_statements_word() {
    needs!("gcc");
    let desk = desk("if (a == 31 || n == 5) abort()");
    desk.write("t/statement.md", STATEMENT.replace(r" ($0 \le a_i \le 5000$)", ""));
    let found = desk.judge(&format!("stress t sol.c {SEARCH} --json -")).exits(1).json();
    assert_eq!(found["validity"], "samples");
    let groups = "## Scoring\n| 1 | 30 | $n \\le 10$, and it is a palindrome |\n| 2 | 70 | No additional constraints |\n";
    desk.write("t/statement.md", STATEMENT.to_owned() + groups);
    desk.judge(&format!("stress t sol.c {SEARCH} --group 1")).exits(0).says("palindrome");
    desk.judge(&format!("stress t sol.c {SEARCH} --group 2")).exits(1);
}

#[test]
fn a_fact_that_leaves_no_value_and_a_statement_that_is_no_text_are_refused() {
    let desk = desk("");
    desk.write("t/statement.md", STATEMENT).write("junk", [0, 1, 2, 200, 7].repeat(50));
    desk.judge("shape t --where 'n >= 31'").exits(2).says("no value for n");
    desk.judge("shape t --statement junk").exits(2).says("junk: it is not text");
    desk.judge("shape t --where 'sum of a <= 99' --where 'sum of a*a <= 9999'")
        .says("sum of a <= 99");
}

#[test]
fn several_answers_differ_for_sure_only_where_one_says_that_there_is_none() {
    needs!("python3");
    let desk = Desk::new();
    let input = "The first line has $t$ ($1 \\le t \\le 9$). Each of the next $t$ lines has an integer $n$ ($1 \\le n \\le 9$).";
    let program = |answer: &str| {
        format!("for _ in range(int(input())):\n    n = int(input())\n    print({answer})\n")
    };
    desk.write(
        "t/statement.md",
        format!("# Input\n{input}\n# Output\nIf there are several answers, print any."),
    );
    desk.pair("t/1", "2\n1\n2\n", "-1\n1\n").write("brute.py", program("1 if n > 1 else -1"));
    desk.write("other.py", program("n - 1 if n > 1 else -1"));
    desk.judge(&format!("stress t other.py {SEARCH}")).exits(2).says("A checker is needed");
    desk.write("wrong.py", program("1 if 1 < n < 9 else -1"));
    desk.judge(&format!("stress t wrong.py {SEARCH}")).exits(1).says("WA");
}
