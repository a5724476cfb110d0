//! What must hold for any folder, plan or report. Each test tries a few seeded ones.

use std::collections::{BTreeMap, BTreeSet};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value;

use crate::support::{Desk, SUM_PY, needs, without_measurements};

pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub(crate) fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.below(items.len())]
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn texts(list: &Value, field: &str) -> Vec<String> {
    items(list).iter().filter_map(|item| Some(item[field].as_str()?.to_owned())).collect()
}

#[test]
fn every_test_file_under_a_target_is_in_one_case_or_named_once() {
    let inputs = [
        "#.in",
        "#.IN",
        "input#.txt",
        "a_input#.txt",
        "DATA#.txt",
        "#.dat",
        "s.in#",
        "#.inp",
        "in/#.txt",
        "#.in.gz",
    ];
    let answers = [
        "#.out",
        "#.ans",
        "output#.txt",
        "a_output#.txt",
        "OUT#.txt",
        "#.res",
        "s.out#",
        "#.ok",
        "out/#.txt",
    ];
    for seed in 0..60 {
        let (mut dice, desk) = (Dice::new(seed), Desk::new());
        let mut files = BTreeSet::from([
            "t/0.in".to_owned(),
            "t/0.out".into(),
            "t/d/0.in".into(),
            "t/d/0.out".into(),
        ]);
        for _ in 0..dice.below(24) {
            let names: &[_] = if dice.below(2) == 0 { &inputs } else { &answers };
            let name = dice.pick(names).replace('#', dice.pick(&["1", "2"]));
            files.insert(format!("t/{}{name}", dice.pick(&["", "d/"])));
        }
        // Each file holds its own name, so the report shows which a case used.
        files.iter().for_each(|path| _ = desk.write(path, format!("{path}\n")));
        let report = desk.run("t -c cat").json();
        let (mut as_input, mut as_answer) = (Vec::new(), BTreeSet::new());
        for case in items(&report["runs"][0]["cases"]) {
            let evidence = &case["evidence"];
            // A case whose input is lost has neither.
            let input = evidence["input_file"].as_str().or(evidence["output"].as_str());
            let words = case["message"].as_str().unwrap().split([' ', ',']);
            as_answer.extend(
                words
                    .filter(|word| files.contains(*word) && Some(*word) != input)
                    .map(str::to_owned),
            );
            as_input.extend(input.map(str::to_owned));
        }
        let mut all =
            [as_input, Vec::from_iter(as_answer), texts(&report["left_out"], "path")].concat();
        all.sort();
        assert_eq!(all, Vec::from_iter(files), "seed {seed}");
    }
}

#[test]
fn every_file_among_submissions_is_judged_or_named_once_and_its_owner_has_a_row() {
    needs!("python3");
    let kinds = [
        ("sum.py", SUM_PY),
        ("echo.py", "import util\nprint(input())"),
        ("util.py", "X = 1"),
        ("sum.py.txt", SUM_PY),
        ("sum", SUM_PY),
        ("echo.docx", "PK"),
        ("src/sum.py", "print(0)"),
        ("lib/k.hpp", "int k;"),
        ("notes.txt", "hello"),
        (".echo.py", ""),
        ("all.zip", "PK"),
    ];
    for seed in 0..12 {
        let (mut dice, desk) = (Dice::new(seed), Desk::new());
        desk.write("problems/sum/problem.toml", "").pair("testdata/sum/1", "1 2", "3");
        desk.write("problems/echo/problem.toml", "").pair("testdata/echo/1", "x", "x");
        let mut files = BTreeMap::new();
        for _ in 0..4 + dice.below(8) {
            let owner = dice.pick(&["ann", "bo b", "sol", "Çe"]);
            let (name, content) = kinds[dice.below(kinds.len())];
            desk.write(&format!("e/{owner}/{name}"), content);
            files.insert(format!("e/{owner}/{name}"), owner);
        }
        let report = desk
            .run(&format!("{} -s e --csv r.csv", dice.pick(&["problems", "problems/sum"])))
            .json();
        let mut all =
            [texts(&report["runs"], "submission"), texts(&report["left_out"], "path")].concat();
        all.sort();
        assert_eq!(all, Vec::from_iter(files.keys().cloned()), "seed {seed}");
        let rows = desk.columns("r.csv", &["contestant"]);
        let with_rows: BTreeSet<_> =
            rows.iter().filter_map(|name| name.split('/').next()).collect();
        assert_eq!(with_rows, files.values().copied().collect(), "seed {seed}: {files:?}");
    }
}

/// Cases that `cat` passes, fails, cannot be checked on, or that are at fault themselves.
fn random_cases(dice: &mut Dice) -> Desk {
    let desk = Desk::new();
    for number in 0..1 + dice.below(14) {
        let name = format!("t/{}{number}", dice.pick(&["", "a/", "é \"<#\n/"]));
        desk.pair(&name, "a", if dice.below(4) == 0 { "b\x1b" } else { "a" });
        match dice.below(12) {
            0 => desk.remove(&format!("{name}.out")),
            1 => desk.write(&format!("{name}.ans"), "c"),
            2 => desk.write(&format!("{name}0000.out"), ""),
            _ => &desk,
        };
    }
    desk
}

#[track_caller]
pub(crate) fn assert_shards_merge(desk: &Desk, arguments: &str, count: usize) {
    let whole = desk.run(arguments);
    let mut parts = String::new();
    for part in (1..=count).rev() {
        desk.judge(&format!("run {arguments} --shard {part}/{count} --json {part}.json"));
        parts += &format!(" {part}.json");
    }
    let merged = desk.judge(&format!("report {parts} --json -")).exits(whole.status.unwrap());
    assert_eq!(
        without_measurements(merged.json()),
        without_measurements(whole.json()),
        "{arguments}"
    );
}

#[test]
fn shards_merged_equal_the_unsharded_run() {
    for seed in 0..30 {
        let mut dice = Dice::new(seed);
        let desk = random_cases(&mut dice);
        desk.judge(&format!(
            "run t -c cat --json old.json {}",
            dice.pick(&["", "--filter '*1*'", "--fail-fast"])
        ));
        desk.pair("t/1", "a", dice.pick(&["a", "b"]));
        let baseline = if desk.path("old.json").exists() {
            dice.pick(&["", "--baseline old.json"])
        } else {
            ""
        };
        let flags =
            [dice.pick(&["", "--fail-fast"]), dice.pick(&["", "--allow-missing"]), baseline]
                .join(" ");
        assert_shards_merge(&desk, &format!("t -c cat {flags}"), 1 + dice.below(4));
    }
}

#[test]
fn a_report_reads_back_as_it_was_written() {
    const FILES: [&str; 5] = ["r.json", "r.xml", "r.html", "r.md", "r.csv"];
    let flags = "--json r.json --junit r.xml --html r.html --markdown r.md --csv r.csv";
    for seed in 0..30 {
        let mut dice = Dice::new(seed);
        let desk = random_cases(&mut dice);
        let ran = desk
            .judge(&format!("run t -c {} {flags}", dice.pick(&["cat", "false", "'cat --oops'"])));
        let written = FILES.map(|name| desk.read(name));
        let again = desk.judge(&format!("report r.json {flags}")).exits(ran.status.unwrap());
        assert_eq!(
            (FILES.map(|name| desk.read(name)), again.stdout),
            (written, ran.stdout),
            "seed {seed}"
        );
    }
}
