//! CMS tasks.

use crate::support::{Desk, SUM_PY, needs};

const STREAMS: &str = "infile: ''\noutfile: ''\n";

/// Three sums, in subtasks of 40 and 60 points.
fn task(settings: &str) -> Desk {
    let desk = Desk::new();
    for (number, (input, answer)) in
        [("1 2", "3"), ("2 1", "3"), ("20 22", "42")].into_iter().enumerate()
    {
        desk.write(&format!("p/input/input{number}.txt"), input)
            .write(&format!("p/output/output{number}.txt"), answer);
    }
    desk.write("p/gen/GEN", "#ST: 40\n1 2\n#ST: 60\n2 1\n20 22\n");
    desk.write("p/task.yaml", format!("name: add\ntime_limit: 5\nmemory_limit: 256\n{settings}"));
    desk
}

#[test]
fn subtasks_score_and_cases_keep_the_names_that_they_had_as_pairs() {
    let desk = task(STREAMS);
    let names = desk.run("p -c 'echo 3'").exits(1).scores(40.0).of_cases("name");
    desk.script("p/check/checker", "echo 0.5; echo translate:partial >&2")
        .run("p -c cat")
        .scores(50.0);
    assert_eq!(desk.remove("p/task.yaml").run("p -c cat").of_cases("name"), names);
}

#[test]
fn stated_score_types_win_over_the_plan() {
    for (kind, parameters, score) in [
        ("Sum", "10", 20.0),
        ("GroupMin", "[[70, 2], [30, 1]]", 70.0),
        ("GroupMul", "[[5, '00[01]'], [95, '.*']]", 5.0),
    ] {
        task(&format!("{STREAMS}score_type: {kind}\nscore_type_parameters: {parameters}"))
            .run("p -c 'echo 3'")
            .scores(score);
    }
}

#[test]
fn files_are_named_by_default_and_missing_cases_are_generated() {
    needs!("python3");
    let desk = task("");
    desk.write(
        "p/sol/solution.py",
        "print(sum(map(int, open('input.txt').read().split())), file=open('output.txt', 'w'))",
    );
    desk.remove("p/input")
        .remove("p/output")
        .write("p/gen/generator.py", "import sys\nprint(*sys.argv[1:])");
    let before = desk.snapshot("p");
    desk.judge("verify p").exits(0).says("100/100");
    desk.write("streams.py", SUM_PY).run("p streams.py").scores(0.0);
    assert!(before == desk.snapshot("p"));
}

#[test]
fn outputs_alone_are_a_submission() {
    let desk = task("output_only: true");
    desk.write("mine/output_000.txt", "3").write("mine/output_002.txt", "42");
    desk.run("p mine").cases_are("AC WA AC").scores(40.0);
}

#[test]
fn a_stub_talks_with_the_manager_through_named_pipes() {
    needs!("gcc");
    let desk = task("");
    let sum_and_pipes = "FILE *to = fopen(argv[2], \"w\"), *from = fopen(argv[1], \"r\"); int a, b, said = -1; scanf(\"%d %d\", &a, &b);";
    desk.c("p/check/manager.c", &format!("{sum_and_pipes} fprintf(to, \"%d %d\\n\", a, b); fflush(to); fscanf(from, \"%d\", &said); puts(said == a + b ? \"1\" : \"0\");"));
    desk.c("p/sol/stub.c", "int add(int, int), a, b; FILE *from = fopen(argv[1], \"r\"), *to = fopen(argv[2], \"w\"); fscanf(from, \"%d %d\", &a, &b); fprintf(to, \"%d\\n\", add(a, b));");
    let adding =
        |body: &str| desk.write("a.c", format!("int add(int a, int b) {{ {body} }}")).run("p a.c");
    adding("return a + b;").exits(0).scores(100.0);
    adding("return 3;").cases_are("AC AC WA").scores(40.0);
    adding("__builtin_trap();").cases_are("RTE RTE RTE");
}

#[test]
fn what_cannot_be_run_as_cms_would_is_refused_by_name() {
    task("")
        .write("p/check/controller.cpp", "")
        .judge("run p -c cat")
        .exits(2)
        .says("controller.cpp is not supported");
    task("").write("p/gen/GEN", "#ST: lots\n1").judge("run p -c cat").exits(2).says("GEN: line 1");
}

#[test]
fn other_pairs_in_a_task_are_named_and_can_be_judged() {
    let desk = task(STREAMS);
    desk.pair("p/mine/1", "a", "a").run("p -c cat").says("p/mine/1.in");
    for target in ["p/mine", "p/mine/1.in"] {
        desk.run(&format!("{target} -c cat")).exits(0).cases_are("AC");
    }
}

#[test]
fn a_lost_input_does_not_raise_the_score() {
    task(STREAMS)
        .remove("p/gen")
        .remove("p/input/input2.txt")
        .run("p -c 'echo 3'")
        .exits(2)
        .cases_are("AC AC JE");
}
