//! What `judge shrink` takes for a reference and for a valid input, and what it says.

use crate::support::{Desk, Ran, needs};

const READ: &str = r#"static int a[3000]; int n; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i);"#;

/// Prints the largest number. `wrong.c` overlooks those above 900.
pub(super) fn maximum(folder: &str, ending: &str) -> Desk {
    let desk = Desk::new();
    let large: Vec<_> = (0..2000).map(|place| (1 + place * 7919 % 997).to_string()).collect();
    for (name, input, answer) in [
        ("sample/1", "1\n1\n".into(), "1\n"),
        ("sample/2", "3\n4 9 4\n".into(), "9\n"),
        ("secret/large", format!("2000\n{}\n", large.join(" ")), "997\n"),
    ] {
        desk.write(&format!("{folder}/{name}.in"), input)
            .write(&format!("{folder}/{name}.{ending}"), answer);
    }
    for (name, most) in [("right.c", 9999), ("wrong.c", 900)] {
        desk.c(name, &format!(r#"{READ} int m = 0; while (n--) if (a[n] > m && a[n] <= {most}) m = a[n]; printf("%d\n", m);"#));
    }
    desk
}

fn line<'a>(ran: &'a Ran, start: &str) -> &'a str {
    ran.stdout
        .lines()
        .find_map(|line| line.strip_prefix(start))
        .unwrap_or_else(|| panic!("{}", ran.all()))
}

#[test]
fn a_package_needs_only_the_command_that_run_suggests() {
    needs!("gcc", "python3");
    let desk = maximum("p/data", "ans");
    desk.write("p/problem.yaml", "name: Maximum\n")
        .write("p/submissions/accepted/right.c", desk.read("right.c"));
    desk.write("p/submissions/accepted/a_mistaken.c", desk.read("wrong.c"));
    let validator =
        "n = int(input())\nexit(42 if n == len(input().split()) and n != 2 and n > 0 else 43)\n";
    desk.write("p/input_validators/v.py", validator);
    let run = desk.judge("run p wrong.c -t 5").exits(1);
    let first = Ran::of(&mut desk.command(&format!("{} -j1 --save found", line(&run, "Shrink: "))));
    let first = first.exits(1).says("accepted submission right.c").omits("inferred");
    assert!(desk.read("found.in").starts_with("1\n9") && desk.read("found.in").len() == 6);
    let again = Ran::of(&mut desk.command(&format!("{} -j4", line(&first, "Repeat: ")))).exits(1);
    assert_eq!(
        again.stdout.split_once("Failed on").unwrap().0,
        first.stdout.split_once("Failed on").unwrap().0
    );
    desk.judge("shrink p right.c").exits(0).says("No failure in 3 cases");

    desk.write("p/input_validators/old.py", "print 'an old validator'\n");
    desk.judge("shrink p wrong.c").exits(1).says("old.py is not used").says("Not every validator");
    desk.remove("p/input_validators/v.py");
    desk.judge("shrink p wrong.c").exits(1).says("No validator").says("which was inferred");
    desk.remove("p/input_validators/old.py");
    desk.write("p/input_validators/v.py", "exit(42 if int(input()) < 9 else 43)\n");
    desk.judge("shrink p wrong.c").exits(2).says("large.in is refused by");
}

#[test]
fn a_wrong_answer_needs_a_reference_that_is_right() {
    needs!("gcc");
    let desk = maximum("t", "out");
    desk.judge("run t wrong.c").exits(1).omits("Shrink:");
    desk.judge("shrink t wrong.c").exits(2).says("gets WA on secret/large").says("--reference");
    desk.write("also.c", desk.read("wrong.c"));
    desk.judge("shrink t wrong.c --reference also.c")
        .exits(2)
        .says("the reference also.c gets WA on secret/large");
    desk.write(
        "brute.c",
        desk.read("right.c").replace("int m = 0;", "int m = 0; if (n > 20 || n < 2) abort();"),
    );
    desk.judge("shrink wrong.c --reference brute.c --save found").exits(1).says("1 <= n <= 2000");
    assert!(desk.read("found.in").starts_with("2\n") && desk.read("found.in").len() == 8);
    desk.write("bad.c", "no C").judge("shrink t bad.c").exits(1).says("CE");
}

#[test]
fn a_crash_needs_no_reference_and_stays_the_same_crash() {
    needs!("gcc");
    let desk = maximum("t", "out");
    let crashing = "int m = 0; if (n > 6) raise(SIGSEGV); if (n > 3) raise(SIGFPE);";
    desk.write("crash.c", desk.read("right.c").replace("int m = 0;", crashing));
    desk.judge("run t crash.c")
        .exits(1)
        .says("Shrink: judge shrink t crash.c --filter secret/large");
    desk.judge("shrink t crash.c --save found").exits(1).says("SIGSEGV");
    assert_eq!(desk.read("found.in"), "7\n1 1 1 1 1 1 1\n");
    assert!(!desk.path("found.out").exists());
}

#[test]
fn a_finding_is_diagnosed() {
    needs!("gcc");
    let desk = maximum("t", "out");
    desk.write(
        "over.c",
        desk.read("right.c").replace("m = a[n];", "m = a[n] * 3000000 / (3000000 + n / 9999);"),
    );
    desk.judge("shrink t over.c --reference right.c --diagnose")
        .exits(1)
        .says("Diagnosis")
        .says("overflow");
}

#[test]
fn a_timeout_is_not_shrunk() {
    needs!("gcc");
    let desk = maximum("t", "out");
    desk.write(
        "slow.c",
        desk.read("right.c").replace("int m = 0;", "int m = 0; while (n > 9 && clock() < 9e6);"),
    );
    desk.judge("run t slow.c -t 0.2").exits(1).omits("Shrink:");
    desk.judge("shrink t slow.c -t 0.2 --reference right.c")
        .exits(1)
        .says("Shrinking does not apply to TLE");
}

#[test]
fn a_checker_alone_will_do_unless_it_reads_the_answer() {
    needs!("gcc");
    let desk = maximum("t", "out");
    let said = r#"int said = -1; fscanf(fopen(argv[2], "r"), "%d", &said);"#;
    desk.c(
        "alone.c",
        &format!(
            r#"freopen(argv[1], "r", stdin); {READ} {said} while (n--) if (a[n] > said) return 1;"#
        ),
    );
    desk.judge("shrink t wrong.c --checker alone.c --save found").exits(1);
    assert_eq!(desk.read("found.in").len(), 6);
    desk.c("reading.c", &format!(r#"{said} int right = 0; fscanf(fopen(argv[3], "r"), "%d", &right); return said != right;"#));
    desk.judge("shrink t wrong.c --checker reading.c").exits(2).says("--reference");
}

#[test]
fn an_interactive_problem_is_shrunk() {
    needs!("gcc");
    let desk = maximum("t", "out");
    let ask = r#"FILE *in = fopen(argv[1], "r"); int n, a, m = 0, said; fscanf(in, "%d", &n); printf("%d\n", n);
        while (n--) { fscanf(in, "%d", &a); printf("%d\n", a); if (a > m) m = a; }
        fflush(stdout); if (scanf("%d", &said) != 1 || said != m) return 1;"#;
    desk.c(
        "reading.c",
        &format!(r#"{ask} if (fscanf(fopen(argv[3], "r"), "%d", &m) != 1) return 1;"#),
    );
    desk.judge("shrink t wrong.c --interactor reading.c").exits(2).says("without its answer file");
    desk.c("ask.c", ask).judge("shrink t wrong.c --interactor ask.c --save found").exits(1);
    assert_eq!(desk.read("found.in").len(), 6);
}

#[test]
fn without_a_shape_lines_and_tokens_go_under_the_validator() {
    needs!("gcc");
    let desk = Desk::new();
    for (case, length) in [(1, 3), (2, 9), (3, 200)] {
        let line = |place: usize| {
            (0..1 + place * place % 7)
                .map(|at| format!("{}{}", ["", "w"][(place + at) % 3 / 2], place + at))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let lines: Vec<_> =
            (case..length).map(line).chain((case == 3).then(|| "2 bad 2".into())).collect();
        desk.pair(&format!("t/{case}"), format!("{}\n{}\n", 1000 + case, lines.join("\n")), "");
    }
    desk.c("crash.c", r#"for (char w[9]; scanf("%8s", w) == 1;) if (!strcmp(w, "bad")) abort();"#);
    desk.judge("shape t").exits(2).says("no shape explains");
    desk.judge("run t crash.c").exits(1).omits("Shrink:");
    desk.judge("shrink t crash.c").exits(2).says("--validator");
    desk.script("valid", "read first; [ \"$first\" -gt 1000 ]");
    desk.judge("shrink t crash.c --validator valid --save found").exits(1);
    assert_eq!(desk.read("found.in"), "1003\nbad\n");
}

#[test]
fn an_interrupt_leaves_the_best_so_far() {
    let desk = maximum("t", "out");
    // It fails from 100 numbers on. On the second such input below the case, it interrupts judge.
    let here = desk.path("").display().to_string();
    let body = format!(
        "read n; [ $n -lt 100 ] && exit; [ $n = 2000 ] && exit 3; cd '{here}'
        [ -e first ] && kill -INT $(cat judge.pid) && sleep 60
        echo $n > first; exit 3"
    );
    desk.script("crash", &body);
    let shrink = format!("shrink t -c '{here}/crash' --filter secret/large -j1 --save found");
    desk.shell(&format!("echo $$ > judge.pid; exec \"$JUDGE\" {shrink}"))
        .exits(130)
        .says("reduced from")
        .says("cut short");
    assert!(desk.read("found.in").starts_with(&desk.read("first")));
}

#[test]
fn the_time_for_shrinking_covers_inference() {
    let desk = Desk::new();
    // No machine infers the shape of a megabyte within the shortest time.
    let edges: String = (2..=100_000).map(|vertex| format!("{} {vertex}\n", vertex / 2)).collect();
    desk.pair("t/tree", format!("100000\n{edges}"), "").script("crash", "exit 3");
    desk.judge_with(&[("JUDGE_LOG", "debug")], "shrink t crash --shrink-time 0.001 --save found")
        .exits(1)
        .says("the shape of 2 inputs: None")
        .says("cut short");
    assert!(desk.read("found.in") == desk.read("t/tree.in"));
}

#[test]
fn a_bare_folder_may_have_accepted_submissions() {
    needs!("gcc");
    let desk = maximum("t", "out");
    desk.judge("shrink t wrong.c").exits(2).says("submissions/accepted");
    desk.write("t/submissions/accepted/right.c", desk.read("right.c"));
    desk.judge("shrink t wrong.c").exits(1).says("accepted submission right.c");
    desk.write("t/submissions/accepted/wrong.c", desk.read("wrong.c"));
    desk.judge("verify t").exits(1).says("accepted/wrong.c");
}
