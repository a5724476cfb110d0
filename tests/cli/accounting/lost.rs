//! A run never passes, and gives no score, for want of test data.

use crate::support::{Desk, Ran, SUM_PY, needs};

const GROUPS: &str =
    "[[group]]\nname = 'small'\npoints = 30\n[[group]]\nname = 'large'\npoints = 70";

#[track_caller]
fn assert_lost(ran: Ran, cause: &str) -> Ran {
    let ran = ran.exits(2).says(cause);
    let run = &ran.json()["runs"][0];
    assert!(run["score"].is_null() && run["verdict"] == "JE", "{}", ran.all());
    ran
}

/// Only `large/2` is not 3.
fn problem(manifest: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.toml", manifest).pair("p/small/1", "1 2", "3");
    desk.pair("p/large/1", "2 1", "3").pair("p/large/2", "2 2", "4");
    desk
}

#[test]
fn an_input_that_is_deleted_compressed_or_hidden_leaves_no_score() {
    for (loss, cause) in [
        ("rm 2.in", "large/2.out has no input"),
        ("mv 2.in .2.in", "large/2.out has no input"),
        ("mv 2.in 2.in.gz", "large/2.in.gz is compressed"),
        ("mv 2.in 2.in.xz; mv 2.out 2.out.xz", "large/2.in.xz is compressed"),
        ("rm *.in", "large/1.out has no input"),
    ] {
        for manifest in [GROUPS, ""] {
            let desk = problem(manifest);
            desk.shell(&format!("cd p/large; {loss}")).exits(0);
            let ran = assert_lost(desk.run("p -c 'echo 3'"), cause);
            assert_eq!(ran.of_cases("name"), "large/1 large/2 small/1");
        }
    }
}

#[test]
fn a_lost_case_counts_even_where_its_group_is_skipped() {
    let desk = problem(&format!("{GROUPS}\nneeds = ['small']"));
    let ran = desk.remove("p/large/2.in").run("p -c 'echo 5' --fail-fast").exits(2);
    assert!(ran.json()["runs"][0]["score"].is_null(), "{}", ran.all());
}

#[test]
fn a_lost_case_is_not_skipped_after_a_failure_with_or_without_shards() {
    for (manifest, flags) in [("name: p", "--fail-fast"), ("type: scoring", "")] {
        let desk = Desk::new();
        desk.write("p/problem.yaml", manifest).write("p/data/secret/3.ans", "b");
        for name in ["1", "2"] {
            desk.write(&format!("p/data/secret/{name}.in"), "a");
            desk.write(&format!("p/data/secret/{name}.ans"), "b");
        }
        let arguments = format!("p -c cat -t 5 {flags}");
        for shard in 1..=2 {
            desk.judge(&format!("run {arguments} --shard {shard}/2 --json {shard}.json"));
        }
        for ran in [desk.run(&arguments), desk.judge("report 1.json 2.json --json -")] {
            ran.exits(2).cases_are("WA SKIPPED JE").says("3.ans has no input");
        }
    }
}

#[test]
fn a_series_that_is_not_generated_yet_is_lost() {
    let desk = problem(&format!("{GROUPS}\n[[generate]]\nname = 'large/r'\ncount = 1000000"));
    assert_lost(
        desk.remove("p/large/2.in").remove("p/large/2.out").run("p -c 'echo 3'"),
        "`judge gen` writes it",
    );
    desk.run("p/small -c 'echo 3'").exits(0);
}

#[test]
fn no_report_passes_and_nobody_gets_a_grade_with_or_without_shards() {
    needs!("python3");
    for manifest in [GROUPS, ""] {
        let desk = problem(manifest);
        desk.remove("p/large/2.in").write("e/ana/a.py", SUM_PY).write("e/bob/a.py", "print(3)");
        super::assert_named_everywhere(&desk, "p -s e", 2, &["p/large/2.out has no input"]);
        desk.judge("run p -s e --gradebook whole.csv").exits(2);
        for shard in 1..=2 {
            desk.judge(&format!("run p -s e --shard {shard}/2 --json {shard}.json"));
        }
        let merged = desk.judge("report 1.json 2.json --gradebook merged.csv --json -");
        assert_lost(merged, "has no input");
        for book in ["whole.csv", "merged.csv"] {
            assert_eq!(desk.columns(book, &["p"]), ["", ""], "{}", desk.read(book));
        }
    }
}

#[test]
fn a_package_does_not_pass_without_one_of_its_inputs() {
    let polygon = "<problem><judging><testset name='tests'><test-count>2</test-count><tests>\
        <test points='1'/><test points='1'/></tests></testset></judging></problem>";
    let dmoj = "test_cases: [{in: 1.in, out: 1.out}, {in: 2.in, out: 2.out}]";
    let modern = "problem_format_version: 2025-09\ntype: scoring";
    for (manifest, content, input, answer, numbers) in [
        ("problem.yaml", "type: scoring", "data/secret/#.in", "data/secret/#.ans", ["1", "2"]),
        ("problem.yaml", modern, "data/secret/#.in", "data/secret/#.ans", ["a", "b"]),
        ("problem.xml", polygon, "tests/0#", "tests/0#.a", ["1", "2"]),
        (
            "task.yaml",
            "infile: ''\noutfile: ''",
            "input/input#.txt",
            "output/output#.txt",
            ["0", "1"],
        ),
        ("init.yml", dmoj, "#.in", "#.out", ["1", "2"]),
    ] {
        let desk = Desk::new();
        desk.write(&format!("p/{manifest}"), content);
        let path = |pattern: &str, number| format!("p/{}", pattern.replace('#', number));
        for number in numbers {
            desk.write(&path(input, number), "a").write(&path(answer, number), "a");
        }
        desk.run("p -c cat -t 5").exits(0);
        let (input, answer) = (path(input, numbers[1]), path(answer, numbers[1]));
        assert_lost(desk.remove(&input).run("p -c 'echo a' -t 5"), "JE").cases_are("AC JE");
        desk.remove(&answer).write(&format!("{input}.gz"), "").write(&format!("{answer}.gz"), "");
        assert_lost(desk.run("p -c 'echo a' -t 5"), "JE").cases_are("AC JE");
    }
}

#[test]
fn handed_in_outputs_do_not_hide_a_loss_and_an_archive_is_named_as_given() {
    let desk = Desk::new();
    desk.write("p/task.yaml", "output_only: true").write("p/output/output0.txt", "1");
    desk.write("mine/output_000.txt", "1");
    assert_lost(desk.run("p mine"), "p/input/input0.txt is missing");
    desk.zip("t.zip", &[("1.in", "a"), ("1.out", "a"), ("2.out", "a")]);
    assert_lost(desk.run("t.zip -c cat"), " t.zip/2.out has no input");
}

#[test]
fn a_dmoj_case_without_its_input_or_answer_is_refused() {
    for (names, listing, cause) in [
        ("p.1.in p.1.ans", "", "p.1.in has no answer"),
        ("p.1.in p.1.out p.2.in", "", "p.2.in has no answer"),
        ("p.1.in p.1.out p.2.out", "", "p.2.out has no input"),
        ("p.1.in.gz p.1.out", "", "p.1.in.gz is compressed"),
        ("1.in 1.out", "test_cases: [{input: 1.in, output: 1.out}]", "the key `in`"),
        ("1.in 1.out", "test_cases: [{in: 1.in, output: 1.out}]", "the key `out`"),
        ("1.in 1.out", "test_cases: [{points: 100}]", "has no answer"),
    ] {
        let desk = Desk::new();
        desk.zip("p/d.zip", &names.split(' ').map(|name| (name, "a")).collect::<Vec<_>>());
        desk.write("p/init.yml", format!("archive: d.zip\n{listing}"));
        desk.judge("run p -c true").exits(2).says(cause);
    }
}

#[test]
fn a_count_far_above_the_data_is_refused() {
    let polygon =
        "<problem><judging><testset><test-count>999999</test-count></testset></judging></problem>";
    let series = "[[generate]]\nname = 'a'\ncount = 999999\n[[generate]]\nname = 'b'\ncount = 2";
    for (file, content, cause) in [
        ("task.yaml", "n_input: 999999", "should have 999999 tests"),
        ("problem.xml", polygon, "should have 999999 tests"),
        ("problem.toml", series, "more than 1000000 cases"),
    ] {
        Desk::new().write(&format!("p/{file}"), content).judge("run p -c cat").exits(2).says(cause);
    }
    let desk = Desk::new();
    desk.write("p/task.yaml", "name: p").write("p/output/output999998.txt", "");
    desk.judge("run p -c cat").exits(2).says("should have 999999 tests");
}
