use crate::support::{Desk, SUM_PY, joined, needs};

fn desk_with(cases: &[&str], sources: &[&str]) -> Desk {
    let desk = Desk::new();
    for case in cases {
        desk.pair(case, "1 2\n", "3\n");
    }
    for source in sources {
        desk.write(source, SUM_PY);
    }
    desk
}

#[test]
fn a_source_gets_its_own_cases() {
    needs!("python3");
    let table: [(&[&str], &[&str], &str); 22] = [
        (&["A/1", "B/2", "C/3"], &["B/sol.py", "A/sol.py"], "2"),
        (&["A/test/1", "B/test/2"], &["B/src/main.py"], "test/2"),
        (&["tests/A/1", "tests/B/2"], &["B/sol.py", "A/sol.py"], "tests/B/2"),
        (&["A_1", "A_2", "B_1"], &["A.py", "B.py"], "A_1 A_2"),
        (&["a1", "b1"], &["A_slow.py", "b.py"], "a1"),
        (&["C1_1", "C2_1"], &["C1.py", "C2.py"], "C1_1"),
        (&["tests/apple/1", "tests/pear/1"], &["apple.py", "pear.py"], "tests/apple/1"),
        (&["sample_A_1", "sample_B_1"], &["A.py", "B.py"], "sample_A_1"),
        (&["sample_A", "sample_B"], &["A.py", "B.py"], "sample_A"),
        // No source that is present owns the rest.
        (&["tests/a1", "tests/b1"], &["a.py"], "tests/a1 tests/b1"),
        (&["tests/a/1", "tests/b/1"], &["a/sol.py"], "tests/a/1 tests/b/1"),
        (&["a1", "b1", "c1"], &["a.py", "b.py"], "a1 b1 c1"),
        (&["a1", "a2"], &["a.py", "a2.py"], "a1 a2"),
        (&["a1", "a2"], &["a2.py", "a.py"], "a1 a2"),
        // One problem, whose names only happen to look like several.
        (&["1", "2", "3"], &["1.py", "2.py"], "1 2 3"),
        (&["t1", "t2"], &["a.py", "b.py"], "t1 t2"),
        (&["gen1", "sol1"], &["sol.py", "gen.py"], "gen1 sol1"),
        (&["edge_a", "edge_b"], &["a.py"], "edge_a edge_b"),
        (&["1", "max_k_1", "max_n_1"], &["a.py"], "1 max_k_1 max_n_1"),
        (&["a_1", "max_n_1"], &["a.py"], "a_1 max_n_1"),
        (&["1", "dp_1", "greedy_1"], &["dp.py", "greedy.py"], "1 dp_1 greedy_1"),
        (&["tests/1"], &["solutions/sol.py"], "tests/1"),
    ];
    for (cases, sources, wanted) in table {
        let ran = desk_with(cases, sources).run(sources[0]).exits(0);
        assert_eq!(ran.of_cases("name"), wanted, "{sources:?}");
    }
}

#[test]
fn what_is_left_out_is_said_and_a_target_takes_it_all() {
    needs!("python3");
    let desk = desk_with(&["A_1", "B_1"], &["A.py", "B.py", "C.py"]);
    let report = desk.run("A.py").says("`judge run . A.py` uses all").json();
    assert!(report["warnings"][0].as_str().unwrap().contains("1 case named after other problems"));
    assert_eq!(report["runs"][0]["rerun"], "judge run A.py");
    assert_eq!(desk.run(". A.py").of_cases("name"), "A_1 B_1");
    desk.judge("run C.py").exits(2).says("no test cases for C.py");

    let report = desk.run("A.py B.py").exits(0).json();
    assert_eq!(joined(&report["runs"], "problem"), "A B");
    assert_eq!(joined(&report["runs"][1]["cases"], "name"), "B_1");
}

#[test]
fn subtasks_that_look_like_problems_are_all_judged_and_a_filter_is_suggested() {
    needs!("python3");
    let desk = desk_with(&["tests/a1", "tests/a2", "tests/b2"], &["a.py"]);
    desk.pair("tests/b1", "1 2\n", "4\n");
    desk.run("a.py").exits(1).cases_are("AC AC WA AC").says("--filter 'tests/a*'");
    desk.run("a.py --filter 'tests/a*'").exits(0).cases_are("AC AC").omits("gets every case");
}

#[test]
fn pairs_beside_the_source_do_not_displace_the_tests() {
    needs!("python3");
    let desk = desk_with(&["tests/1", "sols/mine"], &["sols/a.py"]);
    desk.run("sols/a.py")
        .exits(2)
        .says("`judge run sols sols/a.py` or `judge run tests sols/a.py`");
    let desk = desk_with(&["B/samples/1", "B/tests/2", "A/1"], &["B/sol.py"]);
    desk.shell("cd A && $JUDGE run ../B/sol.py").exits(0).says("2/2");
}

#[test]
fn a_folder_without_cases_does_not_borrow_its_neighbours() {
    needs!("python3");
    let desk = desk_with(&["A/1", "C/1"], &["A/sol.py", "B/sol.py"]);
    desk.judge("run B/sol.py").exits(2).says("no test cases for B/sol.py");
    desk.shell("cd A && $JUDGE run").exits(0).says("sol.py");
    desk.pair("B/7", "1 2\n", "4\n");
    desk.shell("cd A && $JUDGE run ../B/sol.py").exits(1).says("WA 7");
}

#[test]
fn a_round_is_judged_with_its_brute_forces_and_unstarted_problems() {
    needs!("python3");
    for has_manifests in [true, false] {
        let desk = desk_with(&["A/tests/1", "B/tests/1", "D/tests/1"], &[]);
        for letter in ["A", "B", "D"].into_iter().filter(|_| has_manifests) {
            desk.write(&format!("{letter}/problem.toml"), "");
        }
        desk.judge("run").exits(2).says("nothing to judge");
        desk.write("A/sol.py", SUM_PY).write("D/sol.py", SUM_PY).write("D/brute.py", "print(0)");
        let report = desk.run("").exits(0).runs_are("AC AC").json();
        let warnings =
            ["B has no source, and is not judged", "D/sol.py is judged, and not D/brute.py"];
        assert_eq!(report["warnings"], serde_json::json!(warnings));
        desk.remove("D/sol.py").write("D/fast.py", SUM_PY);
        desk.judge("run").exits(2).says("nothing to judge on D").says("D/brute.py, D/fast.py");
        desk.judge("run A").exits(2).says("there is A/sol.py");
    }
}

#[test]
fn every_command_takes_the_problem_around_the_source() {
    needs!("python3");
    let desk = desk_with(&["tests/1", "A/tests/1"], &[]);
    desk.write("A/problem.toml", "tolerance = 0.1").write("A/near.py", "print(3.01)");
    desk.write("right.py", SUM_PY).write("gen.py", "print(1, 2)");
    let stress = "stress A/near.py --generator gen.py --reference right.py --max-inputs 1";
    desk.judge(stress).exits(0).says("No failure");
    desk.write("problem.toml", "");
    for line in ["run A/near.py", "shrink A/near.py --reference right.py", stress] {
        desk.judge(line).exits(0);
    }
    desk.judge("add A/near.py --input tests/1.in").exits(0).says("Added A/tests/2.in");
}
