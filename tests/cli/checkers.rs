//! Checkers and input validators, under both protocols.

use crate::support::{Desk, needs};

/// Any divisor of the input other than 1 is right.
fn divisor_desk() -> Desk {
    let desk = Desk::new();
    desk.pair("t/1", "\u{feff}6\r\n", "2\n").pair("t/2", "10\n", "2\n");
    desk
}

#[test]
fn both_protocols_accept_reject_and_explain() {
    needs!("python3");
    let desk = divisor_desk();
    desk.write("testlib.py", "import sys\nn, got, jury = (int(open(p).read()) for p in sys.argv[1:4])\nassert jury == 2\nif n % got: sys.exit(f'{got} does not divide {n}')");
    desk.write("icpc.py", "import sys\nn, jury = (int(open(p).read()) for p in sys.argv[1:3])\ngot = int(input())\nassert jury == 2\n\
        if n % got: open(sys.argv[3] + 'judgemessage.txt', 'w').write(f'{got} does not divide {n}')\nsys.exit(43 if n % got else 42)");
    for flags in ["--checker testlib.py", "--checker icpc.py --protocol icpc"] {
        let ran = desk.run(&format!("t -c 'echo 3' {flags}")).exits(1).cases_are("AC WA");
        assert_eq!(ran.json()["runs"][0]["cases"][1]["message"], "3 does not divide 10");
        desk.run(&format!("t -c false {flags}")).cases_are("RTE RTE");
    }
    desk.write("problem.toml", "testdata = 't'\nchecker = 'icpc.py'\nprotocol = 'icpc'")
        .run("-c 'echo 5'")
        .cases_are("WA AC");
    desk.run("t -c 'echo 3' --protocol testlib").exits(2).cases_are("JE JE");
}

#[test]
fn a_checker_that_fails_is_never_the_submissions_fault() {
    needs!("gcc", "python3");
    let desk = divisor_desk();
    for (body, cause) in [
        ("abort();", "SIGABRT"),
        ("for (;;) {}", "CPU time"),
        ("sleep(50);", "idle"),
        ("return 3;", "exit status 3"),
        ("return 99;", "exit status 99"),
        ("return 42;", "--protocol icpc"),
    ] {
        desk.c("check.c", &format!("fputs(\"last words\", stderr); {body}"));
        desk.run("t/1.in -c 'echo 2' --checker check.c --checker-time-limit 0.2")
            .exits(2)
            .cases_are("JE")
            .says(cause)
            .says("last words");
    }
    desk.c("zero.c", "")
        .run("t/1.in -c 'echo 2' --checker zero.c --protocol icpc")
        .exits(2)
        .cases_are("JE");
    desk.write("raises.py", "1 / 0")
        .run("t/1.in -c 'echo 2' --checker raises.py")
        .exits(2)
        .cases_are("JE")
        .says("ZeroDivisionError");
    desk.script("broken", "if then")
        .run("t/1.in -c 'echo 2' --checker broken")
        .exits(2)
        .cases_are("JE");
    desk.write("bad.c", "(")
        .run("t -c 'echo 2' --checker bad.c")
        .exits(2)
        .runs_are("JE")
        .says("cannot build the checker bad.c");
}

#[test]
fn partial_credit_and_presentation_errors_are_wrong_answers() {
    needs!("gcc");
    let desk = divisor_desk();
    for body in ["fputs(\"partially correct (0)\", stderr);", "return 2;"] {
        desk.c("check.c", body)
            .run("t/1.in -c 'echo 2' --checker check.c")
            .exits(1)
            .cases_are("WA");
    }
}

#[test]
fn an_input_that_the_validator_refuses_is_not_judged() {
    needs!("python3");
    let desk = divisor_desk();
    desk.write("valid.py", "assert int(input()) < 10, 'too large'");
    desk.run("t -c 'echo 3' --validator valid.py")
        .exits(2)
        .cases_are("WA JE")
        .says("t/2.in is refused by valid.py")
        .says("too large");
}

#[test]
fn a_checker_can_do_without_answers_but_only_when_told() {
    let desk = Desk::new();
    desk.write("t/1.in", "a")
        .write("t/2.in", "b")
        .script("c", "[ ! -s \"$3\" ] || exit 3; grep -q a \"$2\"");
    desk.run("t -c cat --checker c").exits(2).cases_are("UNCHECKED UNCHECKED").says("--no-answers");
    desk.run("t -c cat --checker c --no-answers").exits(1).cases_are("AC WA");
    desk.judge("run t -c cat --no-answers").exits(2).says("only a checker can judge");
    desk.write("problem.toml", "checker = 'c'\nno-answers = true").run("-c cat").cases_are("AC WA");
    desk.judge("verify .").exits(0);
}

#[test]
fn a_debug_line_does_not_hide_a_lack_of_credit() {
    let desk = divisor_desk();
    for debug in ["echo n = 6", "printf n=6"] {
        desk.script("c", &format!("{debug} >&2; echo 'partially correct (0) no' >&2"));
        desk.run("t/1.in -c cat --checker c").cases_are("WA");
    }
}

#[test]
fn a_spoiled_answer_is_not_held_against_a_submission_under_a_checker() {
    let desk = Desk::new();
    desk.pair("t/1", "2\n1\n1A1\n", "9\n").script("c", "cmp -s \"$2\" \"$3\"");
    desk.run("t --solver triangles --checker c -c 'echo 3'").cases_are("JE").says("disagrees");
}
