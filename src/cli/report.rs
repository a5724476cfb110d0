//! `judge report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::ReportFlags;
use crate::commands::report;
use crate::files::Saving;
use crate::model::Status;

#[derive(Args)]
pub(super) struct Arguments {
    /// JSON reports: one, all the shards of a run, or those of separate runs
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(super) fn execute(arguments: &Arguments) -> Result<Status> {
    let outputs = arguments.reports.outputs(&[], &arguments.files)?;
    let whole = report::merge(&arguments.files, arguments.reports.baseline.as_deref())?;
    Ok(outputs.deliver(whole, Saving::begin()))
}
