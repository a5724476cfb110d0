//! The `--json` of a command whose result is no report of runs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::seal::{Kind, Place};
use super::{Format, is_stdout};
use crate::console::Stream;
use crate::files;

/// Like a report, it replaces only an empty file or an unedited one of its kind.
pub(crate) struct ResultFile {
    path: PathBuf,
    kind: Kind,
}

impl ResultFile {
    /// Checks the path now, before any time is spent. `kind` is part of the seal, so it never changes.
    pub(crate) fn new(path: &Path, kind: &'static str) -> Result<Self> {
        let file = Self { path: path.into(), kind: Kind { name: kind, place: Place::WhiteSpace } };
        if !file.is_stream() {
            files::check_writable(path)?;
            file.kind.check(path, false)?;
        }
        Ok(file)
    }

    fn is_stream(&self) -> bool {
        is_stdout(&self.path) || files::is_stream(&self.path)
    }

    pub(crate) fn stream_for_people(&self) -> Stream {
        if is_stdout(&self.path) { Stream::Err } else { Stream::Out }
    }

    pub(crate) fn write(&self, result: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string_pretty(result)? + "\n";
        if self.is_stream() {
            return Format::Json.send(&json, &self.path);
        }
        // The file may have changed while the command ran.
        self.kind.check(&self.path, false)?;
        self.kind.write(&self.path, |out| Ok(out.write_all(json.as_bytes())?))
    }
}
