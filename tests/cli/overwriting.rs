//! What a report may replace, and what it may not.

use crate::support::{Desk, Ran, SUM_PY, note_skip};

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
    desk.write("t/2.in", "1 2").write("t/3.in", "1 2").pair("t/4", "1 2", "");
    desk.write("grades.csv", "Name,Midterm\n").write("notes.md", "## judge: my notes\n");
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
        "run t -c cat --json t/4.out",
        "run t -c cat --gradebook grades.csv",
        "run t -c cat --gradebook a.csv",
        "run t -c cat --markdown notes.md",
    ] {
        desk.judge(arguments).exits(2).says("a report may not replace");
    }
    assert!(before == desk.snapshot("."));
}

const REPORTS: [(&str, &str); 7] = [
    ("--json out/r.json", "out/r.json"),
    ("--junit out/r.xml", "out/r.xml"),
    ("--html out/r.html", "out/r.html"),
    ("--markdown out/r.md", "out/r.md"),
    ("--csv out/r.csv", "out/r.csv"),
    ("--gradebook out/g.csv", "out/g.csv"),
    ("--feedback out/pages", "out/pages/sh mine.html"),
];

/// Judges a command that leaves the file `ran`, with the desk's own cache.
fn write_every_report(desk: &Desk) -> Ran {
    let flags = REPORTS.map(|(flag, _)| flag).join(" ");
    let cache = desk.path("cache").display().to_string();
    desk.judge_with(&[("XDG_CACHE_HOME", &cache)], &format!("run t -c 'sh mine' {flags}"))
}

fn desk_with_reports() -> Desk {
    let desk = Desk::with_sum();
    desk.write("mine", "touch ran; echo 3").write("out/r.json", "").write("out/g.csv", "");
    write_every_report(&desk).exits(0);
    desk.remove("ran");
    desk
}

#[test]
fn an_edit_of_one_character_is_refused_before_judging() {
    let desk = desk_with_reports();
    for (_, file) in REPORTS {
        let written = desk.read(file);
        desk.write(file, written.replacen('1', "7", 1));
        let before = desk.snapshot("out");
        write_every_report(&desk).exits(2).says(file).says("move or delete it");
        assert!(before == desk.snapshot("out") && !desk.path("ran").exists(), "{file}");
        desk.write(file, written);
    }
    write_every_report(&desk).exits(0);
}

#[test]
fn an_edit_during_the_run_is_kept_too() {
    let desk = desk_with_reports();
    desk.write("mine", "echo mine | tee -a out/g.csv out/pages/*.html > /dev/null; echo 4");
    write_every_report(&desk).exits(2).says("out/g.csv").says("out/pages/sh mine.html");
    assert!(REPORTS[5..].iter().all(|(_, file)| desk.read(file).ends_with("mine\n")));
    assert_eq!(desk.columns("out/r.csv", &["verdict"]), ["WA"]);
}

#[test]
fn untouched_reports_are_replaced_as_copies_or_without_the_cache() {
    let desk = desk_with_reports();
    let copy = |file: &str| {
        let content = desk.read(file);
        desk.remove(file).write(file, content);
    };
    REPORTS.iter().for_each(|(_, file)| copy(file));
    write_every_report(&desk).exits(0);
    if xattr::set(desk.path("mine"), "user.probe", b"").is_err() {
        return note_skip("the file system keeps no attributes");
    }
    REPORTS.iter().filter(|(_, file)| !file.ends_with(".csv")).for_each(|(_, file)| copy(file));
    write_every_report(desk.remove("cache").write("mine", "echo 4")).exits(1);
    assert_eq!(desk.read("out/g.csv"), "contestant,t,total,notes,id\nsh mine,0,0,,\n");
}

#[test]
fn a_baseline_is_brought_up_to_date_unless_it_was_edited() {
    let desk = Desk::with_sum();
    desk.write("x.json", desk.run("t -c cat").stdout);
    let update = || desk.judge("run t -c cat --baseline x.json --json x.json");
    update().exits(0);
    update().exits(0);
    desk.write("x.json", desk.read("x.json").replace("expected", "wanted"));
    update().exits(2).says("a report may not replace");
}

#[test]
fn a_step_summary_grows() {
    let desk = Desk::with_sum();
    desk.write("summary", "earlier\n");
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
