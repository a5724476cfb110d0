//! `--ignore-prompts`.

use crate::support::{Desk, needs};

const ASKING: &str = "a, b = map(int, input('Two numbers: ').split())\nprint(a + b)\n";

#[test]
fn prompts_and_a_last_pause_pass_and_nothing_else_does() {
    needs!("python3");
    let desk = Desk::with_sum();
    let counting = "n = 2\ntry:\n    while True:\n        input('> ')\n        n += 1\nexcept EOFError:\n    print(n)";
    for (source, verdict) in [
        (ASKING.to_owned(), "AC"),
        (format!("{ASKING}input()"), "AC"),
        (format!("{ASKING}input('Enter drücken')"), "AC"),
        (format!("{ASKING}x = input('Press Enter to exit')"), "AC"),
        (counting.to_owned(), "AC"),
        (format!("{ASKING}input()\nprint('Bye')"), "WA"),
        (format!("print('Two numbers:')\n{ASKING}"), "WA"),
        (format!("{ASKING}x=input('Enter to quit')"), "AC"),
        (format!("{ASKING}a = input('Done').strip()"), "AC"),
        (format!("{ASKING}c = input('A third: ')\nprint(c)"), "RTE"),
        (format!("def f(): print(c)\n{ASKING}c = input()\nf()"), "RTE"),
        (format!("{ASKING}while True: input('Press Enter')"), "RTE"),
    ] {
        let ran = desk.write("a.py", &source).run("t a.py --ignore-prompts");
        assert!(!ran.json().to_string().contains("sitecustomize"), "{source}");
        assert_eq!(ran.of_cases("verdict"), verdict, "{source}");
    }
    desk.write("a.py", ASKING).run("t a.py").cases_are("WA").says("--ignore-prompts");
}

#[test]
fn it_is_a_key_too_keeps_libraries_and_parts_shards() {
    needs!("python3");
    let desk = Desk::with_sum();
    desk.write("lib/own.py", "").write("a.py", format!("import own\n{ASKING}"));
    desk.judge("run t a.py -I lib --shard 1/2 --json 1.json");
    desk.judge("run t a.py -I lib --shard 2/2 --json 2.json --ignore-prompts");
    desk.judge("report 1.json 2.json").exits(2).says("not a shard of the same run");
    desk.write("t/problem.toml", "ignore-prompts = true").run("t a.py -I lib").cases_are("AC");
    desk.judge("run t -c 'echo 3'").exits(0).says("--ignore-prompts has no effect");
}
