//! Finds the files that go into a build.
//!
//! A [`Source`] is what somebody hands in. Its [`Bundle`] also holds what it imports and what the
//! problem adds, such as a grader or a driver. A [`Reach`] follows imports into libraries too.

mod bundle;
pub(crate) mod cargo;
pub(crate) mod driver;
mod entry_point;
mod forwarding;
mod gather;
mod graders;
mod imported;
mod possible_imports;
mod problem_rules;

use std::path::{Component, Path, PathBuf};

pub(crate) use bundle::{Bundle, LARGEST_SOURCE, SCRIPTS};
pub(crate) use possible_imports::Reach;
pub(crate) use problem_rules::PYTHON_SITE;

use crate::files;
use crate::model::{BuildRules, Checks, OwnPrograms};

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
    /// Other people's sources. It imports none, and nothing from a folder that holds one.
    pub rivals: &'a [PathBuf],
    /// An entry may import from anywhere in it.
    pub own_folder: Option<&'a Path>,
    pub checks: Checks,
    /// It comes before the problem's libraries.
    pub library: Option<&'a Path>,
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
            own_folder: None,
            checks: Checks::None,
            library: None,
        }
    }

    pub(crate) fn is_directory(&self) -> bool {
        self.text.is_none() && self.path.is_dir()
    }

    fn is_in_problem(&self) -> bool {
        self.rules.home.as_ref().is_some_and(|home| self.path.starts_with(home))
    }

    /// If it is one of a problem's programs, and the format has its own way to build those.
    pub(crate) fn own_rules(&self) -> Option<&'a OwnPrograms> {
        let (own, home) = (self.rules.own_programs.as_ref()?, self.rules.home.as_ref()?);
        let folder = if self.role == Role::Helper { home } else { &own.solutions };
        let is_own =
            self.text.is_none() && files::real_path(self.path).starts_with(real_folder(folder));
        is_own.then_some(own)
    }

    /// Whether `original` stands for the text in memory, and not for a file.
    pub(crate) fn is_text_named(&self, original: &Path) -> bool {
        self.text.is_some() && original == self.path
    }
}

/// How many folders up an import may reach.
const HIGHEST: usize = 8;

/// `path` without `.`, and with `..` only at its start.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    let mut kept = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if kept.file_name().is_some() => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    kept
}

/// How many folders above its start a normalised path reaches.
fn height(path: &Path) -> usize {
    path.components().take_while(|part| *part == Component::ParentDir).count()
}

pub(crate) fn real_folder(folder: &Path) -> PathBuf {
    Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.to_owned())
}
