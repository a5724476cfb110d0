//! Which language and which toolchain take a source, and what cannot run at all.

use crate::support::{Desk, Ran, SUM_C, SUM_PY, joined, needs};

const CONFIG: &str = ".config/judge/config.toml";

fn languages(ran: &Ran) -> String {
    joined(&ran.json()["runs"], "language")
}

/// An ICPC package `p` for adding two numbers.
fn package(settings: &str) -> Desk {
    let desk = Desk::with_sum();
    desk.write("p/problem.yaml", format!("name: Sum\n{settings}"));
    desk.write("p/data/secret/1.in", "1 2\n").write("p/data/secret/1.ans", "3\n");
    desk
}

#[test]
fn the_flag_or_a_first_line_tells_a_language_that_the_name_does_not() {
    needs!("python3", "g++");
    let desk = Desk::with_sum();
    desk.write("plain", SUM_PY)
        .write("a.txt", SUM_PY)
        .write("script", format!("#!/usr/bin/env python3\n{SUM_PY}"));
    desk.run("t plain a.txt --language python3").runs_are("AC AC");
    desk.run("t script").runs_are("AC");
    desk.run("t plain").exits(2).says("--language ID");
    desk.run("t plain --language pyhton3").exits(2).says("python3");
    desk.c("really_cpp.c", &format!("delete new int; {SUM_C}"))
        .run("t really_cpp.c --language cpp")
        .runs_are("AC");
}

#[test]
fn a_package_prefers_pypy_for_what_pypy_can_run() {
    needs!("python3", "pypy3");
    let desk = package("");
    desk.write("a.py", SUM_PY).write("cpython_only.py", format!("import _tracemalloc\n{SUM_PY}"));
    assert_eq!(languages(&desk.run("p a.py cpython_only.py -t 20").exits(0)), "pypy python3");
    assert_eq!(languages(&desk.run("t a.py").exits(0)), "python3");
    assert_eq!(languages(&desk.run("p a.py -t 20 --language python3").exits(0)), "python3");
    desk.write(CONFIG, "[languages.pypy]\ntools = ['no-such-pypy']");
    assert_eq!(languages(&desk.run("p a.py -t 20").exits(0)), "python3");
}

#[test]
fn a_package_that_allows_a_language_allows_its_variants() {
    needs!("python3");
    let desk = package(
        "problem_format_version: 2025-09\nlanguages: [python3numpy]\nlimits: {time_limit: 20}",
    );
    desk.write("a.py", SUM_PY).write("a.sh", "echo 3").run("p a.py a.sh").runs_are("AC CE");
}

#[test]
fn pl_is_perl_except_in_a_package() {
    needs!("perl");
    let desk = package("");
    desk.write("a.pl", "print 3;").run("t a.pl").exits(0);
    desk.run("p a.pl -t 5").exits(2).says("Prolog is not supported");
}

#[test]
fn csharp_falls_back_on_mono() {
    needs!("mcs");
    let desk = Desk::with_sum();
    desk.write("a.cs", "class A { static void Main() { System.Console.WriteLine(3); } }");
    desk.link("bin/mcs", which::which("mcs").unwrap());
    let ran =
        Ran::of(desk.command("judge run t a.cs -t 20 --json -").env("PATH", desk.path("bin")));
    assert_eq!(languages(&ran.exits(0)), "mono");
}

#[test]
fn a_users_own_definition_replaces_a_built_in_one() {
    let desk = Desk::with_sum();
    desk.write(CONFIG, "[languages.go]\ntools = ['cat']\nrun = ['{tool}', '{build}/{entry}']");
    desk.write("a.go", "3").run("t a.go").exits(0);
    desk.write(CONFIG, "[languages.strict]\nlike = 'bash'\nflags = ['-u']")
        .write("a.sh", "echo 3$unset");
    desk.run("t a.sh").runs_are("AC");
    desk.run("t a.sh --language strict").runs_are("RTE");
    desk.write(CONFIG, "[languages.c]\ncompile = 'gcc'")
        .run("t a.sh")
        .exits(2)
        .says("a list of words");
}

#[test]
fn a_checktestdata_script_validates() {
    needs!("pyctd", "python3");
    let desk = package("");
    desk.write("p/submissions/accepted/a.py", SUM_PY)
        .write("p/input_validators/v.ctd", "INT(1, 5) SPACE INT(1, 5) NEWLINE");
    desk.judge("verify p").says("1 input valid by v.ctd");
    desk.write("p/data/secret/1.in", "0 3\n")
        .judge("verify p")
        .exits(1)
        .says("v.ctd")
        .says("secret/1");
}

#[test]
fn a_source_that_python_refuses_to_start_is_a_compile_error() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("bare.py", b"print(3)\n# caf\xe9\n")
        .write("declared.py", b"# coding: latin-1\nprint(3)\n# caf\xe9\n");
    desk.run("t bare.py declared.py").runs_are("CE AC").says("SyntaxError");
}

#[test]
fn a_file_that_cannot_run_here_is_never_a_runtime_error() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c("a.c", SUM_C).write("k.c", "int k;");
    let script = "gcc -w a.c -o good && gcc -w a.c -o no_loader -Wl,--dynamic-linker=/no/such/ld.so \
        && gcc -shared k.c -o libk.so && gcc -w a.c -o no_library -Wl,--no-as-needed -L. -lk && gcc -w -c a.c -o object \
        && head -c 2000 good > cut && cp good foreign && printf '\\x02\\x00' | dd of=foreign bs=1 seek=18 conv=notrunc \
        && printf 'MZ\\x90\\x00' > a.exe && echo 3 > text && chmod +x *";
    desk.shell(script).exits(0);
    desk.run("t good").exits(0);
    let reasons = [
        ("no_loader", "/no/such/ld.so is missing"),
        ("no_library", "libk.so"),
        ("object", "object file"),
        ("cut", "cut short"),
        ("foreign", "another kind of processor"),
        ("a.exe", "a Windows program"),
        ("text", "no program"),
    ];
    for (name, reason) in reasons {
        desk.run(&format!("t {name}"))
            .exits(2)
            .says(&format!("{name} cannot run on this machine"))
            .says(reason);
    }
}

#[test]
fn doctor_names_what_is_missing_in_one_line() {
    let ran = Desk::new().judge_with(&[("PATH", "/nowhere")], "doctor").exits(0);
    let missing: Vec<_> = ran.stdout.lines().filter(|line| line.contains("missing")).collect();
    assert!(
        matches!(missing[..], [line] if line.contains("go") && line.contains("kotlin")),
        "{}",
        ran.stdout
    );
}
