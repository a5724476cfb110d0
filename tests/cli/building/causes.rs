//! Failures whose cause is known: the program's use of files, and limits that judge inherited.

use crate::support::{Desk, SUM_C, needs};

#[test]
fn a_program_that_uses_files_is_told_the_flags() {
    needs!("gcc", "python3");
    let desk = Desk::with_sum();
    desk.c(
        "a.c",
        &format!(r#"freopen("sum.in", "r", stdin); freopen("sum.out", "w", stdout); {SUM_C}"#),
    );
    desk.run("t a.c").exits(1).says("needs --input-file sum.in --output-file sum.out");
    desk.run("t a.c --input-file sum.in")
        .exits(1)
        .says("it wrote sum.out, which needs --output-file sum.out");
    desk.write("a.py", "print(open('input.txt').read())")
        .run("t a.py")
        .says("FileNotFoundError")
        .says("needs --input-file input.txt");
    // This one is wrong for a reason of its own.
    desk.c(
        "b.c",
        r#"if (fopen("sum.in", "r")) freopen("sum.in", "r", stdin); printf("%d", getchar());"#,
    );
    desk.run("t b.c").runs_are("WA").omits("--input-file");
}

#[test]
fn an_exception_in_another_thread_is_named_with_the_wrong_answer() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("a.py", "import threading\nthreading.Thread(target=lambda: print([][1])).start()");
    desk.run("t a.py").runs_are("WA").says("after IndexError");
}

/// Runs `a.c`, which is compiled beforehand, under a `ulimit`.
#[track_caller]
fn under(limit: &str, body: &str, flags: &str, verdict: &str) {
    let desk = Desk::with_sum();
    desk.c("a.c", body).shell("gcc -w -static a.c -o a").exits(0);
    let ran = desk
        .shell(&format!("ulimit {limit}; $JUDGE run t -c ./a {flags} --json -"))
        .runs_are(verdict);
    let flag = format!("(ulimit {})", &limit[..2]);
    assert_eq!(ran.case()["message"].to_string().contains(&flag), verdict == "JE", "{}", ran.all());
}

#[test]
fn what_an_inherited_limit_may_have_caused_is_not_blamed_on_the_program() {
    needs!("gcc");
    let allocates = "char *all = malloc(3000u << 20); *all = 3; printf(\"%d\", *all);";
    under("-v 2000000", allocates, "", "JE");
    under("-d 2000000", allocates, "", "JE");
    under("-S -v 2000000", allocates, "", "AC");
    under("-v 2000000", "return 1;", "", "RTE");
    under("-v 2000000", "puts(\"4\");", "", "WA");
    under("-s 8192", "volatile char all[20 << 20]; all[0] = 3; printf(\"%d\", all[0]);", "", "JE");
    under("-s 8192", "abort();", "", "RTE");
    under("-t 1", "for (;;) {}", "-t 20", "JE");
    under("-t 5", "for (;;) {}", "-t 0.1", "TLE");
    let writes = "static char all[2 << 20]; FILE *file = tmpfile(); fwrite(all, 1, sizeof all, file); puts(\"3\");";
    under("-f 1000", writes, "", "JE");
    under(
        "-n 100",
        "for (int i = 0; i < 200; i++) if (dup(0) < 0) { perror(\"dup\"); return 1; }",
        "",
        "JE",
    );
}

#[test]
fn an_inherited_limit_is_warned_of_and_causes_no_compile_error() {
    needs!("g++", "javac");
    let desk = Desk::with_sum();
    desk.write("a.cpp", "#include <iostream>\nint main() { std::cout << 3; }");
    desk.write(
        "a.java",
        "class A { public static void main(String[] a) { System.out.println(3); } }",
    );
    let limited = |limit: &str, source: &str| {
        desk.shell(&format!(
            "ulimit {limit}; XDG_CACHE_HOME=$PWD/cache $JUDGE run t {source} --json -"
        ))
    };
    limited("-f 8", "a.cpp").exits(2).runs_are("JE").says("(ulimit -f)");
    limited("-f 1000", "-c 'echo 3'").exits(0).says("warning: an inherited limit (ulimit -f)");
    limited("-v 2000000", "a.java")
        .exits(2)
        .runs_are("JE")
        .says("which may be why compiling failed");
    limited("-c 0", "a.java").exits(0);
    limited("-v 1000000", "a.java").exits(2).runs_are("JE");
    desk.write("bad.cpp", "#include <memory>\nint main() { oops; }");
    limited("-v 8000000", "bad.cpp").runs_are("CE");
}

#[test]
fn a_class_name_too_long_for_a_file_is_the_sources_fault() {
    needs!("javac");
    Desk::with_sum()
        .write("a.java", format!("public class {} {{}}", "A".repeat(300)))
        .run("t a.java")
        .runs_are("CE");
}

#[test]
fn a_compiler_without_gccs_header_of_everything_is_no_fault_of_the_source() {
    needs!("clang++");
    let desk = Desk::with_sum();
    let bare = format!("['-nostdinc++', '-isystem', {:?}]", desk.write("std/new", "").path("std"));
    desk.write(
        ".config/judge/config.toml",
        format!("[languages.cpp]\ntools = ['clang++']\nflags = {bare}"),
    );
    desk.write("all.cpp", "#include <bits/stdc++.h>").write("typo.cpp", "#include <bits/stdc.h>");
    desk.run("t all.cpp typo.cpp").runs_are("JE CE").says("install GCC");
}

#[test]
fn a_low_soft_limit_on_open_files_does_not_stop_many_jobs() {
    let desk = Desk::new();
    for number in 0..32 {
        desk.pair(&format!("t/{number}"), "", "");
    }
    desk.shell("ulimit -Sn 64; $JUDGE run t -c 'sleep 0.3' -j 32 -t 10").exits(0);
}
