//! Every file that looks like a case or a submission is judged, or named in every report.

mod lost;
mod strangers;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Desk, SUM_PY, joined, needs};

const REPORTS: &str = "--json r.json --junit r.xml --html r.html --markdown r.md --csv r.csv";

#[track_caller]
pub(crate) fn assert_named_everywhere(desk: &Desk, arguments: &str, status: i32, paths: &[&str]) {
    let shown = desk.judge(&format!("run {arguments} {REPORTS}")).exits(status).stdout;
    let reports = ["r.json", "r.xml", "r.html", "r.md", "r.csv"].map(|name| desk.read(name));
    for report in reports.iter().chain([&shown]) {
        for path in paths {
            assert!(report.contains(path), "no {path} in:\n{report}");
        }
    }
}

#[test]
fn gen_names_an_answer_as_its_input_is_named() {
    needs!("python3");
    for (input, answer) in [
        ("SUM.INP", "SUM.OUT"),
        ("sum.in1", "sum.out1"),
        ("a_input0.txt", "a_output0.txt"),
        ("input.001", "output.001"),
    ] {
        let desk = Desk::new();
        desk.write(&format!("t/{input}"), "1 2\n").write("r.py", SUM_PY);
        desk.judge("gen t --reference r.py").exits(0);
        assert_eq!(desk.read(&format!("t/{answer}")), "3\n");
    }
}

#[test]
fn a_programs_old_output_is_not_taken_for_the_expected_one() {
    let desk = Desk::new();
    desk.write("t/input.txt", "a").write("t/output.txt", "a").write("t/expected_output.txt", "b");
    desk.run("t -c cat").exits(2).cases_are("JE").says("disagree");
}

#[test]
fn what_is_in_no_case_is_named_in_every_report() {
    let desk = Desk::with_sum();
    let strays =
        ["t/my.out", "t/b_input7.txt", "t/1.in.gz", "t/3.inn", "t/1.res", "t/problem.conf"];
    strays.iter().for_each(|path| _ = desk.write(path, "x"));
    desk.pair("t/.hidden/1", "", "");
    assert_named_everywhere(&desk, "t -c 'echo 3'", 0, &[&strays[..], &["t/.hidden"]].concat());

    desk.write("set/p/problem.toml", "").pair("set/p/testdata/1", "", "");
    desk.pair("set/p/extra/1", "", "").pair("set/loose", "", "").pair("set/other/1", "", "");
    let paths = ["set/p/extra/1.in", "set/loose.in", "set/other"];
    assert_named_everywhere(&desk, "set -c cat", 0, &paths);
}

#[test]
fn a_manifest_beside_pairs_keeps_their_cases_and_short_names_work() {
    let desk = Desk::new();
    desk.pair("p/test/f1", "a", "a").pair("p/test/f2", "a", "a");
    for _with_a_manifest in [false, true] {
        assert_eq!(desk.run("p -c cat").exits(0).of_cases("name"), "test/f1 test/f2");
        assert_eq!(desk.run("p -c cat --filter f1").of_cases("name"), "test/f1");
        desk.write("p/problem.toml", "time-limit = 1");
    }
    assert_eq!(desk.pair("p/f1", "", "").run("p -c cat --filter f1").of_cases("name"), "f1");
    desk.pair("testdata/sum/own", "a", "a").judge("init --new sum").exits(0);
    desk.judge("run sum -c cat").exits(0);
}

#[test]
fn a_dos_end_mark_is_no_part_of_a_file() {
    let desk = Desk::new();
    let long = "ab\r\n".repeat(400_000);
    desk.pair("t/1", "a\r\n", "a\r\n\x1a")
        .pair("t/2", "a\n\x1a", "a\n")
        .pair("t/3", "a\x1ab\n", "ab\n");
    desk.pair("t/4", format!("{}\x1a", long.replace('\r', "")), format!("{long}\x1a"));
    desk.run("t -c cat --compare exact").cases_are("AC AC WA AC");
}

#[test]
fn a_zip_of_pairs_opens_and_one_bad_zip_costs_only_itself() {
    let desk = Desk::new();
    desk.zip(
        "t.zip",
        &[("w/1.in", "a"), ("w/1.out", "a"), ("w/my.out", ""), ("__MACOSX/w/._1.in", "")],
    );
    assert_eq!(desk.run("t.zip -c cat").exits(0).says("t.zip/my.out").of_cases("name"), "1");
    let checker = ("output_validators/v*", "#!/bin/sh\nexit 42");
    let data = [("data/secret/1.in", ""), ("data/secret/1.ans", "x")];
    desk.zip(
        "set/good.zip",
        &[&data[..], &[("problem.yaml", "validation: custom"), checker]].concat(),
    );
    desk.zip("set/odd.zip", &[("problem.yaml", "limits: 5")]).write("set/torn.zip", "PK");
    let ran = desk.run("set -c cat -t 1").exits(2).runs_are("AC JE JE");
    assert_eq!(joined(&ran.json()["runs"], "problem"), "good odd torn");
}

#[test]
fn everyone_who_handed_anything_in_has_a_row() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("e/alice/a.py", SUM_PY)
        .write("e/alice/report.pdf", "%PDF")
        .write("e/README.md", "hi");
    desk.write("e/bob/a.py.txt", "print(4)").write("e/carol/answer", SUM_PY);
    desk.write("e/dave/a.docx", "PK")
        .write("e/dave/img/b.png", "x")
        .zip("e/erin/a.zip", &[("a.docx", "PK")]);
    desk.write("e/frank/.a.py", SUM_PY).write("e/gina.pdf", "%PDF");
    let paths = [
        "e/alice/report.pdf",
        "e/README.md",
        "e/dave/a.docx",
        "e/dave/img/b.png",
        "e/erin/a.zip",
        "e/frank/.a.py",
    ];
    assert_named_everywhere(&desk, "t -s e", 2, &paths);
    let mut rows = desk.columns("r.csv", &["contestant", "verdict"]);
    rows.dedup();
    assert_eq!(
        rows.join(", "),
        "alice AC, bob WA, carol AC, dave SKIPPED, erin SKIPPED, frank SKIPPED, gina SKIPPED"
    );
    desk.remove("e").write("e/alice/a.py", SUM_PY).write("e/bob/a.docx", "PK");
    desk.judge("run t -s e --csv r.csv").exits(2);
    assert_eq!(desk.columns("r.csv", &["contestant", "verdict"]), ["alice AC", "bob SKIPPED"]);
    desk.remove("e/bob").write("e/alice/data.bin", "x").judge("run t -s e").exits(0);
}

#[test]
fn naming_or_importing_a_rival_does_not_take_them_out() {
    needs!("python3");
    for mention in ["# no import here; thanks to bob", "if False: import bob"] {
        let desk = Desk::with_sum();
        desk.write("e/alice.py", format!("{mention}\n{SUM_PY}")).write("e/bob.py", "print(4)");
        desk.run("t -s e").exits(1).runs_are("AC WA");
    }
}

#[test]
fn different_folders_are_different_people() {
    needs!("python3");
    for names in [
        [&b"\xc0\xed\xff"[..], b"\xce\xeb\xff"],
        [b"main", b"sol"],
        [b"solution", b"src"],
        [b"Ann", b"ann"],
    ] {
        let desk = Desk::new();
        desk.pair("one/1", "1 2", "3").pair("two/1", "1 2", "3");
        for name in names {
            let folder = desk.path("e").join(OsStr::from_bytes(name));
            std::fs::create_dir_all(&folder).unwrap();
            ["one.py", "two.py"]
                .iter()
                .for_each(|file| std::fs::write(folder.join(file), SUM_PY).unwrap());
        }
        desk.judge("run one two -s e --json r.json").exits(0);
        let shown = desk.judge("report r.json").exits(0).stdout;
        assert_eq!(shown.lines().filter(|line| line.starts_with("1  ")).count(), 2, "{shown}");
    }
}
