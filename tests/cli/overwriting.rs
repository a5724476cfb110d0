//! What a report may replace, and what it may not.

use crate::support::{Desk, SUM_PY};

#[test]
fn a_report_replaces_no_source_setting_test_file_or_other_report() {
    let desk = Desk::with_sum();
    desk.judge(
        "run t -c 'echo 3' --json a.json --csv a.csv --junit a.xml --html a.html --markdown a.md",
    )
    .exits(0);
    desk.write("input00.txt", "1")
        .write("other/7.dat", "1")
        .write("other/7.res", "1")
        .write("other/problem.xml", "<problem/>");
    desk.write("sol.sh", "echo 3")
        .write("mine.x", "echo 3")
        .write("sol.py", SUM_PY)
        .write("bare", SUM_PY);
    desk.link("link.json", "sol.py")
        .link("data", "t")
        .write("far.bin", "3")
        .link("t/2.out", "../far.bin");
    desk.write("t/2.in", "1 2").write("t/3.in", "1 2");
    let before = desk.snapshot(".");
    for arguments in [
        "report --html a.json a.json",
        "report a.json --json a.csv",
        "report a.json --csv a.html",
        "report a.json --markdown a.xml",
        "report a.json --junit a.md",
        "report a.json --json t/1.out",
        "report a.json --json other/7.res",
        "report a.json --json other/problem.xml",
        "report a.json --json bare",
        "run t -c cat --json input00.txt",
        "run t -c 'sh sol.sh' --json sol.sh",
        "run t -c \"sh -c 'sh mine.x'\" --json ./mine.x",
        "run t -c cat --checker mine.x --json mine.x",
        "run t -c cat --json link.json",
        "run t -c cat --json data/../t/1.out",
        "run t -c cat --json far.bin",
        "run t -c cat --json t/3.out",
    ] {
        desk.judge(arguments).exits(2).says("a report may not replace");
    }
    assert!(before == desk.snapshot("."));
}

#[test]
fn other_files_are_replaced_and_a_step_summary_grows() {
    let desk = Desk::with_sum();
    desk.write("notes.md", "old").write("output.txt", "old").write("summary", "earlier\n");
    for _again in [false, true] {
        desk.judge("run t -c 'echo 3' --markdown notes.md --json output.txt").exits(0);
    }
    assert!(
        desk.read("notes.md").starts_with("## judge") && desk.read("output.txt").starts_with('{')
    );
    let summary = desk.path("summary").display().to_string();
    for _again in [false, true] {
        desk.judge_with(
            &[("GITHUB_STEP_SUMMARY", &summary)],
            "run t -c 'echo 3' --markdown summary",
        )
        .exits(0);
    }
    let content = desk.read("summary");
    assert!(content.starts_with("earlier\n") && content.matches("## judge").count() == 2);
}
