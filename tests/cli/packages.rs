//! ICPC packages of each version.

use crate::support::{Desk, SUM_C, SUM_PY, joined, needs};

pub(crate) const MODERN: &str =
    "problem_format_version: 2025-09\nname: Sum\nlimits:\n  time_limit: 1\n";

pub(crate) fn add_case(desk: &Desk, name: &str, input: &str, answer: &str) {
    desk.write(&format!("p/data/{name}.in"), input).write(&format!("p/data/{name}.ans"), answer);
}

pub(crate) fn package(manifest: &str) -> Desk {
    let desk = Desk::new();
    add_case(&desk, "sample/1", "1 2\n", "3\n");
    add_case(&desk, "secret/1", "20 22\n", "42\n");
    desk.write("p/problem.yaml", manifest);
    desk
}

#[test]
fn every_version_opens_and_nothing_is_written_inside() {
    needs!("gcc", "python3");
    for manifest in ["", "name: Sum\nshiny: true", "problem_format_version: 2023-07-draft", MODERN]
    {
        let desk = package(manifest);
        desk.write(
            "p/data/sample/1.out",
            if manifest.contains("version") { "3" } else { "only for display" },
        )
        .write("p/data/invalid_input/1.in", "x");
        desk.write("p/submissions/accepted/a.py", SUM_PY)
            .c("p/submissions/wrong_answer/three.c", "puts(\"3\");");
        desk.write("p/input_validators/v.py", "exit(43 if input() == 'x' else 42)")
            .c("sum.c", SUM_C);
        let before = desk.snapshot("p");
        assert_eq!(desk.run("p sum.c").exits(0).of_cases("name"), "sample/1 secret/1");
        let ran = desk.judge("verify .").exits(0).says("caught by secret/1");
        assert_eq!(ran.all().contains("unknown key `shiny`"), manifest.contains("shiny"));
        assert!(before == desk.snapshot("p"));
    }
}

#[test]
fn the_time_limit_is_found_or_derived_and_its_origin_named() {
    needs!("gcc");
    let desk = package("");
    let limit = |flags: &str| {
        let run = desk.run(&format!("p -c true {flags}")).json()["runs"][0].clone();
        (
            run["time_limit_ms"].as_f64().unwrap(),
            run["time_limit_origin"]
                .as_str()
                .unwrap_or_default()
                .split([':', ' '])
                .take(3)
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(limit("").0, 10_000.0);
    desk.c(
        "p/submissions/accepted/slow.c",
        &format!(
            "if (getchar() == '2') {{ {} puts(\"42\"); }} else puts(\"3\");",
            crate::limits::burn(0.25)
        ),
    );
    assert_eq!(limit("--filter sample/1"), (2000.0, "derived  5".into()));
    desk.write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_resolution: 0.4}");
    assert_eq!(limit(""), (800.0, "derived  2".into()));
    desk.write("p/.timelimit", "3\n");
    assert_eq!(limit(""), (3000.0, "stated in .timelimit".into()));
    desk.write("p/domjudge-problem.ini", "; timelimit = 9\ntimelimit = '2.5' ; seconds");
    assert_eq!(limit(""), (2500.0, "stated in domjudge-problem.ini".into()));
    desk.write("p/problem.yaml", MODERN);
    assert_eq!(limit(""), (1000.0, "stated in problem.yaml".into()));
    assert_eq!(limit("-t 4").0, 4000.0);
}

#[test]
fn the_default_validator_follows_the_specification() {
    let desk = package("");
    desk.remove("p/data");
    for (flags, output, answer, verdict) in [
        ("", "yes\n1", "YES 1", "AC"),
        ("case_sensitive", "yes", "YES", "WA"),
        ("space_change_sensitive", "a  b\n", "A b\n", "WA"),
        ("space_change_sensitive", "a b\n", "A b\n", "AC"),
        ("", "1.0", "1", "WA"),
        ("float_tolerance 0", "1.0 .5 5. INF", "1 0.5 5e0 inf", "AC"),
        ("float_tolerance 1e-6", "1000000001", "1000000000", "AC"),
        ("float_absolute_tolerance 1e-6", "1000000001", "1000000000", "WA"),
        ("float_relative_tolerance 1e-6", "1e-9", "0", "WA"),
        ("float_relative_tolerance 1e-6", "0.0", "0", "AC"),
        ("float_tolerance 1", "0x10", "16", "WA"),
        ("float_tolerance 1", "100e", "100", "WA"),
        ("float_tolerance 1", "infinity", "inf", "WA"),
        ("float_tolerance 1", "1e999", "1e999", "AC"),
    ] {
        add_case(&desk, "secret/1", output, answer);
        desk.write("p/problem.yaml", format!("validator_flags: {flags}"));
        assert_eq!(desk.run("p -c cat -t 1").of_cases("verdict"), verdict, "{flags}: {output}");
    }
    desk.write("p/problem.yaml", MODERN).write(
        "p/data/secret/test_group.yaml",
        "output_validator_args: [float_tolerance, 1, float_tolerance, 2]",
    );
    desk.judge("run p -c cat").exits(2).says("test_group.yaml").says("already set");
}

#[test]
fn groups_nest_inherit_and_may_be_links() {
    let desk = package("");
    desk.remove("p/data")
        .write("p/data/secret/loose/testdata.yaml", "output_validator_flags: float_tolerance 0.5");
    add_case(&desk, "secret/loose/deep/1", "1.1", "1");
    desk.link("p/data/secret/strict", "loose/deep").link("p/data/secret/loose/loop", "..");
    assert_eq!(
        desk.run("p -c cat -t 1").cases_are("AC WA").of_cases("name"),
        "secret/loose/deep/1 secret/strict/1"
    );
    desk.run("p/data/secret/loose -c cat -t 1").cases_are("AC");
}

#[test]
fn modern_cases_bring_arguments_files_and_constants() {
    needs!("python3");
    let desk = package(&format!("{MODERN}constants:\n  base: {{value: 7, tex: seven}}\n"));
    desk.remove("p/data").write("p/data/secret/test_group.yaml", "args: ['{{base}}']");
    add_case(&desk, "secret/1", "", "7 seven 7 hello");
    add_case(&desk, "secret/2", "", "own seven 7 none");
    desk.write("p/data/secret/1.files/extra.txt", "hello")
        .write("p/data/secret/2.yaml", "args: [own]");
    desk.write("p/include/python3/given.py", "BASE = {{base}}");
    desk.write("p/submissions/accepted/a.py", "import sys, os, given\nprint(sys.argv[1], '{{base.tex}}', given.BASE, open('extra.txt').read() if os.listdir() else 'none')");
    desk.run("p p/submissions/accepted/a.py -j1").exits(0).cases_are("AC AC");
}

#[test]
fn custom_validators_may_have_scripts_and_submissions_several_files() {
    needs!("gcc", "python3");
    let desk = package("validation: custom\nvalidator_flags: first");
    desk.write("p/data/testdata.yaml", "output_validator_flags: second");
    desk.c("p/output_validators/v/check.c", r#"return strcmp(argv[4], "first") || strcmp(argv[5], "second") ? 1 : getchar() == 'k' ? 42 : 43;"#);
    desk.write("p/output_validators/v/build", "#!/bin/sh\ngcc -w check.c -o check && printf '#!/bin/sh\\nexec %s/check \"$@\"' \"$PWD\" > run && chmod +x run");
    desk.write("p/submissions/accepted/multi/__main__.py", "import a; print(a.WORD)")
        .write("p/submissions/accepted/multi/a.py", "WORD = 'k'");
    desk.write("p/submissions/wrong_answer/sum.py", SUM_PY)
        .write("p/submissions/accepted/other.scala", "")
        .write("p/input_validators/v.viva", "");
    desk.judge("verify p")
        .exits(0)
        .says("skipped  accepted/other.scala")
        .says("skipped  validator v.viva")
        .says("2 skipped");
    desk.run("p -t 1 -s p/submissions/accepted/multi -s p/submissions/wrong_answer")
        .runs_are("AC WA");
    desk.remove("p/output_validators").judge("run p -c cat").exits(2).says("the package has none");
    desk.write("any.py", "exit(42)").judge("run p -c cat -t 1 --checker any.py").exits(0);
}

#[test]
fn an_interactive_package_is_judged() {
    needs!("python3");
    let desk = package(&format!("{MODERN}type: interactive"));
    desk.write("p/output_validator/v.py", "import sys\nprint(open(sys.argv[1]).read(), end='', flush=True)\nexit(42 if input() + '\\n' == open(sys.argv[2]).read() else 43)");
    desk.write("a.py", SUM_PY).write("b.py", "print(3)").run("p a.py b.py").runs_are("AC WA");
}

#[test]
fn submissions_yaml_changes_and_adds_expectations() {
    needs!("gcc");
    let desk = package(MODERN);
    desk.c("p/submissions/accepted/a.c", SUM_C)
        .c("p/submissions/wrong_answer/mixed.c", "return getchar() == '2';");
    desk.c("p/submissions/other/commented.c", "// @EXPECTED_RESULTS@: WRONG-ANSWER, TIMELIMIT\n");
    desk.judge("verify p").exits(1).says("expected only AC or WA, got RTE on secret/1");
    let rules = |more: &str| {
        desk.write(
            "p/submissions/submissions.yaml",
            format!("wrong_answer:\n  permitted: [WA, RTE]\n{more}"),
        )
        .judge("verify p")
    };
    rules("").exits(0).omits("skipped");
    rules("'wrong_answer/{mixed,x}.*':\n  secret:\n    required: [RTE]\n  message: no output")
        .exits(0);
    rules("'*/mixed.c':\n  sample:\n    required: [RTE]")
        .exits(1)
        .says("no case in sample gives it");
    rules("accepted/a.c:\n  message: hello").exits(1).says("`hello`");
    rules("accepted:\n  required: [OK]").exits(2).says("submissions.yaml");
}

#[test]
fn an_unknown_version_is_refused_by_name() {
    package("problem_format_version: 2099-01").judge("run p -c cat").exits(2).says("2099-01");
}

#[test]
fn a_strangers_links_and_yaml_are_bounded() {
    let desk = package(MODERN);
    desk.write("private.txt", "3").link("p/data/secret/2.in", "../../../private.txt");
    desk.judge("run p -c cat").exits(2).says("p/data/secret/2.in: this link leaves the package");
    let laughs: String = (0..12)
        .map(|n| format!("a{}: &a{0} [{}]\n", n + 1, vec![format!("*a{n}"); 9].join(",")))
        .collect();
    for manifest in [
        format!("a0: &a0 x\n{laughs}"),
        format!("name: {}", "[".repeat(100_000)),
        "#".repeat(2 << 20),
        "limits: {memory: lots}".into(),
        "- a".into(),
    ] {
        package(&manifest).judge("run p -c cat").exits(2).says("p/problem.yaml");
    }
}

#[test]
fn an_archive_is_a_package_and_a_directory_of_them_a_contest() {
    let desk = package(MODERN);
    desk.zip(
        "q.zip",
        &[("q/problem.yaml", MODERN), ("q/data/secret/1.in", "a"), ("q/data/secret/1.ans", "A")],
    );
    assert_eq!(joined(&desk.run(". -c cat").runs_are("WA AC").json()["runs"], "problem"), "p q");
    desk.zip("bad.kpp", &[("problem.yaml", MODERN), ("../outside", "")]);
    desk.judge("run bad.kpp -c cat").exits(2).says("leaves the package");
}
