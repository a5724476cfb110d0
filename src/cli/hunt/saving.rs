//! `--save`: a finding as a case.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::files;
use crate::model::text;
use crate::stress::Failure;

#[derive(Args)]
pub(super) struct SaveFlags {
    /// Write the failing case as PATH.in and PATH.out
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    /// Let --save replace files
    #[arg(long, requires = "save")]
    force: bool,
}

impl SaveFlags {
    /// The input file and the answer file of `--save`, checked before any time is spent.
    pub(super) fn paths(&self) -> Result<Option<[PathBuf; 2]>> {
        let Some(path) = &self.save else { return Ok(None) };
        ensure!(
            !path.as_os_str().as_encoded_bytes().ends_with(b"/"),
            "--save {}: expected a case's name, not a directory",
            path.display()
        );
        let stem = if path.extension().is_some_and(|ending| ending == "in") {
            path.with_extension("")
        } else {
            path.clone()
        };
        let paths = [".in", ".out"].map(|ending| {
            PathBuf::from([stem.as_os_str(), ending.as_ref()].join(std::ffi::OsStr::new("")))
        });
        for path in &paths {
            ensure!(
                self.force || path.symlink_metadata().is_err(),
                "{} exists; --force replaces it",
                path.display()
            );
            // The folders that are still to be made start in one that exists.
            let first_new = path
                .ancestors()
                .take_while(|above| !above.as_os_str().is_empty() && !above.exists())
                .last();
            files::check_writable(first_new.unwrap_or(path))?;
        }
        Ok(Some(paths))
    }

    /// Returns a line for each file.
    pub(super) fn save(&self, failure: &Failure, paths: Option<&[PathBuf; 2]>) -> Result<String> {
        let save = if self.force { files::replace } else { files::create };
        let contents = [Some(&failure.input), failure.answer.as_ref()].into_iter().flatten();
        let mut lines = String::new();
        for (path, content) in paths.into_iter().flatten().zip(contents) {
            save(path, content)?;
            lines += &format!("Saved {}\n", text::visible(text::path(path)));
        }
        Ok(lines)
    }
}
