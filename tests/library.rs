//! The public API, in an executable that knows nothing of launchers.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use judge::{Config, Engine, Error, Problem, SandboxMode, Source, Verdict};
use rayon::prelude::*;

const ADDS: &str =
    "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }";

fn config() -> Config {
    let mut config = Config::default();
    config.jobs = 2;
    config.sandbox = SandboxMode::Partial;
    config.cache = Some(format!("{}/judge", env!("CARGO_TARGET_TMPDIR")).into());
    config.languages = None;
    config
}

fn engine() -> Engine {
    Engine::new(config()).unwrap()
}

fn sums() -> Problem {
    Problem::new([("1 2", "3"), ("2 2\r\n", "4\r\n")]).unwrap()
}

#[test]
fn a_source_in_memory_gets_a_verdict_for_each_case_in_memory() {
    let engine = engine();
    let judge = |code: &str| engine.judge(&sums(), &Source::text("c", code)).unwrap();
    assert_eq!(judge(ADDS).verdict, Verdict::Ac);

    let wrong = judge(&ADDS.replace("a + b", "a * b"));
    let cases: Vec<_> = wrong.cases.iter().map(|case| (&*case.name, case.verdict)).collect();
    assert_eq!((wrong.verdict, cases), (Verdict::Wa, vec![("1", Verdict::Wa), ("2", Verdict::Ac)]));
    assert!(wrong.cases[0].message.as_ref().unwrap().contains("expected 3, got 2"));

    let broken = judge("int main() { oops; }");
    assert_eq!(broken.verdict, Verdict::Ce);
    assert!(broken.compile_error.unwrap().contains("oops"));
}

#[test]
fn settings_are_the_keys_of_a_manifest() {
    let (engine, adds) = (engine(), Source::text("c", ADDS));
    for (settings, verdict) in [("", Verdict::Wa), ("tolerance = 0.01", Verdict::Ac)] {
        let problem = Problem::with_settings([("1 2", "3.001")], settings).unwrap();
        assert_eq!(engine.judge(&problem, &adds).unwrap().verdict, verdict);
    }
}

#[test]
fn a_problem_in_files_has_its_scores_and_its_validator() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "validator = 'valid.c'\n[[group]]\nname = 'all'\npoints = 70\ncases = ['*']";
    let refuses_zero = "#include <stdio.h>\nint main() { return getchar() == '0'; }";
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    for (name, text) in
        [("problem.toml", manifest), ("valid.c", refuses_zero), ("1.in", "1 2"), ("1.out", "3")]
    {
        write(name, text);
    }
    let judge = |problem: &Problem| engine().judge(problem, &Source::text("c", ADDS)).unwrap();
    let problem = Problem::open(folder.path()).unwrap();
    assert_eq!(judge(&problem).score, Some(70.0));
    write("1.in", "0 3");
    let run = judge(&problem);
    assert_eq!((run.verdict, run.score), (Verdict::Je, None));
}

#[test]
fn errors_can_be_told_apart() {
    let none: [(&str, &str); 0] = [];
    for problem in [
        Problem::new(none),
        Problem::open("no/such/problem"),
        Problem::with_settings([("", "")], "time-limt = 1"),
        Problem::with_settings([("", "")], "validator = 'v.py'"),
    ] {
        assert!(matches!(problem, Err(Error::Problem(_))));
    }
    let judge = |source| engine().judge(&sums(), &source);
    assert!(matches!(judge(Source::text("klingon", "")), Err(Error::Toolchain(_))));
    assert!(matches!(judge(Source::file("absent.c")), Err(Error::Build(_))));
    let mut idle = config();
    idle.jobs = 0;
    assert!(matches!(Engine::new(idle), Err(Error::Config(_))));
}

#[test]
fn a_result_arrives_while_the_next_job_is_still_awaited() {
    let (sender, jobs) = mpsc::channel();
    let job = |number| (number, sums(), Source::text("c", ADDS));
    sender.send(job(1)).unwrap();
    let (mut sender, mut verdicts) = (Some(sender), Vec::new());
    engine().judge_all(jobs, |number, run| {
        verdicts.push(run.unwrap().verdict);
        match number {
            3 => sender = None,
            _ => sender.as_ref().unwrap().send(job(number + 1)).unwrap(),
        }
    });
    assert_eq!(verdicts, [Verdict::Ac; 3]);
}

#[test]
fn jobs_are_taken_only_as_there_is_room_for_them() {
    let (taken, mut finished) = (AtomicUsize::new(0), 0);
    let jobs = (0..40).map(|number| {
        taken.fetch_add(1, Relaxed);
        let language = if number == 7 { "klingon" } else { "c" };
        (number, sums(), Source::text(language, ADDS))
    });
    engine().judge_all(jobs, |number, run| {
        assert_eq!(run.is_err(), number == 7);
        assert!(taken.load(Relaxed) <= finished + config().jobs);
        finished += 1;
    });
    assert_eq!(finished, 40);
}

#[test]
fn the_workers_of_another_pool_may_share_an_engine_and_a_problem() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("1.in"), "1 2").unwrap();
    std::fs::write(folder.path().join("1.out"), "3").unwrap();
    let (engine, problem) = (engine(), Problem::open(folder.path()).unwrap());
    let judge = |_| engine.judge(&problem, &Source::text("c", ADDS)).unwrap().verdict;
    let verdicts: Vec<_> = (0..16).into_par_iter().map(judge).collect();
    assert_eq!(verdicts, [Verdict::Ac; 16]);
}
