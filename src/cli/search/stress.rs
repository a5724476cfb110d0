//! `judge stress`.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::{Invocation, SharedFlags, Subject};
use crate::cli::flags::{JuryFlags, Repeatable};
use crate::cli::values;
use crate::model::{Cancel, Status};
use crate::search::{self, Bounds};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Makes the search repeatable [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    bounds: Repeatable<BoundFlags>,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    jury: Repeatable<JuryFlags>,
}

#[derive(Args)]
struct BoundFlags {
    /// How long to search
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = values::seconds)]
    max_time: Duration,
    /// Try at most this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_inputs: Option<u64>,
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let Arguments { subject, bounds, shared, jury, .. } = arguments;
    let seed = arguments.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000);
    let invocation = Invocation {
        name: "stress",
        subject,
        flags: shared,
        words: [&jury.words[..], &bounds.words, &["--seed".into(), seed.to_string()]].concat(),
        selection: jury.flags.selection(shared.settings())?,
        seed,
        noun: "input",
    };
    let BoundFlags { max_time, max_inputs } = bounds.flags;
    let bounds = Bounds { inputs: max_inputs.unwrap_or(u64::MAX), time: max_time };
    invocation.execute(cancel, |request| search::stress(request, bounds))
}
