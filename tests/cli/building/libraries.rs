//! What a source may import: its companions, libraries and Cargo's crates.

use crate::support::{Desk, SUM_PY, needs};

fn prints(expression: &str, includes: &str) -> String {
    format!("#include <cstdio>\n{includes}\nint main() {{ std::printf(\"%d\", {expression}); }}")
}

#[test]
fn headers_need_no_extension_and_may_lie_above_a_named_source() {
    needs!("g++");
    let desk = Desk::with_sum();
    desk.write("work/abc/acl/all", "#include \"acl/two.hpp\"")
        .write("work/abc/acl/two.hpp", "const int two = 2;");
    desk.write("lib/ds/one.hpp", "#include \"../base.hpp\"")
        .write("lib/base.hpp", "const int one = 1;");
    desk.write(
        "work/abc/a.cpp",
        prints("one + two", "#include <acl/all>\n#include \"../../lib/ds/one.hpp\""),
    );
    desk.run("t work/abc/a.cpp").runs_are("AC");
    desk.write("lib/base.hpp", "const int one = 2;").run("t work/abc/a.cpp").runs_are("WA");
    desk.run("t -s work").runs_are("CE").says("lies outside the program's folder; -I DIR");
}

#[test]
fn libraries_come_from_the_flag_and_from_the_environment() {
    needs!("g++", "python3", "perl");
    let desk = Desk::with_sum();
    desk.write("lib/three", "const int three = 3;").write("lib/three.py", "VALUE = 3");
    desk.write("lib/Three.pm", "sub three { 3 } 1;").write("s/a.pl", "use Three; print three();");
    desk.write("s/a.cpp", prints("three", "#include <three>"))
        .write("s/a.py", "import three\nprint(three.VALUE)");
    let all = "t s/a.cpp s/a.py s/a.pl";
    desk.run(all).runs_are("CE RTE CE").says("No module named 'three' (exit status 1); -I DIR");
    desk.run(&format!("{all} -I lib")).runs_are("AC AC AC");
    let variables = [("CPLUS_INCLUDE_PATH", ":lib"), ("PYTHONPATH", "lib"), ("PERL5LIB", "lib")];
    desk.judge_with(&variables, &format!("run {all}")).exits(0);
    desk.write(".config/judge/config.toml", "include = ['gone']")
        .judge("run t s/a.py")
        .exits(2)
        .says("`include`: there is no");
}

#[test]
fn pythons_user_packages_are_found() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("s/a.py", "import three\nprint(three.VALUE)");
    let script = "export PYTHONUSERBASE=$PWD/user; site=$(python3 -m site --user-site) || exit 9
        mkdir -p $site; echo 'VALUE = 3' > $site/three.py; $JUDGE run t s/a.py";
    let ran = desk.shell(script);
    // A virtual environment turns them off.
    if ran.status != Some(9) || crate::support::has(&["a Python with user packages"]) {
        ran.exits(0);
    }
}

#[test]
fn only_a_real_import_names_a_companion() {
    needs!("python3", "g++", "node");
    let desk = Desk::with_sum();
    desk.write(
        "e/alice.py",
        format!("# no import here; thanks to bob\nnote = 'import bob'\n{SUM_PY}"),
    );
    desk.write("e/bob.py", "VALUE = 4").write("e/dave.js", "let value = 4;");
    desk.write("e/carol.js", "// require('./dave')\nconsole.log('from dave'.length - 6)");
    desk.write("e/erin.cpp", prints("3", "/*\n#include \"frank.cpp\"\n*/"))
        .write("e/frank.cpp", "int value;");
    desk.run("t -s e").runs_are("AC WA AC WA AC CE");
}

#[test]
fn modules_beside_a_source_are_found_in_each_language() {
    let desk = Desk::with_sum();
    let programs = [
        (
            "python3",
            "a.py",
            "from pkg import (\n  inner,\n)\nprint(inner.VALUE)",
            "pkg/inner.py",
            "VALUE = 3",
        ),
        (
            "javac",
            "a.java",
            "import util.*; class A { public static void main(String[] a) { System.out.println(K.V); } }",
            "util/K.java",
            "package util; public class K { public static int V = 3; }",
        ),
        ("ruby", "a.rb", "require_relative 'lib/k'\nputs V", "lib/k.rb", "V = 3"),
        (
            "php",
            "a.php",
            "<?php require __DIR__ . '/k.php'; echo V;",
            "k.php",
            "<?php const V = 3;",
        ),
        ("perl", "a.pl", "use My::K; print v();", "My/K.pm", "sub v { 3 } 1;"),
        (
            "fpc",
            "a.pas",
            "uses Kit; begin writeln(v) end.",
            "kit.pas",
            "unit kit; interface const v = 3; implementation end.",
        ),
        ("ghc", "a.hs", "import My.K\nmain = print v", "My/K.hs", "module My.K where\nv = 3"),
        ("ocamlopt", "a.ml", "let () = print_int Zed.v", "zed.ml", "let v = 3"),
        (
            "gdc",
            "a.d",
            "import core.stdc.stdio, my.k; void main() { printf(\"%d\", v()); }",
            "my/k.d",
            "module my.k; int v() { return 3; }",
        ),
    ];
    for (tool, name, source, module, text) in programs {
        if crate::support::has(&[tool]) {
            desk.write(name, source).write(module, text).run(&format!("t {name}")).runs_are("AC");
        }
    }
}

#[cfg(confines)]
#[test]
fn an_entry_reads_no_rival_and_no_test_data_whatever_it_includes() {
    needs!("g++", "python3");
    let desk = Desk::with_sum();
    desk.write("e/bob/a.cpp", prints("three", "#include \"k.hpp\""))
        .write("e/bob/k.hpp", "const int three = 3;");
    desk.write("lib.hpp", "const int three = 3;").link("e/link/k.hpp", "../bob/k.hpp");
    desk.link("e/bare/answer", "../../t/1.out");
    let attempts = [
        ("a.cpp", prints("three", "#include \"bob/k.hpp\"")),
        ("up/a.cpp", prints("three", "#include \"../bob/k.hpp\"")),
        ("library/a.cpp", prints("three", "#include <e/bob/k.hpp>")),
        ("link/a.cpp", prints("three", "#include \"k.hpp\"")),
        ("data/a.cpp", prints("\n#include <t/1.out>\n", "")),
        ("bare/a.cpp", prints("\n#include \"answer\"\n", "")),
    ];
    for (name, source) in attempts {
        desk.write(&format!("e/{name}"), source);
    }
    // What was built for a source that the user named is not served to the same source as an entry.
    desk.run("t e/library/a.cpp -I .").runs_are("AC");
    desk.write("e/zed/a.cpp", prints("three", "#include <lib.hpp>"));
    desk.run("t -s e -I .").runs_are("CE CE AC CE CE CE CE AC");

    desk.write("f/alice.py", "import bob").write("f/bob.py", "print(3)");
    desk.run("t -s f -I f").runs_are("RTE AC").says("belongs to another entry");
}

#[test]
fn a_go_module_builds_with_its_own_packages() {
    needs!("go");
    let desk = Desk::with_sum();
    desk.write("m/go.mod", "module m\ngo 1.18").write("m/kit/kit.go", "package kit\nconst V = 3");
    desk.write(
        "m/main.go",
        "package main\nimport (\"fmt\"; \"m/kit\")\nfunc main() { fmt.Println(kit.V) }",
    );
    desk.run("t m").runs_are("AC");
}

/// The crate comes from Cargo's cache, where building judge has put it.
#[test]
fn a_cargo_project_builds_with_its_dependencies() {
    needs!("cargo");
    let desk = Desk::with_sum();
    let package =
        |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n");
    let manifest =
        package("abc") + "[dependencies]\nshell-words = '1'\nmine = { path = '../mine' }\n";
    desk.write("abc/Cargo.toml", &manifest).write("mine/Cargo.toml", package("mine"));
    desk.write("mine/src/lib.rs", "pub const ONE: usize = 1;");
    desk.write("abc/build.rs", "fn main() { println!(\"cargo::rustc-env=WORDS=a b\"); }");
    let program = "fn main() { println!(\"{}\", shell_words::split(env!(\"WORDS\")).unwrap().len() + mine::ONE); }";
    desk.write("abc/src/bin/a.rs", program).write("abc/src/bin/b.rs", "fn main() { oops }");
    desk.write("abc/src/main.rs", program);
    let ran = desk
        .run("t abc abc/src/bin/a.rs abc/src/bin/b.rs")
        .runs_are("AC AC CE")
        .says("abc/src/bin/b.rs:1");
    assert_eq!(ran.json()["runs"][1]["language"], "cargo");
    desk.write("mine/src/lib.rs", "pub const ONE: usize = 2;")
        .run("t abc/src/bin/a.rs")
        .runs_are("WA");
    desk.write("abc/Cargo.toml", manifest + "never-fetched = '1'")
        .run("t abc")
        .runs_are("JE")
        .says("cargo fetch");
    desk.write("mine/src/main.rs", "fn main() { println!(\"{}\", mine::ONE + 1); }")
        .run("t mine")
        .runs_are("AC");
    assert!(!desk.path("abc/target").exists() && !desk.path("abc/Cargo.lock").exists());
}
