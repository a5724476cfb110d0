//! A fork is confined and limited as a cold start is, and cannot reach the interpreter it came from.

use super::{CASES, LOG, desk, desk_with_sums, logged, results, warm_starts};
use crate::support::needs;

/// Tries what a submission may not, on its own files and on the processes that judge started for it.
const ATTEMPTS: &str = r#"
import os, socket
def attempt(action):
    try:
        action()
        return 'yes'
    except OSError:
        return 'no'
def fork():
    if os.fork() == 0:
        os._exit(0)
proc, launcher = '/pr' + 'oc/', os.getppid()
def parent(pid):
    try:
        return os.getsid(pid) == os.getsid(0)
    except OSError:
        return False
# The launcher's session holds nothing but the launcher, its interpreters and this program.
others = [pid for pid in range(launcher, os.getpid()) if parent(pid)]
print('fork', attempt(fork), 'socket', attempt(socket.socket))
print('read', attempt(lambda: open(DESK + '/t/1.in')), 'write', attempt(lambda: open(DESK + '/new', 'w')))
print('own', attempt(lambda: open(proc + 'self/status')), attempt(lambda: os.kill(os.getpid(), 0)))
print('list', attempt(lambda: os.listdir(proc)))
print('others', 'yes' in [attempt(lambda: os.kill(pid, 0)) for pid in others], 'yes' in [attempt(lambda: open(proc + '%d/status' % pid)) for pid in others])
print('open', [fd for fd in range(64) if attempt(lambda: os.fstat(fd)) == 'yes'])
"#;

#[test]
fn a_fork_is_denied_what_a_cold_start_is() {
    needs!("python3");
    let desk = desk();
    desk.write("attempts.py", format!("DESK = {:?}{ATTEMPTS}", desk.path("")));
    if desk.judge("run t attempts.py --sandbox required").stderr.contains("not enforced") {
        // This kernel cannot confine files, and then every start is cold.
        return assert_eq!(warm_starts(&logged(&desk, "t attempts.py")), 0);
    }
    let denied = "fork no socket no\nread no write no\nown yes yes\nlist no\nothers False False\nopen [0, 1, 2]";
    for version in ["6", "4", "1"] {
        let ran = desk
            .judge_with(&[LOG, ("JUDGE_LANDLOCK_ABI", version)], "run -j1 t attempts.py --json -");
        assert_eq!(warm_starts(&ran), CASES - 1, "{}", ran.all());
        for case in results(&ran)[0].1.as_array().unwrap() {
            assert_eq!(case["evidence"]["output"].as_str().map(str::trim), Some(denied), "{case}");
        }
    }
}

#[test]
fn a_fork_is_stopped_at_each_limit_and_the_next_case_is_unharmed() {
    needs!("python3");
    let desk = desk_with_sums();
    for (work, verdict) in [
        ("while time.process_time() < 20: pass", "TLE"),
        ("time.sleep(20)", "TLE"),
        ("print('x' * (3 << 20))", "OLE"),
        ("open('large', 'w').truncate(1 << 30)", "RTE"),
    ] {
        desk.write("a.py", format!("import time\na, b = map(int, input().split())\nif a == 4:\n    {work}\nprint(a + b)"));
        let ran = logged(&desk, "t a.py --time-limit 0.6 --output-limit 1");
        assert!(warm_starts(&ran.cases_are(&format!("AC AC AC {verdict} AC"))) >= 1);
    }
}

#[test]
fn what_a_forked_helper_starts_ends_with_it() {
    needs!("python3");
    let desk = desk_with_sums();
    desk.write("sum.py", crate::support::SUM_PY);
    let lock = desk.path("lock");
    desk.write("lock", "");
    // Each child would hold the lock for a while, if it outlived its checker.
    let checker = format!(
        "import fcntl, os, time\nheld = open({lock:?})\nfcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)\n\
         if os.fork() == 0:\n    os.setsid()\n    time.sleep(20)"
    );
    desk.write("check.py", checker);
    let ran = logged(&desk, "t sum.py --checker check.py --sandbox off").exits(0);
    assert_eq!(warm_starts(&ran), (CASES - 1) + (CASES - 3));
}
