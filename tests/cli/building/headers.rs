//! A precompiled header is made in the background, and changes nothing but the time of a build.

use std::fs::File;

use crate::support::{Desk, Ran, needs};

const HAS_HEADER: &str = "has the header";
const ORDERS: &str = "precompiling a header in the background";

/// With a small library header in the place of `bits/stdc++.h`.
fn desk() -> Desk {
    let desk = Desk::with_sum();
    desk.write(".config/judge/config.toml", "[languages.cpp]\nprecompile = 'big.h'");
    desk.write(
        "lib/big.h",
        "#pragma once\n#include <cassert>\n#include <cstdio>\n#undef GONE\n\
         #ifndef BASE\n#define BASE 3\n#endif\ninline int base() { return BASE; }\n",
    );
    desk
}

fn judge(desk: &Desk, flags: &str) -> Ran {
    let mut command = desk.command(&format!("judge run t a.cpp -I lib --json - {flags}"));
    Ran::of(command.env("XDG_CACHE_HOME", desk.path("cache")).env("JUDGE_LOG", "debug"))
}

fn wait_for_background(desk: &Desk) {
    if let Ok(order) = File::open(desk.path("cache/judge/precompiling")) {
        order.lock().unwrap();
    }
}

/// Judges a source twice, with an edit between. Both must give the same; returns the second.
#[track_caller]
fn before_and_after(desk: &Desk, source: &str, flags: &str) -> Ran {
    let plain = judge(desk.write("a.cpp", source), flags);
    wait_for_background(desk);
    let quick = judge(desk.write("a.cpp", format!("{source}\n// edited")), flags);
    wait_for_background(desk);
    for field in ["verdict", "message", "evidence"] {
        assert_eq!(plain.case()[field], quick.case()[field], "{}", quick.all());
    }
    quick
}

#[test]
fn the_first_build_orders_the_header_and_later_ones_have_it() {
    needs!("g++");
    let desk = desk();
    let source =
        |more: &str| format!("#include <big.h>\nint main() {{ printf(\"%d\", base(){more}); }}");
    judge(desk.write("a.cpp", source("")), "").exits(0).says(ORDERS).omits(HAS_HEADER);
    wait_for_background(&desk);
    judge(desk.write("a.cpp", source("+1")), "").cases_are("WA").says(HAS_HEADER).omits(ORDERS);
    judge(desk.write("a.cpp", source("+oops")), "").runs_are("CE").says("a.cpp:2:");

    // Neither the header nor a build with it outlives what it was made of.
    desk.write("lib/big.h", desk.read("lib/big.h").replace("BASE 3", "BASE 2"));
    judge(desk.write("a.cpp", source("+1")), "").exits(0).says(ORDERS).omits(HAS_HEADER);
    wait_for_background(&desk);
}

#[test]
fn gcc_takes_the_precompiled_form_after_pragmas_and_macros_and_in_debug_builds() {
    needs!("g++");
    let desk = desk();
    // With `-H`, GCC marks the precompiled header that it takes.
    let spy = desk.path("spy");
    desk.script("spy/g++", "case \"$*\" in *c++-header*) exec /usr/bin/env g++ \"$@\";; esac\n\
        /usr/bin/env g++ -H \"$@\" 2> said && exec /usr/bin/env g++ -DTAKEN=$(grep -c '^! ' said) \"$@\"");
    let real = which::which("g++").unwrap();
    desk.write(
        "spy/g++",
        desk.read("spy/g++").replace("/usr/bin/env g++", &real.display().to_string()),
    );
    desk.write(
        ".config/judge/config.toml",
        format!(
            "[languages.cpp]\nprecompile = 'big.h'\ntools = ['{}/g++']\nreadable = ['{}']",
            spy.display(),
            real.parent().unwrap().display()
        ),
    );
    for (start, flags) in [
        ("", ""),
        ("", "--debug"),
        ("#pragma GCC optimize(\"O3\")\n", ""),
        ("#define NDEBUG\n#include <cstring>\n", "--debug"),
    ] {
        let source =
            format!("{start}#include <big.h>\nint main() {{\n#if TAKEN\nputs(\"3\");\n#endif\n}}");
        judge(desk.write("a.cpp", &source), flags).cases_are("WA");
        wait_for_background(&desk);
        judge(desk.write("a.cpp", source + "\n"), flags).cases_are("AC");
    }
}

#[test]
fn a_prelude_means_the_same_when_it_is_precompiled() {
    needs!("g++");
    let desk = desk();
    let body = r#"#include "big.h" // all of it
int main() {
    volatile double zero = 0;
    printf("%d %d %d %s", base(), __LINE__, __builtin_isnan(zero / zero), __FILE__);
#ifdef GONE
    puts("not gone");
#endif
#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__
    puts("fast");
#endif
#ifdef __POPCNT__
    puts("counts");
#endif
    assert(base() == 5);
}"#;
    let target = if cfg!(target_arch = "x86_64") { "#pragma GCC target(\"popcnt\")\n" } else { "" };
    for start in [
        format!("/* mine\n*/\n#pragma GCC optimize(\"Ofast\")\n{target}#define NDEBUG\n"),
        "#ifdef LOCAL\n#pragma GCC optimize(\"Ofast\")\n#endif\n#define BASE (2 + 3)\n#define GONE\n".into(),
    ] {
        before_and_after(&desk, &format!("{start}{body}"), "").cases_are("WA").says(HAS_HEADER);
    }
    let failing = format!("#define BASE 4\n{body}");
    before_and_after(&desk, &failing, "--debug").cases_are("RTE").says(HAS_HEADER).says("a.cpp:15");
}

#[test]
fn a_companion_still_takes_the_place_of_a_header_that_was_precompiled() {
    needs!("g++");
    let desk = desk();
    desk.write("lib/big.h", "#include <cstdio>\n#include <part.h>")
        .write("lib/part.h", "#pragma once\nint k = 4;");
    let source = "#include <big.h>\n#include \"part.h\"\nint main() { printf(\"%d\", k); }";
    before_and_after(&desk, source, "").cases_are("WA").says(HAS_HEADER);
    desk.write("part.h", "#pragma once\nint k = 3;");
    judge(&desk, "").exits(0).omits(HAS_HEADER);
}

#[test]
fn a_header_that_fails_is_not_tried_again_and_a_small_cache_gets_none() {
    needs!("g++");
    let desk = desk();
    let source = "#include <big.h>\nint main() { puts(\"3\"); }";
    let cache = desk.path("small").display().to_string();
    let small = [("XDG_CACHE_HOME", &*cache), ("JUDGE_CACHE_MIB", "100"), ("JUDGE_LOG", "debug")];
    desk.write("a.cpp", source).judge_with(&small, "run t a.cpp -I lib").exits(0).omits(ORDERS);

    desk.write("lib/big.h", "#include <cstdio>\nextern Mine mine;");
    before_and_after(&desk, &format!("struct Mine;\n{source}"), "")
        .exits(0)
        .says("it failed before");
}
