use std::io::Write;

use super::Live;
use crate::support::{Desk, SUM_PY, needs};

#[test]
fn a_source_runs_on_a_file_a_redirection_or_a_pipe() {
    needs!("python3");
    let desk = Desk::new();
    desk.write("a.py", format!("import sys; print('note', file=sys.stderr)\n{SUM_PY}"))
        .write("in", "\u{feff}1 2\r\n");
    for script in [
        "$JUDGE try a.py in",
        "$JUDGE try a.py < in",
        "echo 1 2 | $JUDGE try a.py",
        "$JUDGE try a.py <(echo 1 2)",
    ] {
        let ran = desk.shell(script).exits(0);
        assert_eq!(ran.stdout, "3\n");
        let last = ran.stderr.lines().last().unwrap();
        assert!(
            ran.stderr.contains("note\n")
                && last.contains(" CPU, ")
                && last.ends_with("MiB memory"),
            "{}",
            ran.stderr
        );
    }
    desk.judge("try a.py absent").exits(2).says("cannot read absent");
    desk.judge("try absent.py").exits(2).says("cannot read absent.py");
}

#[test]
fn output_arrives_before_the_input_ends_and_waiting_is_no_timeout() {
    needs!("python3");
    let desk = Desk::new();
    desk.write("a.py", "import sys\nprint('ask', flush=True)\nprint('hm', file=sys.stderr)\nprint(int(input()) + 1)\n");
    let mut live = Live::start(desk.command("judge try a.py -t 0.5"));
    live.until("ask\nhm\n");
    // A case that starts later, under the same limit, is stopped for idling.
    desk.pair("t/1", "", "").judge("run t -c 'sleep 30' -t 0.5").exits(1).says("idle");
    live.child.stdin.as_ref().unwrap().write_all(b"41\n").unwrap();
    live.until("42\n");
    assert_eq!(live.status(), Some(0));
}

#[test]
fn all_output_is_shown_up_to_the_limit() {
    needs!("gcc");
    let desk = Desk::new();
    desk.c(
        "a.c",
        "for (int i = 0; i < 300000; i++) printf(\"%d\\n\", i), i % 9 || fputs(\"x\\n\", stderr);",
    );
    let ran = desk.judge("try a.c").exits(0);
    assert_eq!((ran.stdout.lines().count(), ran.stderr.matches("x\n").count()), (300_000, 33_334));
    assert_eq!(desk.judge("try a.c --output-limit 1").exits(1).says("OLE").stdout.len(), 1 << 20);
    desk.c("b.c", "for (;;) puts(\"y\");");
    assert_eq!(desk.shell("set -o pipefail; $JUDGE try b.c | head -1").exits(0).stdout, "y\n");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    needs!("gcc");
    let desk = Desk::new();
    desk.c("a.c", "puts(\"3\");");
    desk.shell("$JUDGE try a.c > /dev/full").exits(2).says("cannot write the program's output");
}

#[test]
fn failures_are_named_and_a_crash_is_diagnosed_on_what_was_piped() {
    needs!("gcc");
    let desk = Desk::new();
    desk.c("spin.c", "for (;;);").write("bad.c", "int main( {");
    desk.judge("try spin.c -t 0.1").exits(1).says("TLE");
    assert_eq!(desk.judge("try bad.c").exits(1).says("bad.c:1").stdout, "");
    desk.c(
        "a.c",
        "static int row[4]; int n; scanf(\"%d\", &n); row[n] = 1; printf(\"%d\", row[n / 2]);",
    );
    for flag in ["--diagnose", "--debug"] {
        let ran = desk.shell(&format!("echo 900000000 | $JUDGE try a.c {flag}"));
        ran.exits(1).says("RTE").says("index 900000000 of an array of size 4");
    }
}

#[test]
fn the_problem_around_the_source_names_its_files() {
    needs!("python3");
    let desk = Desk::new();
    desk.write("A/problem.toml", "input-file = 'x.in'\noutput-file = 'x.out'\n");
    desk.write("A/a.py", "open('x.out', 'w').write(open('x.in').read() * 2)\n");
    assert_eq!(desk.shell("echo 7 | $JUDGE try A/a.py").exits(0).stdout, "7\n7\n");
}

#[cfg(confines)]
#[test]
fn it_is_confined() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", format!("print(open({:?}).read())\n", desk.path("t/1.out")));
    desk.judge("try a.py").exits(1).says("the sandbox denied");
}
