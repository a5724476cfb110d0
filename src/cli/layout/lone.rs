//! Which sources a bare `judge run` means.

use std::path::PathBuf;

use anyhow::Result;

use super::{parts, remark_on, sources_in};
use crate::files;
use crate::model::text;
use crate::problem::{Problem, Selection};
use crate::program::Languages;
use crate::run::Engine;

/// The sources in a problem's folder that are none of its own programs.
fn solutions_in(problem: &Problem, languages: &Languages) -> Vec<PathBuf> {
    let spec = &problem.spec;
    let is_own = |path: &PathBuf| {
        let mut own = spec.helpers().chain(&spec.generator).chain(&spec.build.graders);
        own.any(|program| files::real_path(program) == files::real_path(path))
    };
    let folder = spec.directory().unwrap_or(&problem.target);
    let mut sources = sources_in(folder.strip_prefix(".").unwrap_or(folder), languages);
    sources.retain(|path| !is_own(path));
    sources
}

fn has_solution(problem: &Problem) -> bool {
    problem.spec.solver.is_some() || problem.spec.reference.is_some()
}

/// The source that a bare `judge run` means: the only one, or else the one that is called `sol`, as
/// `judge add --listen` calls it.
fn lone_source(problem: &Problem, languages: &Languages) -> Option<PathBuf> {
    let mut sources = solutions_in(problem, languages);
    if sources.len() > 1 {
        sources.retain(|path| path.file_stem().is_some_and(|stem| stem == "sol"));
    }
    sources
        .pop()
        .filter(|_| sources.is_empty() && !has_solution(problem) && !problem.cases.is_empty())
}

/// What to say if there is nothing to judge. It names a problem whose sources leave a choice, if one does.
pub(crate) fn lack_of_sources(problems: &[Problem], languages: &Languages) -> String {
    let is_unclear = |problem: &&Problem| {
        lone_source(problem, languages).is_none() && !is_unstarted(problem, languages)
    };
    let lacking = problems.iter().find(is_unclear);
    let problem = lacking.unwrap_or(&problems[0]);
    let sources: Vec<_> = solutions_in(problem, languages).iter().map(text::path).collect();
    let hint = if !sources.is_empty() {
        format!("; there is {}", text::some_of(&sources, 5))
    } else if problem.spec.examples().is_ok_and(|examples| !examples.is_empty()) {
        "; `judge verify` judges a problem's own submissions".into()
    } else {
        String::new()
    };
    let target = problem.target.display();
    format!("nothing to judge on {target}: give a source file, --command or --solver{hint}")
}

fn is_unstarted(problem: &Problem, languages: &Languages) -> bool {
    solutions_in(problem, languages).is_empty()
        && !has_solution(problem)
        && !problem.cases.is_empty()
}

/// Each problem's place and its lone source. There are none unless all have one or are not yet started.
fn of_each(problems: &[Problem], languages: &Languages) -> Vec<(usize, PathBuf)> {
    let started = problems.iter().enumerate().filter(|(_, one)| !is_unstarted(one, languages));
    let found = started.map(|(at, problem)| Some((at, lone_source(problem, languages)?)));
    found.collect::<Option<_>>().unwrap_or_default()
}

/// As [`of_each`], and says what is passed over. A bare folder whose own folders have the sources is
/// replaced by those.
pub(crate) fn lone_sources(
    problems: &mut Vec<Problem>,
    languages: &Languages,
    engine: &Engine,
    selection: &Selection,
) -> Result<Vec<(usize, PathBuf)>> {
    if let [whole] = &problems[..]
        && is_unstarted(whole, languages)
        && let folders = whole.bare_folders()
        && folders.iter().any(|folder| !sources_in(folder, languages).is_empty())
    {
        *problems = parts::load(whole, &folders, engine, selection)?;
    }
    let found = of_each(problems, languages);
    for (at, problem) in problems.iter_mut().enumerate().filter(|_| !found.is_empty()) {
        let Some((_, source)) = found.iter().find(|(owner, _)| *owner == at) else {
            let remark = format!("{} has no source, and is not judged", problem.name);
            remark_on(problem, remark);
            continue;
        };
        let others = solutions_in(problem, languages).into_iter().filter(|other| other != source);
        let others: Vec<_> = others.map(text::path).collect();
        if !others.is_empty() {
            let others = text::some_of(&others, 5);
            remark_on(problem, format!("{} is judged, and not {others}", source.display()));
        }
    }
    Ok(found)
}
