//! `judge shrink`.

use anyhow::Result;
use clap::Args;
use globset::Glob;

use super::{Invocation, SharedFlags, Subject};
use crate::cli::flags::{AnswerFlags, Repeatable};
use crate::cli::problem_flags::MissingFlag;
use crate::model::{Cancel, Status};
use crate::problem::Selection;
use crate::search;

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
    #[command(flatten)]
    missing: MissingFlag,
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let Arguments { subject, own: Repeatable { flags: own, words }, shared } = arguments;
    let flags = own.answers.over(own.missing.over(shared.settings()))?;
    let invocation = Invocation {
        name: "shrink",
        subject,
        flags: shared,
        words: words.clone(),
        selection: Selection { flags, filters: own.filter.clone(), ..Selection::default() },
        seed: own.seed,
        noun: "case",
    };
    invocation.execute(cancel, search::shrink_case)
}
