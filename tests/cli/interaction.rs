//! Interactive problems, and the precedence of their verdicts.

use crate::support::{Desk, needs};

/// Answers guesses at the number in the input. It allows ten, and ends on anything else.
fn guessing_desk(accept: i32, reject: i32) -> Desk {
    let desk = Desk::new();
    desk.write("t/1.in", "700\n").c(
        "jury.c",
        &format!(
            r#"int secret, guess; fscanf(fopen(argv[1], "r"), "%d", &secret); setbuf(stdout, 0);
        for (int i = 0; i < 10 && scanf("%d", &guess) == 1 && guess > 0; i++) {{
            puts(guess < secret ? "higher" : guess > secret ? "lower" : "yes");
            if (guess == secret) return {accept};
        }}
        puts("no"); usleep(2000); fputs("not found", stderr); return {reject};"#
        ),
    );
    desk
}

const SEARCH: &str = r#"setbuf(stdout, 0); char reply[9] = "";
    for (int low = 1, high = 1000; *reply != 'y';) {
        int guess = (low + high) / 2; printf("%d\n", guess); scanf("%8s", reply);
        if (*reply == 'h') low = guess + 1; else high = guess - 1;
    }"#;

#[test]
fn a_dialogue_is_judged_under_both_protocols_and_its_end_is_shown() {
    needs!("gcc");
    for (protocol, accept, reject) in [("testlib", 0, 1), ("icpc", 42, 43)] {
        let desk = guessing_desk(accept, reject);
        desk.c("good.c", SEARCH).c(
            "linear.c",
            r#"for (int i = 1; i < 12; i++) { printf("%d\n", i); fflush(stdout); scanf("%*s"); }"#,
        );
        let ran = desk
            .run(&format!("t good.c linear.c --interactor jury.c --protocol {protocol}"))
            .exits(1)
            .runs_are("AC WA");
        ran.says("not found").says("submission: 10\n").says("interactor: higher\n");
    }
}

#[test]
fn each_way_to_fail_gets_its_verdict() {
    needs!("gcc");
    let desk = guessing_desk(0, 1);
    for (body, verdict) in [
        ("abort();".to_owned(), "RTE"),
        ("".to_owned(), "WA"),
        ("for (;;) {}".to_owned(), "TLE"),
        (r#"puts("500"); getchar();"#.to_owned(), "TLE"),
        (format!("{SEARCH} return 1;"), "RTE"),
        (format!("{SEARCH} for (;;) {{}}"), "TLE"),
        (r#"for (int i = 0; i < 1000000; i++) puts("5");"#.to_owned(), "WA"),
    ] {
        desk.c("a.c", &body).run("t a.c --interactor jury.c -t 0.2").cases_are(verdict);
    }
}

#[test]
fn a_rejection_outranks_what_follows_it_in_a_hundred_runs() {
    needs!("gcc");
    let desk = guessing_desk(0, 1);
    for number in 2..=100 {
        desk.write(&format!("t/{number}.in"), "700\n");
    }
    for after in ["abort();", "getchar(); abort();", "for (;;) {}"] {
        desk.c("a.c", &format!("puts(\"0\"); fflush(stdout); {after}"));
        desk.run("t a.c --interactor jury.c -j8").cases_are(&["WA"; 100].join(" "));
    }
}

#[test]
fn a_program_that_never_reads_the_replies_is_at_fault() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write("t/1.in", "").c("jury.c", r#"for (int i = 0; i < 2000000; i++) puts("reply"); fflush(stdout); return getchar() != 'k';"#);
    desk.c("sleeps.c", "sleep(50);").c("leaves.c", "");
    desk.run("t sleeps.c leaves.c --interactor jury.c -t 0.2").runs_are("TLE WA");
}

#[test]
fn a_slow_interactor_costs_the_program_nothing_and_a_broken_one_is_a_judge_error() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write("t/1.in", "").c("a.c", "getchar();");
    // The limits-only backend cannot see whom a program waits for.
    if cfg!(confines) {
        desk.c("slow.c", &format!("{} puts(\"go\");", crate::limits::burn(1.6)))
            .run("t a.c --interactor slow.c -t 0.1")
            .exits(0);
    }
    desk.c("broken.c", "abort();").run("t a.c --interactor broken.c").exits(2).cases_are("JE");
}

#[test]
fn a_testlib_interactors_output_file_is_checked() {
    needs!("gcc");
    let desk = Desk::with_sum();
    desk.c(
        "jury.c",
        r#"int said; scanf("%d", &said); fprintf(fopen(argv[2], "w"), "%d\n", said);"#,
    );
    desk.c("right.c", "puts(\"3\");").c("wrong.c", "puts(\"4\");");
    desk.run("t right.c wrong.c --interactor jury.c").runs_are("AC WA");
    desk.c(
        "copies.c",
        r#"FILE *notes = fopen(argv[2], "w"); for (int c; (c = getchar()) > 0;) fputc(c, notes);"#,
    );
    desk.c("silent.c", "").run("t silent.c --interactor copies.c").runs_are("WA");
    desk.c("four.c", "return fgetc(fopen(argv[2], \"r\")) != '4';");
    desk.run("t right.c wrong.c --interactor jury.c --checker four.c").runs_are("WA AC");
}

#[test]
fn a_deadlock_is_a_timeout_even_if_the_interactor_then_trips_over_the_end_of_input() {
    needs!("gcc", "python3");
    let desk = Desk::new();
    desk.write("t/1.in", "").write("jury.py", "input()").c("a.c", "getchar();");
    desk.run("t a.c --interactor jury.py -t 0.1").cases_are("TLE");
    desk.run("t a.c --interactor jury.py -t 0.1 --protocol icpc")
        .cases_are("JE")
        .says("after the submission's TLE");
}

#[test]
#[cfg(confines)]
fn either_side_may_close_its_output_and_wait() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write("t/1.in", "").c("closes.c", "puts(\"a\"); fclose(stdout); return getchar() != 'b';");
    desk.c("drains.c", "while (getchar() != EOF) {} puts(\"b\");");
    desk.run("t drains.c --interactor closes.c").exits(0);
    desk.run("t closes.c --interactor drains.c").exits(0);
}

#[test]
fn a_submission_that_does_not_flush_is_told_so() {
    needs!("gcc");
    let desk = Desk::new();
    desk.write("t/1.in", "")
        .c("jury.c", "return getchar() != 'a';")
        .c("a.c", r#"puts("a"); getchar();"#);
    desk.run("t a.c --interactor jury.c -t 0.2").cases_are("TLE").says("flush the output");
}
