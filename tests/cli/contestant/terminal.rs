//! What judge does only at a terminal.

use std::fs::File;
use std::io::Write;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

use super::Live;
use crate::support::{Desk, SUM_PY, needs};

/// A judge on a new terminal, and its keyboard.
fn at_terminal(desk: &Desk, arguments: &str) -> (Live, File) {
    let keyboard = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard)).unwrap();
    let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let end = || rustix::fs::open(&name, flags, Mode::empty()).unwrap();
    let mut command = desk.command(&format!("judge {arguments}"));
    command.env("TERM", "xterm").env("NO_COLOR", "1").stdin(end()).stdout(end()).stderr(end());
    (Live::reading(command, keyboard.try_clone().unwrap()), keyboard)
}

#[test]
fn a_crash_is_diagnosed_unasked_and_each_result_gets_a_fresh_screen() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", "\n[][4]\n");
    let (mut live, _keyboard) = at_terminal(&desk, "run --watch a.py");
    assert!(live.until("a.py:2: IndexError").contains("Failed: 1 case"));
    live.until("Watching for changes");
    desk.write("a.py", SUM_PY);
    assert!(live.until("1 case (1 AC)").contains("\x1b[H\x1b[J"));
}

#[test]
fn a_case_is_pasted_in_two_parts() {
    let desk = Desk::with_sum();
    let (mut live, mut keyboard) = at_terminal(&desk, "add t");
    live.until("Paste the input");
    keyboard.write_all(b"4 5\n\x04").unwrap();
    live.until("Paste the answer");
    keyboard.write_all(b"9\n\x04").unwrap();
    assert_eq!(live.status(), Some(0));
    assert_eq!([desk.read("t/2.in"), desk.read("t/2.out")], ["4 5\n", "9\n"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_line_that_the_terminal_cuts_is_noticed() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", "input()\n");
    for (arguments, prompt, status) in [("add t", "Paste", 2), ("try a.py", "Type", 0)] {
        let (mut live, mut keyboard) = at_terminal(&desk, arguments);
        live.until(prompt);
        keyboard.write_all(format!("{}\n", "7".repeat(5000)).as_bytes()).unwrap();
        keyboard.write_all(b"\x04").unwrap();
        live.until("the terminal has cut line 1");
        assert_eq!(live.status(), Some(status));
    }
    assert!(!desk.path("t/2.in").exists());
}

#[test]
fn a_program_that_never_flushes_is_seen_line_by_line() {
    needs!("gcc");
    let desk = Desk::new();
    desk.c("a.c", "int n; puts(\"ask\"); scanf(\"%d\", &n); printf(\"%d\\n\", n + 1);");
    let (mut live, mut keyboard) = at_terminal(&desk, "try a.c");
    live.until("ask");
    keyboard.write_all(b"41\n").unwrap();
    live.until("42");
    assert_eq!(live.status(), Some(0));
}
