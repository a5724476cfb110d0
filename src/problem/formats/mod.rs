//! The formats that a problem may come in: one module each, and one line in [`FORMATS`].

mod icpc;
mod native;
mod package;
mod yaml;

use std::path::Path;

use anyhow::{Context, Result};
pub(crate) use native::MANIFEST;

use super::Spec;

/// If a directory has the manifests of several, the first is read.
const FORMATS: &[Format] = &[native::FORMAT, icpc::FORMAT];

struct Format {
    name: &'static str,
    /// Any of these files marks a directory as a problem.
    manifests: &'static [&'static str],
    open: fn(&Path) -> Result<Spec>,
}

fn detect(directory: &Path) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.manifests.iter().any(|name| directory.join(name).exists()))
}

pub(crate) fn is_problem(path: &Path) -> bool {
    detect(path).is_some()
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    FORMATS.iter().flat_map(|format| format.manifests).any(|known| name == *known)
}

pub(super) fn open(directory: &Path) -> Result<Spec> {
    let format =
        detect(directory).with_context(|| format!("{} has no manifest", directory.display()))?;
    log::debug!("{} is read as {}, for its manifest", directory.display(), format.name);
    (format.open)(directory)
}
