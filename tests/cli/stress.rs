//! `judge stress`, and the strength of the bundled data against the mistakes in `tests/mistakes`.

mod findings;
mod limits;
mod shapes;
mod shrinking;
mod statements;
mod structures;

use crate::support::{Desk, REPOSITORY, Ran, SUM_PY, needs};

const MOST_INPUTS: usize = 4000;

/// Writes `NAME.c` for each mistake, and returns the names. The first is `NONE`.
fn write_mistakes(desk: &Desk, problem: &str) -> Vec<String> {
    let header =
        std::fs::read_to_string(format!("{REPOSITORY}/tests/mistakes/{problem}.h")).unwrap();
    let list = header.split_once("enum mistake {").unwrap().1.split_once("};").unwrap().0;
    let names: Vec<_> = list
        .lines()
        .filter_map(|line| Some(line.split_once(", /*")?.0.trim().to_owned()))
        .collect();
    assert!(names.len() > 12 && names[0] == "NONE");
    desk.write("s/program.h", header);
    for name in &names {
        desk.write(
            &format!("s/{name}.c"),
            format!("#define MISTAKE {name}\n#include \"program.h\"\n"),
        );
    }
    names
}

/// The shrunk input for each mistake, after checking that the bundled data catches them all.
fn shrunk_inputs(problem: &str) -> Vec<(String, String)> {
    let desk = Desk::new();
    let names = write_mistakes(&desk, problem);
    let sources: String = names.iter().map(|name| format!(" s/{name}.c")).collect();
    desk.run(&format!("{problem} --fail-fast {sources}"))
        .runs_are(&format!("AC{}", " WA".repeat(names.len() - 1)));
    let bounds = "--seed 1 --max-time 600 --shrink-time 600";
    desk.judge(&format!("stress {problem} s/NONE.c {bounds} --max-inputs 300"))
        .exits(0)
        .says("No failure in 300 inputs");
    let shrink = |name: &String| {
        desk.judge(&format!(
            "stress {problem} s/{name}.c {bounds} --max-inputs {MOST_INPUTS} --save found/{name}"
        ))
        .exits(1);
        desk.run(&format!("found/{name}.in --solver {problem} s/NONE.c s/{name}.c"))
            .runs_are("AC WA");
        (name.clone(), desk.read(&format!("found/{name}.in")))
    };
    let inputs = names[1..].iter().map(shrink).collect();
    desk.judge(&format!("verify found --solver {problem}")).exits(0);
    inputs
}

#[test]
fn every_triangles_mistake_is_caught_found_and_shrunk() {
    needs!("gcc");
    for (name, input) in shrunk_inputs("triangles") {
        let most_rows = if name == "SCORE_IN_ONE_BYTE" { 17 } else { 4 };
        assert!(input.lines().count() - 1 <= most_rows, "{name}:\n{input}");
    }
}

#[test]
fn every_tetris_mistake_is_caught_found_and_shrunk() {
    needs!("gcc");
    for (name, input) in shrunk_inputs("tetris") {
        let lines: Vec<_> = input.lines().collect();
        let mut boards: Vec<_> = lines
            .chunks(10)
            .map(|set| set[4..].concat())
            .filter(|board| board.contains('#'))
            .collect();
        boards.dedup();
        assert!(
            boards.len() <= 1 && boards.concat().matches('#').count() <= 40,
            "{name}:\n{input}"
        );
    }
}

#[test]
fn a_bug_that_needs_two_different_sets_keeps_both() {
    needs!("gcc");
    let desk = Desk::new();
    write_mistakes(&desk, "tetris");
    desk.judge("stress tetris s/BEST_KEPT_BETWEEN_SETS.c --seed 2 --max-time 600 --save found")
        .exits(1);
    assert!(
        desk.read("found.out").lines().collect::<Vec<_>>().windows(2).any(|pair| pair[0] > pair[1])
    );
}

#[test]
fn a_tetris_case_is_shrunk_and_shown_as_one_set() {
    needs!("gcc");
    let desk = Desk::new();
    let name = &write_mistakes(&desk, "tetris")[1];
    let ran = desk
        .judge(&format!("shrink tetris s/{name}.c --shrink-time 600 --save found"))
        .exits(1)
        .says("(set 1)")
        .omits("(set 2)");
    assert!(ran.stdout.lines().count() < 45, "{}", ran.stdout);
    assert_eq!(desk.read("found.in").lines().count(), 50);
}

#[test]
fn a_seed_repeats_the_result_on_any_number_of_jobs() {
    needs!("gcc");
    let desk = Desk::new();
    write_mistakes(&desk, "triangles");
    let first = desk
        .judge("stress triangles s/R_SPARES_LETTERS.c -j1 --max-time 600")
        .exits(1)
        .says("first pick");
    let repeat = first.stdout.lines().find_map(|line| line.strip_prefix("Repeat: ")).unwrap();
    assert_eq!(Ran::of(&mut desk.command(&format!("{repeat} -j8"))).exits(1).stdout, first.stdout);
    desk.write("kept.out", "mine")
        .judge("stress triangles s/SQUARE_GRID.c --save kept")
        .exits(2)
        .says("--force");
    assert_eq!(desk.read("kept.out"), "mine");
}

#[test]
fn a_generator_and_a_reference_serve_any_problem() {
    needs!("gcc", "python3");
    let desk = Desk::new();
    desk.c("g.c", r#"printf("%d 1\n", 1000 / atoi(argv[1]));"#).c("r.c", crate::support::SUM_C);
    desk.c("a.c", r#"int a; scanf("%d", &a); printf("%d\n", a % 7 + 1);"#);
    let flags = "--generator g.c --seed 1 --max-inputs 200 --max-time 600";
    desk.judge(&format!("stress a.c --reference r.c {flags} --save small"))
        .exits(1)
        .says("expected 8, got 1");
    assert_eq!([desk.read("small.in"), desk.read("small.out")], ["7 1\n", "8\n"]);
    desk.write("bad.py", format!("{SUM_PY}exit(1)"))
        .judge(&format!("stress a.c --reference bad.py {flags}"))
        .exits(2)
        .says("bad.py failed");
    desk.judge(&format!("stress a.c {flags}")).exits(2).says("--reference");
}

#[test]
fn a_finding_survives_trouble_with_later_inputs() {
    let desk = Desk::new();
    // Only the eleventh input is shorter than 500.
    desk.script("g", "echo $((1000 / $1))").script("wrong", "echo no");
    desk.script("fussy", "read n; [ $n -gt 400 ] && echo $n").script("fine", "read n; echo $n");
    for flags in ["--reference fussy", "--reference fine --validator fussy"] {
        desk.judge(&format!("stress wrong --generator g {flags} --seed 1 --max-inputs 11 --max-time 600 --save f --force"))
            .exits(1)
            .says("some smaller inputs could not be tried");
        assert_eq!(desk.read("f.in"), "500\n");
    }
}
