//! `judge shrink`, and the line of `judge run` that suggests it.

use anyhow::Result;
use clap::Args;
use globset::Glob;

use super::{Hunt, SharedFlags, Subject};
use crate::cli::flags::{AnswerFlags, Repeatable};
use crate::model::{Cancel, Status};
use crate::problem::Selection;
use crate::report::Report;
use crate::run::{Plan, SourceCode, Submission};
use crate::stress;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    own: Repeatable<OwnFlags>,
    #[command(flatten)]
    shared: SharedFlags,
}

#[derive(Args)]
struct OwnFlags {
    /// Look for the failure only among the cases whose names match
    #[arg(long, value_name = "GLOB")]
    filter: Vec<Glob>,
    /// For the generated inputs that are tried if the case stays large
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    #[command(flatten)]
    answers: AnswerFlags,
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let Arguments { subject, own: Repeatable { flags: own, words }, shared } = arguments;
    let flags = own.answers.over(&shared.problem.flags)?;
    let hunt = Hunt {
        name: "shrink",
        subject,
        flags: shared,
        words: words.clone(),
        selection: Selection { flags, filters: own.filter.clone(), ..Selection::default() },
        seed: own.seed,
        noun: "case",
    };
    hunt.execute(cancel, stress::shrink_case)
}

/// Gives the first failing run the command that shrinks it, if it is someone's own and that would work.
pub(crate) fn suggest(report: &mut Report, plan: &Plan) {
    let mut runs = report.runs.iter_mut().zip(&plan.runs);
    let Some((run, planned)) = runs.find(|(run, _)| run.new_failures().next().is_some()) else {
        return;
    };
    let source = match &planned.submission {
        Submission::Source(SourceCode { path, original: None, .. }) => Some(path),
        Submission::Command(_) => None,
        _ => return,
    };
    let (problem, Some(place)) = (&plan.problems[planned.problem], run.case_to_shrink()) else {
        return;
    };
    let case = plan.share(problem).nth(place);
    if case.is_some_and(|(case, _)| {
        stress::can_shrink(problem, source, case, run.cases[place].verdict)
    }) {
        run.suggest_shrinking(place);
    }
}
