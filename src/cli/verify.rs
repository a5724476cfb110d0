//! `judge verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{MachineFlags, ReuseFlags, targets_or_default};
use super::problem_flags::ProblemFlags;
use crate::commands::verify::{self, Grade, Options};
use crate::console::{BAD, DOUBTFUL, GOOD, STRONG, Stream, paint};
use crate::model::{Cancel, Status, text};
use crate::problem::Selection;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Problems or packages [default: problems]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Run every submission on every case, even once its expectation is settled
    #[arg(long)]
    all_cases: bool,
    /// List every fault, and every case that catches a submission
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    reuse: ReuseFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let engine = arguments.machine.engine(cancel)?;
    arguments.reuse.apply_to(&engine);
    let selection = Selection { flags: arguments.problem.settings(), ..Selection::default() };
    let problems = engine.load(&targets_or_default(&arguments.targets), &selection)?;
    let options = Options { all_cases: arguments.all_cases, is_verbose: arguments.verbose };
    let mut grades = Vec::new();
    for problem in &problems {
        Stream::Out.print(&format!("{}\n", paint(STRONG, text::visible(&problem.name))))?;
        let findings = verify::check_problem(&engine, problem, &options);
        Stream::Out.print(&findings.text)?;
        cancel.check()?;
        grades.extend(findings.grades);
    }
    let status = grades.iter().map(|grade| grade.status()).max().unwrap_or(Status::Passed);
    let count = |wanted| grades.iter().filter(|&&grade| grade == wanted).count();
    let mut parts = vec![
        text::count(problems.len(), "problem"),
        format!("{} passed", text::count(count(Grade::Ok), "check")),
    ];
    for (grade, noun) in
        [(Grade::Fault, "fault"), (Grade::Error, "error"), (Grade::Warning, "warning")]
    {
        parts.extend((count(grade) > 0).then(|| text::count(count(grade), noun)));
    }
    parts.extend((count(Grade::Skipped) > 0).then(|| format!("{} skipped", count(Grade::Skipped))));
    let reused = engine.reused();
    parts.extend((reused > 0).then(|| format!("{} reused", text::count(reused, "result"))));
    let outcome = match status {
        Status::Passed if count(Grade::Ok) == 0 => paint(DOUBTFUL.bold(), "Nothing to check:"),
        Status::Passed => paint(GOOD.bold(), "No faults:"),
        Status::Failed => paint(BAD.bold(), "Not sound:"),
        _ => paint(BAD.bold(), "Not fully verified:"),
    };
    Stream::Out.print(&format!("{outcome} {}\n", parts.join(", ")))?;
    Ok(status)
}
