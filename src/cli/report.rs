//! `judge report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::ReportFlags;
use super::protected::Protected;
use crate::files::Saving;
use crate::model::Status;
use crate::program::Languages;
use crate::report::{self, baseline::Baseline};

#[derive(Args)]
pub(crate) struct Arguments {
    /// JSON reports: one, all the shards of a run, or those of separate runs
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Status> {
    let languages = &Languages::load()?;
    let protected =
        Protected { languages, problems: &[], named: Vec::new(), read: arguments.files.clone() };
    let outputs = arguments.reports.outputs(protected)?;
    let parts = arguments.files.iter().map(|path| Ok((path.clone(), report::read(path)?)));
    let mut whole = report::merge(parts.collect::<Result<_>>()?)?;
    if let Some(path) = &arguments.reports.baseline {
        Baseline::read(path)?.mark(&mut whole, |_| true);
    }
    Ok(outputs.deliver(whole, Saving::begin()))
}
