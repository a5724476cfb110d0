//! Baselines and annotations, however paths are spelt.

use crate::support::{Desk, Ran, SUM_PY, needs};

fn judge_in(desk: &Desk, folder: &str, arguments: &str) -> Ran {
    Ran::of(desk.command(&format!("judge {arguments}")).current_dir(desk.path(folder)))
}

#[test]
fn a_baseline_matches_every_path_to_a_source() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write(".git/HEAD", "").write("sub/a.py", "print(0)").link("alias", desk.path("sub"));
    desk.judge("run t sub/a.py --baseline old.json").exits(2).says("--allow-missing-baseline");
    desk.judge("run t sub/a.py --baseline old.json --allow-missing-baseline --fail-on gone --json old.json")
        .exits(1)
        .says("there is no baseline old.json yet");
    let whole = desk.path("sub/a.py").display().to_string();
    for path in ["./sub//a.py", "t/../sub/a.py", &whole] {
        let report =
            desk.run(&format!("t {path} --baseline old.json --fail-on gone")).exits(0).json();
        assert_eq!(report["runs"][0]["submission"], "sub/a.py");
    }
    desk.judge("run t alias/a.py --baseline old.json --fail-on gone").exits(0);
    judge_in(
        &desk,
        "sub",
        "run ../t a.py --baseline ../old.json --fail-on gone --json ../new.json",
    )
    .exits(0);
    desk.judge("run t sub/a.py --baseline new.json --fail-on gone").exits(0);
    desk.judge("report new.json --baseline old.json --fail-on gone").exits(0);
}

#[test]
fn a_case_that_is_gone_or_slower_fails_only_if_that_is_asked() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", SUM_PY)
        .pair("t/2", "2 2\n", "4\n")
        .judge("run t a.py --json old.json")
        .exits(0);
    desk.remove("t/2.in").remove("t/2.out");
    desk.judge("run t a.py --baseline old.json").exits(0);
    desk.judge("run t a.py --baseline old.json --fail-on gone --json new.json")
        .exits(1)
        .says("some gone");
    desk.judge("report new.json").exits(1);
    desk.judge("run t a.py --fail-on gone").exits(2).says("--fail-on needs a --baseline");

    let mut slow: serde_json::Value = serde_json::from_str(&desk.read("old.json")).unwrap();
    slow["runs"][0]["cases"][0]["cpu_ms"] = 60_000.into();
    desk.write("slow.json", slow.to_string());
    for (flags, status) in [("", 0), ("--fail-on gone", 0), ("--fail-on gone,slower", 1)] {
        desk.judge(&format!("report slow.json --baseline old.json {flags}")).exits(status);
    }
}

#[test]
fn annotations_name_a_file_from_the_root_of_the_repository() {
    needs!("python3");
    let desk = Desk::new();
    desk.pair("ws/sub/t/1", "", "1").write("ws/sub/a.py", "print(0)");
    let annotated = |folder: &str, arguments: &str| {
        let mut command = desk.command(&format!("judge {arguments}"));
        command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", desk.path("ws"));
        Ran::of(command.current_dir(desk.path(folder)))
    };
    for path in ["a.py", "./a.py", "../sub/a.py", &desk.path("ws/sub/a.py").display().to_string()] {
        annotated("ws/sub", &format!("run t {path} --json ../r.json"))
            .says("::error file=sub/a.py,");
    }
    annotated("ws", "report r.json").says("::error file=sub/a.py,");
    desk.write("ws/sub/b.py", "(");
    annotated("ws/sub", "run t b.py").says("::error file=sub/b.py,");
    desk.write("ws/sub/.git", "");
    annotated("ws/sub", "run t a.py").says("::error file=a.py,");
}
