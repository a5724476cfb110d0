//! Baselines and shards.

use serde_json::json;

use crate::support::{Desk, without_measurements};

fn echo_desk(cases: usize, failing: &[usize]) -> Desk {
    let desk = Desk::new();
    for number in 1..=cases {
        desk.pair(&format!("t/{number}"), "a", if failing.contains(&number) { "b" } else { "a" });
    }
    desk
}

#[test]
fn only_a_new_failure_fails_against_a_baseline() {
    let desk = echo_desk(4, &[1, 2]);
    desk.judge("run t -c cat --json old.json").exits(1);
    desk.write("t/2.out", "a").remove("t/4.in").remove("t/4.out").pair("t/5", "a", "a");
    let against = |flags: &str| desk.judge(&format!("run t -c cat --baseline old.json {flags}"));
    against("")
        .exits(0)
        .says("fixed (1):\n  2 (was WA)")
        .says("still failing (1):\n  1")
        .says("new (1):\n  5")
        .says("gone (1):\n  4");
    against("--filter 3").exits(0).omits("gone");
    desk.write("t/3.out", "b");
    against("--fail-fast --json new.json").exits(1).says("newly failing (1):\n  3 (AC → WA)");
    desk.judge("report new.json").exits(1).says("3 (AC → WA)");
    against("--json new.json").exits(1);
    desk.judge("report new.json --baseline new.json").exits(0);
    desk.write("t/3.out", "a").write("t/5.out", "b");
    against("").exits(1).says("5 (new, WA)");
    desk.write("t/5.out", "a").remove("t/1.out");
    against("").exits(2);
}

#[test]
fn a_baseline_notes_slowdowns_and_new_compile_errors() {
    let desk = Desk::new();
    let save = |name: &str, verdict: &str, case: &str, times: [f64; 2]| {
        let cases = [("a", times[0]), ("b", times[1])]
            .map(|(name, time)| json!({"name": name, "verdict": case, "cpu_ms": time}));
        desk.write(name, json!({"format": 1, "runs": [{"problem": "p", "submission": "s", "verdict": verdict, "cases": cases}]}).to_string());
    };
    save("old.json", "AC", "AC", [1.0, 200.0]);
    save("slow.json", "AC", "AC", [9.0, 700.0]);
    save("broken.json", "CE", "SKIPPED", [0.0; 2]);
    desk.judge("report slow.json --baseline old.json")
        .exits(0)
        .says("slower (1):\n  b (200 ms → 700 ms)");
    desk.judge("report broken.json --baseline old.json").exits(1).says("AC → CE");
    desk.judge("report broken.json --baseline broken.json").exits(0);
}

#[test]
fn merged_shards_are_the_unsharded_run() {
    for (cases, failing, flags) in
        [(30, &[][..], ""), (30, &[7, 21], ""), (30, &[7, 21], "--fail-fast"), (1, &[], "")]
    {
        let desk = echo_desk(cases, failing);
        let whole = desk.run(&format!("t -c cat {flags}"));
        for part in 1..=3 {
            assert!(
                desk.judge(&format!("run t -c cat {flags} --shard {part}/3 --json {part}.json"))
                    .status
                    < Some(2)
            );
        }
        let merged =
            desk.judge("report 3.json 1.json 2.json --json -").exits(whole.status.unwrap());
        assert_eq!(without_measurements(merged.json()), without_measurements(whole.json()));
    }
}

#[test]
fn the_split_never_changes() {
    assert_eq!(echo_desk(12, &[]).run("t -c cat --shard 1/3").of_cases("name"), "6 9");
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_refused() {
    let desk = echo_desk(10, &[]);
    for (name, flags) in
        [("1", "1/2"), ("2", "2/2"), ("of-three", "2/3"), ("other-limit", "2/2 -t 9")]
    {
        desk.judge(&format!("run t -c cat --json {name}.json --shard {flags}")).exits(0);
    }
    desk.judge("run t -c cat --json whole.json").exits(0);
    desk.pair("t/1", "b", "b").judge("run t -c cat --json other-data.json --shard 2/2").exits(0);
    desk.judge("report 1.json").exits(2).says("missing shard 2/2");
    desk.judge("report 1.json 2.json 2.json").exits(2).says("shard 2/2 is repeated");
    desk.judge("report whole.json whole.json").exits(2).says("repeated");
    for foreign in ["of-three", "other-limit", "other-data", "whole"] {
        desk.judge(&format!("report 1.json {foreign}.json"))
            .exits(2)
            .says(&format!("{foreign}.json is not a shard of the same run"));
    }
}

#[test]
fn cases_skipped_behind_a_known_failure_do_not_pass() {
    let desk = echo_desk(2, &[1]);
    desk.judge("run t -c cat --json old.json").exits(1);
    desk.write("t/2.out", "b").judge("run t -c cat --fail-fast --json new.json").exits(1);
    desk.judge("report new.json --baseline old.json").exits(2).says("may hide a failure");
}

#[test]
fn a_changed_header_makes_a_shard_foreign() {
    crate::support::needs!("gcc");
    let desk = echo_desk(4, &[]);
    desk.write("a.c", "#include \"a.h\"");
    for part in 1..=2 {
        desk.write("a.h", format!("int main() {{ return {part}; }}"))
            .judge(&format!("run t a.c --shard {part}/2 --json {part}.json"));
    }
    desk.judge("report 1.json 2.json").exits(2).says("not a shard of the same run");
}

#[test]
fn a_compile_error_is_a_regression_even_where_every_case_failed() {
    crate::support::needs!("gcc");
    let desk = echo_desk(2, &[]);
    desk.c("a.c", "").judge("run t a.c --json old.json").exits(1);
    desk.c("a.c", "(").judge("run t a.c --baseline old.json").exits(1).says("WA → CE");
}

#[test]
fn any_setting_that_differs_makes_a_shard_foreign() {
    let desk = echo_desk(4, &[]);
    desk.script("c", "true").judge("run t -c cat --checker c --shard 1/2 --json 1.json").exits(0);
    for flags in [
        "--solver tetris",
        "--checker-time-limit 3",
        "--no-answers",
        "--protocol icpc",
        "--validator c",
        "--sandbox off",
    ] {
        desk.judge(&format!("run t -c cat --checker c --shard 2/2 --json 2.json {flags}"));
        desk.judge("report 1.json 2.json").exits(2).says("not a shard of the same run");
    }
}
