//! Makes one report of saved ones.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::record::baseline::Baseline;
use crate::record::{self, Report};

pub(crate) fn merge(files: &[PathBuf], baseline: Option<&Path>) -> Result<Report> {
    let parts = files.iter().map(|path| Ok((path.clone(), record::read(path)?)));
    let mut whole = record::merge(parts.collect::<Result<_>>()?)?;
    if let Some(path) = baseline {
        Baseline::read(path)?.mark(&mut whole, |_| true);
    }
    Ok(whole)
}
