//! `judge shrink`.

use anyhow::Result;
use clap::Args;
use globset::Glob;

use super::{Invocation, Kind, SharedFlags, Subject};
use crate::cli::flags::{AnswerFlags, Given};
use crate::cli::problem_flags::MissingFlag;
use crate::model::{Cancel, Status};
use crate::problem::Selection;
use crate::search;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Look for the failure only among the cases whose names match
    #[arg(long, value_name = "GLOB")]
    filter: Vec<Glob>,
    /// For the generated inputs that are tried if the case stays large
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    missing: MissingFlag,
}

pub(crate) fn execute(arguments: &Arguments, given: Given, cancel: &Cancel) -> Result<Status> {
    let Arguments { subject, filter, seed, answers, shared, missing } = arguments;
    let flags = answers.over(missing.over(shared.settings()))?;
    let selection = Selection { flags, filters: filter.clone(), ..Selection::default() };
    Invocation { given, subject, flags: shared, selection, seed: *seed, kind: Kind::Shrink }
        .execute(cancel, search::shrink_case)
}
