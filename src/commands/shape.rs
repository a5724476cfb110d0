//! Works out the shape of one problem's inputs, and draws inputs from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::brief;
use crate::discover;
use crate::engine::Engine;
use crate::model::{Bytes, text};
use crate::problem::{Problem, Selection, Settings};
use crate::search::{self, Brief, Description};

const WHOLE_READING: Bytes = Bytes::mib(1024);

pub(crate) struct Described {
    pub description: Description,
    /// The problem states a shape, which other commands use instead.
    pub is_overruled: bool,
    problem: Problem,
    brief: Brief,
}

pub(crate) fn describe(
    engine: &Engine,
    targets: &[PathBuf],
    selection: &Selection,
) -> Result<Described> {
    let mut problem = discover::only_problem(engine.load(targets, selection)?)?;
    let brief =
        brief::gather(engine, &mut problem, &selection.flags, brief::Purpose::Describing, drop)?;
    let is_overruled = problem.spec.shape.is_some();
    // A stated shape has names of its own, which `--where` is about.
    let own = Brief { facts: if is_overruled { Vec::new() } else { brief.facts.clone() }, ..brief };
    let description =
        match (own.describe_cases(&problem, &problem.cases, WHOLE_READING), &problem.spec.shape) {
            (_, Some(stated))
                if selection.flags.shape.is_some() || !selection.flags.facts.is_empty() =>
            {
                Description::stated(stated, Vec::new())
            }
            (Err(_), Some(stated)) => Description::stated(stated, Vec::new()),
            (found, _) => found?,
        };
    if !description.unread_cases.is_empty() {
        let names = text::some_of(&description.unread_cases, 5);
        engine.warn(&format!("too large to read, so they may not fit: {names}"));
    }
    Ok(Described { description, is_overruled, problem, brief: own })
}

impl Described {
    /// Gives `take` inputs as `stress` would try them, of one group if that is named.
    pub(crate) fn draw(
        &self,
        count: usize,
        seed: u64,
        group: Option<&str>,
        take: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let stated = self
            .problem
            .spec
            .shape
            .as_ref()
            .map(|shape| Description::stated(shape, self.description.inputs.clone()));
        let mut description = stated.unwrap_or_else(|| self.description.clone());
        if let Some(name) = group {
            let table = self.problem.spec.group_tables.iter().find(|table| table.name == name);
            let own = table
                .and_then(|table| Some(Description::stated(table.shape.as_ref()?, Vec::new())));
            let hint = text::suggestion(name, description.shape.group_names());
            description = own
                .or(description.in_group(name))
                .ok_or_else(|| anyhow::anyhow!("the shape has no group `{name}`{hint}"))?;
        }
        search::as_stress_would(&description, &self.brief.landmarks, seed, count, take)
    }
}

/// Fails unless `count` new inputs can be written into `folder`.
pub(crate) fn paths_for(folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let paths: Vec<_> = (1..=count).map(|number| folder.join(format!("{number}.in"))).collect();
    for path in &paths {
        let is_free =
            path.symlink_metadata().is_err() && crate::problem::answers_beside(path).is_empty();
        ensure!(
            is_free,
            "{} or its answer exists; --save takes a folder without such cases",
            path.display()
        );
    }
    Ok(paths)
}

/// For `judge gen`: a statement that is named, and `--where`, stand for a stated shape.
pub(crate) fn state_for_generating(
    engine: &Engine,
    problem: &mut Problem,
    flags: &Settings,
) -> Result<()> {
    let spec = &problem.spec;
    let wants_shape = flags.statement.is_some()
        || spec.statement.is_some() && spec.generator.is_none() && !spec.recipes.is_empty();
    if !wants_shape && flags.facts.is_empty() {
        return Ok(());
    }
    let brief = brief::gather(engine, problem, flags, brief::Purpose::Describing, drop)?;
    if problem.spec.shape.is_none() {
        // Its own cases would change the reading, and with that what a seed gives.
        let is_given = |case: &&crate::problem::Case| {
            !problem.spec.recipes.iter().any(|recipe| recipe.makes(&case.name))
        };
        let cases: Vec<_> = problem.cases.iter().filter(is_given).cloned().collect();
        let description = brief.describe_cases(problem, &cases, WHOLE_READING)?;
        ensure!(
            description.validity() == search::Validity::Statement,
            "{}: not all the rules of the inputs are known, and a case must be valid. Save `judge shape` to a file, complete it, and give it as --shape",
            problem.name
        );
        problem.spec.shape = Some(Arc::new(description.shape));
    }
    Ok(())
}
