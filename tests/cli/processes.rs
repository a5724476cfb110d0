//! Nothing outlives its case, or judge.

use std::fs::File;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Desk, Ran, needs};

#[track_caller]
pub(crate) fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(40), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A process holds a shared lock on the file `alive` for as long as it lives.
fn is_anything_alive(desk: &Desk) -> bool {
    File::open(desk.path("alive")).unwrap().try_lock().is_err()
}

const HOLD_LOCK: &str = "syscall(SYS_flock, open(\"alive\", O_RDONLY), 1);";

#[test]
fn a_child_that_holds_standard_output_is_ended_with_the_command() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let escape = if cfg!(confines) { "setsid();" } else { "" };
    desk.c("a.c", &format!("{HOLD_LOCK} if (!fork()) {{ {escape} sleep(50); return 0; }} usleep(50000); puts(\"3\");"));
    desk.write("alive", "").shell("gcc -w a.c -o a").exits(0);
    desk.run("t -c ./a").exits(0);
    wait_until("the child is gone", || !is_anything_alive(&desk));
}

/// Judge with one case passed and four programs spinning.
fn busy_judge(desk: &Desk) -> Child {
    desk.write("alive", "").write("scratch/.keep", "");
    for number in 0..6 {
        desk.pair(&format!("t/{number}"), number.to_string(), "");
    }
    desk.c("a.c", &format!("char name[] = {{getchar(), 0}}; if (*name == '0') return 0; {HOLD_LOCK} creat(name, 0600); for (;;) {{}}"));
    desk.shell("gcc -w a.c -o a").exits(0);
    let mut command = desk.command("judge run t -c ./a -j4 -t 100 --json - --junit r.xml");
    let judge = command
        .env("TMPDIR", desk.path("scratch"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("four programs spin", || {
        (1..=4).all(|number| desk.path(&number.to_string()).exists())
    });
    judge
}

#[test]
fn ctrl_c_reports_what_finished_and_leaves_nothing() {
    needs!("gcc");
    let desk = Desk::new();
    let judge = busy_judge(&desk);
    kill_process(Pid::from_child(&judge), Signal::INT).unwrap();
    let ran = Ran::from(judge.wait_with_output().unwrap()).exits(130);
    let ran = ran.cases_are("AC SKIPPED SKIPPED SKIPPED SKIPPED SKIPPED").runs_are("SKIPPED");
    assert_eq!(ran.json()["incomplete"], true);
    assert!(desk.read("r.xml").contains("incomplete"));
    assert!(!is_anything_alive(&desk));
    assert_eq!(desk.snapshot("scratch").len(), 1);
    desk.write("saved.json", ran.stdout).judge("report saved.json").exits(130).says("incomplete");
}

#[test]
fn killing_judge_ends_its_programs() {
    needs!("gcc");
    let desk = Desk::new();
    let mut judge = busy_judge(&desk);
    judge.kill().unwrap();
    judge.wait().unwrap();
    wait_until("the programs are gone", || !is_anything_alive(&desk));
    wait_until("their files are gone", || desk.path("scratch").read_dir().unwrap().count() == 1);
}

#[test]
fn a_signal_ends_a_wait_for_a_reader_and_the_files_are_written() {
    let desk = Desk::new();
    desk.write("scratch/.keep", "").shell("mkfifo pipe").exits(0);
    let mut command = desk.command("judge run triangles --json pipe --csv r.csv");
    let mut judge = command.env("TMPDIR", desk.path("scratch")).spawn().unwrap();
    wait_until("the CSV is written", || desk.path("r.csv").exists());
    kill_process(Pid::from_child(&judge), Signal::TERM).unwrap();
    assert_eq!(judge.wait().unwrap().code(), Some(130));
    assert_eq!(desk.snapshot("scratch").len(), 1);
}

#[test]
fn a_command_that_leaves_its_process_group_is_still_stopped() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("a.c", "setpgid(0, getppid()); sleep(30); creat(\"late\", 0600);");
    desk.shell("gcc -w a.c -o a").exits(0);
    desk.run("t -c ./a -t 0.1").cases_are("TLE");
    assert!(!desk.path("late").exists());
}
