//! Works out what the paths on a command line stand for: which are sources, which problem each is
//! for, and whose it is.
//!
//! `home` has the one rule for the problem that a source belongs to. A [`Finder`] loads problems by
//! it for each command, `layout` tells apart the problems that share a folder, and `entries` reads
//! what a class or a contest has handed in.

mod arguments;
pub(crate) mod entries;
mod finder;
mod home;
mod layout;
mod matching;
mod one_problem;

pub(crate) use arguments::split;
pub(crate) use finder::Finder;
pub(crate) use home::{Home, holds_cases};
pub(crate) use layout::default_sources::lack_of_sources;
pub(crate) use matching::Matched;
pub(crate) use one_problem::{only_problem, problem_without_cases};

use std::path::PathBuf;

pub(crate) fn targets_or_default(targets: &[PathBuf]) -> Vec<PathBuf> {
    if targets.is_empty() { vec![crate::problem::default_target()] } else { targets.to_vec() }
}
