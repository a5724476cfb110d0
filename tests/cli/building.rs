//! Languages, compile errors and the cache.

mod causes;
mod choosing;
mod headers;
mod languages;
mod libraries;
mod results;
mod reuse;

use crate::support::{Desk, Ran, SUM_C, SUM_PY, has, needs};

/// Runs judge without root's rights and with the desk's own cache, after the script `setup`.
pub(crate) fn as_ordinary_user(desk: &Desk, setup: &str, arguments: &str) -> Ran {
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    desk.shell(&format!("cp $JUDGE judge && chmod -R a+rwX . && {setup}")).exits(0);
    let mut command = desk.command(&format!("./judge {arguments}"));
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    Ran::of(command.env("XDG_CACHE_HOME", desk.path("cache")))
}

#[test]
fn a_syntax_error_is_a_compile_error_that_names_the_users_file() {
    let desk = Desk::with_sum();
    for (tool, ending) in [
        ("gcc", "c"),
        ("g++", "cpp"),
        ("rustc", "rs"),
        ("python3", "py"),
        ("javac", "java"),
        ("node", "js"),
    ] {
        if has(&[tool]) {
            let source = format!("mine/bad.{ending}");
            let ran = desk
                .write(&source, "this is ( not a program\n")
                .run(&format!("t {source}"))
                .exits(1)
                .runs_are("CE")
                .cases_are("SKIPPED");
            let message = ran.json()["runs"][0]["message"].to_string();
            assert!(
                message.contains(&source)
                    && !message.contains("submission.")
                    && !message.contains("judge-"),
                "{message}"
            );
        }
    }
}

#[test]
fn any_change_to_a_source_header_flag_or_compiler_rebuilds() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write("lib/value.h", "#ifndef VALUE\n#define VALUE 3\n#endif\n");
    desk.write(
        "a.c",
        "#include <stdio.h>\n#include \"lib/value.h\"\nint main() { printf(\"%d\", VALUE); }",
    );
    desk.run("t a.c").exits(0);
    let config = ".config/judge/config.toml";
    desk.write(config, "[languages.c]\nflags = ['-DVALUE=4']").run("t a.c").runs_are("WA");

    let gcc = which::which("gcc").unwrap();
    desk.write(config, format!("[languages.c]\ntools = [{:?}]", desk.path("cc")));
    desk.script("cc", &format!("echo compiled >&2; exec {gcc:?} \"$@\""))
        .run("t a.c")
        .runs_are("AC");
    desk.script("cc", &format!("exec {gcc:?} -DVALUE=5 \"$@\"")).run("t a.c").runs_are("WA");

    desk.remove(config).write("lib/value.h", "#define VALUE 6").run("t a.c").runs_are("WA");
    desk.write("a.c", "int main( {").run("t a.c").runs_are("CE");
}

#[test]
fn a_missing_or_broken_toolchain_is_not_a_compile_error() {
    let desk = Desk::with_sum();
    desk.c("a.c", SUM_C).write("a.scala", "object Main");
    desk.judge_with(&[("PATH", "/nowhere")], "run t a.c --json -")
        .exits(2)
        .runs_are("JE")
        .says("install gcc or clang");
    desk.write("script", "#!/usr/bin/env no-such-ruby\n")
        .shell("chmod +x script; $JUDGE run t script")
        .exits(2)
        .says("needs `no-such-ruby`");
    desk.run("t a.scala").exits(2).says("Scala is not supported");
    desk.script("cc", "echo 'cannot find crt1.o' >&2; exit 1")
        .write(".config/judge/config.toml", "[languages.c]\ntools = ['./cc']");
    desk.run("t a.c").exits(2).runs_are("JE").says("cannot build a trivial program");
}

#[test]
fn linking_falls_back_to_dynamic_where_static_fails() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.write(".config/judge/config.toml", "[languages.c]\nstatic-flags = ['-lno-such-library']");
    desk.write("p/problem.yaml", "name: a\nlimits: {time_limit: 2}");
    desk.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n");
    desk.c("a.c", SUM_C).run("p a.c").exits(0);
}

#[test]
fn a_problem_can_add_a_language_and_executables_need_none() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write("p/problem.toml", "[languages.shell]\nextensions = ['sh']\ntools = ['sh']\nrun = ['{tool}', '{build}/{entry}']");
    desk.pair("p/testdata/1", "1 2", "3")
        .write("a.sh", "read a b; echo $((a + b))")
        .c("a.c", SUM_C);
    desk.shell("gcc -w a.c").exits(0);
    desk.run("p a.sh a.out").exits(0).runs_are("AC AC");
}

#[test]
fn java_needs_no_particular_file_or_class_name() {
    needs!("javac");
    let desk = Desk::with_sum();
    let main = "public static void main(String[] a) { System.out.println(new Three().value); }";
    desk.write(
        "sol.java",
        format!(
            "package a.b;\npublic class Solver {{ static class Three {{ int value = 3; }} {main} }}"
        ),
    );
    for _from_the_cache in [false, true] {
        desk.run("t sol.java").exits(0);
    }
}

#[test]
fn odd_names_and_encodings_of_sources_do_no_harm() {
    needs!("g++", "python3");
    let desk = Desk::new();
    desk.pair("t/a b", "1 2", "3").c("my dir/it's Σ.cpp", SUM_C).c("-x.cpp", SUM_C);
    desk.write("random.py", format!("\u{feff}import random\r\nrandom.seed(1)\r\n{SUM_PY}"));
    desk.run("t \"my dir/it's Σ.cpp\" ./-x.cpp random.py").exits(0).runs_are("AC AC AC");
}

#[test]
fn modules_beside_a_source_and_whole_directories_are_built() {
    needs!("python3", "rustc", "node", "gcc");
    let desk = Desk::with_sum();
    desk.write("s/a.py", "from pkg.three import VALUE\nprint(VALUE)")
        .write("s/pkg/__init__.py", "")
        .write("s/pkg/three.py", "VALUE = 3");
    desk.write("s/a.rs", "mod three;\nfn main() { println!(\"{}\", three::VALUE); }")
        .write("s/three.rs", "pub const VALUE: u8 = 3;");
    desk.write("s/a.js", "console.log(require('./three'))")
        .write("s/three.js", "module.exports = 3");
    desk.c("multi/main.c", "extern int three; printf(\"%d\", three);")
        .write("multi/three.c", "int three = 3;");
    desk.run("t s/a.py s/a.rs s/a.js multi").exits(0).runs_are("AC AC AC AC");
}

#[test]
fn the_cache_is_shared_safely_repaired_and_bounded() {
    needs!("gcc");
    let desk = Desk::with_sum();
    let cache = desk.path("cache").display().to_string();
    let own_cache = [("XDG_CACHE_HOME", cache.as_str())];
    desk.c("a.c", SUM_C);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| desk.judge_with(&own_cache, "run t a.c").exits(0));
        }
    });
    let builds = || {
        std::fs::read_dir(desk.path("cache/judge/builds"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>()
    };
    assert_eq!(builds().len(), 1);
    std::fs::write(builds()[0].join("program"), "").unwrap();
    desk.write("cache/judge/builds/draft-left-by-a-kill/program", "")
        .judge_with(&own_cache, "run t a.c")
        .exits(0);
    assert_eq!(builds().len(), 1);

    desk.c("b.c", &format!("static volatile char big[2 << 20] = {{1}}; if (big[0]) {{ {SUM_C} }}"));
    desk.judge_with(&[own_cache[0], ("JUDGE_CACHE_MIB", "1")], "run t a.c b.c").exits(0);
    assert!(
        desk.snapshot("cache").iter().flat_map(|(_, content)| content).map(Vec::len).sum::<usize>()
            <= 1 << 20
    );
    desk.judge_with(&[("XDG_CACHE_HOME", "/dev/null/unusable")], "run t a.c").exits(0);
}

#[test]
fn generated_cases_and_programs_outlast_a_cache_that_has_room_for_nothing() {
    needs!("gcc");
    let desk = Desk::new();
    let cases =
        "test_cases:\n- {points: 1, generator_args: [1]}\n- {points: 1, generator_args: [2]}";
    desk.write("p/init.yml", format!("generator: gen.c\n{cases}"));
    desk.c("p/gen.c", r#"puts("1 2"); fputs("3", stderr);"#).c("a.c", SUM_C).c("b.c", "");
    let cache = desk.path("cache").display().to_string();
    let no_room = [("XDG_CACHE_HOME", &*cache), ("JUDGE_CACHE_MIB", "0")];
    desk.judge_with(&no_room, "run p a.c b.c --json -").runs_are("AC WA");
    assert_eq!(desk.path("cache/judge/builds").read_dir().unwrap().count(), 0);
}

#[test]
fn many_builds_share_a_precompiled_header_without_changing_a_verdict() {
    needs!("g++");
    let desk = Desk::with_sum();
    desk.write(".config/judge/config.toml", "[languages.cpp]\nprecompile = 'cstdio'");
    for number in 0..6 {
        desk.write(
            &format!("s/{number}.cpp"),
            format!("#include <cstdio>\nint main() {{ std::printf(\"{number}\"); }}"),
        );
    }
    desk.write("s/6.cpp", "#include <cstdio>\nint main() { oops; }");
    let mut command = desk.command("judge run t -s s -j1 --json -");
    Ran::of(command.env("XDG_CACHE_HOME", desk.path("cache")).env("JUDGE_LOG", "debug"))
        .runs_are("WA WA WA AC WA WA CE")
        .says("s/5.cpp: not in the cache")
        .says("submission.cpp: has the header");
}
