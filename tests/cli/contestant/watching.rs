use super::Live;
use crate::support::{Desk, SUM_C, SUM_PY, needs};

const IDLE: &str = "Watching for changes";

fn watch(desk: &Desk, arguments: &str) -> Live {
    Live::start(desk.command(&format!("judge run --watch {arguments}")))
}

/// As many editors do it.
fn save_by_renaming(desk: &Desk, name: &str, content: &str) {
    desk.write(".draft", content);
    std::fs::rename(desk.path(".draft"), desk.path(name)).unwrap();
}

#[test]
fn a_source_a_case_or_a_setting_starts_the_next_run() {
    needs!("python3");
    let desk = Desk::new();
    desk.pair("A/t/1", "1 2\n", "3\n").write("A/sol.py", "print(4)\n");
    let mut live = watch(&desk, "A/sol.py");
    assert!(live.until(IDLE).contains("expected 3, got 4"));
    for number in [5, 6] {
        save_by_renaming(&desk, "A/sol.py", &format!("print({number})\n"));
        live.until(&format!("expected 3, got {number}"));
    }
    desk.write("A/sol.py", SUM_PY);
    live.until("1 case (1 AC)");
    desk.pair("A/t/new/2", "2 2\n", "4.1\n");
    live.until("expected 4.1, got 4");
    desk.write("A/problem.toml", "tolerence = 0.5\n");
    live.until("unknown key `tolerence`");
    desk.write("A/problem.toml", "tolerance = 0.5\n");
    live.until("2 cases (2 AC)");
    desk.remove("A/t/new");
    live.until("1 case (1 AC)");
    assert_eq!(live.interrupt(), Some(130));
}

#[test]
fn a_header_is_watched_even_before_it_exists() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write("a.c", "#include <stdio.h>\n#include \"k.h\"\nint main() { printf(\"%d\", K); }\n");
    let mut live = watch(&desk, "t a.c");
    live.until("k.h: No such file");
    for number in [4, 5] {
        desk.write("k.h", format!("#define K {number}\n"));
        live.until(&format!("expected 3, got {number}"));
    }
}

#[test]
fn a_module_is_watched_wherever_it_could_appear() {
    needs!("python3");
    for program in ["a.py", "-c 'python3 -B a.py'"] {
        let desk = Desk::with_sum();
        desk.write("a.py", "import h\nprint(h.k)\n").write("path/unused.py", "");
        let mut command = desk.command(&format!("judge run --watch t {program}"));
        command.env("PYTHONPATH", desk.path("path"));
        let mut live = Live::start(command);
        assert!(live.until(IDLE).contains("RTE"));
        // Each shadows the one before.
        for (number, file) in [(4, "path/h.py"), (5, "h.py"), (6, "h/__init__.py")] {
            desk.write(file, format!("k = {number}\n"));
            live.until(&format!("expected 3, got {number}"));
            live.until(IDLE);
        }
    }
}

#[test]
fn a_header_that_would_shadow_a_librarys_starts_the_next_run() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write("a.c", "#include <stdio.h>\n#include \"k.h\"\nint main() { printf(\"%d\", K); }\n");
    let mut live = watch(desk.write("lib/k.h", "#define K 4\n"), "t a.c -I lib");
    assert!(live.until(IDLE).contains("expected 3, got 4"));
    desk.write("k.h", "#define K 5\n");
    live.until("expected 3, got 5");
}

#[test]
fn a_change_cancels_the_run_or_the_build_and_leaves_no_half_report() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("a.c", "sleep(59); puts(\"7\");");
    let mut command = desk.command("judge run --watch t a.c -t 60 --json r.json");
    command.env("JUDGE_LOG", "debug");
    let mut live = Live::start(command);
    let mut printed = live.until("cache");
    // These land in a run, and then in one build after another.
    for number in 10..14 {
        desk.c("a.c", &format!("sleep(59); puts(\"{number}\");"));
        printed += &live.until("on PATH is");
    }
    assert!(!desk.path("r.json").exists());
    desk.c("a.c", SUM_C);
    printed += &live.until("1 case (1 AC)");
    assert!(
        !printed.contains("WA") && !printed.contains("JE") && !printed.contains("error:"),
        "{printed}"
    );
}

#[test]
fn the_last_failing_case_comes_first() {
    needs!("python3");
    let desk = Desk::new();
    desk.pair("t/1", "1\n", "1\n")
        .pair("t/2", "2\n", "1\n")
        .write("a.py", "print(1 if input() == '1' else 0)\n");
    let mut live = watch(&desk, "t a.py --fail-fast -j 1");
    assert!(live.until(IDLE).contains("WA 2"));
    save_by_renaming(&desk, "a.py", "print(\n");
    assert!(live.until(IDLE).contains("CE"));
    save_by_renaming(&desk, "a.py", "print(0)\n");
    let printed = live.until(IDLE);
    assert!(printed.contains("WA 2") && printed.contains("1 SKIPPED"), "{printed}");
}

#[test]
fn its_own_reports_and_unrelated_files_start_no_run() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", SUM_PY);
    let mut command = desk.command("judge run --watch a.py --json r.json --html r.html");
    command.env("JUDGE_LOG", "debug");
    let mut live = Live::start(command);
    let mut printed = live.until(IDLE);
    for name in ["notes.txt", ".a.py.swp", "other.py", "output.txt", "a.py"] {
        desk.write(name, "");
    }
    // Changes are heard in order, so the first that counts must be the last of these.
    printed += &live.until(" has changed");
    assert!(printed.ends_with("/a.py has changed"), "{printed}");
}
