//! A verdict is that of the ordinary build, and is the same in every run.

use std::collections::BTreeSet;

use crate::support::{Desk, JUDGE, REPOSITORY, needs};

/// The distinct outputs of a submission on six cases, with two places for the cache and for scratch.
fn outputs(desk: &Desk, submission: &str) -> BTreeSet<String> {
    for case in 1..=6 {
        desk.write(&format!("open/{case}.in"), "");
    }
    let mut outputs = BTreeSet::new();
    for folder in ["short", "a-much-longer-name-for-a-folder"] {
        let place = desk.write(&format!("{folder}/.keep"), "").path(folder).display().to_string();
        let variables = [("XDG_CACHE_HOME", &*place), ("TMPDIR", &*place)];
        let ran = desk.judge_with(&variables, &format!("run open {submission} -j1 --json -"));
        for case in ran.json()["runs"][0]["cases"].as_array().unwrap() {
            assert_eq!(case["verdict"], "UNCHECKED", "{}", ran.all());
            outputs.insert(case["evidence"]["output"].as_str().unwrap().to_owned());
        }
    }
    outputs
}

#[cfg(confines)]
#[test]
fn addresses_are_the_same_in_every_run() {
    needs!("gcc", "setarch");
    let desk = Desk::new();
    if desk.shell("setarch -R true").status != Some(0) {
        return crate::support::note_skip("addresses cannot be fixed here");
    }
    desk.c("a.c", "printf(\"%p %p %p %p\", &argc, malloc(9), malloc(1 << 20), main);");
    assert_eq!(outputs(&desk, "a.c").len(), 1);
}

#[test]
fn hash_tables_have_the_same_order_in_every_run() {
    needs!("python3", "perl", "rustc");
    let desk = Desk::new();
    desk.write("a.py", "print(*set('abcdefghijklmnop'))")
        .write("a.pl", "my %h = map { $_ => 1 } 'a'..'p'; print keys %h;")
        .write(
            "a.rs",
            "fn main() { print!(\"{:?}\", (0..20).collect::<std::collections::HashSet<_>>()) }",
        );
    let rust = cfg!(confines).then_some("a.rs");
    for submission in ["a.py", "a.pl", "-c 'python3 a.py'"].into_iter().chain(rust) {
        assert_eq!(outputs(&desk, submission).len(), 1, "{submission}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_package_whose_judge_links_statically_is_linked_so() {
    needs!("gcc");
    let desk = Desk::new();
    let body =
        "unsigned long getauxval(unsigned long); printf(getauxval(7) ? \"dynamic\" : \"static\");
        #ifdef EVAL\nprintf(\"+EVAL\");\n#endif";
    desk.c("a.c", body).pair("bare/1", "", "dynamic");
    desk.write("own/problem.toml", "").pair("own/1", "", "dynamic");
    desk.write("dmoj/init.yml", "test_cases: [{in: 1.in, out: 1.out, points: 1}]");
    desk.pair("dmoj/1", "", "dynamic");
    desk.write("icpc/problem.yaml", "name: a\nlimits: {time_limit: 2}");
    desk.write("icpc/data/secret/1.in", "").write("icpc/data/secret/1.ans", "static");
    desk.write("cms/task.yaml", "name: a\nn_input: 1\ninfile: ''\noutfile: ''\ntime_limit: 2");
    desk.write("cms/input/input0.txt", "").write("cms/output/output0.txt", "static+EVAL");
    for problem in ["bare", "own", "dmoj", "icpc", "cms"] {
        desk.run(&format!("{problem} a.c")).cases_are("AC");
    }
}

#[test]
fn a_short_soak_gives_each_program_one_verdict() {
    needs!("gcc", "python3");
    let desk = Desk::new();
    let soak = format!("python3 {REPOSITORY}/scripts/soak.py --runs 8 --judge {JUDGE}");
    crate::support::Ran::of(&mut desk.command(&soak)).exits(0).says("0 programs varied");
}
