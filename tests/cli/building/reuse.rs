//! A cached build is used only if a fresh one would be the same.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::support::{Desk, Ran, SUM_C, has, needs};

const CONFIG: &str = ".config/judge/config.toml";
const PRINTS_VALUE: &str =
    "#include <stdio.h>\n#include <k.h>\nint main() { printf(\"%d\", VALUE); }";
const HIT: &str = "found in the cache";

/// Runs with a cache of the desk's own, and logs what becomes of it.
fn run(desk: &Desk, arguments: &str) -> Ran {
    run_with(desk, &[], arguments)
}

fn run_with(desk: &Desk, variables: &[(&str, &str)], arguments: &str) -> Ran {
    let mut command = desk.command(&format!("judge run {arguments} --json -"));
    command.env("XDG_CACHE_HOME", desk.path("cache")).env("JUDGE_LOG", "debug");
    Ran::of(command.envs(variables.iter().copied()))
}

fn only_build(desk: &Desk) -> PathBuf {
    desk.path("cache/judge/builds").read_dir().unwrap().next().unwrap().unwrap().path()
}

#[test]
fn an_edited_library_rebuilds_however_it_was_named() {
    needs!("gcc");
    let ways = [
        ("gcc", "-I 'a lib'", "", ""),
        ("gcc", "", "a lib", ""),
        ("gcc", "", "", "include = ['../../a lib']"),
        ("gcc", "", "", "[languages.c]\nflags = ['-I', 'LIBRARY']"),
        ("clang", "", "", "include = ['LIBRARY']\n[languages.c]\ntools = ['clang']"),
    ];
    for (_, flag, variable, config) in ways.into_iter().filter(|(tool, ..)| has(&[tool])) {
        let desk = Desk::with_sum();
        desk.write("s/a.c", PRINTS_VALUE).write("a lib/k.h", "#define VALUE 3");
        desk.write(CONFIG, config.replace("LIBRARY", desk.path("a lib").to_str().unwrap()));
        let (arguments, variables) = (format!("t s/a.c {flag}"), [("C_INCLUDE_PATH", variable)]);
        run_with(&desk, &variables, &arguments).runs_are("AC");
        desk.write("a lib/k.h", "#define VALUE 4");
        run_with(&desk, &variables, &arguments).runs_are("WA");
        desk.remove("a lib/k.h");
        run_with(&desk, &variables, &arguments).runs_are("CE");
    }
}

#[test]
fn a_header_that_newly_shadows_or_appears_rebuilds() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write("s/a.c", PRINTS_VALUE)
        .write("first/other.h", "")
        .write("second/k.h", "#include \"deep/v.h\"");
    desk.write("second/deep/v.h", "#include \"w.h\"").write(
        "second/w.h",
        "#if __has_include(<optional.h>)\n#define VALUE 4\n#else\n#define VALUE 3\n#endif",
    );
    let judge = || run(&desk, "t s/a.c -I first -I second");
    for newcomer in
        ["first/k.h", "first/w.h", "second/deep/w.h", "first/optional.h", "first/stdio.h"]
    {
        judge().runs_are("AC");
        desk.write(
            newcomer,
            "int printf(const char *, ...);\n#define VALUE 4\n#define printf(f, v) printf(f, 4)",
        );
        judge().runs_are("WA");
        desk.remove(newcomer);
    }
    judge().runs_are("AC");
}

#[test]
fn an_untouched_build_is_reused_whatever_else_changes_in_its_library() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write("s/a.c", PRINTS_VALUE).write("lib/k.h", "#define VALUE 3");
    let is_reused = || run(&desk, "t s/a.c -I lib").exits(0).stderr.contains(HIT);
    assert!(!is_reused());
    desk.write("lib/unrelated.h", "");
    assert!(is_reused());
    desk.write("lib/k.h", "#define VALUE (1 + 2)");
    assert!(!is_reused());
    assert!(is_reused());
}

#[test]
fn a_linked_archive_and_a_class_path_are_watched_too() {
    needs!("gcc", "ar", "javac");
    let desk = Desk::with_sum();
    desk.c("a.c", "extern int value; printf(\"%d\", value);");
    desk.write(
        "s/a.java",
        "class A { public static void main(String[] a) { System.out.println(Lib.VALUE); } }",
    );
    let compile = format!(
        "['{{tool}}', '-o', 'program', '{{sources}}', '-L{}', '-lk']",
        desk.path("lib").display()
    );
    desk.write(CONFIG, format!("[languages.c]\ncompile = {compile}"));
    for (value, verdicts) in [(3, "AC AC"), (4, "WA WA")] {
        desk.write("lib/Lib.java", format!("class Lib {{ static final int VALUE = {value}; }}"));
        desk.write("k.c", format!("int value = {value};"))
            .shell("gcc -c k.c && ar rc lib/libk.a k.o")
            .exits(0);
        run(&desk, "t a.c s/a.java -I lib").runs_are(verdicts);
    }
}

#[test]
fn what_an_unconfined_build_read_is_watched_and_not_shared_with_a_confined_one() {
    needs!("gcc", "rustc");
    let desk = Desk::with_sum();
    let value = desk.path("elsewhere/value.txt");
    desk.c("a.c", &format!("printf(\"%d\",\n#include {value:?}\n);"));
    desk.write("a.rs", format!("fn main() {{ print!(\"{{}}\", include_str!({value:?})); }}"));
    for (text, verdicts) in [("4", "WA WA"), ("3", "AC AC")] {
        desk.write("elsewhere/value.txt", text);
        run(&desk, "t a.c a.rs --sandbox off").runs_are(verdicts);
    }
    let confined = run(&desk, "t a.c a.rs");
    if !confined.stderr.contains("not enforced") {
        confined
            .runs_are("CE CE")
            .says(&format!("the sandbox denied access to {}", value.display()));
    }
}

#[test]
fn what_a_compiler_that_lists_nothing_may_read_is_watched() {
    let desk = Desk::with_sum();
    let (folder, file) = (desk.path("lib"), desk.path("lib/value"));
    let compile = format!("compile = ['sh', '-c', 'cat {file:?} > out']\nreadable = [{folder:?}]");
    desk.write(
        CONFIG,
        format!("[languages.two]\nextensions = ['two']\nrun = ['cat', '{{build}}/out']\n{compile}"),
    );
    for (value, verdict) in [("3", "AC"), ("4", "WA")] {
        run(desk.write("a.two", "").write("lib/value", value), "t a.two").runs_are(verdict);
    }
}

#[test]
fn a_damaged_build_is_rebuilt() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("a.c", SUM_C);
    run(&desk, "t a.c").exits(0);
    let (build, program) = (only_build(&desk), only_build(&desk).join("program"));
    let damages: [&dyn Fn() -> std::io::Result<()>; 5] = [
        &|| fs::write(&program, vec![0; program.metadata()?.len() as usize]),
        &|| fs::set_permissions(&program, fs::Permissions::from_mode(0o644)),
        &|| fs::set_permissions(&build, fs::Permissions::from_mode(0o000)),
        &|| fs::write(build.join(".record"), "spoiled"),
        &|| fs::remove_dir_all(&build).and_then(|()| fs::write(&build, "")),
    ];
    for damage in damages {
        // From then on, judge looks at the files' times before it reads them.
        crate::processes::wait_until("the build has been checked", || {
            run(&desk, "t a.c").exits(0);
            build.join(".checked").exists()
        });
        damage().unwrap();
        run(&desk, "t a.c").exits(0).omits(HIT);
        run(&desk, "t a.c").exits(0).says(HIT);
    }
}

#[test]
fn a_cache_that_takes_no_builds_is_done_without() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("a.c", SUM_C).write("cache/judge/builds/.keep", "");
    super::as_ordinary_user(&desk, "chmod a-w cache/judge/builds", "run t a.c").exits(0);
    desk.shell("chmod u+w cache/judge/builds").exits(0);
}

#[test]
fn a_colon_in_the_caches_path_does_not_split_a_class_path() {
    needs!("javac");
    let desk = Desk::with_sum();
    desk.write(
        "a.java",
        "class A { public static void main(String[] a) { System.out.println(3); } }",
    );
    Ran::of(desk.command("judge run t a.java").env("XDG_CACHE_HOME", desk.path("a:b"))).exits(0);
}

#[test]
fn what_is_prepared_is_made_once_for_all_programs() {
    let desk = Desk::with_sum();
    desk.write(
        CONFIG,
        "[languages.two]\nextensions = ['two']\nrun = ['cat', '{build}/joined']
        prepare = ['sh', '-c', 'mkdir .shared; echo $$ > .shared/made']
        compile = [['cp', '.shared/made', 'made'], ['sh', '-c', 'cat {entry} > joined']]",
    );
    run(desk.write("a.two", "3"), "t a.two").runs_are("AC");
    run(desk.write("b.two", "4"), "t b.two").runs_are("WA");
    let mut made = desk.snapshot("cache");
    made.retain(|(path, _)| path.ends_with("made"));
    assert_eq!(made.len(), 3);
    assert!(made.iter().all(|(_, content)| *content == made[0].1));
}
