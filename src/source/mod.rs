//! Finds the files that go into a build.
//!
//! A [`Source`] is what somebody hands in. Its [`Bundle`] also holds what it imports and what the
//! problem adds, such as a grader or a driver. A [`Reach`] follows imports into libraries too.

mod bundle;
pub(crate) mod cargo;
pub(crate) mod driver;
mod entry_point;
mod gather;
mod graders;
mod imported;
mod paths;
mod possible_imports;
mod problem_rules;

use std::path::{Path, PathBuf};

pub(crate) use bundle::{Bundle, LARGEST_SOURCE, SCRIPTS};
use paths::{HIGHEST, height};
pub(crate) use paths::{normalised, real_folder};
pub(crate) use possible_imports::Reach;
pub(crate) use problem_rules::PYTHON_SITE;

use crate::model::{BuildRules, Checks};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Submission,
    /// A checker, interactor, validator or generator.
    Helper,
}

/// A file, a directory or a text to build.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    /// A one-file source in memory. Its `language` must be stated, and `path` is only its name.
    pub text: Option<&'a [u8]>,
    pub rules: &'a BuildRules,
    pub role: Role,
    pub language: Option<&'a str>,
    pub entry: Option<&'a str>,
    /// Other submissions. One that is a program of its own is never this one's module.
    pub rivals: &'a [PathBuf],
    pub checks: Checks,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a Path, rules: &'a BuildRules, role: Role) -> Self {
        Self {
            path,
            text: None,
            rules,
            role,
            language: None,
            entry: None,
            rivals: &[],
            checks: Checks::None,
        }
    }

    pub(crate) fn is_directory(&self) -> bool {
        self.text.is_none() && self.path.is_dir()
    }

    /// Whether `original` stands for the text in memory, and not for a file.
    pub(crate) fn is_text_named(&self, original: &Path) -> bool {
        self.text.is_some() && original == self.path
    }
}
