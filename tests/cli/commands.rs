//! `solve`, `init`, `gen`, `doctor`, `completions` and `man`.

use crate::support::{Desk, SUM_PY, needs};

#[test]
fn solve_reads_a_file_or_standard_input_and_draws_the_move() {
    let desk = Desk::with_bundled_problems();
    assert_eq!(
        desk.judge("solve triangles testdata/triangles/sample/6.in").exits(0).stdout,
        "16\n"
    );
    assert_eq!(
        desk.shell(r#"echo '{"0", "121", "31122"}' | $JUDGE solve problems/triangles"#)
            .exits(0)
            .stdout,
        "3\n"
    );
    let drawing = "|#####@@###| <- complete\n|##.##@####|\n|#####@####| <- complete\n";
    desk.shell("head -n 10 testdata/tetris/sample/1.in | $JUDGE solve tetris --explain")
        .exits(0)
        .says(drawing);
    desk.shell("echo 5 | $JUDGE solve triangles").exits(2).says("standard input: line 1");
    desk.shell("$JUDGE solve tetris < /dev/zero").exits(2).says("larger than");
}

#[test]
fn init_never_overwrites_unless_told_to() {
    let desk = Desk::with_bundled_problems();
    desk.judge("init").exits(0).says("Wrote 0 files");
    desk.write("problems/tetris/statement.md", "mine").remove("testdata/tetris/sample");
    desk.judge("init").exits(2).says("problems/tetris/statement.md");
    assert_eq!(desk.read("problems/tetris/statement.md"), "mine");
    desk.judge("init --force").exits(0).says("Wrote 3 files");
}

#[test]
fn a_new_problem_may_start_in_another_directory() {
    let desk = Desk::new();
    desk.judge("init course --new sum").exits(0).says("judge verify course/problems/sum");
    desk.judge("run course/problems/sum -c 'echo 3' --filter sample").exits(0);
}

#[test]
fn gen_rebuilds_the_bundled_cases_byte_for_byte() {
    let desk = Desk::with_bundled_problems();
    let before = desk.snapshot("testdata");
    assert!(
        before.iter().flat_map(|(_, content)| content).map(Vec::len).sum::<usize>() < 1_000_000
    );
    desk.remove("testdata/tetris/secret/random")
        .remove("testdata/triangles/secret/size-50")
        .remove("testdata/triangles/sample/1.out");
    desk.judge("gen problems").exits(0);
    assert!(before == desk.snapshot("testdata"));
    for spoiled in ["testdata/tetris/secret/random/low-1.in", "testdata/triangles/sample/1.out"] {
        desk.write(spoiled, "mine").judge("gen problems").exits(2).says(spoiled).says("--force");
        assert_eq!(desk.read(spoiled), "mine");
        desk.judge("gen problems --force").exits(0);
    }
    assert!(before == desk.snapshot("testdata"));
    Desk::new().judge("gen triangles").exits(2).says("judge init");
}

#[test]
fn gen_uses_a_generator_and_a_reference() {
    needs!("python3");
    let desk = Desk::new();
    let recipe = "[[generate]]\nname = 'r'\ncount = 2\nseed = 5\nargs = ['10']";
    desk.write("p/problem.toml", format!("generator = 'g.py'\nreference = 'r.py'\n{recipe}"));
    desk.write("p/g.py", "import sys; print(*sys.argv[1:])").write("p/r.py", SUM_PY);
    desk.write("p/testdata/input/input7.txt", "3 4\n").judge("gen p").exits(0);
    assert_eq!(
        ["r-2.in", "r-2.out", "output/output7.txt"]
            .map(|name| desk.read(&format!("p/testdata/{name}"))),
        ["6 10\n", "16\n", "7\n"]
    );
    desk.remove("p/testdata")
        .write("v.py", "exit(1)")
        .judge("gen p --validator v.py")
        .exits(2)
        .says("refused by v.py");
    desk.write("p/testdata/r-2.out", "other").judge("gen p").exits(2);
    assert!(!desk.path("p/testdata/r-2.in").exists());
    desk.remove("p/testdata")
        .write("p/r.py", "print(1); exit(3)")
        .judge("gen p")
        .exits(2)
        .says("p/r.py failed");
    assert!(!desk.path("p/testdata/r-1.out").exists());
}

#[test]
fn doctor_lists_toolchains_and_guards() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write(".config/judge/config.toml", "[languages.java]\ntools = ['no-such-javac']");
    desk.judge("doctor")
        .exits(0)
        .says("gcc")
        .says("no-such-javac is not on PATH")
        .says("using the network");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Desk::new().judge(&format!("completions {shell}")).exits(0).says("fail-fast");
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let desk = Desk::new();
    desk.judge("man share/man1").exits(0);
    assert!(desk.read("share/man1/judge.1").contains(r"judge\-verify(1)"));
    assert!(desk.read("share/man1/judge-run.1").contains(r"\-\-fail\-fast"));
    desk.judge("man share/man1/judge.1").exits(2).says("cannot write share/man1/judge.1");
}

#[test]
fn the_debug_log_explains_each_guess() {
    let desk = Desk::with_sum();
    desk.script("e/ann/a", "echo 3").write("e/bob/a.py", SUM_PY);
    desk.judge_with(&[("JUDGE_LOG", "debug")], "run t -s e")
        .says("debug: t is read as pairs")
        .says("debug: t/1.in is an input by the naming Extension")
        .says("debug: e/bob/a.py is by bob");
}

#[test]
fn long_work_says_what_it_is_doing_without_a_terminal() {
    let desk = Desk::with_sum();
    // The program ends once judge has said so.
    let waiting = "for i in $(seq 500); do grep -q note: log && break; sleep 0.1; done; echo 3";
    desk.script("wait", waiting).shell("$JUDGE run t -c ./wait -t 60 2> log").exits(0);
    assert!(desk.read("log").contains("note: judging: 0/1"));
}
