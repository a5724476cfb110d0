//! What loading a problem finds out besides its description.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::tidy;
use crate::model::{LeftOut, Reason, Warning};

#[derive(Default)]
pub(super) struct Notes {
    pub alias: Alias,
    pub warnings: Vec<Warning>,
    pub left_out: Vec<(PathBuf, Reason)>,
    /// Why it cannot be judged.
    pub refusal: Option<String>,
    /// Holds test data that came in an archive of its own.
    pub unpacked_data: Option<TempDir>,
}

impl Notes {
    pub(super) fn leave_out(&mut self, path: impl Into<PathBuf>, reason: Reason) {
        self.left_out.push((path.into(), reason));
    }
}

/// How the files of a problem are named to the user.
#[derive(Clone, Default)]
pub(super) enum Alias {
    #[default]
    None,
    /// A file below `copy` is named as if `archive` were a folder.
    Archive { copy: PathBuf, archive: PathBuf },
}

impl Alias {
    pub(super) fn of(&self, path: &Path) -> PathBuf {
        match self {
            Self::Archive { copy, archive } => path
                .strip_prefix(copy)
                .map_or(path.to_owned(), |inside| tidy(&archive.join(inside))),
            Self::None => path.to_owned(),
        }
    }

    pub(super) fn left_out(&self, (path, reason): (PathBuf, Reason)) -> LeftOut {
        LeftOut::new(&self.of(&path), reason)
    }
}
