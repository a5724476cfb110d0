//! `judge stress` at the limits, and `judge worst`.

use crate::support::{Desk, needs};

const SEARCH: &str = "--shape shape --seed 1 --max-time 600 --max-inputs 120";
const ARRAY: &str = "n\na[n]\nwhere\n1 <= n <= 20000\n1 <= a <= 10^9\n";
const TREE: &str = "n\nn-1 lines: u v\nwhere\n2 <= n <= 20000\n1 <= u, v <= n\n(u v) is a tree\n";

/// `a` has the numbers, and `s` is printed.
fn array_program(room: u32, step: &str) -> Desk {
    let desk = Desk::new();
    let body = format!(
        r#"static int a[{room}]; int n; long long s = 0; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", &a[i]);
        for (int i = 0; i < n; i++) {{ {step}; }}
        printf("%lld\n", s);"#
    );
    desk.write("shape", ARRAY).c("sol.c", &body);
    desk
}

/// It is quadratic only on a sorted list.
const SLOW_IF_SORTED: &str =
    "for (int j = i; j && a[j - 1] <= a[j]; j--) for (volatile int k = 0; k < 20; k++) s++";

#[test]
fn a_crash_beyond_small_sizes_is_found_without_a_reference_and_shrunk() {
    needs!("gcc");
    let desk = array_program(20000, "if (n > 30) abort()");
    desk.judge(&format!("stress sol.c {SEARCH} --save found")).exits(1).says("RTE");
    assert!(desk.read("found.in").starts_with("31\n1 1 "));
}

#[test]
fn the_checked_build_finds_overflow_and_an_array_that_is_too_small() {
    needs!("gcc");
    array_program(20000, "int sum = s; sum += a[i]; s = sum")
        .judge(&format!("stress sol.c {SEARCH}"))
        .exits(1)
        .says("signed integer overflow")
        .says("sol.c:");
    let desk = array_program(20000, "static char seen[20000]; s += seen[i + 1]++");
    let found = desk
        .judge(&format!("stress sol.c {SEARCH} --shrink-time 1 --json -"))
        .exits(1)
        .says("index 20000")
        .says("--save PATH writes it")
        .json();
    assert!(found["description"].as_str().unwrap().starts_with("n = 20,000"), "{found}");
}

#[test]
fn a_narrowed_long_long_is_found_unless_the_answer_is_right() {
    needs!("gcc", "clang");
    let desk = array_program(20000, "int square = 1LL * a[i] * a[i]; s += square & 1");
    desk.judge(&format!("stress sol.c {SEARCH}")).exits(1).says("is narrowed to an int");
    desk.write("brute.c", desk.read("sol.c").replace("int square", "long long square"));
    desk.judge(&format!("stress sol.c {SEARCH}"))
        .exits(0)
        .says("at the limits, such as n = 20,000");
}

#[test]
fn a_recursion_that_is_too_deep_shows_on_a_path() {
    needs!("python3");
    let desk = Desk::new();
    let source = "n = int(input())\nnear = [[] for _ in range(n + 1)]\nfor _ in range(n - 1):\n    u, v = map(int, input().split())\n    near[u].append(v)\n    near[v].append(u)\n\
        def walk(u, parent):\n    for v in near[u]:\n        if v != parent:\n            walk(v, u)\nwalk(1, 0)\n";
    desk.write("shape", TREE).write("sol.py", source);
    desk.judge(&format!("stress sol.py {SEARCH} --shrink-time 1"))
        .exits(1)
        .says("RecursionError")
        .says("a path");
}

#[test]
fn answers_are_compared_as_far_as_the_reference_reaches() {
    needs!("gcc");
    let desk = array_program(20000, "s += a[i]");
    desk.write(
        "brute.c",
        desk.read("sol.c").replace("s += a[i]", "s += a[i]; if (n > 3000) sleep(3)"),
    );
    desk.judge(&format!("stress sol.c {SEARCH}"))
        .exits(0)
        .says("the reference was quick enough up to n = ");
    desk.write("sol.c", desk.read("sol.c").replace("s += a[i]", "s += a[i] + (i == 399)"));
    desk.judge(&format!("stress sol.c {SEARCH} --shrink-time 600 --save found"))
        .exits(1)
        .says("WA");
    assert!(desk.read("found.in").starts_with("400\n"));
}

#[test]
fn a_timeout_is_described_and_written_only_on_request() {
    needs!("gcc");
    let desk = array_program(20000, SLOW_IF_SORTED);
    let before = desk.snapshot("");
    let ran = desk
        .judge(&format!("stress sol.c {SEARCH} -t 0.3"))
        .exits(1)
        .says("TLE")
        .says("input: n = 20,000, every a = 10^9");
    assert!(ran.all().len() < 1000 && desk.snapshot("") == before, "{}", ran.all());
}

#[test]
fn the_last_line_says_when_the_limits_are_not_known_and_large_cases_show_them() {
    needs!("gcc");
    let desk = array_program(20000, "s += a[i]; if (n > 900 && a[0] == a[n - 1]) abort()");
    desk.pair("t/1", "2\n3 4\n", "7\n").write("brute.c", desk.read("sol.c").replace("abort()", ""));
    let command = "stress t sol.c --seed 1 --max-time 600 --max-inputs 200";
    let ran = desk.judge(command).exits(0);
    assert!(ran.stdout.lines().last().unwrap().starts_with("Sizes stayed small"), "{}", ran.stdout);
    desk.judge("worst t sol.c").exits(2).says("--where");
    desk.judge(&format!("{command} --where 'n <= 1000' --shrink-time 1")).exits(1).says("RTE");
    let numbers: Vec<_> = (0..1000).map(|place| (place * place % 997).to_string()).collect();
    desk.pair("t/2", format!("1000\n{}\n", numbers.join(" ")), "").remove("t/2.out");
    desk.judge(&format!("{command} --shrink-time 1")).exits(1).says("RTE");
}

#[test]
fn worst_finds_the_slow_input_and_extrapolates_its_time() {
    needs!("gcc");
    let desk = array_program(20000, SLOW_IF_SORTED);
    let ran = desk.judge("worst sol.c --shape shape --seed 1 --max-time 600 -t 0.3 --save slow --json - --html page.html");
    let found = ran.exits(1).says("TLE").says("extrapolated").json();
    assert_eq!(
        (&found["found"], &found["validity"], &found["input_file"]),
        (&true.into(), &"stated".into(), &"slow.in".into())
    );
    assert!(
        found["exponent"].as_f64().unwrap() > 1.0 && found["cpu_ms"].as_f64().unwrap() >= 300.0,
        "{found}"
    );
    desk.run("slow.in sol.c -t 0.3 --allow-missing").cases_are("TLE");
    assert!(desk.read("page.html").contains("extrapolated"));
    desk.write("page.html", "mine")
        .judge("worst sol.c --shape shape --html page.html")
        .exits(2)
        .says("page.html");
}

#[test]
fn worst_accuses_no_quick_program_and_shows_only_what_the_validator_accepts() {
    needs!("gcc");
    let desk = array_program(
        20000,
        "if (a[0] == a[n - 1] && n > 9) for (volatile long k = 0; k < 1e10; k++)",
    );
    desk.c("ends.c", r#"int n, first, a; scanf("%d %d", &n, &first); a = -1; while (--n) scanf("%d", &a); return a == first;"#);
    let ran = desk.judge(
        "worst sol.c --shape shape --validator ends.c --seed 1 --max-time 2 -t 0.3 --json -",
    );
    let found = ran.exits(0).says("Within the limits").json();
    assert_eq!((&found["found"], &found["validity"]), (&false.into(), &"validator".into()));
}

#[test]
fn worst_reports_memory_over_the_limit_and_a_source_that_does_not_build() {
    needs!("gcc");
    let desk = array_program(20000, "volatile char *row = malloc(5000); row[0] = row[4999] = 1");
    desk.judge("worst sol.c --shape shape --seed 1 --max-time 600 --memory-limit 32")
        .exits(1)
        .says("MLE")
        .says("n = 20,000");
    desk.c("bad.c", "x")
        .judge("worst bad.c --shape shape --json -")
        .exits(1)
        .says(r#""verdict": "CE""#);
}

#[test]
fn a_crash_on_some_inputs_is_the_worst() {
    needs!("gcc");
    let desk = array_program(20000, "if (n > 1000) abort()");
    let ran = desk.judge("worst sol.c --shape shape --seed 1 --max-time 1 --save found --json -");
    assert_eq!(ran.exits(1).json()["verdict"], "RTE");
    desk.run("found.in sol.c --allow-missing").cases_are("RTE");
}

#[test]
fn a_validator_frees_the_limits_of_what_samples_show_by_chance() {
    needs!("gcc");
    let desk = array_program(20000, "if (n > 1000 && a[0] > a[n - 1]) abort()");
    let input = r"The first line has $n$ ($1 \le n \le 20000$), and the next line $n$ integers $a_i$ ($1 \le a_i \le 10^9$).";
    desk.write(
        "t/statement.md",
        format!("# Input\n{input} It is guaranteed that fish fly.\n# Output\n"),
    );
    desk.pair("t/1", "6\n1 20 33 47 51 68\n", "0\n").c("any.c", "");
    let search = "worst t sol.c --seed 1 --max-time 1";
    desk.judge(search).exits(0).says("a is increasing");
    desk.judge(&format!("{search} --validator any.c")).exits(1).says("RTE");
}
