//! What counts as the same output, and how a difference is shown.

use crate::support::{Desk, Ran, needs};

#[test]
fn each_mode_accepts_and_rejects_what_it_should() {
    let desk = Desk::new();
    for (output, answer, flags, verdict) in [
        (&b"1 2 \r\n"[..], "1 2\n", "", "AC"),
        (b"1 2", "1 2\n", "", "AC"),
        (b"1 2 \r\n", "1 2\n", "--compare exact", "WA"),
        (b"1 2", "1 2\n", "--compare exact", "WA"),
        (b"1 2\n", "1 2\r\n", "--compare exact", "AC"),
        (b"1 2\n", "1 2\r\n", "--compare exact --raw", "WA"),
        (b"1\n2\n", "1 2\n", "", "WA"),
        (b"1\n2\n", "1 2\n", "--compare tokens", "AC"),
        (b" 1  2 \r\n\n", " 1  2\n", "--compare trimmed", "AC"),
        (b"1  2\n", " 1  2\n", "--compare trimmed", "WA"),
        (b"1\n\n2\n", "1\n2\n", "--compare trimmed", "WA"),
        (b"1 2\n3\n", " 1  2\n3  \n  \n", "", "AC"),
        (b"1 2\n3\n", "1  2\n 3\n", "", "WA"),
        (b"1  2 \r\n\n 3", "1  2\n 3\n", "", "AC"),
        (b"1.50\n2.50\n", " 1.5\n 2.5\n", "--tolerance 1e-6", "AC"),
        (b"", "0\n", "", "WA"),
        (b"yes", "YES", "", "WA"),
        (b"yes", "YES", "--ignore-case", "AC"),
        (b"nan", "0.5", "--tolerance 1e-6", "WA"),
        (b"inf", "0", "--tolerance 1e-6", "WA"),
        (b"1e999", "1e998", "--tolerance 1e-6", "WA"),
        (b"-0.0", "0.0", "--tolerance 1e-6", "AC"),
        (b"0.3333333", "0.333333333", "--tolerance 1e-6", "AC"),
        (b"0.3333", "0.333333333", "--tolerance 1e-6", "WA"),
        (b"1000000001", "1000000000", "--tolerance 1e-6", "WA"),
        (b"1000000001.0", "1000000000", "--tolerance 1e-6", "AC"),
        (b"1\xfe", "1", "", "WA"),
    ] {
        desk.pair("t/1", "", answer).write("printed", output);
        assert_eq!(
            desk.run(&format!("t -c 'cat printed' {flags}")).of_cases("verdict"),
            verdict,
            "{output:?} {flags}"
        );
    }
}

#[test]
fn columns_count_in_a_drawing_unless_a_setting_or_a_package_says_otherwise() {
    let desk = Desk::new();
    desk.pair("t/1", "#\n# #\n", "  #\n#   #\n");
    let wrong = desk.run("t -c cat").cases_are("WA");
    wrong.says("expected # in column 3, got # in column 1").says("--compare lines");
    desk.run("t -c cat --compare lines").cases_are("AC");
    desk.write("t/problem.toml", "compare = 'lines'").run("t -c cat").cases_are("AC");
    desk.write("t/problem.toml", "compare = 'trimmed'").run("t -c cat").cases_are("WA");
    desk.remove("t/problem.toml");
    desk.write("t/init.yml", "test_cases:\n- {in: 1.in, out: 1.out, points: 1}\n");
    desk.run("t -c cat").cases_are("AC");
}

#[test]
fn a_spoiled_answer_shows_the_input_the_diff_the_reason_and_a_rerun_that_works() {
    let desk = Desk::with_bundled_problems();
    desk.write("testdata/triangles/sample/3.out", "4\n");
    let ran = desk.judge("run problems/triangles").exits(1);
    let failure = "\
WA sample/3: line 1, column 1: expected 4, got 3
  input: testdata/triangles/sample/3.in
    │ 2
    │ 1
    │ 1A1
  expected (-) and got (+):
    - 1 | 4
    + 1 | 3
  why:
    │ Pick row 2, cell 2: it removes 3 coloured cells.
    │    (1)
    │ (1)[A](1)
";
    assert!(ran.stdout.starts_with(failure), "{}", ran.stdout);
    let rerun = ran.stdout.lines().find_map(|line| line.strip_prefix("Rerun: ")).unwrap();
    Ran::of(&mut desk.command(rerun)).exits(1).says("1 case (1 WA)");
}

#[test]
fn the_rerun_command_keeps_the_flags_and_survives_odd_names() {
    let desk = Desk::new();
    desk.pair("my tests/-a [1]*", "x", "y").pair("my tests/b", "x", "X");
    let ran = desk.judge("run 'my tests' -c 'cat -' --ignore-case -t 3").exits(1);
    let rerun = ran.stdout.lines().find_map(|line| line.strip_prefix("Rerun: ")).unwrap();
    assert!(rerun.contains("--time-limit 3 --ignore-case"), "{rerun}");
    Ran::of(&mut desk.command(rerun)).exits(1).says("1 case (1 WA)");
}

#[test]
fn a_wrong_tetris_line_shows_only_its_own_set() {
    let desk = Desk::with_bundled_problems();
    let mut lines: Vec<_> =
        desk.read("testdata/tetris/sample/1.out").lines().map(str::to_owned).collect();
    lines[2] = "9".into();
    desk.write("printed", lines.join("\n"));
    desk.judge("run testdata/tetris/sample -c 'cat printed'")
        .exits(1)
        .says("Set 3:")
        .omits("Set 1:")
        .omits("Set 4:");
}

#[test]
fn large_outputs_get_a_short_window() {
    let desk = Desk::new();
    let lines: String = (1..=1_000_000).map(|number| format!("{number}\n")).collect();
    desk.pair("t/many", lines.replace("\n900000\n", "\n900001\n"), lines);
    desk.pair("t/wide", "x".repeat(4_000_000) + &"y".repeat(1_000_000), "x".repeat(5_000_000));
    let ran = desk.judge("run t -c cat").exits(1);
    let ran = ran
        .says("line 900000, column 1: expected 900000, got 900001")
        .says("not shown: 999995 of 1000000 expected lines");
    assert!(ran.says("line 1, column 4000001").all().len() < 2000);
}

#[test]
fn colour_follows_the_conventions_and_output_cannot_add_any() {
    let desk = Desk::new();
    desk.pair("t/1", b"\x1b[2J\xfe\n", "x");
    desk.judge("run t -c cat").says(r"got \x1B[2J\xFE").omits("\x1b");
    desk.judge_with(&[("CLICOLOR_FORCE", "1")], "run t -c cat").says("\x1b[31m").omits("\x1b[2J");
    desk.judge_with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")], "run t -c cat").omits("\x1b");
}

#[test]
fn a_closed_pipe_neither_panics_nor_hides_a_failure() {
    let desk = Desk::with_sum();
    for (line, status) in [
        ("run t -c cat -v", 1),
        ("run t -c cat --json -", 1),
        ("run t -c 'echo 3'", 0),
        ("completions bash", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Ran::of(desk.command(&format!("judge {line}")).stdout(writer)).exits(status);
    }
}

#[test]
fn an_answer_that_is_right_apart_from_a_prompt_is_told_so() {
    let desk = Desk::with_sum();
    desk.run("t -c 'echo Enter two numbers: 3'")
        .cases_are("WA")
        .says("apart from the prompt `Enter two numbers:`");
    desk.run("t -c 'echo Enter two numbers: 4'").cases_are("WA").omits("prompt");
}

#[test]
fn the_line_end_that_judge_adds_fails_no_program_that_is_right_without_it() {
    needs!("gcc");
    let desk = Desk::new();
    desk.pair("t/1", "abc", "3\n");
    let counting = |end: &str| {
        format!("int n = 0; while (n < 9 && getchar() != {end}) n++; printf(\"%d\", n);")
    };
    desk.c("to_end.c", &counting("EOF"))
        .c("to_line.c", &counting("'\\n'"))
        .c("wrong.c", &counting("'c'"));
    desk.run("t to_end.c to_line.c wrong.c").runs_are("AC AC WA");
    desk.pair("t/1", "abc\n", "3\n").run("t to_end.c").runs_are("WA");
}
