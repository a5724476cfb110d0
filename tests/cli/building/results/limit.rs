//! A derived time limit is measured once for a machine.

use super::{judge, marked};
use crate::support::{Desk, SUM_C, needs};

const CACHED: &str = "cached for this machine";

/// It states no time limit.
fn package() -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Sum").c("p/submissions/accepted/a.c", SUM_C);
    desk.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n");
    desk.c("sol.c", SUM_C);
    desk
}

#[test]
fn it_is_cached_without_a_flag_and_the_reports_say_so() {
    needs!("gcc");
    let desk = package();
    let first = judge(&desk, "run p sol.c --json -").omits(CACHED).json();
    let cache = desk.path("cache").display().to_string();
    let logged = [("XDG_CACHE_HOME", &*cache), ("JUDGE_LOG", "debug")];
    let second = desk
        .judge_with(&logged, "run p sol.c --json - --html r.html --markdown r.md --junit r.xml");
    // The accepted submission is not even looked up among the builds.
    let second =
        marked(second.omits("a.c: found in the cache").says("sol.c: found in the cache"), "-")
            .json();
    let (first, second) = (&first["runs"][0], &second["runs"][0]);
    assert_eq!(first["time_limit_ms"], second["time_limit_ms"]);
    assert_eq!(
        second["time_limit_origin"],
        format!("{}; {CACHED}", first["time_limit_origin"].as_str().unwrap())
    );
    assert!(["r.html", "r.md", "r.xml"].iter().all(|file| desk.read(file).contains(CACHED)));
    judge(&desk, "run p sol.c --filter 1").says(CACHED);
    judge(&desk, "verify p").says(CACHED);
    judge(&desk, "run p sol.c --retime").says("derived").omits(CACHED);
    judge(&desk, "run p sol.c -t 3").omits(CACHED);
}

#[test]
fn it_is_derived_again_after_any_change_that_could_move_it() {
    needs!("gcc");
    let desk = package();
    desk.write("lib/k.h", "");
    let is_derived_once = |flags: &str| {
        judge(&desk, &format!("run p sol.c {flags}")).says("derived").omits(CACHED);
        judge(&desk, &format!("run p sol.c {flags}")).says(CACHED)
    };
    is_derived_once("").says("time limit 1.00 s");
    let slow = format!(
        "#include <stdio.h>\n#include <time.h>\nint main() {{ while (clock() < CLOCKS_PER_SEC / 4); {SUM_C} }}"
    );
    desk.write("p/submissions/accepted/b.c", slow);
    is_derived_once("").omits("time limit 1.00 s").says("accepted/b.c");
    desk.c("p/submissions/accepted/b.c", SUM_C);
    is_derived_once("").says("time limit 1.00 s");
    for (file, text) in [
        ("p/data/secret/1.in", "2 1\n"),
        ("p/problem.yaml", "limits: {time_multiplier: 7}"),
        (".config/judge/config.toml", "[languages.c]\nflags = ['-O1']"),
    ] {
        desk.write(file, text);
        is_derived_once("");
    }
    is_derived_once("-I lib");
    desk.write("lib/k.h", "// changed");
    is_derived_once("-I lib");
    desk.c("sol.c", "puts(\"3\");").c("p/submissions/time_limit_exceeded/z.c", "");
    judge(&desk, "run p sol.c").says(CACHED);
}

#[test]
fn a_toolchain_that_arrives_later_counts() {
    needs!("gcc");
    let desk = package();
    let table = "[languages.own]\nextensions = ['own']\ntools = ['own-tool']\nprocesses = true\nrun = ['{tool}']";
    desk.write(".config/judge/config.toml", table).write("p/submissions/accepted/b.own", "");
    let run = || desk.shell("PATH=$PWD/tools:$PATH XDG_CACHE_HOME=$PWD/cache $JUDGE run p sol.c");
    run().omits(CACHED);
    run().says(CACHED);
    desk.script("tools/own-tool", "echo 3");
    run().omits(CACHED);
}

#[test]
fn a_limit_that_a_judge_error_may_have_spoiled_is_not_cached() {
    needs!("gcc");
    let desk = package();
    desk.write("p/problem.yaml", "validation: custom").c("p/output_validators/v.c", "return 1;");
    judge(&desk, "run p sol.c");
    judge(&desk, "run p sol.c").exits(2).says("a default").omits(CACHED);
}

#[test]
fn an_archive_has_its_limit_and_its_results_cached_too() {
    needs!("python3");
    let desk = Desk::new();
    let files = [
        ("problem.yaml", "limits: {time_multiplier: 1000}"),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "3\n"),
        ("submissions/accepted/a.py", "print(3)"),
    ];
    judge(desk.zip("p.zip", &files), "verify p.zip --reuse").omits(CACHED);
    judge(&desk, "verify p.zip --reuse").says(CACHED).says("(1 reused)");
}
