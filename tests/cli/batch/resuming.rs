//! `--out`.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::{batch, lines, results_in, source, sum, verdicts_in, with};
use crate::support::{Desk, needs};

/// Its result tells each of its runs from the others.
fn dice(id: usize) -> Value {
    with(
        &sum(),
        json!({"id": id, "source": format!("import random\nprint(random.random()) # {id}")}),
    )
}

#[test]
fn after_a_kill_only_what_is_missing_is_judged() {
    needs!("python3");
    let (desk, records) = (Desk::new(), Vec::from_iter((0..9).map(dice)));
    let mut command = desk.command("judge batch --out out --sandbox partial");
    let mut judge = command.stdin(Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(judge.stdin.as_mut().unwrap(), lines(&records[..5]).as_bytes())
        .unwrap();
    while !desk.path("out").exists() || desk.read("out").matches('\n').count() < 5 {
        assert!(judge.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    batch(&desk, &records, "--out out").exits(2).says("another judge is writing to it");
    judge.kill().unwrap();
    judge.wait().unwrap();
    let before = desk.read("out");
    desk.write("out", format!("{before}{{\"id\":5,\"line\":6,\"verd"));

    batch(&desk, &records, "--out out")
        .exits(0)
        .says("9 results")
        .says("(5 from an earlier run): 9 WA");
    let after = desk.read("out");
    assert!(after.starts_with(&before));
    assert!(results_in(&after).iter().map(|result| result["id"].as_u64()).eq((0..9).map(Some)));
    batch(&desk, &records, "--out out").exits(0).says("(9 from an earlier run)");
    assert_eq!(desk.read("out"), after);
}

#[test]
fn a_changed_record_replaces_its_result_and_those_of_others_stay() {
    needs!("python3");
    let desk = Desk::with_sum();
    let record = |id: &str, more| with(&with(&sum(), json!({"id": id})), more);
    let in_folder = record("folder", json!({"cases": null, "problem": "t"}));
    let twin = record("twin", json!({}));
    let first = [
        record("a", source("print(0)")),
        json!(1),
        in_folder.clone(),
        twin.clone(),
        twin.clone(),
        record("other", json!({})),
    ];
    batch(&desk, &first, "--out out").exits(2);
    assert_eq!(verdicts_in(&desk.read("out")), "WA JE AC AC AC AC");

    desk.write("t/1.out", "4\n");
    let second = [record("a", json!({})), record("b", json!({})), in_folder, twin.clone(), twin];
    batch(&desk, &second, "--out out")
        .exits(0)
        .says("(2 from an earlier run)")
        .says("keeps 1 result of other");
    assert_eq!(verdicts_in(&desk.read("out")), "AC AC WA AC AC AC");
    batch(&desk, &second, "--out out --time-limit 5").exits(0).omits("earlier run");
    assert_eq!(desk.read("out").lines().count(), 6);
}

#[test]
fn a_file_of_anything_else_is_left_alone() {
    let desk = Desk::new();
    for content in ["notes", "{\"id\":1,\"source\":\"\"}", "{\"id\":1}\n", "\n"] {
        batch(desk.write("out", content), &[sum()], "--out out")
            .exits(2)
            .says("line 1 is no result");
        assert_eq!(desk.read("out"), content);
    }
}

#[test]
fn a_result_follows_its_record_to_another_line_and_leaves_with_its_program() {
    needs!("python3");
    let desk = Desk::new();
    let list = |count| with(&dice(0), json!({"source": vec!["print(3)"; count]}));
    batch(&desk, &[list(3)], "--out out").exits(0);
    batch(&desk, &[dice(1), list(2)], "--out out").says("(2 from an earlier run)");
    let results = results_in(&desk.read("out"));
    let places =
        results.iter().map(|result| json!([result["id"], result["line"], result["sample"]]));
    assert_eq!(Value::from_iter(places), json!([[1, 1, null], [0, 2, 0], [0, 2, 1]]));
}
