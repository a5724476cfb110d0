//! `judge report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::ReportFlags;
use crate::files::Saving;
use crate::model::Status;
use crate::record::baseline::Baseline;
use crate::record::{self};

#[derive(Args)]
pub(crate) struct Arguments {
    /// JSON reports: one, all the shards of a run, or those of separate runs
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Status> {
    let outputs = arguments.reports.outputs(&[], &arguments.files)?;
    let parts = arguments.files.iter().map(|path| Ok((path.clone(), record::read(path)?)));
    let mut whole = record::merge(parts.collect::<Result<_>>()?)?;
    if let Some(path) = &arguments.reports.baseline {
        Baseline::read(path)?.mark(&mut whole, |_| true);
    }
    Ok(outputs.deliver(whole, Saving::begin()))
}
