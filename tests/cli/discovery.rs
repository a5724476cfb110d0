//! Targets, and the pairs that they hold.

use crate::support::{Desk, REPOSITORY, Ran, joined, without_measurements};

#[test]
fn the_repository_data_passes_in_a_few_lines() {
    for target in ["problems/triangles", "problems/tetris", "testdata", "problems", ""] {
        let ran =
            Ran::of(Desk::new().command(&format!("judge run {target}")).current_dir(REPOSITORY))
                .exits(0);
        assert!(ran.all().lines().count() <= 3, "{}", ran.all());
    }
}

#[test]
fn every_way_to_name_a_problem_or_its_cases_works() {
    let desk = Desk::with_bundled_problems();
    let count = |ran: Ran| ran.exits(0).json()["runs"][0]["cases"].as_array().unwrap().len();
    let all = count(desk.run("problems/triangles"));
    let absolute = desk.path("testdata/triangles").display().to_string();
    for target in [
        "testdata/triangles/",
        "./problems/triangles/",
        "problems/triangles/problem.toml",
        &absolute,
        "triangles",
    ] {
        assert_eq!(count(desk.run(target)), all, "{target}");
    }
    for (folder, target, cases) in [
        ("problems/triangles", "", all),
        ("problems", "triangles", all),
        ("testdata/triangles/sample", "", 7),
        ("testdata/triangles/sample", "2.in", 1),
    ] {
        let ran = Ran::of(
            desk.command(&format!("judge run {target} --json -")).current_dir(desk.path(folder)),
        );
        assert_eq!(count(ran), cases, "{target} in {folder}");
    }
    assert_eq!(
        desk.run("testdata/triangles/sample/2.in testdata/triangles/sample/1.in").of_cases("name"),
        "sample/1 sample/2"
    );
    assert_eq!(desk.run("problems --filter 'sample/[67]'").of_cases("name"), "sample/6 sample/7");
    assert_eq!(joined(&desk.run("testdata").json()["runs"], "problem"), "tetris triangles");
}

#[test]
fn bundled_problems_work_anywhere_and_with_other_data() {
    let desk = Desk::new();
    desk.judge("run triangles tetris").exits(0);
    desk.pair("mine/a", "2\n1\n1A1\n", "3\n");
    for arguments in ["triangles --testdata mine", "mine --solver triangles"] {
        assert_eq!(desk.run(arguments).exits(0).of_cases("name"), "a");
    }
    desk.write("p/problem.toml", "solver = 'triangles'").pair("p/testdata/b", "A", "0");
    assert_eq!(desk.run("p").exits(0).of_cases("name"), "b");
    desk.judge("run mine").exits(2).says("give a source file, --command or --solver");
    desk.judge("run triangle").exits(2).says("did you mean `triangles`?");
}

#[test]
fn common_namings_are_paired() {
    for (input, answer, name) in [
        ("a/b/X.IN", "a/b/X.Ans", "a/b/X"),
        ("1.in", "1.sol", "1"),
        ("input/input00.txt", "output/output00.txt", "input/input00"),
        ("input000.txt", "output000.txt", "input000"),
        ("01", "01.a", "01"),
        ("I.1", "O.1", "I.1"),
        ("in/x.txt", "out/x.txt", "in/x"),
        ("task.in.1a", "task.out.1a", "task.in.1a"),
    ] {
        let desk = Desk::new();
        desk.write(&format!("t/{input}"), "1\n").write(&format!("t/{answer}"), "2\n");
        assert_eq!(desk.run("t -c cat").exits(1).cases_are("WA").of_cases("name"), name);
        desk.run(&format!("t/{input} -c cat")).exits(1).cases_are("WA");
    }
}

#[test]
fn order_is_natural_and_the_same_for_any_number_of_jobs() {
    let desk = Desk::new();
    desk.pair("t/1", "a", "a")
        .pair("t/2", "slow", "x")
        .pair("t/10", "c", "x")
        .pair("t/11", "d", "d");
    // Case 2 waits until the file `later` exists, which case 10 makes.
    desk.script(
        "echo",
        r#"read -r word; echo "$word"
        [ "$word" = c ] && touch later
        [ "$word" = slow ] && for i in $(seq 3000); do [ -e later ] || sleep 0.01; done
        exit 0"#,
    );
    let run = |flags: &str| {
        desk.write("later", "");
        if flags.contains("-j8") {
            desk.remove("later");
        }
        desk.run(&format!("t -c ./echo -t 60 {flags}")).exits(1)
    };
    let report = |flags: &str| without_measurements(run(flags).json());
    assert_eq!(report("-j1"), report("-j8"));
    assert_eq!(report("-j1 --fail-fast"), report("-j8 --fail-fast"));
    assert_eq!(run("-j8").says("Failing: 2, 10").of_cases("name"), "1 2 10 11");
    run("-j8 --fail-fast").cases_are("AC WA SKIPPED SKIPPED");
}

#[test]
fn stray_files_are_ignored_and_an_answer_without_an_input_is_reported() {
    let desk = Desk::new();
    desk.pair("t/1", "a", "a").write("t/my.out", "").link("t/deep/loop", "..");
    for stray in [
        "notes.md",
        ".DS_Store",
        "1.in~",
        "#1.in#",
        "1.in.bak",
        "input.txt",
        "__MACOSX/1.in",
        "._1.in",
    ] {
        desk.write(&format!("t/{stray}"), "junk");
    }
    desk.run("t -c cat").exits(0).cases_are("AC").says("1 answer without an input: t/my.out");
}

#[test]
fn nothing_passes_for_want_of_cases_or_answers() {
    let desk = Desk::new();
    desk.write("empty/notes.md", "").pair("t/1", "a", "a").write("t/3.in", "b");
    desk.judge("run empty -c cat").exits(2).says("no test cases in empty");
    desk.judge("run t -c cat --filter 'x*'").exits(2).says("no test cases in t match `x*`");
    desk.run("t -c cat").exits(2).cases_are("AC UNCHECKED").runs_are("UNCHECKED");
    desk.run("t -c cat --allow-missing").exits(0).cases_are("AC UNCHECKED");
    desk.run("t/3.in -c false --allow-missing").exits(1).cases_are("RTE");
}

#[test]
fn cases_that_cannot_be_trusted_are_judge_errors() {
    let desk = Desk::new();
    desk.pair("t/1", "a", "a")
        .write("t/1.ans", "b")
        .pair("t/2", "a", "a")
        .write("t/2.ans", "a \r\n");
    desk.link("t/3.in", "nowhere").write("t/3.out", "").write("t/4.out", "");
    desk.shell("mkfifo t/4.in").exits(0);
    desk.run("t -c cat").exits(2).cases_are("JE AC JE JE").says("t/1.ans and t/1.out disagree");
}

#[test]
fn a_problems_settings_follow_its_cases_however_they_are_reached() {
    let desk = Desk::new();
    desk.write("set/problems/q/problem.toml", "compare = 'exact'")
        .pair("set/testdata/q/1", "a ", "a")
        .pair("set/problems/q/extra/1", "a ", "a");
    desk.link("data", "set/testdata/q").link("problem", "set/problems/q");
    for target in ["set", "data", "problem", "set/problems/q/extra"] {
        desk.run(&format!("{target} -c cat")).cases_are("WA");
    }
}

#[test]
fn no_case_is_left_out_in_silence() {
    let desk = Desk::new();
    desk.pair("t/1", "a", "a")
        .write("t/secret/input1.txt", "")
        .judge("run t -c cat")
        .says("t/secret/input1.txt");
    desk.link("t/more", "unmounted")
        .judge("run t -c cat")
        .exits(2)
        .says("t/more is a link to nothing");
    desk.write("deep/day/p/problem.toml", "").pair("deep/day/p/testdata/1", "", "");
    desk.judge("run deep -c cat").exits(2).says("deep/day/p");
    desk.write("problems/a/problem.toml", "")
        .pair("testdata/a/1", "", "")
        .write("problems/b/Problem.tom", "")
        .pair("testdata/b/1", "", "");
    desk.judge("run problems -c cat").exits(2).says("problems/b has test data but no problem.toml");
    desk.pair("problems/a/testdata/2", "", "")
        .judge("run problems/a -c cat")
        .exits(2)
        .says("both problems/a/testdata and testdata/a");
}

#[test]
fn several_bare_folders_are_all_judged_under_their_own_names() {
    let desk = Desk::new();
    desk.pair("x/t/1", "", "3")
        .pair("y/t/1", "", "4")
        .pair("sum/1", "", "3")
        .script("sum/sum", "echo 3");
    let ran = desk.run("x/t y/t sum sum/sum").runs_are("AC WA AC");
    assert_eq!(joined(&ran.json()["runs"], "problem"), "x/t y/t sum");
    desk.shell("$JUDGE run x/t/* sum/sum").exits(0);
}
