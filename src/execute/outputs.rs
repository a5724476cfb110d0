//! A submission that is its outputs: a file, a folder or a zip.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::files;
use crate::problem::{self, Case};

pub(crate) struct Outputs {
    root: PathBuf,
    /// Below `root`.
    names: Vec<PathBuf>,
    /// It is one file, which is named after none of the cases.
    is_for_every_case: bool,
    _unpacked: Option<TempDir>,
}

fn last_number(name: &str) -> Option<u64> {
    name.split(|c: char| !c.is_ascii_digit()).rfind(|digits| !digits.is_empty())?.parse().ok()
}

/// How well a file's name says that it is for a case. Lower is better.
fn distance(file: &Path, case: &str) -> Option<usize> {
    let (bare, own) = (file.with_extension(""), Path::new(case).file_name()?.to_str()?);
    let stem = bare.file_name()?.to_str()?;
    let is_in_other_group = bare.iter().any(|part| {
        ["sample", "secret"].iter().any(|group| part == *group && !case.starts_with(group))
    });
    let is_numbered_alike = stem.to_lowercase().contains("out")
        && last_number(stem).is_some_and(|number| Some(number) == last_number(own));
    let is_output = !is_in_other_group
        && file.extension().is_none_or(|extension| extension != "in")
        && !stem.starts_with("input");
    [bare.ends_with(case), stem == own, is_numbered_alike]
        .iter()
        .position(|&holds| holds && is_output)
}

impl Outputs {
    pub(crate) fn open(path: &Path, cases: &[Case]) -> Result<Self> {
        let unpacked =
            problem::is_archive(path).then(|| problem::unpack_whole(path)).transpose()?;
        let (root, mut names) =
            match unpacked.as_ref().map(TempDir::path).or(path.is_dir().then_some(path)) {
                Some(folder) => (folder.to_owned(), files::files_below(folder)?),
                None => (
                    path.parent().unwrap_or(path).to_owned(),
                    vec![path.file_name().unwrap_or_default().into()],
                ),
            };
        if path.is_dir() || unpacked.is_some() {
            // A link to an answer is no output.
            let real_root = root.canonicalize()?;
            names.retain(|name| {
                root.join(name).canonicalize().is_ok_and(|real| real.starts_with(&real_root))
            });
        }
        let is_for_every_case = matches!(&names[..], [only] if cases.iter().all(|case| distance(only, &case.name).is_none()));
        Ok(Self { root, names, is_for_every_case, _unpacked: unpacked })
    }

    pub(super) fn for_case(&self, case: &str) -> Option<PathBuf> {
        let named = self.names.iter().filter_map(|name| Some((distance(name, case)?, name))).min();
        let name = named
            .map(|(_, name)| name)
            .or(self.names.first().filter(|_| self.is_for_every_case))?;
        Some(self.root.join(name))
    }
}
