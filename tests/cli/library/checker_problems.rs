//! Library Checker's format.

use super::{ran_anew, run_in};
use crate::support::{Desk, needs};

const MANIFEST: &str = "timelimit = 20.0
[[tests]]\nname = 'example.in'\nnumber = 1
[[tests]]\nname = 'large.cpp'\nnumber = 2
[[solutions]]\nname = 'small.cpp'\nexpect = 'WA'
[[solutions]]\nname = 'function.cpp'\nfunction = true
[params]\nMOST = 4_000_000_000";
const DOUBLING: &str =
    "int main() { long long n; scanf(\"%lld\", &n); printf(\"%lld\\n\", twice(n)); }";

/// A clone in `clone`, with the problem `twice`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("clone/common/testlib.h", "#include <cstdio>")
        .write("clone/test/broken/info.toml", "");
    desk.write("clone/test/broken/gen/a.cpp", "");
    for (name, text) in [
        ("info.toml", MANIFEST),
        ("gen/example_00.in", "1\n"),
        (
            "gen/large.cpp",
            "#include \"testlib.h\"\n#include \"../params.h\"\nint main(int, char** given) { printf(\"%lld\\n\", MOST - (*given[1] - '0')); }",
        ),
        (
            "verifier.cpp",
            "#include \"testlib.h\"\n#include \"params.h\"\nint main() { long long n; char end; return scanf(\"%lld%c\", &n, &end) != 2 || n > MOST || getchar() != EOF; }",
        ),
        (
            "checker.cpp",
            "#include \"testlib.h\"\nint main(int, char** files) { long long a = 0, b = 1; fscanf(fopen(files[2], \"r\"), \"%lld\", &a); fscanf(fopen(files[3], \"r\"), \"%lld\", &b); return a != b; }",
        ),
        ("sol/correct.cpp", &format!("#include <cstdio>\n#define twice(n) 2 * n\n{DOUBLING}")),
        ("sol/small.cpp", &format!("#include <cstdio>\n#define twice(n) 2LL\n{DOUBLING}")),
        ("sol/function.cpp", "long long twice(long long n) { return n + n; }"),
        (
            "grader/grader.cpp",
            &format!("#include \"testlib.h\"\nlong long twice(long long);\n{DOUBLING}"),
        ),
        (
            "task.md",
            "## @{keyword.constraints}\n\n- $1 \\leq N \\leq @{param.MOST}$\n\n## @{keyword.input}\n\n~~~\n$N$\n~~~\n",
        ),
    ] {
        desk.write(&format!("clone/math/twice/{name}"), text);
    }
    let hash = |(name, text): (&str, &str)| {
        (name.to_owned(), desk.shell(&format!("echo {text} | sha256sum")).stdout[..64].into())
    };
    let names = "example_00.in example_00.out large_00.in large_00.out large_01.in large_01.out";
    let texts = "1 2 4000000000 8000000000 3999999999 7999999998";
    let hashes: serde_json::Map<_, _> = names.split(' ').zip(texts.split(' ')).map(hash).collect();
    desk.write("clone/math/twice/hash.json", serde_json::Value::from(hashes).to_string());
    desk
}

#[test]
fn a_clone_is_verified_and_what_it_makes_is_held_to_its_hashes() {
    needs!("g++");
    let desk = desk();
    let before = desk.snapshot("clone");
    desk.judge("verify clone").exits(0).says("1 problem").says("function.cpp").says("small.cpp");
    assert_eq!(desk.snapshot("clone"), before);
    desk.judge("shape clone/math/twice").says("4000000000");

    let run = || desk.run("clone/math/twice clone/math/twice/sol/function.cpp");
    assert_eq!(run().cases_are("AC AC AC").of_cases("name"), "example_00 large_00 large_01");
    desk.write("clone/math/twice/info.toml", MANIFEST.replace("4_000", "5_000"));
    run().cases_are("AC JE JE").says("large.cpp prints differs from its hash");
    desk.write("clone/math/twice/sol/correct.cpp", "int main() {}");
    run().cases_are("JE JE JE").says("correct.cpp prints differs from its hash");
    desk.write("clone/math/twice/gen/example_00.in", "2\n");
    run().says("example_00.in differs from its hash");
    desk.write("clone/math/twice/info.toml", MANIFEST.replace("'WA'", "'MLE'"));
    run().exits(2).says("info.toml: line 10");
}

#[test]
fn a_test_that_has_passed_needs_no_cases_made() {
    needs!("g++");
    let desk = desk();
    desk.write("twice.h", "#include <cstdio>\nlong long twice(long long n) { return n << 1; }");
    desk.write("v/a.cpp", format!("#define PROBLEM \"https://judge.yosupo.jp/problem/twice\"\n#include \"twice.h\"\n{DOUBLING}"));
    let run = || run_in(&desk, ".", "v --problems clone -I . --reuse");
    assert_eq!(ran_anew(run()), "v/a.cpp");
    desk.remove("clone/math/twice/gen/large.cpp");
    assert_eq!(ran_anew(run()), "");
    desk.write("clone/math/twice/info.toml", MANIFEST.replace("number = 1", "number = 2"));
    run().cases_are("AC JE AC AC").says("hash.json does not list example_01");
    desk.write("twice.h", "#include <cstdio>\nlong long twice(long long n) { return n; }");
    run().exits(2).says("large.cpp");
}

#[test]
fn another_info_toml_leaves_pairs_as_they_are() {
    let desk = Desk::new();
    desk.pair("t/1", "1", "1").write("t/info.toml", "title = 'Echo'");
    desk.run("t -c cat").exits(0).cases_are("AC");
}
