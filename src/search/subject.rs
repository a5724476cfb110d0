//! Settles which problem a submission is tested on.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::engine::Engine;
use crate::problem::{self, Problem, Selection};
use crate::{discover, files};

/// The one problem that `targets` name. Without any, it is the current folder, a problem without
/// cases if `selection` makes inputs, or what `load_beside` finds beside the sources.
pub(crate) fn problem_to_test(
    engine: &Engine,
    targets: &[PathBuf],
    sources: &[PathBuf],
    selection: &Selection,
    load_beside: impl FnOnce() -> Result<Vec<Problem>>,
) -> Result<Problem> {
    let (here, flags) = (PathBuf::from("."), &selection.flags);
    let needs_no_cases =
        selection.allows_no_cases && (flags.generator.is_some() || flags.shape.is_some());
    if !targets.is_empty() {
        the_only(engine.load(targets, selection)?)
    } else if problem::is_problem(&here) {
        the_only(engine.load(&[here], selection)?)
    } else if needs_no_cases {
        let directory = Arc::new(files::private_directory()?);
        let empty = directory.path().join("the problem");
        std::fs::create_dir(&empty)?;
        let problem = the_only(engine.load(&[empty], selection)?)?;
        Ok(Problem { unpacked: Some(directory), ..problem })
    } else {
        let has_cases = |source: &PathBuf| {
            discover::target_beside(source).is_some() || discover::holds_cases(&here)
        };
        let instead =
            if selection.allows_no_cases { ", or --generator and --reference" } else { "" };
        ensure!(sources.iter().any(has_cases), "expected a problem to test on{instead}");
        the_only(load_beside()?)
    }
}

fn the_only(mut problems: Vec<Problem>) -> Result<Problem> {
    ensure!(problems.len() == 1, "expected one problem to test on, found {}", problems.len());
    Ok(problems.remove(0))
}
