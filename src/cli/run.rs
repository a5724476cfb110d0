//! `judge run`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::Args;
use globset::Glob;

use super::flags::{MachineFlags, ProblemFlags, ReportFlags};
use super::judging::{Judging, Subject};
use super::paths;
use crate::console;
use crate::model::{Shard, Status, text};
use crate::problem::Problem;
use crate::program::{Languages, Program};
use crate::report::baseline::Baseline;
use crate::run::{Session, entries};
use crate::sandbox::Mode;

pub(crate) const EXAMPLES: &str = "Examples:
  judge run problems/triangles             a built-in solver
  judge run problems/tetris sol.cpp        a submission
  judge run some-folder-of-pairs sol.py    no configuration needed
  judge run problems -s entries/           a contest, with standings";

#[derive(Args)]
pub(crate) struct Arguments {
    /// Problems, ICPC packages, folders of pairs or input files; and sources to judge on them
    #[arg(value_name = "TARGET|SOURCE")]
    paths: Vec<PathBuf>,
    /// A submission, or a directory that means every source file below it
    #[arg(short, long, value_name = "PATH")]
    submission: Vec<PathBuf>,
    /// Your own command, split as a shell would; limited, not confined
    #[arg(short, long, value_name = "CMD")]
    command: Option<String>,
    /// Only the cases whose names match
    #[arg(long, value_name = "GLOB")]
    filter: Vec<Glob>,
    /// Stop each submission at its first failure in case order
    #[arg(long)]
    fail_fast: bool,
    /// Run part K (from 1) of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(crate) fn own_command(command: &str, mode: Mode, languages: &Languages) -> Result<Program> {
    ensure!(
        mode != Mode::Required,
        "--sandbox required, but a command given with -c is not confined; give its source instead"
    );
    Program::from_command(command, languages)
}

fn warn_of_orphans(problem: &Problem) {
    let names: Vec<_> = problem
        .orphans
        .iter()
        .map(|path| text::visible(path.as_os_str().as_encoded_bytes()))
        .collect();
    if !names.is_empty() {
        console::warn(&format!(
            "{} without an input: {}",
            text::count(names.len(), "answer"),
            text::some_of(&names, 10)
        ));
    }
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Status> {
    let started = Instant::now();
    let mut languages = Languages::load()?;
    let (targets, programs) = paths::split(&arguments.paths, &languages);

    let baseline = arguments.reports.baseline.as_deref().map(Baseline::read).transpose()?;
    let selection = arguments.problem.selection(&arguments.filter);
    let (problems, sandbox) = arguments.machine.load(&targets, &selection)?;
    for problem in &problems {
        warn_of_orphans(problem);
        languages = languages.for_problem(&problem.build)?;
    }

    let outputs = arguments.reports.outputs(&languages, &problems, &[])?;
    let session = Session::new(&sandbox);
    let found = entries::find(&programs, &arguments.submission, &problems, &languages, &session)?;
    let mut subjects: Vec<_> =
        found.matched.into_iter().map(|entry| (entry.problem, Subject::Source(entry))).collect();
    if let Some(command) = &arguments.command {
        let program = own_command(command, arguments.machine.sandbox, &languages)?;
        subjects.extend(
            (0..problems.len()).map(|at| (at, Subject::Command(Box::new(program.clone())))),
        );
    } else if programs.is_empty() && arguments.submission.is_empty() {
        if problems.iter().all(|problem| problem.solver.is_none()) {
            let hint = if problems[0].package.is_some() {
                "; `judge verify` judges a package's own submissions"
            } else {
                ""
            };
            bail!(
                "nothing to judge on {}: give a source file, --command or --solver{hint}",
                problems[0].target.display()
            );
        }
        subjects.extend((0..problems.len()).map(|at| (at, Subject::Builtin)));
    }
    subjects.retain(|(at, _)| !problems[*at].cases.is_empty() || problems[*at].refusal.is_some());
    subjects.sort_by_key(|(at, _)| *at);
    for (at, problem) in
        problems.iter().enumerate().filter(|(_, problem)| targets.contains(&problem.target))
    {
        if !problem.cases.is_empty() && subjects.iter().all(|(judged, _)| *judged != at) {
            console::warn(&format!(
                "nothing is judged on {}: no source's path names it",
                problem.name
            ));
        }
    }
    ensure!(
        !subjects.is_empty() || !found.unmatched.is_empty(),
        "the filter matches no case of a problem that has a submission"
    );

    let judging = Judging {
        session: &session,
        problems: &problems,
        subjects: &subjects,
        rivals: &found.rivals,
        shard: arguments.shard,
        fail_fast: arguments.fail_fast,
        baseline: baseline.as_ref(),
        flags: [arguments.problem.words(), arguments.machine.words()].concat(),
    };
    let mut report = judging.report()?;

    let names = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
    (report.unmatched, report.ignored) = (names(&found.unmatched), names(&found.ignored));
    if let Some(baseline) = baseline {
        baseline.mark(&mut report, selection.name_filter()?);
    }
    report.elapsed_ms = Some(started.elapsed().as_micros() as f64 / 1e3);
    Ok(outputs.deliver(report))
}
