//! DMOJ problems.

use crate::support::{Desk, needs};

fn one_case(settings: &str, answer: &str) -> Desk {
    let desk = Desk::new();
    desk.pair("p/1", "1 2\n", answer).write(
        "p/init.yml",
        format!("{settings}\ntest_cases:\n- {{in: 1.in, out: 1.out, points: 10}}"),
    );
    desk
}

#[test]
fn batches_come_from_an_archive_and_stop_at_a_failure() {
    let desk = Desk::new();
    desk.zip(
        "p/data.zip",
        &[
            ("a.in", "a"),
            ("a.out", "a"),
            ("b.in", "b"),
            ("b.out", "b"),
            ("c.in", "c"),
            ("c.out", "c"),
            ("d.in", "d"),
            ("d.out", "d"),
        ],
    );
    desk.write(
        "p/init.yml",
        "archive: data.zip\ntest_cases:\n- points: 20\n  batched: [{in: a.in, out: a.out}, {in: b.in, out: b.out}]\n\
         - points: 30\n  dependencies: [1]\n  batched: [{in: c.in, out: c.out}]\n- {in: d.in, out: d.out, points: 50}",
    );
    desk.run("p -c cat").exits(0).scores(100.0);
    desk.run("p -c 'tr a x'").cases_are("WA SKIPPED SKIPPED AC").scores(50.0);
    desk.write("p/init.yml", "archive: data.zip\ntest_cases:\n- {in: a.in, out: a.out}")
        .judge("run p -c cat")
        .says("data.zip/b.in");
}

#[test]
fn cases_are_told_by_their_names_if_they_are_not_listed() {
    let desk = Desk::new();
    desk.zip("p/d.zip", &[("t.1.in", "a"), ("t.1.out", "a"), ("t.2.in", "b"), ("t.2.out", "c")]);
    desk.write("p/init.yml", "archive: d.zip\ntest_cases:\n  case_points: [3, 4]")
        .run("p -c cat")
        .cases_are("AC WA")
        .scores(3.0);
}

#[test]
fn built_in_checkers_accept_what_dmojs_do() {
    for (checker, answer, right, wrong) in [
        ("standard", "1 2", "1   2", "2 1"),
        ("identical", "1 2\n", "1 2", "1  2"),
        ("floats", "0.5", "0.5000001", "0.51"),
        ("{name: floatsabs, args: {precision: 1}}", "100.0", "100.05", "101"),
        ("unordered", "1 2", "2 1", "1 1"),
        ("easy", "ab", "B A", "aa"),
        ("rstripped", "a b\n", "a b  ", "a  b"),
    ] {
        let desk = one_case(&format!("checker: {checker}"), answer);
        desk.run(&format!("p -c 'echo \"{right}\"'")).exits(0);
        desk.run(&format!("p -c 'echo \"{wrong}\"'")).cases_are("WA");
    }
}

#[test]
fn bridged_programs_give_verdicts_and_points() {
    let bridged = |kind: &str, body: &str| {
        one_case(&format!("checker: {{name: bridged, args: {{files: check, type: {kind}}}}}"), "")
            .script("p/check", body)
            .run("p -c cat")
    };
    bridged("default", "cmp -s \"$1\" \"$2\"").exits(0).scores(10.0);
    bridged("testlib", "echo points 4 >&2; exit 7").scores(4.0);
    bridged("coci", "echo partial 1/5 >&2; exit 7").scores(2.0);
    bridged("testlib", "echo points 11 >&2; exit 7").runs_are("JE");
    let desk = one_case("interactive: {files: talk}", "");
    desk.script("p/talk", "echo hello; read said; [ \"$said\" = hello ]")
        .run("p -c 'head -n 1'")
        .exits(0);
}

#[test]
fn a_signature_grader_replaces_the_submissions_main() {
    needs!("g++");
    let desk = one_case("signature_grader: {entry: entry.c, header: add.h}", "3");
    desk.write("p/add.h", "int add(int, int);").write(
        "p/entry.c",
        "#include <stdio.h>\n#include \"add.h\"\nint main() { printf(\"%d\", add(1, 2)); }",
    );
    desk.write(
        "a.cpp",
        "#ifndef SIGNATURE_GRADER\n#error\n#endif\nint main() { return add(1, 1); }\nint add(int a, int b) { return a + b; }",
    )
    .run("p a.cpp")
    .exits(0);
}

#[test]
fn what_needs_dmojs_modules_is_refused_by_name() {
    for settings in ["checker: mine.py", "custom_judge: mine.py"] {
        one_case(settings, "")
            .judge("run p -c cat")
            .exits(2)
            .says("mine.py needs DMOJ's own Python modules");
    }
}

#[test]
fn an_interactor_need_not_flush_nor_a_submission_that_is_unbuffered() {
    needs!("gcc");
    let desk = one_case("interactive: {files: talk.c}\nunbuffered: true", "");
    desk.c("p/talk.c", r#"puts("a"); if (getchar() != 'b') return 1; puts("c");"#);
    desk.c("a.c", r#"scanf("%*s"); puts("b"); scanf("%*s");"#).run("p a.c").exits(0);
}

#[test]
fn a_generator_that_prints_nothing_makes_no_case() {
    let desk = Desk::new();
    desk.write("p/init.yml", "generator: make\ntest_cases:\n- {generator_args: [a], points: 1}");
    desk.script("p/make", "echo $1; echo $1 >&2").run("p -c cat").exits(0);
    desk.script("p/make", "true").run("p -c true").exits(2).says("printed nothing");
}
