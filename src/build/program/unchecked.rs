//! Python programs that run at once, without a build.
//!
//! Their build would only check the syntax, which a run has shown to be right once it ends well or
//! prints a traceback.

use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;

use super::Program;
use crate::language::python;
use crate::model::Family;
use crate::sandbox::{Outcome, Staged};
use crate::source::Bundle;

/// The script of a program that needs neither other files nor a path of its own.
pub(in crate::build) fn script_of(bundle: &Bundle) -> Option<Staged> {
    let Bundle { language, files, .. } = bundle;
    let is_plain =
        language.family == Family::Python && !language.has_own_steps && !language.is_checked;
    let text =
        files.get(std::path::Path::new(Staged::NAME)).filter(|_| is_plain && files.len() == 1)?;
    // Python may run a file with a zero byte, though its check refuses one.
    let is_fit = !text.contains(&0) && !python::could_see_its_path(&text.to_str_lossy());
    is_fit.then(|| Staged(text[..].into()))
}

impl Program {
    pub(crate) fn note_run(&self, outcome: &Outcome) {
        let has_raised = || outcome.stderr.starts_with(b"Traceback (most recent call last):");
        self.has_run.fetch_or(outcome.ending.is_success() || has_raised(), Relaxed);
    }

    /// Whether it is still to be seen that it compiles.
    pub(crate) fn is_unchecked(&self) -> bool {
        self.staged.is_some() && !self.has_run.load(Relaxed)
    }
}
