//! What `stress` and `shrink` save and write for programs, and when they accuse nobody.

use serde_json::{Value, json};

use super::shrinking::maximum;
use crate::support::{Desk, needs};

const SEARCH: &str = "--seed 1 --max-time 600 --max-inputs 300";

fn fields(summary: &Value, names: &str) -> Value {
    names.split(' ').map(|name| summary[name].clone()).collect()
}

/// `sum.c` is right. `short.c` is right for up to four numbers, and overflows its buffer beyond.
fn sums() -> Desk {
    let desk = Desk::new();
    desk.pair("t/1", "4\n5 2 8 1\n", "16\n").pair("t/2", "3\n7 30 9\n", "46\n");
    for (name, room) in [("sum.c", 99), ("short.c", 4)] {
        let source = format!(
            r#"#include <stdio.h>
            struct {{ int a[{room}], sum, spare[99]; }} all;
            int main() {{ int n, v; scanf("%d", &n);
                for (int i = 0; i < n; i++) {{ scanf("%d", &v); all.a[i] = v; all.sum += v; }}
                printf("%d\n", all.sum); }}"#
        );
        desk.write(name, source);
    }
    desk
}

#[test]
fn a_reference_that_overflows_a_buffer_accuses_nobody() {
    needs!("gcc");
    let desk = sums();
    let command = format!("stress t sum.c {SEARCH} --save found");
    desk.judge(&format!("{command} --reference short.c"))
        .exits(2)
        .says("The reference is at fault")
        .says("short.c:4")
        .omits("WA");
    desk.write("t/submissions/accepted/short.c", desk.read("short.c"));
    let summary = desk.judge(&format!("{command} --json -")).exits(2).json();
    assert_eq!(
        fields(&summary, "found verdict faulty_reference"),
        json!([false, null, "t/submissions/accepted/short.c"])
    );
    assert!(!desk.path("found.in").exists());
}

#[test]
fn shrinking_does_not_end_on_an_input_that_only_the_reference_gets_wrong() {
    needs!("gcc");
    let desk = maximum("t", "out");
    // It reads before its array for two numbers, which no case has.
    let faulty = "int m = 0; if (n == 2) m = a[n - 3] + 5000;";
    desk.write("faulty.c", desk.read("right.c").replace("int m = 0;", faulty));
    desk.write("late.c", desk.read("right.c").replace("int m = 0;", "int m = n > 9 ? 999 : 0;"));
    desk.judge("shrink t late.c --reference faulty.c")
        .exits(2)
        .says("The reference is at fault")
        .says("faulty.c:")
        .omits("WA");
}

#[test]
fn a_reference_is_at_fault_for_an_unset_value_only_if_its_answer_depends_on_it() {
    needs!("gcc");
    let desk = Desk::new();
    desk.pair("t/1", "5\n", "5\n").c("wrong.c", "puts(\"0\");");
    let start =
        "int n, some[9], copy[9]; scanf(\"%d\", some); for (n = 0; n < 9; n++) copy[n] = some[n];";
    desk.c("copies.c", &format!("{start} printf(\"%d\", copy[0]);"));
    desk.judge("shrink t wrong.c --reference copies.c").exits(1).says("WA");
    let uses = "printf(\"%d\", copy[0] == 5 ? 5 : 1 + (copy[argc] == -16843010));";
    desk.c("uses.c", &format!("{start} {uses}"));
    desk.judge("shrink t wrong.c --reference uses.c").exits(2).says("never given a value");
}

#[test]
fn a_saved_input_is_never_left_with_an_old_answer() {
    let desk = Desk::new();
    desk.pair("t/1", "3\n1 2 3\n", "").script("crash", "exit 3");
    for old in ["min.out", "min.ans", "min.expected", "min.OUT", "min.exp"] {
        desk.write(&format!("kept/{old}"), "old\n");
        desk.judge("shrink t crash --save kept/min").exits(2).says("--force");
        assert_eq!(desk.read(&format!("kept/{old}")), "old\n");
        desk.write("kept/min.res", "old\n");
        desk.judge("shrink t crash --save kept/min --force")
            .exits(1)
            .says("Removed the old answer");
        assert_eq!(std::fs::read_dir(desk.path("kept")).unwrap().count(), 1, "{old}");
        desk.remove("kept");
    }
    desk.write("kept/min.ans", "old\n").script("right", "true");
    desk.judge(&format!("stress t crash --reference right {SEARCH} --save kept/min --force"))
        .exits(1);
    assert!(desk.path("kept/min.out").exists() && !desk.path("kept/min.ans").exists());
}

#[test]
fn json_says_what_was_found_and_what_vouches_for_it() {
    needs!("gcc");
    let desk = maximum("t", "out");
    desk.write("shape", "n\na[n]\nwhere\n1 <= n <= 2000\n1 <= a <= 999\n").script("any", "true");
    let shrink = "shrink t wrong.c --reference right.c";
    let summary =
        desk.judge(&format!("{shrink} --save min --json -")).exits(1).says("Saved").json();
    assert_eq!(
        fields(&summary, "found verdict validity input_file answer_file case reduction"),
        json!([true, "WA", "samples", "min.in", "min.out", "secret/large", "finished"])
    );
    assert_eq!(
        fields(&summary, "input answer"),
        json!([desk.read("min.in"), desk.read("min.out")])
    );
    let stress = format!("stress t wrong.c --reference right.c {SEARCH}");
    for (command, status, expected) in [
        (format!("{shrink} --shape shape"), 1, json!([true, "WA", "stated", null])),
        (format!("{stress} --validator any"), 1, json!([true, "WA", "validator", null])),
        ("shrink t right.c".into(), 0, json!([false, null, null, null])),
    ] {
        desk.judge(&format!("{command} --json result.json")).exits(status);
        let summary = serde_json::from_str(&desk.read("result.json")).unwrap();
        assert_eq!(fields(&summary, "found verdict validity input_file"), expected, "{command}");
    }
    for kept in ["wrong.c", "t/sample/1.out"] {
        let before = desk.read(kept);
        desk.judge(&format!("{shrink} --json {kept}")).exits(2).says(kept);
        assert_eq!(desk.read(kept), before);
    }
}

#[test]
fn a_checker_that_only_compares_cannot_pass_a_program_without_answers() {
    let desk = Desk::new();
    desk.pair("t/1", "1\n", "1\n").pair("t/2", "2\n", "2\n").script("wrong", "echo 0");
    // It reads as many tokens as the answer has.
    desk.script(
        "compares",
        r#"read right < "$3"; read said < "$2"; [ -z "$right" ] || [ "$right" = "$said" ]"#,
    );
    desk.judge(&format!("stress t wrong --checker compares {SEARCH}")).exits(2).says("--reference");
}

#[test]
fn a_checker_that_breaks_on_a_valid_input_ends_the_search() {
    let desk = Desk::new();
    desk.pair("t/1", "1\n", "1\n").write("shape", "n\nwhere\n1 <= n <= 9\n").script("echo", "cat");
    desk.script("breaks", r#"read n < "$1"; [ "$n" != 3 ] || exit 3"#);
    desk.judge(&format!("stress t echo --reference echo --checker breaks --shape shape {SEARCH}"))
        .exits(2)
        .says("of seed 1")
        .omits("No failure");
}
