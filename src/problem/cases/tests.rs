//! Which cases some files make.

use std::fs;

use itertools::Itertools;

use super::find::{self, Place};

use crate::problem::notes::Alias;

/// The names of the cases, with `?` for one without an answer and `!` for one with a fault. Then the
/// files that are left out, each after a `-`.
fn found(files: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for file in files.split(' ').map(|name| root.join(name)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "a").unwrap();
    }
    let place = Place { root, scope: root, raw: false, handed_in: &[], alias: &Alias::None };
    let found = find::cases(&place).unwrap();
    let cases = found.cases.iter().map(|case| match (&case.fault, &case.answer) {
        (Some(_), _) => format!("{}!", case.name),
        (None, None) => format!("{}?", case.name),
        _ => case.name.clone(),
    });
    let others = found.left_out.iter().map(|(path, _)| path.strip_prefix(root).unwrap());
    cases.chain(others.map(|path| format!("-{}", path.display()))).join(" ")
}

#[test]
fn files_as_people_name_them_are_paired_also_beside_other_pairs() {
    for (files, name) in [
        ("a/b/X.IN a/b/X.Ans", "a/b/X"),
        ("1.in 1.sol 1.ok 1.expected", "1"),
        ("1.in 1.res", "1"),
        ("1.input 1.output", "1"),
        ("1.dat 1.ans", "1"),
        ("1.txt 1.out", "1"),
        ("SUM.INP SUM.OUT", "SUM"),
        ("data51.TXT out51.txt", "data51"),
        ("input.001 output.001", "input.001"),
        ("sum.in1 sum.ou1", "sum.in1"),
        ("test_input.txt test_output.txt", "test_input"),
        ("testInput2.txt testExpectedOutput2.txt", "testInput2"),
        ("all_in_one_input.txt all_in_one_output.txt", "all_in_one_input"),
        ("input1.in output1.out", "input1"),
        ("input.txt expected_output.txt", "input"),
        ("input/1.txt expected/1.txt", "input/1"),
        ("in/in01.txt out/in01.txt", "in/in01"),
    ] {
        assert_eq!(found(files), name);
        assert_eq!(found(&format!("{files} zz.in zz.out")), format!("{name} zz"));
    }
}

#[test]
fn a_case_keeps_its_name_without_its_input_or_its_answer() {
    for (input, answer, name) in [
        ("#.in", "#.ans", "#"),
        ("task.in.#a", "task.ans.#a", "task.in.#a"),
        ("input/input0#.txt", "output/output0#.txt", "input/input0#"),
        ("a_input#.txt", "a_output#.txt", "a_input#"),
        ("I.#", "O.#", "I.#"),
        ("in/#.txt", "out/#.txt", "in/#"),
        ("0#", "0#.a", "0#"),
        ("sum.in#", "sum.out#", "sum.in#"),
        ("#-in.txt", "#-out.txt", "#-in"),
        ("DATA#.txt", "OUT#.txt", "DATA#"),
        ("#.txt", "#.ans", "#"),
        ("#.inp", "#.res", "#"),
        ("input#.txt", "expected_output#.txt", "input#"),
    ] {
        let [one, two] = ["1", "2"].map(|n| [input, answer, name].map(|one| one.replace('#', n)));
        let with = |more: &str| found(&format!("{} {} {more}", one[0], one[1]));
        assert_eq!(with(&two[1]), format!("{} {}!", one[2], two[2]));
        assert_eq!(with(&two[0]), format!("{} {}?", one[2], two[2]));
    }
}

#[test]
fn a_programs_output_is_told_from_an_answer_whose_input_is_lost() {
    for (files, expected) in [
        ("1.in 1.out a.out my.out sub/nohup.out", "1 -a.out -my.out -sub/nohup.out"),
        ("1.in 1.out 1.in.gz out.txt inputs.zip", "1 -1.in.gz -inputs.zip -out.txt"),
        ("1.in 1.out out/my.out", "1 -out/my.out"),
        ("1.in 1.out big.ans timeout.ans", "1 big! timeout!"),
        ("in/1.in out/1.out out/big.out", "in/1 in/big!"),
        ("1.in 1.out big.out .big.in", "1 big! -.big.in"),
        ("1.in 1.out sub/2.out 3.in.xz", "1 3! sub/2!"),
        ("small.in small.out big.out my.out", "big! small -my.out"),
        ("1.in 1.out 2a.out max.out", "1 2a! max!"),
        ("sample/1.in sample/1.out secret/max.out secret/1.out", "sample/1 secret/1! secret/max!"),
        ("b.in b.out a.out", "a! b"),
        ("main1.in main1.out main2.out", "main1 main2!"),
        ("1.in 1.out slurm-12.out sol2.out", "1 -slurm-12.out -sol2.out"),
        ("tests/1.in tests/1.out 1.out out/1.out", "tests/1 -1.out -out/1.out"),
        ("1.in 1.out 2.in/notes 2.out", "1 2!"),
    ] {
        assert_eq!(found(files), expected);
    }
}
