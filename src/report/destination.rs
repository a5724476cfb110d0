//! Where a report or another result goes: a sealed file, a stream, or a CI step's summary.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::overwrite_guard::{Kind, Place};
use crate::console::{self, Stream};
use crate::files;

/// It replaces only an empty file or an unedited one of its kind.
pub(crate) struct ResultFile {
    path: PathBuf,
    kind: Kind,
    /// The command also reads it.
    is_read: bool,
}

impl ResultFile {
    /// For JSON that is no report of runs. `kind` is part of the seal, so it never changes.
    pub(crate) fn new(path: &Path, kind: &'static str) -> Result<Self> {
        Self::checked(path, Kind { name: kind, place: Place::WhiteSpace }, false)
    }

    /// For such a page.
    pub(crate) fn page(path: &Path, kind: &'static str) -> Result<Self> {
        Self::checked(path, Kind { name: kind, place: Place::Comment }, false)
    }

    /// Checks the path now, so that no work is lost to a typing error or an edited file.
    pub(super) fn checked(path: &Path, kind: Kind, is_read: bool) -> Result<Self> {
        let file = Self { path: path.into(), kind, is_read };
        if !file.is_stream() {
            files::check_writable(path)?;
            if !file.is_step_summary() {
                kind.check(path, is_read)?;
            }
        }
        Ok(file)
    }

    pub(super) fn is_stdout(&self) -> bool {
        self.path == Path::new("-") || self.path == Path::new("/dev/stdout")
    }

    /// Whether it is a pipe, a device or standard output, any of which may block.
    pub(super) fn is_stream(&self) -> bool {
        self.is_stdout() || files::is_stream(&self.path)
    }

    /// Every command of a step adds to the one summary.
    fn is_step_summary(&self) -> bool {
        std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| {
            files::real_path(summary.as_ref()) == files::real_path(&self.path)
        })
    }

    pub(crate) fn stream_for_people(&self) -> Stream {
        if self.is_stdout() { Stream::Err } else { Stream::Out }
    }

    pub(crate) fn write(&self, result: &impl Serialize) -> Result<()> {
        self.fill(serde_json::to_string_pretty(result)? + "\n")
    }

    pub(crate) fn fill(&self, text: String) -> Result<()> {
        let path = &self.path;
        if self.is_stdout() {
            // Standard output is often a CI log.
            let is_json = self.kind.place == Place::WhiteSpace;
            let text =
                if is_json { text.replace("##", "#\\u0023") } else { console::defused(&text) };
            console::write_out(std::io::stdout(), &text)
        } else if self.is_stream() || self.is_step_summary() {
            let has_text = !self.is_stream() && path.metadata().is_ok_and(|meta| meta.len() > 0);
            files::append(path, if has_text { format!("\n{text}") } else { text }.as_bytes())
        } else {
            // It may have been edited while the command ran.
            self.kind.check(path, self.is_read)?;
            self.kind.write(path, text.into())
        }
    }
}
