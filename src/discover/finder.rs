//! What all ways of finding problems share.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::engine::Engine;
use crate::language::Languages;
use crate::model::Warning;
use crate::problem::{Problem, Selection};

/// Loads problems for one command, and notes how it has read the paths.
pub(crate) struct Finder<'a> {
    pub(super) engine: &'a Engine,
    pub(super) languages: &'a Languages,
    pub(super) selection: &'a Selection,
    /// For the user, one line each.
    pub notes: Vec<String>,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(engine: &'a Engine, selection: &'a Selection) -> Result<Self> {
        Ok(Self { engine, languages: engine.languages()?, selection, notes: Vec::new() })
    }

    pub(super) fn load(&self, target: &Path) -> Result<Vec<Problem>> {
        self.load_all(&[target.to_owned()])
    }

    pub(super) fn load_all(&self, targets: &[PathBuf]) -> Result<Vec<Problem>> {
        self.engine.load(targets, self.selection)
    }

    /// A note that reports keep too.
    pub(super) fn remark_on(&mut self, problem: &mut Problem, remark: Warning) {
        self.notes.push(remark.to_string());
        problem.warnings.push(remark);
    }
}
