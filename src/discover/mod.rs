//! Works out what the paths on a command line stand for: which are sources, which problem each is
//! for, and whose it is.
//!
//! `nearest_problem` has the one rule for the problem that a source belongs to. A [`Finder`] loads
//! problems by it for each command, `layout` tells apart the problems that share a folder,
//! `entries` reads what a class or a contest has handed in, and `library` the tests that name their problems.

mod arguments;
mod entries;
mod layout;
mod library;
mod matching;
mod nearest_problem;
mod one_problem;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub(crate) use arguments::split;
pub(crate) use entries::{HandIn, HandIns, Pattern};
pub(crate) use layout::default_sources::lack_of_sources;
pub(crate) use library::{Library, Repository};
pub(crate) use matching::Matched;
pub(crate) use nearest_problem::{Home, holds_cases};
pub(crate) use one_problem::{only_problem, problem_without_cases};

use crate::engine::Engine;
use crate::language::Languages;
use crate::model::Warning;
use crate::problem::{Problem, Selection};

/// Loads problems for one command, and notes how it has read the paths.
pub(crate) struct Finder<'a> {
    engine: &'a Engine,
    languages: &'a Languages,
    selection: &'a Selection,
    /// For the user, one line each.
    pub notes: Vec<String>,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(engine: &'a Engine, selection: &'a Selection) -> Result<Self> {
        Ok(Self { engine, languages: engine.languages()?, selection, notes: Vec::new() })
    }

    fn load(&self, target: &Path) -> Result<Vec<Problem>> {
        self.load_all(&[target.to_owned()])
    }

    fn load_all(&self, targets: &[PathBuf]) -> Result<Vec<Problem>> {
        self.engine.load(targets, self.selection)
    }

    /// A note that reports keep too.
    fn remark_on(&mut self, problem: &mut Problem, remark: Warning) {
        self.notes.push(remark.to_string());
        problem.warnings.push(remark);
    }
}

pub(crate) fn targets_or_default(targets: &[PathBuf]) -> Vec<PathBuf> {
    if targets.is_empty() { vec![crate::problem::default_target()] } else { targets.to_vec() }
}
