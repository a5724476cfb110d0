//! A library of algorithms, whose tests name their problems.

mod checker_problems;
mod gates;

use serde_json::{Value, json};

use crate::support::{Desk, Ran, joined, needs};

fn test_of(problem: &str, header: &str, expression: &str) -> String {
    format!(
        "#define PROBLEM \"https://judge.example.org/problem/{problem}\"\n#include <stdio.h>\n#include \"{header}\"
int main(void) {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", {expression}); }}"
    )
}

/// A repository in `repo`, with its problems inside it.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("repo/.git/HEAD", "").write("repo/README.md", "").write("repo/math/spare.h", "");
    desk.pair("repo/cases/sum/1", "2 3\n", "5\n").pair(
        "repo/cases/example/product/1",
        "2 3\n",
        "6\n",
    );
    desk.write("repo/math/add.h", "#pragma once\nint add(int a, int b) { return a + b; }");
    desk.write("repo/math/mul.h", "#pragma once\nint mul(int a, int b) { return a * b; }");
    desk.write("repo/verify/add.test.c", test_of("sum", "math/add.h", "add(a, b)"));
    desk.write("repo/verify/mul.test.c", test_of("product", "../math/mul.h", "mul(a, b)"));
    desk
}

/// `judge run` in a folder, with the desk's own cache.
fn run_in(desk: &Desk, folder: &str, arguments: &str) -> Ran {
    let mut command = desk.command(&format!("judge run {arguments} --json -"));
    Ran::of(command.current_dir(desk.path(folder)).env("XDG_CACHE_HOME", desk.path("cache")))
}

/// The submissions that had a case run.
fn ran_anew(ran: Ran) -> String {
    let report = ran.exits(0).json();
    let is_new = |run: &&Value| run["cases"][0]["reused"] != true;
    joined(
        &report["runs"].as_array().unwrap().iter().filter(is_new).cloned().collect(),
        "submission",
    )
}

#[test]
fn each_test_is_judged_on_the_problem_that_it_names() {
    needs!("gcc", "python3");
    let desk = desk();
    desk.pair("repo/cases/third/1", "", "0.333333\n");
    let python = |head: &str, code: &str| format!("# verification-helper: {head}\n{code}");
    desk.write(
        "repo/verify/near.py",
        python("PROBLEM third", &python("ERROR 1e-3", "print(0.3334)")),
    );
    desk.write("repo/verify/own.py", python("STANDALONE", "print('checked')"));
    desk.write("repo/verify/skipped.py", python("IGNORE", "(")).write("repo/verify/tool.py", "(");
    let run = || run_in(&desk, "repo", "verify/ --problems cases -I .");
    let report =
        run().exits(0).runs_are("AC AC AC AC").says("ignored, since it is marked IGNORE").json();
    assert_eq!(joined(&report["runs"], "problem"), "sum product third standalone");
    assert_eq!(
        report["runs"][0]["rerun"],
        "judge run verify/add.test.c --include . --problems cases"
    );
    let coverage = json!({"math/add.h": ["verify/add.test.c"], "math/mul.h": ["verify/mul.test.c"], "math/spare.h": []});
    assert_eq!(report["coverage"], coverage);

    desk.write("repo/verify/far.py", python("PROBLEM third", "print(0.3334)"));
    desk.write("repo/verify/own.py", python("STANDALONE", "assert 0"));
    run().exits(1).runs_are("AC WA AC AC RTE");
    desk.write("repo/verify/lost.py", python("PROBLEM https://a.example.org/p/lost", ""));
    desk.write("repo/verify/mute.test.py", "");
    desk.write("repo/verify/odd.py", python("PROBLEM sum", &python("ERROR 2", "")));
    run().says("it has a bad ERROR");
    let foreign = desk.write("repo/other/a.test.nim", python("PROBLEM sum", ""));
    run_in(foreign, "repo", "other --problems cases").exits(2).runs_are("JE");
    run()
        .exits(2)
        .runs_are("AC WA AC AC RTE")
        .says("in cases/example/lost")
        .says("it names no problem");
    run_in(&desk, "repo", "verify").exits(2).says("--problems DIR");
    run_in(&desk, "repo", "math --problems cases")
        .exits(2)
        .says("no source in math names a problem");
    run_in(&desk, "repo", "verify --problems gone").exits(2).says("gone is no folder of problems");
}

#[test]
fn one_name_is_never_taken_for_the_problems_of_two_sites() {
    needs!("python3");
    let desk = Desk::new();
    let claim =
        |site| format!("# competitive-verifier: PROBLEM https://{site}.org/7\nprint('{site}')");
    desk.write("t/a.py", claim("one")).write("t/b.py", claim("two")).pair("p/7/1", "", "one");
    desk.run("t --problems p").exits(2).runs_are("AC").says("is taken for a problem of one");
    desk.pair("p/two/7/1", "", "two").run("t --problems p").exits(0).runs_are("AC AC");
    desk.remove("p/7").run("t --problems p").exits(2).runs_are("AC").says("in p/one/7");
    desk.pair("p/one/7/1", "", "one").run("t --problems p").exits(0).runs_are("AC AC");
}

#[test]
fn only_the_tests_of_an_edited_header_run_again_even_in_another_checkout() {
    needs!("gcc");
    let desk = desk();
    let run =
        |folder| ran_anew(run_in(&desk, folder, "verify --problems cases -I . --reuse -t 20"));
    assert_eq!(run("repo"), "verify/add.test.c verify/mul.test.c");
    desk.write("repo/README.md", "new")
        .write("repo/report.json", "")
        .write("repo/math/spare.h", "//");
    assert_eq!(run("repo"), "");
    desk.write("repo/math/mul.h", "int mul(int a, int b) { return b * a; }");
    assert_eq!(run("repo"), "verify/mul.test.c");

    desk.shell("mkdir far && cp -r repo far/clone && mv cache old && cp -r old cache").exits(0);
    assert_eq!(run("far/clone"), "");
    // The same size and time, in the same file.
    desk.shell(
        "cd far/clone/math && cp -p add.h then && sed s/+/-/ then > add.h && touch -r then add.h",
    )
    .exits(0);
    run_in(&desk, "far/clone", "verify --problems cases -I . --reuse -t 20").runs_are("WA AC");
}

#[test]
fn a_program_that_opens_files_may_read_its_library_and_depends_on_all_of_it() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let data = desk.write("lib/data", "3").path("lib/data");
    desk.c("a.c", &format!("putchar(getc(fopen(\"{}\", \"r\")));", data.display()));
    run_in(&desk, ".", "t a.c -I lib --reuse -t 20").runs_are("AC");
    run_in(desk.write("lib/data", "4"), ".", "t a.c -I lib --reuse -t 20").runs_are("WA");
}

#[test]
fn a_header_is_one_file_by_either_path_and_a_missing_one_gets_a_hint_that_works() {
    needs!("gcc");
    let desk = desk();
    let both = format!("#include \"../math/add.h\"\n{}", test_of("sum", "math/add.h", "add(a, b)"));
    desk.write("repo/verify/add.test.c", both).shell("touch -d yesterday repo/math/add.h");
    run_in(&desk, "repo", "cases/sum verify/add.test.c").says("math/add.h is found with -I .");
    run_in(&desk, "repo", "cases/sum verify/add.test.c -I .").runs_are("AC");

    desk.write("repo/entries/ann.c", test_of("", "../math/add.h", "add(a, b)"));
    run_in(&desk, "repo", "cases/sum -s entries --sandbox partial").runs_are("CE").says("-I DIR");
    run_in(&desk, "repo", "cases/sum -s entries --sandbox partial -I .").runs_are("AC");
    if desk.judge("run repo/cases/sum repo/verify/add.test.c --sandbox required").status != Some(2)
    {
        desk.write("repo/cases/sum/secret.h", "int add(int a, int b) { return a + b; } // hush");
        desk.write("repo/entries/ann.c", test_of("", "../cases/sum/secret.h", "add(a, b)"));
        run_in(&desk, "repo", "cases/sum -s entries -I .").runs_are("CE").omits("hush");
    }
}

#[test]
fn a_repositorys_settings_make_a_bare_run_and_stay_within_it() {
    needs!("gcc");
    let desk = desk();
    let settings = "tests = ['verify']\nproblems = 'cases'\ninclude = ['.']\nreuse = true\ntime-limit = 20\n[flags]\nc = ['-DONE=1']";
    desk.write("repo/judge.toml", settings);
    desk.write("repo/verify/add.test.c", test_of("sum", "math/add.h", "add(a, b) * ONE"));
    assert_eq!(ran_anew(run_in(&desk, "repo", "")), "verify/add.test.c verify/mul.test.c");
    assert_eq!(ran_anew(run_in(&desk, "repo", "./verify/add.test.c")), "");
    run_in(&desk, "repo/verify", "mul.test.c").runs_are("AC");
    run_in(&desk, "repo", "cases/sum verify/add.test.c").runs_are("AC");
    // A teacher's problem is none of its business.
    desk.pair("teachers/1", "2 3\n", "5\n");
    run_in(&desk, "repo", "../teachers verify/add.test.c").runs_are("CE");

    let mut at_home = desk.command("judge run");
    at_home.current_dir(desk.path("repo")).env("HOME", desk.path("repo"));
    Ran::of(&mut at_home).exits(2).says("`include` has your home folder");

    desk.link("repo/way", desk.path("teachers"));
    for (line, words) in [
        ("sandbox = 'off'", "unknown key `sandbox`"),
        ("json = 'README.md'", "unknown key `json`"),
        ("[languages.c]\nprocesses = true", "unknown key `languages`"),
        ("include = ['/']", "`/` leads out of its folder"),
        ("include = ['math/../..']", "leads out of its folder"),
        ("problems = 'way'", "leads out of its folder"),
        ("time-limit = -1", "judge.toml: time-limit"),
        ("[flags]\nccp = []", "there is no language `ccp`"),
    ] {
        run_in(desk.write("repo/judge.toml", line), "repo", "").exits(2).says(words);
    }
}

#[test]
fn python_imports_from_a_library_that_holds_the_problems() {
    needs!("python3");
    let desk = desk();
    let test = "# verification-helper: PROBLEM sum\nfrom algo.k import K\nprint(K)";
    desk.write("repo/own/a.py", test).write("repo/algo/k.py", "K = 5");
    let run = || run_in(&desk, "repo", "own --problems cases -I . --reuse -t 20");
    assert_eq!(ran_anew(run()), "own/a.py");
    assert_eq!(ran_anew(run()), "");
    desk.write("repo/algo/k.py", "K = 6");
    run().runs_are("WA");
}

#[test]
fn a_header_that_is_asked_for_through_a_macro_counts_when_it_appears() {
    needs!("gcc");
    let desk = desk();
    let header = "#define NAME \"extra.h\"\n#if __has_include(NAME)\n#define add(a, b) 0\n#else\n#define add(a, b) a + b\n#endif";
    desk.write("repo/math/add.h", header);
    let run = || run_in(&desk, "repo", "verify --problems cases -I . --reuse -t 20");
    run().runs_are("AC AC");
    desk.write("repo/math/extra.h", "");
    run().runs_are("WA AC");
}
