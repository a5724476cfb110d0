//! Groups and points in `problem.toml`.

use crate::support::{Desk, joined, needs, without_measurements};

const GROUPS: &str = r#"
[[group]]
name = "small"
points = 30
[[group]]
name = "large"
cases = ["large/*", "small/2"]
points = 50
needs = ["small"]
[[group]]
name = "shares"
points = 20
aggregate = "sum"
"#;

/// Each case's input and answer is its own name.
pub(crate) fn scored() -> Desk {
    let desk = Desk::new();
    for name in ["small/1", "small/2", "large/1", "large/2", "shares/1", "shares/2"] {
        desk.pair(&format!("p/{name}"), name, name);
    }
    desk.write("p/problem.toml", GROUPS);
    desk
}

fn failing(case: &str) -> String {
    format!("-c 'sed s,{case},no,'")
}

#[test]
fn groups_earn_their_points_and_a_shared_case_runs_once() {
    let desk = scored();
    let ran = desk.run("p -c cat").exits(0).scores(100.0).says("100/100");
    assert_eq!(ran.json()["runs"][0]["cases"].as_array().unwrap().len(), 6);
    desk.run(&format!("p {}", failing("shares/1"))).exits(1).scores(90.0);
    let ran = desk.run(&format!("p {}", failing("large/1"))).scores(50.0);
    assert_eq!(joined(&ran.json()["runs"][0]["groups"], "verdict"), "AC WA AC");
    assert!(!ran.of_cases("verdict").contains("SKIPPED"));
    let ran =
        desk.run(&format!("p {}", failing("small/1"))).scores(20.0).says("`large` needs `small`");
    assert_eq!(ran.of_cases("verdict").matches("SKIPPED").count(), 2);
}

#[test]
fn failing_fast_keeps_the_score() {
    let ran = scored().run(&format!("p --fail-fast {}", failing("large/1"))).scores(50.0);
    assert_eq!(ran.of_cases("verdict").matches("SKIPPED").count(), 1);
}

#[test]
fn part_of_the_cases_gives_no_score() {
    let ran = scored().run("p -c cat --filter 'small/*'").exits(0);
    assert!(ran.json()["runs"][0]["score"].is_null(), "{}", ran.stdout);
    scored()
        .pair("mine/1", "a", "a")
        .run("p -c cat --testdata mine")
        .exits(0)
        .says("gets no score");
}

#[test]
fn a_name_or_a_glob_that_matches_no_case_leaves_no_score() {
    let desk = scored();
    for listed in ["smal/2", "smal/*", "smal/[12]"] {
        desk.write("p/problem.toml", GROUPS.replace("small/2", listed));
        let cause = format!("{listed}.in is missing; the group `large` lists it");
        let ran = desk.run("p -c cat").exits(2).says(&cause);
        assert!(ran.json()["runs"][0]["score"].is_null());
    }
    for cases in ["p/large p/small p/shares", "p --testdata p"] {
        let ran = desk.run(&format!("{cases} -c cat")).exits(0).says("gets no score");
        assert!(ran.json()["runs"][0]["score"].is_null());
    }
}

#[test]
fn a_checker_gives_part_credit_and_a_malformed_one_gives_no_number() {
    let desk = scored();
    let with = |protocol: &str, body: &str| {
        desk.script("check", body).run(&format!("p -c cat --checker check --protocol {protocol}"))
    };
    let only_large =
        |credit: &str| format!("if grep -q large \"$1\"; then echo {credit}; else echo 1; fi");
    with("cms", &only_large("0.5")).exits(1).scores(75.0).says("part credit");
    with("testlib", "grep -q shares/1 \"$1\" || exit 0; echo points 0.5 >&2; exit 7")
        .exits(1)
        .scores(95.0);
    for credit in ["nan", "-0.5", "1.5", "inf", "lots"] {
        let ran = with("cms", &only_large(credit)).exits(2).runs_are("JE");
        assert!(ran.json()["runs"][0]["score"].is_null(), "{credit}");
    }
}

#[test]
fn groups_that_cannot_be_scored_are_refused() {
    let desk = scored();
    for (table, complaint) in [
        ("name = 'none'\npoints = 1", "`none` has points, but no case"),
        ("name = 'a'\npoints = nan", "expected points"),
        ("name = 'a'\npoints = -1", "expected points"),
    ] {
        desk.write("p/problem.toml", format!("{GROUPS}[[group]]\n{table}"));
        desk.judge("run p -c cat").exits(2).says(complaint);
    }
}

#[test]
fn merged_shards_give_the_unsharded_score() {
    let desk = scored();
    for case in ["none", "small/1", "large/2", "shares/2"] {
        let whole = desk.run(&format!("p {}", failing(case))).json();
        for shard in 1..=3 {
            desk.judge(&format!("run p {} --shard {shard}/3 --json {shard}.json", failing(case)));
        }
        let merged = desk.judge("report 1.json 2.json 3.json --json -").json();
        let [whole, merged] =
            [whole, merged].map(|report| without_measurements(report)["runs"][0].clone());
        for field in ["verdict", "score", "groups"] {
            assert_eq!(whole[field], merged[field], "{field} when {case} fails");
        }
        assert_eq!(joined(&whole["cases"], "verdict"), joined(&merged["cases"], "verdict"));
    }
}

#[test]
fn a_baseline_notices_a_lower_score_among_the_same_verdicts() {
    let desk = scored();
    let run = |credit: &str, flags: &str| {
        desk.script("check", &format!("echo {credit}"))
            .judge(&format!("run p -c cat --checker check --protocol cms {flags}"))
    };
    run("0.5", "--json old.json").exits(1);
    run("0.5", "--baseline old.json").exits(0);
    run("0.25", "--baseline old.json").exits(1).says("score");
}

#[test]
fn standings_rank_by_score_and_every_report_has_the_groups() {
    needs!("python3");
    let desk = scored();
    for (who, case) in [("ann", "small/1"), ("bob", "shares/1"), ("cy", "large/1")] {
        desk.write(&format!("e/{who}/p.py"), format!("print(input().replace('{case}', 'no'))"));
    }
    desk.write("e/dan/p.py", "(");
    let ran = desk.judge("run p -s e --csv r.csv --html r.html --markdown r.md --junit r.xml");
    assert_eq!(
        desk.columns("r.csv", &["contestant", "score", "max_score"]),
        ["ann 20 100", "bob 90 100", "cy 50 100", "dan 0 100"]
    );
    let places =
        ["bob", "cy", "ann", "dan"].map(|who| ran.stdout.rfind(&format!(" {who} ")).unwrap());
    assert!(places.is_sorted(), "{}", ran.stdout);
    for report in ["r.csv", "r.html", "r.md", "r.xml"] {
        assert!(desk.read(report).contains("10/20"), "{}", desk.read(report));
    }
}

#[test]
fn a_grader_is_compiled_with_the_submission_and_starts_it() {
    needs!("g++", "python3", "javac", "gcc");
    let desk = Desk::new();
    desk.pair("add/1", "1 2\n", "3\n")
        .write("add/problem.toml", "grader = ['grader.cpp', 'grader.py', 'grader.java']");
    desk.write("add/add.h", "int add(int, int);");
    desk.write("add/grader.cpp", "#include <iostream>\n#include \"add.h\"\nint main() { int a, b; std::cin >> a >> b; std::cout << add(a, b); }");
    desk.write(
        "add/grader.py",
        "import add, solution\nprint(add.add(*map(int, input().split())) + solution.add(0, 0))",
    );
    desk.write("add/grader.java", "public class grader { public static void main(String[] x) { var s = new java.util.Scanner(System.in); System.out.println(add.add(s.nextInt(), s.nextInt())); } }");
    desk.write("a.cpp", "#include \"add.h\"\nint add(int a, int b) { return a + b; }")
        .write("a.py", "def add(a, b): return a + b");
    desk.write("a.java", "public class add { static int add(int a, int b) { return a + b; } }");
    desk.run("add a.cpp a.py a.java").exits(0).runs_are("AC AC AC");
    desk.write("a.cpp", "int add(int a, int b) { return a - b; }").run("add a.cpp").runs_are("WA");
    desk.c("a.c", "").judge("run add a.c").exits(2).says("no grader for C");
}

#[test]
fn a_new_problem_runs_generates_and_verifies_at_once() {
    needs!("python3");
    let desk = Desk::new();
    desk.judge("init --new sum").exits(0);
    desk.run("problems/sum").exits(0).scores(100.0);
    desk.judge("verify problems/sum").exits(0).says("40/100").omits("warning");
    let before = desk.snapshot("testdata");
    desk.remove("testdata/sum/small")
        .remove("testdata/sum/large")
        .judge("gen problems/sum")
        .exits(0)
        .says("8 files written");
    assert!(before == desk.snapshot("testdata"));

    desk.pair("testdata/sum/small/big", "1001 0\n", "1001\n");
    desk.judge("verify problems/sum").exits(1).says("a number is above 1000");
    let manifest = desk
        .remove("testdata/sum/small/big.in")
        .remove("testdata/sum/small/big.out")
        .read("problems/sum/problem.toml");
    desk.write("problems/sum/problem.toml", manifest.replace("py\" = 40", "py\" = [50, 60]"));
    desk.judge("verify problems/sum").exits(1).says("expected the score 50 to 60, got 40");
    desk.write("problems/sum/submissions/partially_accepted/all.py", crate::support::SUM_PY);
    desk.judge("verify problems/sum").exits(1).says("it earns everything");
}

#[test]
fn a_new_problem_keeps_to_the_cases_that_are_there() {
    let desk = Desk::new();
    desk.pair("testdata/echo/sample/1", "a", "a").judge("init --new echo").exits(0);
    desk.run("problems/echo -c cat").exits(0).cases_are("AC");
}

#[test]
fn a_shard_without_a_failure_has_passed() {
    scored().judge("run p -c cat --shard 1/2").exits(0).says("Passed: shard 1/2");
}
