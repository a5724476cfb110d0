//! What one person hands in changes nothing for the others.

use crate::support::{Desk, SUM_PY, needs};

const CLASS: [(&str, &str); 5] = [
    ("ana/a.py", SUM_PY),
    ("bob/a.py", SUM_PY),
    ("bob/mine.in", "1 1"),
    ("bob/mine.out", "5"),
    ("bob/problem.toml", ""),
];

#[test]
fn nothing_that_is_handed_in_is_a_case() {
    needs!("python3");
    for has_manifest in [false, true] {
        let desk = Desk::with_sum();
        if has_manifest {
            desk.write("t/problem.toml", "");
        }
        desk.zip("t/class.zip", &CLASS);
        assert_eq!(desk.run("t -s t/class.zip").exits(0).runs_are("AC AC").of_cases("name"), "1");
        desk.remove("t/class.zip");
        CLASS
            .iter()
            .for_each(|(path, content)| _ = desk.write(&format!("t/class/{path}"), content));
        desk.link("link", "t/class");
        for folder in ["t/class", "./t/../t/class/", "link", "t/class/ana -s t/class/bob"] {
            let ran = desk.run(&format!("t -s {folder}")).exits(0).runs_are("AC AC");
            assert_eq!(ran.of_cases("name"), "1");
        }
    }
}

#[test]
fn cases_that_cannot_be_told_from_submissions_are_refused() {
    needs!("python3");
    let desk = Desk::with_sum();
    CLASS[..4].iter().for_each(|(path, content)| _ = desk.write(path, content));
    desk.judge("run . -s .").exits(2).says("both the cases and the submissions");
    assert_eq!(desk.run("t -s .").runs_are("AC AC").of_cases("name"), "1");
    desk.write("p/problem.yaml", "name: p").write("p/data/secret/e/mine.in", "");
    desk.judge("run p -s p/data/secret/e").exits(2).says("mine.in is among the submissions");
}

#[test]
fn a_file_that_cannot_be_unpacked_costs_only_its_owner() {
    needs!("python3");
    let long = "n".repeat(300);
    let [essay, source] = [format!("ana/{long}.pdf"), format!("cy/{long}.py")];
    let desk = Desk::with_sum();
    let mut files = vec![(essay.as_str(), "x"), ("ana/a.py", "print(0)"), ("bob/a.py", SUM_PY)];
    desk.zip("e.zip", &files).run("t -s e.zip").exits(1).runs_are("WA AC").says(&essay);
    files.extend([(source.as_str(), SUM_PY), ("bob/a.py/inside.md", "x")]);
    desk.zip("e.zip", &files).judge("run t -s e.zip --gradebook g.csv").exits(2).says(&source);
    assert_eq!(desk.columns("g.csv", &["t"]), ["0", "100", ""], "{}", desk.read("g.csv"));
    desk.zip("p.zip", &[("1.in", ""), ("1.out", ""), (&format!("{long}.in"), "")]);
    desk.judge("run p.zip -c cat").exits(2).says("cannot unpack p.zip");
}
