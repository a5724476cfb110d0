//! A source, and all the files that go into its build: what it imports, and what the problem adds.

mod bundle;
pub(crate) mod cargo;
pub(crate) mod driver;
mod entry_point;
mod graders;
pub(crate) mod imported;
mod possible_imports;
mod problem_rules;

use std::path::{Path, PathBuf};

pub(crate) use bundle::{Bundle, LARGEST_SOURCE, SCRIPTS};
pub(crate) use possible_imports::Reach;
pub(crate) use problem_rules::PYTHON_SITE;

use crate::model::{BuildRules, Checks};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Submission,
    /// A checker, interactor, validator or generator.
    Helper,
}

/// A file or a directory to build.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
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
        Self { path, rules, role, language: None, entry: None, rivals: &[], checks: Checks::None }
    }
}
