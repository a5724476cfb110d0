//! `judge shape`, stated shapes, and `judge stress` without a generator.

use crate::support::{Desk, needs};

const ARRAY: &str = "n\na[n]\nwhere\n  1 <= n <= 2*10^5\n  1 <= a <= 10^9\n";

/// Two samples for a program that sums numbers, or with `mistake`, something near it.
fn samples(mistake: &str) -> Desk {
    let desk = Desk::new();
    desk.pair("1", "4\n5 2 8 1\n", "16\n").pair("2", "3\n7 30 9\n", "46\n");
    for (name, mistake) in [("brute.c", ""), ("sol.c", mistake)] {
        let body = format!(
            r#"long long n, a, last = 0, s = 0; scanf("%lld", &n); while (n--) {{ scanf("%lld", &a); s += a; {mistake}; last = a; }} printf("%lld\n", s);"#
        );
        desk.c(name, &body);
    }
    desk
}

#[test]
fn the_printed_shape_is_taken_back_as_a_validator() {
    let desk = Desk::new();
    desk.pair("p/1", "4\n1 2\n2 3\n2 4\n", "").pair("p/2", "5\r\n3 1\r\n4 3\r\n2 5\r\n5 1", "");
    let shape = desk.judge("shape p").exits(0).says("inferred from 2 inputs").stdout;
    assert_eq!(
        shape,
        "n\nn-1 lines: u v\nwhere\n  1 <= n <= 10\n  1 <= u, v <= n\n  (u v) is a tree\n"
    );
    desk.write("p/problem.toml", format!("shape = '''\n{shape}'''\n"));
    desk.judge("verify p").exits(0).says("2 inputs valid by the shape");
    for (input, error) in [
        ("3\n1 2\n2  9\n", "line 3, column 4: `v <= n` does not hold"),
        ("3\n1 2\n", "line 3, column 1: expected u, found the end of the input"),
        ("3\n1 2\n2 1\n", "line 2, column 1: `(u v) is a tree` does not hold"),
        ("2\n1 x\n", "line 2, column 3: expected the whole number v, found `x`"),
    ] {
        desk.pair("p/3", input, "")
            .judge("verify p")
            .exits(1)
            .says(&format!("3.in does not fit the shape: {error}"));
    }
}

#[test]
fn a_mistake_in_a_shape_has_its_line_and_column() {
    let desk = samples("");
    for (shape, error) in [
        ("n\na[m]\n", "line 2, column 3: no line above has `m`"),
        (
            "n\na[n]\nwhere\n  a is sortd\n",
            "line 4, column 8: `sortd` is no property; did you mean `sorted`?",
        ),
        ("a\nwhere\n|a| <= 9\n", "line 3, column 2: bars give the length of a word"),
        ("s t\nwhere\ns, t are words\ns < t\n", "line 4, column 1: `s` is a word"),
        ("n\n1 <= n\n", "line 2, column 1: this is a fact"),
    ] {
        desk.write("s.txt", shape)
            .judge("stress . sol.c --shape s.txt")
            .exits(2)
            .says(&format!("s.txt: {error}"));
        desk.write("p/problem.toml", format!("shape = '''\n{shape}'''"))
            .judge("verify p")
            .exits(2)
            .says("problem.toml")
            .says(error);
    }
}

#[test]
fn a_single_sample_shows_what_a_statement_would_say() {
    for (sample, parts) in [
        ("abacabba\n4\n1 3\n2 5\n5 8\n4 4\n", &["x, y <= |s|", "x <= y"][..]),
        ("3\n09:00 10:30\n10:15 11:45\n08:05 14:00\n", &["t is after s", "s is like"]),
        ("5 4 3\n1 2 10\n2 3 4\n3 1 20\n4 5 7\n1 3\n2 5\n5 4\n", &["m lines: u v w", "u != v"]),
        (
            "3\n10.00\n20.00\n30.00\n4\n15.00\n15.01\n3.00\n3.01\n0\n",
            &["until \"0\":\n  n\n  n lines: a"],
        ),
        ("8 4\n3 2 4 5 1 1 5 3\n2 1 4\n2 5 6\n1 3 1\n2 1 4\n", &["m lines, each one of:"]),
    ] {
        let ran = Desk::new().pair("1", sample, "").judge("shape").exits(0);
        assert!(parts.iter().all(|part| ran.stdout.contains(part)), "{sample}\n{}", ran.stdout);
    }
}

/// Users rebuild their cases from seeds.
#[test]
fn a_stated_shape_always_generates_the_same_bytes() {
    let desk = Desk::new();
    let shape = "n m x\nm lines: u v\nn lines: s\nwhere\n2 <= n, m <= 500\nx has 2 decimals\n0 <= x <= 9\n1 <= u, v <= n\n(u v) is connected\ns is made of \"ab\"\n|s| <= 9\n";
    let recipes =
        "[[generate]]\nname = 'a'\nsize = 3\nseed = 1\n[[generate]]\nname = 'b'\nseed = 1\n";
    desk.write("p/problem.toml", format!("shape = '''\n{shape}'''\n{recipes}"))
        .judge("gen p")
        .exits(0);
    let large = desk.read("p/testdata/b.in");
    assert_eq!(
        (desk.read("p/testdata/a.in").as_str(), &blake3::hash(large.as_bytes()).to_hex()[..16]),
        ("2 3 4.41\n1 2\n1 2\n2 1\na\nab\n", "a04971044380469e")
    );
}

#[test]
fn samples_and_a_brute_force_are_enough() {
    needs!("gcc");
    let desk = samples("if (n == 5) s++");
    let flags = "--reference brute.c --seed 1 --max-time 600 --max-inputs 300";
    desk.judge(&format!("stress . sol.c {flags} --save found/a"))
        .exits(1)
        .says("which was inferred")
        .says("a[n]");
    assert!(desk.read("found/a.in").starts_with("6\n"));
    desk.remove("found").write("right.c", desk.read("brute.c"));
    desk.judge(&format!("stress right.c {flags}"))
        .exits(0)
        .says("No failure in 300 inputs")
        .says("3 <= n <= 10");
    desk.write("s.txt", "n\nn lines: a\n")
        .judge(&format!("stress . right.c {flags} --shape s.txt"))
        .exits(2)
        .says("2.in does not fit the shape: line 2, column 3");
    desk.c("fussy.c", "return 1;");
    desk.judge("stress . sol.c --reference fussy.c --max-inputs 9")
        .exits(2)
        .says("9 of 9 inputs could not be used");
}

#[test]
fn values_overflow_when_a_case_or_the_shape_shows_such_values() {
    needs!("gcc");
    let desk = samples("s = (int)s");
    let command = "stress . sol.c --reference brute.c --seed 1 --max-time 600 --max-inputs 300";
    desk.judge(command).exits(0);
    desk.write("shape.txt", ARRAY)
        .judge(&format!("{command} --shape shape.txt"))
        .exits(1)
        .omits("inferred");
    desk.pair("3", "1\n1000000000\n", "1000000000\n").judge(command).exits(1).says("got -");
}

#[test]
fn a_failure_beyond_a_doubtful_fact_counts_only_with_a_validator() {
    needs!("gcc");
    let desk = samples("if (a == last) s++");
    let command = "stress . sol.c --reference brute.c --seed 1 --max-time 600 --max-inputs 300";
    desk.judge(command).exits(0).says("Check the statement").says("`a is distinct`");
    desk.script("any", "true").judge(&format!("{command} --validator any --save found/a")).exits(1);
    assert_eq!(desk.read("found/a.in"), "2\n1 1\n");
}

#[test]
fn a_generator_takes_arguments_and_its_finding_is_shrunk_by_shape() {
    needs!("gcc");
    let desk = samples("s = (int)s");
    desk.c(
        "g.c",
        r#"srand(atoi(argv[1])); int n = atoi(argv[2]) + rand() % 9; printf("%d\n", n);
        while (n--) printf("%d%c", 1 + rand() % atoi(argv[3]), n ? ' ' : '\n');"#,
    );
    let command = "stress sol.c --generator g.c --generator-args '300 1000000000' --reference brute.c --seed 1 --max-time 600 --save found";
    desk.judge(command).exits(1).says("--generator-args '300 1000000000'").omits("warning");
    assert!(desk.read("found.in").len() < 45, "{}", desk.read("found.in"));
}

#[test]
fn a_generator_that_ignores_or_repeats_its_seed_gets_a_warning() {
    let desk = Desk::new();
    desk.script("echo", "cat");
    for (generator, warning) in [
        ("echo 1", "four seeds gave the same input"),
        ("od -An -N8 -tx8 /dev/urandom", "one seed gave two inputs"),
        ("echo $(($1 % 3))", "40 seeds gave only 3 different inputs"),
    ] {
        desk.script("g", generator);
        desk.judge("stress echo --generator g --reference echo --max-inputs 40 --max-time 600")
            .exits(0)
            .says(warning);
    }
}
