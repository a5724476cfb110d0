//! The paths of files that lie around a source.

use std::path::{Component, Path, PathBuf};

/// How many folders up an import may reach.
pub(super) const HIGHEST: usize = 8;

/// `path` without `.`, and with `..` only at its start.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    let mut kept = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if kept.file_name().is_some() => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    kept
}

/// How many folders above its start a normalised path reaches.
pub(super) fn height(path: &Path) -> usize {
    path.components().take_while(|part| *part == Component::ParentDir).count()
}

pub(crate) fn real_folder(folder: &Path) -> PathBuf {
    Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.to_owned())
}
