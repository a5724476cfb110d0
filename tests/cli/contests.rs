//! Many submissions: matching them to problems, standings and the grade book.

use crate::support::{Desk, SUM_C, joined, needs};

fn contest() -> Desk {
    let desk = Desk::new();
    for name in ["add", "echo"] {
        desk.write(&format!("problems/{name}/problem.toml"), "");
    }
    desk.pair("testdata/add/1", "1 2", "3").pair("testdata/add/2", "2 2", "4").pair(
        "testdata/echo/1",
        "x",
        "x",
    );
    desk.c("entries/alice/Add.c", SUM_C).c("entries/alice/echo/main.c", "putchar(getchar());");
    desk.c("entries/add/bob.c", "puts(\"3\");")
        .c("entries/ECHO/bob.c", "putchar(getchar());")
        .c("entries/carol_echo.c", "(");
    desk
}

#[test]
fn sources_are_matched_to_problems_and_ranked() {
    needs!("gcc");
    let ran = contest().run("problems -s entries/").exits(1).runs_are("WA AC AC CE AC");
    assert_eq!(joined(&ran.json()["runs"], "contestant"), "bob alice alice carol bob");
    ran.says(
        "\
#  contestant  solved  add     echo
1  alice            2  AC      AC
2  bob              1  WA 1/2  AC
3  carol            0  -       CE
",
    );
}

#[test]
fn no_file_is_dropped_in_silence() {
    needs!("gcc");
    let desk = contest();
    desk.c("entries/dave/solution.c", SUM_C)
        .write("entries/erin/add.c.txt", "")
        .link("entries/eve/add.c", "../../testdata/add/1.out");
    let ran = desk.run("problems -s entries --csv grades.csv").exits(2).runs_are("WA AC AC CE AC");
    assert_eq!(ran.json()["left_out"][0]["path"], "entries/dave/solution.c");
    assert!(
        ["entries/dave/solution.c", "entries/erin/add.c.txt", "entries/eve/add.c"]
            .iter()
            .all(|name| ran.stderr.contains(name))
    );
    let mut reader = csv::Reader::from_path(desk.path("grades.csv")).unwrap();
    let rows: Vec<_> = reader
        .records()
        .map(|row| row.unwrap().iter().take(6).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!((rows.len(), rows[0].as_str()), (8, "add entries/add/bob.c bob WA 1 2"));
}

#[test]
fn a_filter_does_not_send_sources_to_the_wrong_problem() {
    needs!("gcc");
    contest().run("problems -s entries --filter 2").runs_are("WA AC");
}

#[test]
fn contestants_stay_apart_under_a_wrapping_folder_or_a_glob() {
    let desk = contest();
    desk.remove("entries");
    for owner in ["alice", "bob"] {
        desk.write(&format!("zip/class/{owner}/add.scala"), "")
            .write(&format!("f/add/{owner}/main.scala"), "");
    }
    for arguments in ["-s zip", "f/add/alice/main.scala f/add/bob/main.scala"] {
        assert_eq!(
            joined(&desk.run(&format!("problems {arguments}")).json()["runs"], "contestant"),
            "alice bob"
        );
    }
}

#[test]
fn one_students_file_never_changes_anothers_verdict() {
    needs!("python3");
    let desk = contest();
    desk.write(
        "e/add/carol.py",
        "from fractions import Fraction\nprint(sum(map(Fraction, input().split())))",
    );
    desk.write("e/add/copycat.py", "import carol").write("e/add/fractions.py", "input()");
    desk.write("e/dave/echo.py", "import util").write("e/dave/util.py", "print(input())");
    desk.run("problems -s e").exits(1).runs_are("AC RTE WA AC");
}

#[test]
fn homework_on_one_problem_names_its_owners_and_lists_their_modules() {
    needs!("python3");
    let desk = contest();
    desk.write("w/alice/sol.py", "import helper\nprint(helper.same(input()))")
        .write("w/alice/helper.py", "same = str");
    let report =
        desk.write("w/bob/sol.py", "print(input())").run("problems/echo -s w").exits(0).json();
    assert_eq!(joined(&report["runs"], "contestant"), "alice bob");
    assert_eq!(report["left_out"][0]["path"], "w/alice/helper.py");
}

#[test]
fn one_broken_or_empty_problem_does_not_stop_the_others() {
    let desk = contest();
    desk.write("problems/add/problem.toml", "oops").write("problems/later/problem.toml", "");
    desk.run("problems -c cat")
        .exits(2)
        .runs_are("JE AC JE")
        .says("problems/add/problem.toml: line 1")
        .says("no test cases in testdata/later");
}

#[test]
fn sources_that_name_nobody_get_no_standings() {
    needs!("python3");
    let desk = contest();
    desk.write("add/sol.py", "print(3)").write("echo/sol.py", "print(input())");
    desk.run("problems add/sol.py echo/sol.py").runs_are("WA AC").omits("#  contestant");
}
