//! `judge stress`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::{Invocation, SharedFlags, Subject, random_seed};
use crate::cli::flags::{Given, JuryFlags};
use crate::cli::values;
use crate::commands::search::Among;
use crate::model::{Cancel, Status};
use crate::search::{Bounds, Focus};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Makes the search repeatable [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to search
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = values::seconds)]
    max_time: Duration,
    /// Try at most this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_inputs: Option<u64>,
    /// Try only inputs of this group, by its generator and under its rules
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    jury: JuryFlags,
}

pub(crate) fn execute(arguments: &Arguments, given: Given, cancel: &Cancel) -> Result<Status> {
    let Arguments { subject, seed, max_time, max_inputs, group, shared, jury } = arguments;
    let seed = seed.unwrap_or_else(random_seed);
    let selection = jury.selection(shared.settings())?;
    let focus = Focus {
        group: group.clone(),
        is_maker_given: selection.flags.generator.is_some() || selection.flags.shape.is_some(),
        arguments: selection.flags.generator_args.clone().map(|all| all.0),
    };
    let bounds = Bounds { inputs: max_inputs.unwrap_or(u64::MAX), time: *max_time };
    let among = Among::Generated(focus, bounds);
    Invocation { subject, flags: shared, selection, among, seed }.execute(given, cancel)
}
