//! Containers and shared servers, staged in namespaces of the test's own.

use crate::limits::burn;
use crate::support::{Desk, Ran, SUM_C, SUM_PY, needs, note_skip};

const NAMESPACES: &str = "unshare --map-root-user --mount --pid --fork";

/// A desk with the case `t/1`. It skips the test where namespaces are forbidden, as Ubuntu does.
macro_rules! staged_desk {
    () => {{
        needs!("unshare", "gcc");
        let desk = Desk::with_sum();
        if desk.shell(&format!("{NAMESPACES} --mount-proc true")).status != Some(0) {
            return note_skip("namespaces cannot be made here");
        }
        desk.write("cache/.keep", "").write("scratch/.keep", "");
        desk
    }};
}

/// Runs judge after `mounts`, with the folders `cache` and `scratch`.
fn after(desk: &Desk, mounts: &str, arguments: &str) -> Ran {
    let script =
        format!("{mounts}\nXDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/scratch $JUDGE {arguments}");
    Ran::of(desk.command(&format!("{NAMESPACES} --mount-proc bash -ec")).arg(script))
}

#[test]
fn a_kill_for_the_machines_lack_of_memory_is_not_held_against_a_program() {
    let desk = staged_desk!();
    let counter = "echo oom_kill 7 > vmstat; mount --bind vmstat /proc/vmstat";
    let vmstat = desk.path("vmstat").display().to_string();
    let counted = format!("read name kills < {vmstat}; echo oom_kill $((kills + 1)) > {vmstat}");
    desk.script("victim", &format!("{counted}; kill -9 $$"))
        .script("once", &format!("mkdir tried || exec echo 3; {counted}; kill -9 $$"))
        .script("bystander", &format!("{counted}; exit 1"))
        .script("suicide", "kill -9 $$")
        .script("later", &format!("mkdir first || kill -9 $$; {counted}; echo 3"));
    let run = |arguments| after(&desk, counter, &format!("run t {arguments} --json -"));
    run("-c ./victim").exits(2).cases_are("JE").says("container ran out of memory");
    run("-c ./once").exits(0);
    run("-c ./bystander").exits(1).cases_are("RTE");
    run("-c ./suicide").exits(1).cases_are("RTE");
    desk.pair("t/2", "", "3");
    run("-c ./later -j1").exits(1).cases_are("AC RTE");

    let complaint = "gcc: fatal error: Killed signal terminated program cc1";
    desk.script("bin/driver", &format!("{counted}; echo '{complaint}' >&2; exit 1"));
    let compile = format!(
        "[languages.x]\nextensions = ['x']\ncompile = [{:?}]\nrun = ['true']",
        desk.path("bin/driver")
    );
    desk.write(".config/judge/config.toml", compile).write("a.x", "");
    run("a.x --sandbox off").exits(2).runs_are("JE").says("container ran out of memory");
}

#[test]
fn a_full_disk_is_not_held_against_a_program() {
    let desk = staged_desk!();
    let small = "mount -t tmpfs -o size=4m none scratch";
    let writes =
        "FILE *f = fopen(\"out\", \"w\"); for (int i = 0; i < 3000000; i++) fputs(\"3\\n\", f);";
    desk.pair("t/1", "", "3\n".repeat(3_000_000)).c("careless.c", writes);
    desk.c("careful.c", &format!("{writes} if (fclose(f)) {{ perror(\"out\"); return 1; }}"));
    for arguments in ["careless.c --output-file out", "careful.c"] {
        let ran = after(&desk, small, &format!("run t {arguments} --json -"));
        ran.exits(2).cases_are("JE").says("scratch filled up");
    }
    desk.run("t careless.c --output-file out").exits(0);
    desk.c("pretends.c", "errno = ENOSPC; perror(0); return 1;");
    let roomy = "mount -t tmpfs -o size=1g none scratch";
    after(&desk, roomy, "run t pretends.c --json -").cases_are("RTE");
}

#[test]
fn one_disk_that_forbids_programs_is_avoided_and_two_are_named() {
    needs!("python3");
    let desk = staged_desk!();
    desk.c("a.c", SUM_C).write("a.py", SUM_PY).write("nothing/.keep", "");
    let [cache, scratch] =
        ["cache", "scratch"].map(|folder| format!("mount -t tmpfs -o noexec none {folder}"));
    after(&desk, &cache, "run t a.c a.py").exits(0);
    after(&desk, &scratch, "run t a.c a.py").exits(0);
    let both = format!("{cache}; {scratch}");
    after(&desk, &both, "run t a.c a.py --json -").runs_are("JE AC").says("mounted noexec; set");
    let doctor = after(&desk, &format!("{cache}; PATH=$PWD/nothing"), "doctor");
    doctor.says("cache/judge (mounted noexec)").omits("scratch (mounted noexec)");
}

#[test]
fn a_build_script_that_its_disk_forbids_is_no_compile_error() {
    needs!("cargo");
    let desk = staged_desk!();
    desk.write("a/Cargo.toml", "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'")
        .write("a/build.rs", "fn main() {}")
        .write("a/src/main.rs", "fn main() { println!(\"3\") }");
    let ran = after(&desk, "mount -t tmpfs -o noexec none scratch", "run t a --json -");
    ran.runs_are("JE").says("mounted noexec; set TMPDIR");
}

#[test]
fn a_busy_interactor_is_seen_where_processes_are_hidden() {
    let desk = staged_desk!();
    let asks = "puts(\"1 2\"); fflush(stdout); return getchar() != '3';";
    desk.c("a.c", SUM_C).c("slow.c", &format!("{} {asks}", burn(2.0)));
    // Unlike `hidepid=invisible`, this spares no group, so it holds for root too.
    let hidden = "mount -t proc -o hidepid=ptraceable none /proc";
    after(&desk, hidden, "run t a.c --interactor slow.c -t 0.2").exits(0);
}

#[test]
fn a_proc_that_is_missing_or_of_other_processes_is_refused() {
    let desk = staged_desk!();
    desk.c("a.c", SUM_C);
    for command in ["run t a.c", "run t -c true", "doctor"] {
        after(&desk, "mount -t tmpfs none /proc", command).exits(2).says("judge needs /proc");
        desk.shell(&format!("{NAMESPACES} $JUDGE {command}"))
            .exits(2)
            .says("another PID namespace");
    }
}

#[test]
fn a_user_needs_no_name_and_no_home() {
    let desk = staged_desk!();
    desk.c("a.c", SUM_C);
    let stranger = "unshare --map-user 4242424 --map-group 4242424 env -u HOME";
    desk.shell(&format!("{stranger} -u XDG_CACHE_HOME -u XDG_CONFIG_HOME $JUDGE run t a.c"))
        .exits(0);
    desk.write(".config/judge/config.toml", "[languages.c]\nflags = ['-no-such-flag']");
    desk.shell(&format!("{stranger} XDG_CACHE_HOME=$PWD/cache $JUDGE run t a.c"))
        .says("no-such-flag");
    assert!(desk.path("cache/judge").is_dir());
}
