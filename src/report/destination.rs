//! Where a report or another result goes: a sealed file, a stream, or a CI step's summary.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::seal::{Kind, Place};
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
        self.fill(|out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(result)?)?))
    }

    pub(super) fn fill(&self, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let path = &self.path;
        if !self.is_stream() && !self.is_step_summary() {
            // It may have been edited while the command ran.
            self.kind.check(path, self.is_read)?;
            return self.kind.write(path, content);
        }
        let has_text = !self.is_stream() && path.metadata().is_ok_and(|meta| meta.len() > 0);
        let mut bytes = if has_text { vec![b'\n'] } else { Vec::new() };
        content(&mut bytes)?;
        if !self.is_stdout() {
            return files::append(path, &bytes);
        }
        // Standard output is often a CI log.
        let text = String::from_utf8(bytes)?;
        let is_json = self.kind.place == Place::WhiteSpace;
        let text = if is_json { text.replace("##", "#\\u0023") } else { console::defused(&text) };
        let mut out = std::io::stdout().lock();
        files::unless_closed(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
            .context("cannot write to standard output")
    }
}
