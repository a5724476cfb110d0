//! Ordinary calls work in the sandbox, and what makes them work opens nothing else.

use std::os::unix::fs::MetadataExt;

use super::{KERNELS, SECCOMP, assert_denied, is_enforced};
use crate::support::{Desk, SUM_C, needs};

#[track_caller]
fn passes_on_every_kernel(desk: &Desk, arguments: &str) {
    for version in KERNELS {
        // A cache of its own, so that the build runs under this version too.
        let cache = desk.path(&format!("cache{version}")).display().to_string();
        let variables = [("JUDGE_LANDLOCK_ABI", version), ("XDG_CACHE_HOME", &cache)];
        desk.judge_with(&variables, &format!("run {arguments} -t 20")).exits(0);
    }
}

#[test]
fn temporary_files_locks_pools_and_questions_about_oneself_work() {
    needs!("python3", "node");
    let desk = confined_desk!();
    desk.c(
        "a.c",
        r#"FILE *file = tmpfile(); fputs("3", file); rewind(file);
        if (syscall(SYS_flock, fileno(file), 2) || posix_fallocate(fileno(file), 0, 99) || !fopen("/proc/self/status", "r")) return 1;
        putchar(fgetc(file));"#,
    );
    desk.write(
        "a.py",
        "import getpass, multiprocessing.pool, tempfile\ngetpass.getuser()\ntempfile.NamedTemporaryFile().close()
print(sum(multiprocessing.pool.ThreadPool(2).map(int, input().split())))",
    );
    desk.write("a.js", "require('os').userInfo(); console.log(process.memoryUsage().rss && 3)");
    passes_on_every_kernel(&desk, "t a.c a.py a.js");
    for number in 2..80 {
        desk.pair(&format!("t/{number}"), "1 2", "3");
    }
    desk.run("t a.c -j1").exits(0);
}

#[test]
fn a_file_made_in_tmp_is_the_programs_own() {
    let desk = confined_desk!();
    desk.c(
        "a.c",
        r#"char name[] = "/tmp/judge-test-XXXXXX"; write(mkstemp(name), "3", 1); fputs(name, stderr);
        if (fgetc(fopen(name, "r")) != '3' || unlink(name) || fopen(name, "r")) return 1;
        strcpy(name, "/tmp/judge-test-XXXXXX"); mkstemp(name); puts(access(name, F_OK) ? "3" : "it is shared");"#,
    );
    passes_on_every_kernel(&desk, "t a.c");
}

#[test]
fn a_program_may_truncate_its_own_files_and_make_harmless_calls() {
    let desk = confined_desk!();
    let harmless = "mlockall(MCL_CURRENT) || utimes(\"x\", 0) || chown(\"x\", -1, -1)";
    desk.c(
        "a.c",
        &format!(
            "write(creat(\"x\", 0600), \"34\", 2); if (truncate(\"x\", 1) || {harmless}) return 1;
            char text[9] = \"\"; read(open(\"x\", O_RDONLY), text, 8); puts(text);"
        ),
    );
    let ran = desk.run("t a.c");
    // The first versions of Landlock could not keep it from emptying other files.
    assert!(ran.status == Some(0) || ran.stdout.contains("system call truncate"), "{}", ran.all());
    desk.judge_with(&[("JUDGE_LANDLOCK_ABI", "2")], "run t a.c").says("system call truncate");
    assert_denied(&desk, &format!("truncate({:?}, 0)", desk.path("t/1.out")), true);
}

#[test]
fn an_executable_with_a_sanitizer_runs() {
    let desk = confined_desk!();
    desk.c("a.c", SUM_C).shell("gcc -w -fsanitize=address a.c -o a").exits(0);
    desk.run("t ./a").exits(0);
}

#[test]
fn an_ordinary_user_gets_semaphores_too() {
    let desk = confined_desk!();
    desk.write("a.c", "#include <fcntl.h>\n#include <semaphore.h>\n#include <stdio.h>
        int main() { int value; sem_getvalue(sem_open(\"/judge-test\", O_CREAT | O_EXCL, 0600, 3), &value);
        printf(\"%d\", value); return sem_unlink(\"/judge-test\"); }");
    crate::building::as_ordinary_user(&desk, "true", "run t a.c --sandbox required").exits(0);
}

#[test]
fn nothing_of_other_processes_or_of_shared_folders_is_opened() {
    let desk = confined_desk!();
    let own = std::process::id();
    assert_denied(&desk, &format!("open(\"/proc/{own}/cmdline\", O_RDONLY)"), true);
    let answer = desk.path("t/1.out").display().to_string();
    assert_denied(&desk, &format!("open(\"/proc/self/root{answer}\", O_RDONLY)"), true);
    assert_denied(&desk, "open(\"/proc/self/mem\", O_RDWR)", true);
    let new = desk.path("new.txt");
    assert_denied(&desk, &format!("open({new:?}, O_RDWR | O_CREAT | O_EXCL, 0600)"), true);
    let fills = "static char block[1 << 20]; for (int i = 0; i < 200; i++) fwrite(block, 1, sizeof block, tmpfile()); sleep(20);";
    desk.c("fills.c", fills).run("t fills.c --output-limit 1 -t 20").runs_are("OLE");
}

#[test]
fn a_denial_is_named_with_the_way_to_allow_it() {
    let desk = confined_desk!();
    let attempts = [
        ("system(\"echo 3\");", "starting a process"),
        ("if (socket(AF_INET, SOCK_STREAM, 0) < 0) return 1;", "using the network"),
        (
            "*(char *) mmap(0, 1, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) = 1;",
            "shared memory",
        ),
        ("return memfd_create(\"m\", 0) < 0;", "the system call memfd_create"),
        ("fputs(\"3\", fopen(\"/var/judge-test\", \"w\"));", "writing to /var/judge-test"),
    ];
    for (attempt, what) in attempts {
        desk.c("a.c", attempt)
            .run("t a.c")
            .exits(1)
            .says(&format!("the sandbox denied {what}; --sandbox off"));
    }
    let notes = desk.write("notes.txt", "").path("notes.txt");
    desk.c("a.c", &format!("fgetc(fopen({notes:?}, \"r\"));"));
    desk.write("a.sh", format!("cat {notes:?}"));
    for source in ["a.c", "a.sh"] {
        let ran = desk.run(&format!("t {source}"));
        ran.says(&format!("the sandbox denied access to {}", notes.display()));
    }
}

#[test]
fn sanitizers_work_and_their_finding_is_the_message() {
    let desk = confined_desk!(SECCOMP);
    desk.write(
        ".config/judge/config.toml",
        "[languages.c]\nflags = ['-g', '-fsanitize=address,undefined']",
    );
    desk.c("good.c", &format!("malloc(9); {SUM_C}"))
        .c("bad.c", "char *volatile all = malloc(4); all[4] = 1;");
    let ran = desk.run("t bad.c good.c -t 20").runs_are("RTE AC").omits("Shadow byte");
    let message = ran.case()["message"].to_string();
    assert!(message.contains("AddressSanitizer: heap-buffer-overflow bad.c:"), "{message}");
}

#[test]
fn a_helpers_scripts_may_link_change_modes_and_stop_their_children() {
    needs!("python3", "timeout");
    let desk = confined_desk!();
    desk.write(
        "checker/build",
        "set -e; ln -s real.py linked.py; ln -s \"$PWD/real.py\" absolute.py
        printf '#!/bin/sh\\ncp run.in run\\n' > mk.sh; chmod +x mk.sh; ./mk.sh",
    );
    desk.write(
        "checker/run.in",
        "#!/bin/sh\ntimeout 0.1 sleep 50; [ $? = 124 ] && cd \"$(dirname \"$0\")\" && cmp linked.py absolute.py && python3 linked.py",
    );
    desk.write(
        "checker/real.py",
        "import subprocess\ntry: subprocess.run(['sleep', '50'], timeout=0.1, start_new_session=True)
except subprocess.TimeoutExpired: exit(0)\nexit(3)",
    );
    passes_on_every_kernel(&desk, "t probe.c --checker checker");
}

#[test]
fn what_may_start_processes_is_confined_all_the_same() {
    let desk = confined_desk!();
    let mut bystander = desk.command("sleep 120").spawn().unwrap();
    let (pid, mine, answer) =
        (bystander.id(), desk.write("mine.txt", "").path("mine.txt"), desk.path("t/1.out"));
    let mode = mine.metadata().unwrap().mode();
    let attempts = format!(
        "chmod 777 {mine:?}; ln -s {mine:?} mine && chmod 777 mine
        kill -CONT {pid} || kill -0 $PPID || kill -0 -- -$PPID || cat {answer:?} || echo x > {mine:?} ||"
    );
    desk.write("a.sh", format!("{attempts} setsid -w true || echo 3"));
    desk.write(
        "checker/build",
        format!("#!/bin/bash\nln -s {answer:?} stolen\n{attempts} cp run.in run"),
    );
    desk.write("checker/run.in", "#!/bin/sh\n! cat \"$(dirname \"$0\")/stolen\"");
    passes_on_every_kernel(&desk, "t a.sh --checker checker");
    assert_eq!(mine.metadata().unwrap().mode(), mode);
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn a_shells_children_are_charged_to_it_even_if_nobody_waits_for_them() {
    needs!("perl");
    let desk = confined_desk!(SECCOMP);
    let spins = "$SIG{CHLD} = \"IGNORE\"; for (1 .. 8) { fork or do { 1 while (times)[0] < 0.2; exit }; wait } print 3";
    desk.write("a.sh", format!("perl -e '{spins}'")).run("t a.sh -t 0.5").runs_are("TLE");
}

#[test]
fn nothing_confined_outlives_a_killed_judge() {
    let desk = confined_desk!(SECCOMP);
    desk.c(
        "checker.c",
        "if (!fork()) setsid(); syscall(SYS_flock, creat(\"started\", 0600), 1); sleep(50);",
    );
    let mut command =
        desk.write("scratch/.keep", "").command("judge run t probe.c --checker checker.c");
    let mut judge = command.env("TMPDIR", desk.path("scratch")).spawn().unwrap();
    let started = || {
        let mut all = walkdir::WalkDir::new(desk.path("scratch")).into_iter().flatten();
        all.find(|entry| entry.file_name() == "started")
    };
    crate::processes::wait_until("the checker runs", || started().is_some());
    let held = std::fs::File::open(started().unwrap().path()).unwrap();
    judge.kill().unwrap();
    judge.wait().unwrap();
    crate::processes::wait_until("its files are gone", || {
        desk.path("scratch").read_dir().unwrap().count() == 1
    });
    crate::processes::wait_until("its processes are gone", || held.try_lock().is_ok());
}

/// Some container managers take the one listener that a process can have.
#[test]
fn the_sandbox_holds_where_the_launcher_cannot_be_asked() {
    let desk = confined_desk!();
    desk.write(
        "taken.c",
        "#include <linux/filter.h>\n#include <linux/seccomp.h>\n#include <sys/prctl.h>\n#include <sys/syscall.h>\n#include <unistd.h>
        int main(int count, char **words) {
            struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            dup(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &(struct sock_fprog) {1, &allow}));
            return execv(words[1], words + 1);
        }",
    );
    desk.c(
        "a.c",
        "printf(\"%d\", (fork() < 0) + (socket(AF_INET, SOCK_STREAM, 0) < 0) + !tmpfile());",
    );
    desk.write("a.sh", "kill -0 $PPID || echo 3");
    desk.shell("gcc taken.c -o taken && JUDGE_LANDLOCK_ABI=5 ./taken $JUDGE run t a.c a.sh --sandbox required").exits(0);

    // Nobody could let an interpreter fork and deny that to the program.
    needs!("python3");
    for number in 2..6 {
        desk.pair(&format!("t/{number}"), "1 2", "3");
    }
    desk.write("a.py", crate::support::SUM_PY);
    let ran = desk.shell("JUDGE_LOG=debug ./taken $JUDGE run t a.py -j1 --sandbox required");
    ran.exits(0).says("start: Cold").omits("start: Warm");
}
