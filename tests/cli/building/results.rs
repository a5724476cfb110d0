//! `--reuse`, and the cached time limit: what has not changed is not run, and all else is.

mod limit;
mod shards;
mod verify;

use serde_json::Value;

use crate::support::{Desk, Ran, SUM_C, SUM_PY, needs, without_measurements};

/// Three cases in `t`, and a right `a.py`.
fn desk() -> Desk {
    let desk = Desk::new();
    for case in 1..=3 {
        desk.pair(&format!("t/{case}"), format!("{case} 2\n"), format!("{}\n", case + 2));
    }
    desk.write("a.py", SUM_PY);
    desk
}

/// With the desk's own cache.
fn judge(desk: &Desk, arguments: &str) -> Ran {
    let cache = desk.path("cache").display().to_string();
    desk.judge_with(&[("XDG_CACHE_HOME", &cache)], arguments)
}

/// The limit is far from any case, also on a busy machine.
fn reusing(desk: &Desk, arguments: &str) -> Ran {
    judge(desk, &format!("run {arguments} -t 20 --reuse --json -"))
}

/// Checks which cases were reused: `r` for one that was, `-` for one that was not.
#[track_caller]
fn marked(ran: Ran, expected: &str) -> Ran {
    let report = ran.json();
    let of_run = |run: &Value| -> String {
        let cases = run["cases"].as_array().unwrap().iter();
        cases.map(|case| if case["reused"] == true { 'r' } else { '-' }).collect()
    };
    let marks: Vec<_> = report["runs"].as_array().unwrap().iter().map(of_run).collect();
    assert_eq!(marks.join(" "), expected, "{}", ran.all());
    ran
}

#[test]
fn a_reused_result_is_the_first_one_and_only_the_flag_keeps_or_takes_it() {
    needs!("python3");
    let desk = desk();
    desk.write("a.py", "import os, sys\nprint('why', file=sys.stderr)\nprint(os.urandom(8).hex())");
    marked(judge(&desk, "run t a.py -t 20 --json -"), "---");
    let first = marked(reusing(&desk, "t a.py").exits(1), "---").json();
    let mut second = marked(reusing(&desk, "t a.py").exits(1), "rrr").json();
    for case in second["runs"][0]["cases"].as_array_mut().unwrap() {
        case.as_object_mut().unwrap().shift_remove("reused");
    }
    assert_eq!(first["runs"], second["runs"]);
    let fresh = marked(judge(&desk, "run t a.py -t 20 --json -"), "---").json();
    assert_ne!(without_measurements(first), without_measurements(fresh));
}

#[test]
fn a_new_or_changed_case_runs_alone() {
    needs!("python3");
    let desk = desk();
    marked(reusing(&desk, "t a.py --filter 2"), "-");
    marked(reusing(&desk, "t a.py"), "-r-");
    marked(reusing(desk.pair("t/4", "4 4\n", "8\n"), "t a.py"), "rrr-").exits(0);
    marked(reusing(desk.write("t/1.in", "2 2\n"), "t a.py"), "-rrr").cases_are("WA AC AC AC");
    marked(reusing(desk.write("t/1.out", "4\n"), "t a.py"), "-rrr").exits(0);
    marked(reusing(desk.remove("t/2.out"), "t a.py"), "r-rr").cases_are("AC UNCHECKED AC AC");
    marked(reusing(desk.write("b.py", "print(4)"), "t a.py b.py"), "rrrr ----");
}

#[test]
fn a_large_file_counts_by_its_content_though_its_size_and_time_stay() {
    needs!("python3");
    let desk = desk();
    let padded = |start: &str| format!("{start}\n{}", "0\n".repeat(50_000));
    desk.write("t/1.in", padded("1 2"));
    marked(reusing(&desk, "t a.py"), "---");
    // Only the hash of a file that has settled is remembered, and that time cannot be set.
    let cache = desk.path("cache").display().to_string();
    let logged = [("XDG_CACHE_HOME", &*cache), ("JUDGE_LOG", "debug")];
    let is_remembered = |_| {
        let ran = desk.judge_with(&logged, "run t a.py -t 20 --reuse");
        ran.stderr.contains("1.in: its hash is remembered")
    };
    assert!((0..2000).any(is_remembered));
    marked(reusing(&desk, "t a.py"), "rrr");
    desk.write("other", padded("7 2"));
    desk.shell("touch -r t/1.in other && cat other > t/1.in && touch -r other t/1.in").exits(0);
    marked(reusing(&desk, "t a.py"), "-rr").cases_are("WA AC AC");
    assert!((0..2000).any(is_remembered));
    marked(reusing(&desk, "t a.py"), "rrr").cases_are("WA AC AC");
}

#[test]
fn every_setting_and_helper_counts() {
    needs!("python3");
    let desk = desk();
    desk.write("check.py", "import verdict\nraise SystemExit(verdict.status)");
    desk.write("verdict.py", "status = 0");
    for flags in [
        "",
        "--compare exact",
        "--tolerance 0.1",
        "--memory-limit 200",
        "--output-limit 1",
        "--raw",
        if cfg!(confines) { "--cold" } else { "--ignore-case" },
        "--debug",
        "--checker check.py",
    ] {
        marked(reusing(&desk, &format!("t a.py {flags}")), "---");
        marked(reusing(&desk, &format!("t a.py {flags} -j1")), "rrr").exits(0);
    }
    marked(judge(&desk, "run t a.py -t 21 --reuse --json -"), "---");
    desk.write("verdict.py", "status = 1");
    marked(reusing(&desk, "t a.py --checker check.py"), "---").cases_are("WA WA WA");
    desk.write(".config/judge/config.toml", "[languages.python3]\nflags = ['-O']");
    marked(reusing(&desk, "t a.py"), "---");
}

#[test]
fn hidden_and_deep_files_of_a_library_count_and_its_history_does_not() {
    needs!("python3");
    for name in [".k".to_owned(), ".d/k".to_owned(), format!("{}k", "d/".repeat(20))] {
        let (desk, path) = (desk(), format!("lib/{name}"));
        desk.write("lib/own.py", format!("k = int(open(__file__[:-6] + '{name}').read())"));
        desk.write("a.py", "from own import k\nprint(sum(map(int, input().split())) + k)");
        marked(reusing(desk.write(&path, "0"), "t a.py -I lib"), "---").exits(0);
        marked(reusing(desk.write("lib/.git/HEAD", "new"), "t a.py -I lib"), "rrr");
        marked(reusing(desk.write(&path, "1"), "t a.py -I lib"), "---").runs_are("WA");
    }
}

#[test]
fn libraries_installed_packages_and_the_toolchain_count() {
    needs!("python3", "gcc");
    let desk = desk();
    desk.write("a.py", "from deep.k import k\nprint(sum(map(int, input().split())) + k)");
    desk.write("a.c", "#include <stdio.h>\n#include <k.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b + K); }");
    desk.write("lib/deep/k.py", "k = 0").write("lib/k.h", "#define K 0");
    marked(reusing(&desk, "t a.c a.py -I lib"), "--- ---");
    marked(reusing(&desk, "t a.c a.py -I lib"), "rrr rrr").exits(0);
    desk.write("lib/deep/k.py", "k = 1").write("lib/k.h", "#define K 1");
    marked(reusing(&desk, "t a.c a.py -I lib"), "--- ---").runs_are("WA WA");

    let with_user_site = |expected| {
        let script = "export PYTHONUSERBASE=$PWD/user XDG_CACHE_HOME=$PWD/cache; $JUDGE run t a.py -t 20 --reuse --json -";
        marked(desk.shell(script), expected)
    };
    let site = desk.shell("PYTHONUSERBASE=user python3 -m site --user-site").stdout;
    desk.write(&format!("{}/other.py", site.trim()), "");
    with_user_site("---").runs_are("RTE");
    with_user_site("rrr");
    desk.write(&format!("{}/deep/k.py", site.trim()), "k = 0");
    with_user_site("---").runs_are("AC");
    desk.write(&format!("{}/deep/k.py", site.trim()), "k = 1");
    with_user_site("---").runs_are("WA");

    desk.write("a.py", SUM_PY).script("tools/python", "exec python3 \"$@\"");
    let tool = desk.path("tools/python");
    let table = format!(
        "[languages.own]\nextensions = ['own']\ntools = ['{}']\nprocesses = true\nrun = ['{{tool}}', '{{build}}/{{entry}}']",
        tool.display()
    );
    desk.write(".config/judge/config.toml", table).write("a.own", "");
    desk.script("tools/python", "echo 3");
    marked(reusing(&desk, "t a.own"), "---");
    marked(reusing(&desk, "t a.own"), "rrr").cases_are("AC WA WA");
    marked(reusing(desk.script("tools/python", "echo 4"), "t a.own"), "---").cases_are("WA AC WA");
}

#[test]
fn python_without_imports_depends_only_on_the_packages_that_start_up_loads() {
    needs!("python3");
    let desk = desk();
    let run = |expected| {
        let script = "export PYTHONUSERBASE=$PWD/user XDG_CACHE_HOME=$PWD/cache; $JUDGE run t a.py -t 20 --reuse --json -";
        marked(desk.shell(script), expected)
    };
    let site = desk.shell("PYTHONUSERBASE=user python3 -m site --user-site").stdout;
    let install = |name: &str, text: &str| desk.write(&format!("{}/{name}", site.trim()), text);
    install("start.pth", "import hook");
    install("hook/__init__.py", "import deep.k");
    install("deep/k.py", "import builtins\nbuiltins.k = 0");
    install("unused/k.py", "");
    desk.write("a.py", "print(sum(map(int, input().split())) + k)");
    run("---").runs_are("AC");
    install("unused/k.py", "# edited");
    run("rrr");
    install("deep/k.py", "import builtins\nbuiltins.k = 1");
    run("---").runs_are("WA");
}

#[test]
fn an_edit_deep_inside_any_runtimes_packages_counts() {
    let desk = desk();
    let (tool, package) = (desk.path("own/bin/tongue2"), "own/lib/tongue2.1/site/deep/k");
    let table = format!(
        "[languages.own]\nextensions = ['own']\ntools = ['{}']\nprocesses = true\nrun = ['{{tool}}']",
        tool.display()
    );
    desk.write(".config/judge/config.toml", table).write("a.own", "").write(package, "3");
    desk.script("own/bin/tongue2", &format!("cat '{}'", desk.path(package).display()));
    marked(reusing(&desk, "t a.own"), "---");
    marked(reusing(&desk, "t a.own"), "rrr").cases_are("AC WA WA");
    marked(reusing(desk.write(package, "4"), "t a.own"), "---").cases_are("WA AC WA");
}

#[test]
fn a_packages_generated_cases_are_made_again_when_their_library_changes() {
    needs!("python3");
    let desk = Desk::new();
    desk.write("p/init.yml", "generator: gen.py\ntest_cases:\n- {points: 1}\n");
    desk.write("p/gen.py", "import sys, k\nprint(1, 2)\nprint(k.answer, file=sys.stderr)\n");
    for (answer, verdict) in [(3, "AC"), (4, "WA")] {
        desk.write("lib/k.py", format!("answer = {answer}"));
        judge(&desk, "run p -c 'echo 3' -I lib --json -").cases_are(verdict);
    }
}

#[test]
fn a_judge_error_and_a_time_near_the_limit_run_again() {
    needs!("python3", "gcc");
    let desk = desk();
    desk.write("check.py", "import os, sys\nif open(sys.argv[1]).read()[0] == '2': os.abort()");
    reusing(&desk, "t a.py --checker check.py");
    marked(reusing(&desk, "t a.py --checker check.py"), "r-r").cases_are("AC JE AC").exits(2);

    // Seconds of CPU time: over half the limit, just over it, and far over it.
    desk.write("spin.c", r#"#include <stdio.h>
#include <time.h>
int main() {
    int a, b; scanf("%d %d", &a, &b);
    while (clock() < (double[]){0, 0.6, 1.1, 30}[a] * CLOCKS_PER_SEC) for (volatile int i = 0; i < 99999; i++);
    printf("%d", a + b);
}"#);
    for expected in ["---", "--r"] {
        marked(judge(&desk, "run t spin.c -t 1 -j1 --reuse --json -"), expected)
            .cases_are("AC TLE TLE");
    }
}

#[test]
fn an_input_that_a_validator_comes_to_refuse_is_not_passed_from_the_cache() {
    needs!("python3");
    let desk = desk();
    desk.write("t/problem.toml", "validator = '../valid.py'").write("valid.py", "pass");
    reusing(&desk, "t a.py").exits(0);
    desk.write("valid.py", "assert input() != '2 2'");
    for _ in 0..2 {
        marked(reusing(&desk, "t a.py"), "r-r").cases_are("AC JE AC");
    }
}

#[test]
fn stopping_and_scores_are_as_without_the_cache() {
    needs!("python3");
    let desk = desk();
    desk.write("b.py", "print(3)");
    reusing(&desk, "t b.py");
    marked(reusing(&desk, "t b.py --fail-fast"), "rr-").cases_are("AC WA SKIPPED");

    desk.write("p/problem.toml", "[[group]]\nname = 'small'\npoints = 30\naggregate = 'sum'\n[[group]]\nname = 'large'\npoints = 70\nneeds = ['small']");
    desk.pair("p/small/1", "1 2\n", "3\n").pair("p/large/1", "2 1\n", "3\n");
    marked(reusing(&desk, "p b.py"), "--").scores(100.0);
    marked(reusing(&desk, "p b.py"), "rr").scores(100.0);
    desk.pair("p/small/2", "2 2\n", "4\n");
    let again = reusing(&desk, "p b.py").scores(15.0);
    assert_eq!(again.of_cases("verdict"), desk.run("p b.py").of_cases("verdict"));
    assert_eq!(again.stdout.matches("\"reused\"").count(), 1, "{}", again.stdout);
}

#[test]
fn a_solver_is_reused_and_what_is_not_confined_is_not_and_says_so() {
    needs!("python3");
    let desk = desk();
    reusing(&desk, "triangles");
    judge(&desk, "run triangles -t 20 --reuse --filter sample/1").says("1 case (1 AC), 1 reused");
    for (arguments, why) in [
        ("-c 'python3 a.py'", "a command's results are not reused"),
        ("a.py --sandbox off", "nothing is reused with --sandbox off"),
    ] {
        reusing(&desk, &format!("t {arguments}"));
        marked(reusing(&desk, &format!("t {arguments}")), "---").exits(0).says(why);
    }
}

#[test]
fn a_downloads_results_name_no_folder_that_it_was_opened_in() {
    needs!("python3");
    let desk = desk();
    desk.zip("class.zip", &[("ann/t.py", "print(1 // 0)"), ("bob/t.py", SUM_PY)]);
    let first = marked(reusing(&desk, "t -s class.zip"), "--- ---").runs_are("RTE AC");
    let second = marked(reusing(&desk, "t -s class.zip"), "rrr rrr").omits("judge-");
    assert_eq!(
        first.json()["runs"][0]["cases"][0]["evidence"],
        second.json()["runs"][0]["cases"][0]["evidence"]
    );
}

#[test]
fn a_damaged_or_missing_cache_only_costs_time() {
    needs!("gcc");
    let desk = desk();
    reusing(desk.c("a.c", SUM_C), "t a.c");
    for damage in ["printf x >> $note", "truncate -s 40 $note", ": > $note"] {
        desk.shell(&format!("for note in cache/judge/builds/*/note; do {damage}; done")).exits(0);
        marked(reusing(&desk, "t a.c"), "---").exits(0);
        marked(reusing(&desk, "t a.c"), "rrr");
    }
    let nowhere = [("XDG_CACHE_HOME", "/dev/null/unusable")];
    desk.judge_with(&nowhere, "run t a.c -t 20 --reuse").exits(0).says("will not be reused");
}

#[test]
fn every_report_marks_what_is_reused() {
    needs!("python3");
    let desk = desk();
    desk.write("s/ann/t.py", "print(3)");
    reusing(&desk, "t -s s --filter 2");
    let files = "--json r.json --junit r.xml --html r.html --markdown r.md --csv r.csv --gradebook g.csv --feedback pages";
    let cache = desk.path("cache").display().to_string();
    let environment = [("XDG_CACHE_HOME", &*cache), ("GITHUB_ACTIONS", "true")];
    let ran = desk.judge_with(&environment, &format!("run t -s s -t 20 --reuse {files}"));
    ran.says("WA 2 (reused): ")
        .says("WA 3: ")
        .says("(1 AC, 2 WA), 1 reused")
        .says("WA on 2 (reused)::");
    for (file, mark) in [
        ("r.xml", r#"<property name="reused" value="true"/>"#),
        ("r.html", "(1 reused)"),
        ("r.md", "WA on 2 (reused)"),
        ("g.csv", "1 reused"),
        ("pages/ann.html", "For 1 of them, the result is reused"),
    ] {
        assert_eq!(desk.read(file).matches(mark).count(), 1, "{}", desk.read(file));
    }
    assert_eq!(desk.columns("r.csv", &["reused"]), ["1"]);
    desk.judge("report r.json -v").says("2 (reused)").says(", 1 reused");
}
