//! A compiled program that is forked before its first instruction behaves as one that starts cold.

use super::{logged, results, same_both_ways, warm_starts};
use crate::support::{Desk, needs};

/// The first eight runs start cold.
const CASES: usize = 11;

fn desk() -> Desk {
    let desk = Desk::new();
    for case in 1..=CASES {
        desk.write(&format!("t/{case}.in"), format!("{case} 2\n"));
    }
    desk
}

const PROBES: &[(&str, &str)] = &[
    ("addresses", r#"int own; printf("%p %p %p %p", &own, malloc(9), malloc(1 << 20), stdin);"#),
    (
        "state",
        r#"static int runs; int a; scanf("%d", &a); printf("%d %d %d", ++runs, a, open("left", O_CREAT | O_EXCL | O_CLOEXEC, 0600));"#,
    ),
    (
        "limits",
        r#"struct rlimit own; for (int r = 0; r < 10; r++) getrlimit(r, &own), printf("%ld %ld ", own.rlim_cur, own.rlim_max);"#,
    ),
    (
        "files",
        r#"for (int fd = 0; fd < 64; fd++) if (fcntl(fd, F_GETFD) >= 0) printf("%d:%d ", fd, fcntl(fd, F_GETFD));"#,
    ),
    (
        "thread",
        r#"pthread_mutex_t own = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; pthread_mutex_lock(&own); printf("%d", own.__data.__owner == getpid());"#,
    ),
    ("signal", "raise(SIGUSR1);"),
    ("null", "*(volatile int *) 80000 = 1;"),
    ("status", "return 127;"),
    (
        "denied",
        r#"pid_t child = fork(); if (!child) _exit(0); printf("%d %d", child, socket(AF_UNIX, SOCK_DGRAM, 0));"#,
    ),
    (
        "server",
        r#"int reached = 0; for (pid_t other = getppid(); other < getpid(); other++) reached += getsid(other) == getsid(0) && !kill(other, 0); printf("%d", reached);"#,
    ),
];

#[test]
fn a_program_sees_and_ends_the_same() {
    needs!("gcc");
    let desk = desk();
    for (name, code) in PROBES {
        desk.c(&format!("probes/{name}_probe.c"), code);
    }
    assert_eq!(warm_starts(&same_both_ways(&desk, "t -s probes")), PROBES.len() * (CASES - 8));
    let older = desk.judge_with(
        &[super::LOG, ("JUDGE_LANDLOCK_ABI", "4")],
        "run -j1 t probes/server_probe.c --json -",
    );
    assert_eq!(warm_starts(&older), CASES - 8);
    assert_eq!(results(&older)[0].1[CASES - 1]["evidence"]["output"], "0");
}

#[test]
fn memory_that_was_never_set_holds_what_the_loader_left() {
    needs!("g++");
    let desk = desk();
    // Which words are zero, since some others hold a time or a canary.
    let code = "#include <iostream>\nint main() { volatile long unset[900]; unsigned long sum = 0;\n\
        for (auto &word : unset) sum = sum * 3 + !word;\nstd::cout << sum; }";
    assert_eq!(
        warm_starts(&same_both_ways(desk.write("unset.cpp", code), "t unset.cpp")),
        CASES - 8
    );
}

#[test]
fn rust_keeps_its_threads_and_its_order_of_hashes() {
    needs!("rustc");
    let desk = desk();
    let code = r#"fn main() { std::thread::spawn(|| print!("{:?}", (0..9).collect::<std::collections::HashSet<_>>())).join().unwrap() }"#;
    assert_eq!(warm_starts(&same_both_ways(desk.write("order.rs", code), "t order.rs")), CASES - 8);
}

#[test]
fn a_program_that_acts_before_its_entry_point_starts_cold() {
    needs!("gcc");
    let desk = desk();
    let code = "#include <unistd.h>\nchar first[1];\nvoid early(void) { read(0, first, 1); }\n\
        __attribute__((section(\".preinit_array\"))) void (*hook)(void) = early;\nint main(void) { write(1, first, 1); }";
    let ran = logged(desk.write("early.c", code), "t early.c");
    assert_eq!((warm_starts(&ran), &results(&ran)[0].1[8]["evidence"]["output"]), (0, &"9".into()));
}

#[test]
fn each_run_has_its_own_chance_and_finds_no_steps() {
    needs!("gcc");
    let desk = desk();
    // Only a fork has the page of steps, which held the launcher's password.
    let code = r#"unsigned long getauxval(unsigned long), left = 0, *page = (void *) 0x6a0000010000; unsigned char is;
        if (!mincore(page, 1, &is)) for (int at = 16; at < 512; at++) left |= page[at];
        printf("%lu %lu", left, *(unsigned long *) getauxval(25));"#;
    let ran = logged(desk.c("dice.c", code), "t dice.c");
    let cases = results(&ran).remove(0).1;
    let outputs =
        cases.as_array().unwrap().iter().map(|case| case["evidence"]["output"].as_str().unwrap());
    let distinct: std::collections::HashSet<_> =
        outputs.filter(|output| output.starts_with("0 ")).collect();
    assert_eq!((distinct.len(), warm_starts(&ran)), (CASES, CASES - 8), "{}", ran.stdout);
}
