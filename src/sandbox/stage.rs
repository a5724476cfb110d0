//! A workspace's place for a script, from which one program after another is run.
//!
//! Their commands and what they may read are then equal, so one warm interpreter serves them all.

use std::ffi::OsString;
use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::files;

/// A script in memory. Its job knows it as the file [`Staged::NAME`] in [`Staged::FOLDER`].
#[derive(Clone, Debug)]
pub(crate) struct Staged(pub Arc<[u8]>);

pub(super) struct Stage {
    folder: PathBuf,
    /// It stays open, since a file that is emptied and closed is written to the disk at once.
    script: File,
    holds: Option<Staged>,
}

impl Staged {
    /// Stands for the stage of whichever workspace runs the job.
    pub(crate) const FOLDER: &str = "/judge-stage";
    pub(crate) const NAME: &str = "submission.py";
}

impl PartialEq for Staged {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn beside(scratch: &Path) -> PathBuf {
    [scratch.as_os_str(), "-stage".as_ref()].join("".as_ref()).into()
}

/// Removes a scratch directory and its stage.
pub(super) fn remove_with(scratch: &Path) {
    for folder in [&beside(scratch), scratch] {
        let _ = files::remove_directory(folder);
    }
}

impl Stage {
    pub(super) fn new(scratch: &Path) -> Result<Self> {
        let folder = beside(scratch);
        let made = DirBuilder::new().mode(0o700).create(&folder);
        let script = made.and_then(|()| File::create(folder.join(Staged::NAME)));
        let script = script.with_context(|| files::cannot_write(&folder))?;
        Ok(Self { folder, script, holds: None })
    }

    /// Puts the job's script in place, and makes the job's `paths` name it there.
    pub(super) fn take<'a>(
        &mut self,
        staged: Staged,
        paths: impl Iterator<Item = &'a mut OsString>,
    ) -> Result<()> {
        if self.holds.take().as_ref() != Some(&staged) {
            let written = self.script.write_all_at(&staged.0, 0);
            let written = written.and_then(|()| self.script.set_len(staged.0.len() as u64));
            written.with_context(|| files::cannot_write(&self.folder))?;
        }
        self.holds = Some(staged);
        for word in paths {
            if let Some(rest) = word.to_str().and_then(|word| word.strip_prefix(Staged::FOLDER)) {
                *word = OsString::from_iter([self.folder.as_os_str(), rest.as_ref()]);
            }
        }
        Ok(())
    }

    /// What a program has printed, as it would be from any other workspace.
    pub(super) fn without_own_path(&self, printed: &[u8]) -> Vec<u8> {
        printed.replace(self.folder.as_os_str().as_encoded_bytes(), Staged::FOLDER)
    }
}
