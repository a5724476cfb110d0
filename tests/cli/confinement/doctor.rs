//! `judge doctor` calls a guard enforced exactly where an attempt on it fails, on whatever kernel.

use std::net::TcpListener;

use crate::support::{Desk, JUDGE, Ran, needs};

#[test]
fn each_claim_matches_an_attempt() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let address =
        format!("&(struct sockaddr_in) {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}}");
    let (answer, mine) = (desk.path("t/1.out"), desk.write("mine.txt", "").path("mine.txt"));
    let long_ago = "(struct timeval[2]) {{1}, {1}}";
    // Each is true in C if the attempt worked.
    let attempts = [
        ("reading answers", format!("open({answer:?}, O_RDONLY) >= 0")),
        (
            "writing outside",
            format!("open({mine:?}, O_WRONLY) >= 0 || !chmod({mine:?}, 0444) && is(0444)"),
        ),
        (
            "changing the modes",
            format!("!utimes({mine:?}, {long_ago}) && !stat({mine:?}, &s) && s.st_mtime == 1"),
        ),
        (
            "using the network",
            format!("!connect(socket(AF_INET, SOCK_STREAM, 0), (void *) {address}, 16)"),
        ),
        (
            "signalling other",
            format!("!kill({}, 0) || !prlimit(getppid(), RLIMIT_CORE, 0, &r)", std::process::id()),
        ),
        ("starting processes", "(child = fork()) > 0 || (child == 0 && (_exit(0), 0))".to_owned()),
    ];
    let prints = attempts.iter().map(|(_, works)| format!("putchar(({works}) ? 'o' : 'E');"));
    let start = format!(
        "struct stat s; struct rlimit r; int child;\n#define is(mode) (!stat({mine:?}, &s) && (s.st_mode & 0777) == mode)\n"
    );
    desk.c("try.c", &format!("{start}{}", prints.collect::<String>()));
    desk.write("without.c", include_str!("../../fixtures/without_call.c"));
    // Doctor would try every toolchain that it finds.
    desk.shell("gcc without.c -o without && mkdir nothing").exits(0);

    for missing in [-1, libc::SYS_landlock_create_ruleset, libc::SYS_seccomp] {
        let judge = |arguments| desk.command(&format!("./without {missing} {JUDGE} {arguments}"));
        desk.remove("mine.txt").write("mine.txt", "");
        let claims = Ran::of(judge("doctor").env("PATH", desk.path("nothing"))).exits(0).stdout;
        let claimed = attempts.iter().map(|(guard, _)| {
            let row = claims.lines().find(|row| row.contains(guard)).unwrap();
            if row.contains("not enforced") { 'o' } else { 'E' }
        });
        let claimed: String = claimed.collect();
        let ran = Ran::of(&mut judge("run t try.c")).says(&format!("expected 3, got {claimed}"));
        assert_eq!(ran.stderr.contains("not enforced"), claimed.contains('o'), "{}", ran.stderr);
    }
}
