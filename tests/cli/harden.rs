//! `judge harden`.

use serde_json::Value;

use crate::support::{Desk, needs};

const SEARCH: &str = "--max-time 3000 --json -";
const STATEMENT: &str = "Print the largest number.\n\n## Input\n\nThe first line contains an integer $n$ ($1 \\le n \\le 300$). \
    The second line contains $n$ integers $a_i$ ($-1000 \\le a_i \\le 1000$).\n\n## Output\n\nPrint it.\n";
const READ: &str =
    r#"int n, a[300]; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);"#;
const VALIDATOR: &str = r#"int n, a; if (scanf("%d", &n) != 1 || n < 1 || n > (argc > 1 ? atoi(argv[1]) : 300)) return 1;
    while (n--) if (scanf("%d", &a) != 1 || a < -1000 || a > 1000) return 1;
    return scanf(" %*c%n", &a) != EOF;"#;

/// `start` is the first value of `best`.
fn largest(start: &str) -> String {
    format!(
        "{READ}\nint best = {start};\nfor (int i = 0; i < n; i++)\nif (a[i] > best) best = a[i];\nprintf(\"%d\\n\", best);"
    )
}

/// Its cases have only positive numbers.
fn weak_problem() -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.toml", "").write("p/statement.md", STATEMENT);
    desk.pair("p/testdata/sample/1", "3\n1 5 2\n", "5\n").pair(
        "p/testdata/secret/2",
        "4\n3 7 4 6\n",
        "7\n",
    );
    desk.c("p/submissions/accepted/right.c", &largest("a[0]"));
    desk
}

fn with_validator(desk: &Desk, body: &str, more: &str) {
    let source = format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {{ {body} }}\n"
    );
    desk.write("p/validator.c", source)
        .write("p/problem.toml", format!("validator = \"validator.c\"\n{more}"));
}

fn gaps<'a>(result: &'a Value, kind: &str) -> Vec<&'a Value> {
    result["gaps"].as_array().unwrap().iter().filter(|gap| gap["kind"] == kind).collect()
}

fn names<'a>(result: &'a Value, kind: &str) -> Vec<&'a str> {
    gaps(result, kind).iter().map(|gap| gap["what"].as_str().unwrap()).collect()
}

#[test]
fn the_saved_cases_close_the_gaps() {
    needs!("gcc");
    let desk = weak_problem();
    desk.c("p/submissions/wrong_answer/zero.c", &largest("0"));
    let before = desk.snapshot("p");
    let found = desk
        .judge(&format!("harden p --mutants 0 {SEARCH}"))
        .exits(1)
        .says("Nothing was written")
        .json();
    assert_eq!(desk.snapshot("p"), before);
    assert_eq!(names(&found, "program"), ["wrong_answer/zero.c"]);
    assert_eq!(gaps(&found, "program")[0]["input"].as_str().unwrap().lines().next(), Some("1"));
    assert_eq!(names(&found, "bound"), ["a = -1000", "a = 1000", "n = 1", "n = 300"]);
    assert!(names(&found, "structure").contains(&"at the limits: a sorted downwards"));

    let saved = desk
        .judge(&format!("harden p --mutants 0 -j 1 --save p/testdata/new {SEARCH}"))
        .exits(1)
        .json();
    assert_eq!(saved["gaps"], found["gaps"]);
    assert!(desk.path("p/testdata/new/breaks-zero.out").exists());
    desk.judge("verify p").exits(0).says("caught by");
    desk.judge(&format!("harden p --mutants 0 {SEARCH}")).exits(0).says("No gap found");
}

#[test]
fn a_mutant_is_a_gap_only_if_an_input_tells_it_apart() {
    let python = "n = int(input())\na = list(map(int, input().split()))\nbest = a[0]\nfor i in range(n):\n    if a[i] > best:\n        best = a[i]\nprint(best)\n";
    needs!("gcc", "python3");
    for (name, line, after) in [
        ("right.c", "for (int i = 0; i < n; i++)", "i < n - 1"),
        ("right.py", "for i in range(n):", "range(n - 1)"),
    ] {
        let desk = weak_problem();
        if name == "right.py" {
            desk.remove("p/submissions/accepted/right.c")
                .write("p/submissions/accepted/right.py", python);
        }
        let found = desk.judge(&format!("harden p {SEARCH}")).exits(1).json();
        let changes: Vec<_> = gaps(&found, "mutant").iter().map(|gap| &gap["change"]).collect();
        let has =
            |part: &str| changes.iter().find(|own| own["after"].as_str().unwrap().contains(part));
        let source = desk.read(&format!("p/submissions/accepted/{name}"));
        let shortened = changes
            .iter()
            .find(|own| own["before"] == line && own["after"].as_str().unwrap().contains(after))
            .unwrap();
        assert_eq!(
            source.lines().nth(shortened["line"].as_u64().unwrap() as usize - 1),
            Some(line)
        );
        assert!(has("a[i] >= best").is_none(), "{changes:?}");
        assert!(found["tried"]["unbroken_mutants"].as_u64() > Some(0));
    }
}

#[test]
fn entries_are_broken_unless_most_disagree_with_the_reference() {
    needs!("gcc");
    let desk = weak_problem();
    desk.c("class/ana.c", &largest("0")).c("class/bo.c", &largest("-1000"));
    let found =
        desk.judge(&format!("harden p -s class --mutants 0 --save new {SEARCH}")).exits(1).json();
    assert_eq!(names(&found, "program"), ["class/ana.c"]);
    desk.judge("run new class/ana.c class/bo.c --json -").runs_are("WA AC");
    assert!(desk.path("new/breaks-1-entry.in").exists());

    desk.c("class/ana.c", &largest("a[0]")).c("p/submissions/accepted/right.c", &largest("0"));
    let found =
        desk.judge(&format!("harden p -s class --mutants 0 --save more {SEARCH}")).exits(1).json();
    assert_eq!(names(&found, "reference"), ["2 of 2 other programs disagree with the reference"]);
    assert_eq!(names(&found, "program"), [""; 0]);
    desk.judge("run more class/ana.c").exits(0);

    desk.c("p/submissions/accepted/right.c", &largest("a[0]"))
        .c("class/ana.c", &largest("0"))
        .c("class/bo.c", &largest("-1"));
    desk.write("class/cy.c", "int main(");
    let command = format!("harden p -s class --mutants 0 {SEARCH}");
    desk.judge(&command)
        .exits(1)
        .says("--trust-reference says so")
        .says("class/cy.c cannot be built");
    let found = desk.judge(&format!("{command} --trust-reference")).exits(1).json();
    assert_eq!(names(&found, "program"), ["class/ana.c", "class/bo.c"]);
}

#[test]
fn no_case_fails_an_accepted_program() {
    needs!("gcc");
    let desk = weak_problem();
    desk.c("p/submissions/accepted/zero.c", &largest("0"));
    let reference = "--reference p/submissions/accepted/right.c";
    desk.judge(&format!("harden p {reference} --mutants 0 --save p/testdata/new {SEARCH}"))
        .exits(1)
        .says("accepted/zero.c  it or the reference is wrong");
    desk.c("third.c", &largest("-1000"));
    desk.judge(&format!("harden p third.c {reference} --mutants 0 {SEARCH}"))
        .exits(1)
        .says("accepted/zero.c  no case may fail an accepted program");
    desk.judge("verify p").exits(0);
}

#[test]
fn an_overflow_in_a_lone_reference_becomes_no_answer() {
    needs!("gcc");
    let desk = Desk::new();
    desk.pair("p/1", "1 2\n", "3\n").write("shape", "a b\nwhere\n0 <= a, b <= 2*10^9\n");
    desk.c("narrow.c", r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#);
    desk.judge(&format!(
        "harden p --shape shape --reference narrow.c --mutants 0 --save new {SEARCH}"
    ))
    .exits(1)
    .says("signed integer overflow");
    desk.judge("run new -c 'awk \"{ printf \\\"%.0f\\\", $1 + $2 }\"'").exits(0);
}

#[test]
fn what_only_samples_vouch_for_is_saved_only_on_the_users_word() {
    needs!("gcc");
    let desk = weak_problem();
    desk.remove("p/statement.md").c("last.c", &format!("{READ} printf(\"%d\", a[1]);"));
    let command = format!("harden p last.c --mutants 0 --save new {SEARCH}");
    let found = desk.judge(&command).exits(1).says("No case is saved without --trust").json();
    assert_eq!(found["validity"], "samples");
    assert!(!desk.path("new").exists());
    desk.judge(&format!("{command} --trust")).exits(1);
    desk.judge("run new last.c").exits(1);
}

#[test]
fn a_case_goes_into_the_groups_whose_rules_it_keeps() {
    needs!("gcc");
    let desk = weak_problem();
    let groups = "[[group]]\nname = \"small\"\npoints = 40\nvalidator-args = [\"5\"]\n[[group]]\nname = \"secret\"\npoints = 60\n";
    with_validator(&desk, VALIDATOR, groups);
    desk.pair("p/testdata/small/1", "2\n1 2\n", "2\n")
        .write("p/testdata/small/reaches-n-is-1.in", "2\n4 4\n")
        .write("p/testdata/small/reaches-n-is-1.out", "4\n");
    let found =
        desk.judge(&format!("harden p --mutants 0 --save p/testdata {SEARCH}")).exits(1).json();
    assert_eq!(desk.read("p/testdata/small/reaches-n-is-1.in"), "2\n4 4\n");
    assert_eq!(names(&found, "validator"), [""; 0]);
    assert!(
        gaps(&found, "bound").iter().any(|gap| gap["what"] == "n = 5" && gap["group"] == "small")
    );
    for case in found["cases"].as_array().unwrap() {
        let input = desk.read(case["input_files"][0].as_str().unwrap());
        let is_small = input.lines().next().unwrap().parse::<u32>().unwrap() <= 5;
        assert_eq!(
            case["groups"],
            serde_json::json!(["small", "secret"][usize::from(!is_small)..])
        );
    }
    desk.judge("verify p").exits(0);
    desk.judge(&format!("harden p --mutants 0 {SEARCH}")).exits(0);
}

#[test]
fn a_validator_is_given_inputs_just_outside_the_statement() {
    needs!("gcc");
    let desk = weak_problem();
    with_validator(&desk, &VALIDATOR.replace("a > 1000", "a > 1001"), "");
    let found = desk.judge(&format!("harden p --mutants 0 {SEARCH}")).exits(1).json();
    assert_eq!(names(&found, "validator"), ["accepts an input that breaks the rule a <= 1000"]);
    with_validator(&desk, "return 0;", "");
    let found = desk.judge(&format!("harden p --mutants 0 {SEARCH}")).exits(1).json();
    assert_eq!(names(&found, "validator").len(), 7, "{found}");
    assert_eq!(found["validity"], "statement");
}

#[test]
fn a_checker_is_given_damaged_outputs() {
    needs!("gcc");
    let desk = weak_problem();
    let statement = STATEMENT
        .replace("Print it.", "Print two distinct indices.")
        .replace("$1 \\le n", "$2 \\le n");
    desk.write("p/statement.md", statement).write("p/problem.toml", "checker = \"checker.c\"\n");
    desk.write("p/testdata/sample/1.out", "1 3\n").write("p/testdata/secret/2.out", "1 4\n");
    desk.c("p/submissions/accepted/right.c", r#"int n; scanf("%d", &n); printf("1 %d\n", n);"#);
    for (condition, wanted) in
        [("i != j", &[][..]), ("1", &["accepts an output with an item twice"])]
    {
        let checker = format!(
            r#"#include <stdio.h>
            int main(int argc, char **argv) {{
                int n, i, j; char more; FILE *output = fopen(argv[2], "r");
                fscanf(fopen(argv[1], "r"), "%d", &n);
                return !(fscanf(output, "%d %d %c", &i, &j, &more) == 2 && i > 0 && j > 0 && i <= n && j <= n && {condition});
            }}"#
        );
        desk.write("p/checker.c", checker);
        let found = desk.judge(&format!("harden p --mutants 0 {SEARCH}")).exits(1).json();
        assert_eq!(names(&found, "checker"), wanted);
        assert!(gaps(&found, "checker").iter().all(|gap| gap["is_sure"] == true));
    }
}

#[test]
fn the_page_keeps_users_text_as_text() {
    needs!("gcc");
    let desk = weak_problem();
    desk.c("p/submissions/wrong_answer/<b>zero.c", &largest("0"));
    desk.judge(&format!("harden p --mutants 3 --html page.html {SEARCH}")).exits(1);
    let page = desk.read("page.html");
    assert!(page.contains("&#60;b&#62;zero.c") && !page.contains("<b>zero"), "{page}");
}

#[test]
fn what_cannot_be_hardened_is_refused_with_its_cause() {
    needs!("gcc");
    let desk = weak_problem();
    desk.judge("harden p --save p/statement.md").exits(2).says("expected a folder");
    desk.c("one.c", "puts(\"1\");")
        .judge("harden p --reference one.c")
        .exits(2)
        .says("the reference one.c gets WA");
    desk.remove("p/submissions").judge("harden p").exits(2).says("nothing gives the right answers");
}

#[test]
fn java_and_rust_get_mutants_too() {
    needs!("javac", "rustc");
    let java = "public class Main { public static void main(String[] words) {\njava.util.Scanner in = new java.util.Scanner(System.in);\n\
        long a = in.nextLong();\nlong twice = (long) (a + a);\nSystem.out.println(twice); } }\n";
    let rust = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();\n\
        let a: i64 = text.trim().parse().unwrap();\nprintln!(\"{}\", a + a); }\n";
    for (name, source, narrowed) in
        [("Main.java", java, "(int) (a + a)"), ("twice.rs", rust, "a: i32")]
    {
        let desk = Desk::new();
        desk.pair("p/1", "2\n", "4\n")
            .write(name, source)
            .write("shape", "a\nwhere\n1073741820 <= a <= 1073741829\n");
        desk.judge(&format!("harden p --shape shape --reference {name} {SEARCH}"))
            .exits(1)
            .says(narrowed);
    }
}

#[test]
fn an_interrupt_leaves_the_cases_so_far() {
    needs!("gcc");
    let desk = weak_problem();
    // The validator is the first to see an input at the limits, after the small ones have been settled.
    let pid = desk.path("judge.pid").display().to_string();
    // Of validators that run side by side, only one sends it: a second Ctrl-C ends judge at once.
    let interrupt = format!("mkdir '{pid}.sent' && kill -INT $(cat '{pid}') && sleep 60");
    desk.script("valid", &format!("read n; [ \"$n\" -ge 1 ] || exit 1; [ \"$n\" -ge 100 ] && [ \"$n\" -le 300 ] && {interrupt}; exit 0"));
    let harden = "harden p --validator valid --sandbox off --max-time 3000 --save new";
    desk.shell(&format!("echo $$ > judge.pid; exec \"$JUDGE\" {harden}"))
        .exits(130)
        .says("cut short")
        .says("n = 1");
    desk.judge("run new p/submissions/accepted/right.c").exits(0);
}

#[test]
fn groups_take_only_what_their_patterns_and_their_rows_allow() {
    needs!("gcc");
    let desk = weak_problem();
    let rows = "\n## Scoring\n\n| 1 | 20 | $n \\le 4$ |\n| 2 | 30 | No number is negative |\n| 3 | 50 | No further constraints |\n";
    let table = |group| {
        format!("[[group]]\nname = \"g{group}\"\npoints = 1\ncases = [\"secret/s{group}-*\"]\n")
    };
    desk.write("p/statement.md", STATEMENT.to_owned() + rows)
        .write("p/problem.toml", [1, 2, 3].map(table).concat());
    desk.remove("p/testdata/secret");
    for group in 1..=3 {
        desk.pair(
            &format!("p/testdata/secret/s{group}-a"),
            format!("2\n1 {group}\n"),
            format!("{group}\n"),
        );
    }
    desk.judge("shape p").says("# Not read, of the group 2");
    let command = format!("harden p --mutants 0 {SEARCH}");
    let found = desk
        .judge(&format!("{command} --save p/testdata/secret"))
        .exits(1)
        .says("the group g2 gets no cases")
        .json();
    let files = found["cases"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|case| case["input_files"].as_array().unwrap());
    for file in files.map(|file| file.as_str().unwrap()) {
        let size: u32 = desk.read(file).lines().next().unwrap().parse().unwrap();
        assert!(file.contains("secret/s3-") || file.contains("secret/s1-") && size <= 4, "{file}");
    }
    desk.judge(&command).exits(0);
}

#[test]
fn a_lone_reference_that_narrows_gives_no_answer() {
    needs!("gcc", "clang");
    let desk = Desk::new();
    desk.pair("p/1", "1 2\n", "3\n").write("shape", "a b\nwhere\n0 <= a, b <= 10^12\n");
    desk.c(
        "narrow.c",
        r#"long long a, b; scanf("%lld %lld", &a, &b); int sum = a + b; printf("%d\n", sum);"#,
    );
    desk.c("wide.c", r#"long long a, b; scanf("%lld %lld", &a, &b); printf("%lld\n", a + b);"#);
    desk.write("p/submissions/accepted/narrow.c", desk.read("narrow.c"));
    let reference = "--reference p/../p/submissions/accepted/narrow.c";
    desk.judge(&format!("harden p --shape shape {reference} --mutants 0 --save new {SEARCH}"))
        .exits(1)
        .says("narrowed");
    desk.judge("run new wide.c").exits(0);
}
