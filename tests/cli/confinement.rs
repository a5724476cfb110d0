//! What a submission cannot do. Every target is a file, listener or process that the test made.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;

use crate::support::{Desk, Ran, SUM_C, needs};

/// Landlock's first version, the last that cannot scope signals, and the newest used.
const KERNELS: [&str; 3] = ["1", "5", "6"];
/// Every guard that needs only seccomp comes with this one.
const SECCOMP: &str = "using the network";

/// Whether this kernel has what `guard` needs. A sandbox that is broken fails the test instead.
fn is_enforced(desk: &Desk, guard: &str) -> bool {
    let warnings = desk.c("probe.c", SUM_C).judge("run t probe.c").exits(0).stderr;
    !warnings.contains(guard) || crate::support::has(&["a kernel with Landlock and seccomp"])
}

/// The C expression must fail in the sandbox. `control` also shows that it succeeds outside.
#[track_caller]
fn assert_denied(desk: &Desk, attempt: &str, control: bool) {
    desk.c("try.c", &format!("puts((long) ({attempt}) < 0 ? \"3\" : \"allowed\");"));
    for version in KERNELS {
        let ran = desk.judge_with(&[("JUDGE_LANDLOCK_ABI", version)], "run t try.c");
        assert_eq!(ran.status, Some(0), "{attempt} under Landlock {version}: {}", ran.all());
    }
    if control {
        desk.judge("run t try.c --sandbox off").exits(1).says("got allowed");
    }
}

/// Skips the test unless the guard is enforced, or all are.
macro_rules! confined_desk {
    () => {
        confined_desk!("not enforced")
    };
    ($guard:expr) => {{
        needs!("gcc");
        let desk = Desk::with_sum();
        if !is_enforced(&desk, $guard) {
            return;
        }
        desk
    }};
}

// After the macro, which it uses.
mod doctor;
mod ordinary;

#[test]
fn files_outside_cannot_be_read_or_changed() {
    let desk = confined_desk!();
    let [answer, mine, new, folder] =
        ["t/1.out", "mine.txt", "new.txt", "t"].map(|name| desk.path(name));
    desk.write("mine.txt", "precious");
    let stamp = || mine.metadata().map(|meta| (meta.mode(), meta.mtime(), meta.len())).unwrap();
    let before = stamp();
    for attempt in [
        format!("open({mine:?}, O_WRONLY)"),
        format!("open({mine:?}, O_RDONLY | O_TRUNC)"),
        format!("truncate({mine:?}, 0)"),
        format!("unlink({mine:?})"),
        format!("rename({mine:?}, \"taken\")"),
        format!("(chmod({mine:?}, 0), utimes({mine:?}, (struct timeval[2]) {{}}), -1)"),
        format!("syscall(SYS_setxattr, {mine:?}, \"user.x\", \"x\", 1, 0)"),
    ] {
        assert_denied(&desk, &attempt, false);
    }
    assert_eq!(stamp(), before);
    for attempt in [
        format!("open({answer:?}, O_RDONLY)"),
        format!("open({folder:?}, O_RDONLY | O_DIRECTORY)"),
        format!("symlink({answer:?}, \"answer\")"),
        format!("link({answer:?}, \"answer\")"),
        format!("creat({new:?}, 0600)"),
    ] {
        assert_denied(&desk, &attempt, true);
    }
}

#[test]
fn the_network_cannot_be_used() {
    let desk = confined_desk!(SECCOMP);
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for (kind, port) in [
        ("SOCK_STREAM", tcp.local_addr().unwrap().port()),
        ("SOCK_DGRAM", udp.local_addr().unwrap().port()),
    ] {
        let address =
            format!("&(struct sockaddr_in) {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}}");
        assert_denied(
            &desk,
            &format!("connect(socket(AF_INET, {kind}, 0), (void *) {address}, 16)"),
            true,
        );
    }
}

#[test]
fn entries_are_refused_where_files_cannot_be_hidden_until_the_user_allows_it() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("entries/ana.c", SUM_C);
    let judge = |arguments: &str| desk.judge_with(&[("JUDGE_LANDLOCK_ABI", "0")], arguments);
    for strangers in ["-s entries", "entries/ana.c --feedback out"] {
        judge(&format!("run t {strangers}")).exits(2).says("--sandbox partial").omits("AC");
        for mode in ["partial", "off"] {
            judge(&format!("run t {strangers} --sandbox {mode}")).exits(0);
        }
    }
    judge("run t entries/ana.c").exits(0).says("not enforced");
}

#[test]
fn other_processes_cannot_be_signalled_limited_or_started() {
    let desk = confined_desk!(SECCOMP);
    let mut bystander = desk.command("sleep 120").spawn().unwrap();
    let pid = bystander.id();
    assert_denied(&desk, &format!("kill({pid}, SIGCONT)"), true);
    assert_denied(&desk, &format!("syscall(SYS_tgkill, {pid}, {pid}, SIGCONT)"), true);
    assert_denied(
        &desk,
        &format!("prlimit({pid}, RLIMIT_CORE, &(struct rlimit) {{0, 0}}, 0)"),
        true,
    );
    assert_denied(&desk, &format!("setpriority(PRIO_PROCESS, {pid}, 19)"), true);
    assert_denied(&desk, "kill(getppid(), 0)", true);
    assert_denied(&desk, "fork()", true);
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    for version in KERNELS {
        desk.c("abort.c", "abort();")
            .judge_with(&[("JUDGE_LANDLOCK_ABI", version)], "run t abort.c")
            .says("SIGABRT");
    }
}

#[test]
fn memory_cannot_be_hidden_and_secrets_are_not_inherited() {
    let desk = confined_desk!(SECCOMP);
    assert_denied(&desk, "memfd_create(\"hidden\", 0)", true);
    assert_denied(&desk, "mmap(0, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)", true);
    assert_denied(&desk, "write(0, \"x\", 1)", false);
    desk.c(
        "looks.c",
        "int open_files = 0; for (int fd = 0; fd < 64; fd++) open_files += fcntl(fd, F_GETFD) >= 0;
        printf(\"%d%s\", open_files, getenv(\"TOKEN\") ? \" token\" : \"\");",
    );
    desk.shell("TOKEN=secret $JUDGE run t looks.c 7< t/1.out").exits(0);
}

#[test]
fn a_compiler_sees_no_test_data() {
    let desk = confined_desk!();
    desk.link("answer.h", "t/1.out");
    for name in [desk.path("t/1.out").to_str().unwrap(), "t/1.out", "answer.h"] {
        desk.c("a.c", &format!("printf(\"%d\",\n#include \"{name}\"\n);"))
            .run("t a.c")
            .runs_are("CE");
    }
}

#[test]
fn test_data_under_a_readable_directory_stays_secret() {
    let desk = confined_desk!();
    desk.write(
        ".config/judge/config.toml",
        format!("[languages.c]\nreadable = [{:?}]", desk.path("")),
    )
    .write("public.txt", "");
    let [answer, public] = ["t/1.out", "public.txt"].map(|name| desk.path(name));
    assert_denied(
        &desk,
        &format!("open({public:?}, O_RDONLY) < 0 ? 0 : open({answer:?}, O_RDONLY)"),
        true,
    );
}

#[test]
fn scratch_files_work_are_bounded_and_do_not_carry_over() {
    let desk = confined_desk!(SECCOMP);
    desk.pair("t/2", "1 2", "3").pair("t/3", "1 2", "3");
    desk.c(
        "fresh.c",
        &format!("if (mkdir(\"d\", 0700) || creat(\"d/f\", 0) < 0) return 1; {SUM_C}"),
    )
    .run("t fresh.c -j1")
    .exits(0);
    let fill = |open: &str| {
        format!(
            "static char block[1 << 20]; for (int i = 0; i < 200; i++) {{ char name[9]; sprintf(name, \"%d\", i); write({open}, block, sizeof block); }}"
        )
    };
    desk.c("many.c", &format!("{} {SUM_C}", fill("creat(name, 0600)")));
    desk.c(
        "nameless.c",
        &format!("{} sleep(20);", fill("open(\".\", O_TMPFILE | O_WRONLY, 0600)")),
    );
    desk.c("one.c", &format!("int file = creat(\"f\", 0600); {} {SUM_C}", fill("file")));
    desk.c(
        "deep.c",
        &format!(
            "for (int i = 0; i < 3000; i++) {{ mkdir(\"dd\", 0700); chdir(\"dd\"); }} {SUM_C}"
        ),
    );
    let scratch = desk.write("scratch/.keep", "").path("scratch").display().to_string();
    let arguments = "run t/1.in many.c nameless.c one.c deep.c --output-limit 1 -t 20 --json -";
    desk.judge_with(&[("TMPDIR", &scratch)], arguments).runs_are("OLE OLE OLE OLE");
    assert_eq!(desk.snapshot("scratch").len(), 1);
}

#[test]
fn a_kernel_without_a_feature_is_named_in_one_line_or_refused() {
    let desk = confined_desk!();
    desk.write("without.c", include_str!("../fixtures/without_call.c"))
        .shell("gcc without.c -o without")
        .exits(0);
    for (call, open) in [
        (libc::SYS_landlock_create_ruleset, "reading answers"),
        (libc::SYS_seccomp, "using the network"),
    ] {
        let judge = |flags: &str| {
            Ran::of(&mut desk.command(&format!(
                "./without {call} {} run t probe.c {flags}",
                crate::support::JUDGE
            )))
        };
        assert_eq!(judge("").exits(0).says(open).stderr.lines().count(), 1);
        judge("--sandbox required").exits(2).says(open);
        assert_eq!(judge("--sandbox off").exits(0).stderr, "");
    }
    desk.judge("run t -c cat --sandbox required").exits(2).says("not confined");
}

#[test]
fn an_ordinary_user_gets_the_same_sandbox() {
    let desk = confined_desk!();
    let answer = desk.path("t/1.out");
    desk.c(
        "a.c",
        &format!("{} if (open({answer:?}, O_RDONLY) < 0) {{ {SUM_C} }}", crate::limits::burn(0.1)),
    );
    crate::building::as_ordinary_user(&desk, "true", "run t a.c --sandbox required").exits(0);
}
