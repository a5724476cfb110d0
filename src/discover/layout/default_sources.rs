//! Which sources a bare `judge run` means.

use std::path::PathBuf;

use anyhow::Result;

use super::{remark_on, several_problems, sources_in};
use crate::engine::Engine;
use crate::files;
use crate::language::Languages;
use crate::model::{Warning, text};
use crate::problem::{Problem, Selection};

/// The sources in a problem's folder that are none of its own programs.
struct Solutions {
    all: Vec<PathBuf>,
    /// The problem has cases, and no solver or reference to be judged instead.
    are_wanted: bool,
}

impl Solutions {
    fn of(problem: &Problem, languages: &Languages) -> Self {
        let spec = &problem.spec;
        let is_own = |path: &PathBuf| {
            let mut own = spec.helpers().chain(&spec.generator).chain(&spec.build.graders);
            own.any(|program| files::real_path(program) == files::real_path(path))
        };
        let folder = spec.directory().unwrap_or(&problem.target);
        let mut all = sources_in(folder.strip_prefix(".").unwrap_or(folder), languages);
        all.retain(|path| !is_own(path));
        let has_solution = spec.solver.is_some() || spec.reference.is_some();
        Self { all, are_wanted: !has_solution && !problem.cases.is_empty() }
    }

    fn of_each(problems: &[Problem], languages: &Languages) -> Vec<Self> {
        problems.iter().map(|problem| Self::of(problem, languages)).collect()
    }

    /// The only one, or else the one that is called `sol`, as `judge add --listen` calls it.
    fn lone(&self) -> Option<&PathBuf> {
        let is_sol = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem == "sol");
        let mut meant = self.all.iter().filter(|path| self.all.len() == 1 || is_sol(path));
        meant.next().filter(|_| self.are_wanted && meant.next().is_none())
    }

    fn is_unstarted(&self) -> bool {
        self.are_wanted && self.all.is_empty()
    }

    fn is_clear(&self) -> bool {
        self.lone().is_some() || self.is_unstarted()
    }
}

/// What to say if there is nothing to judge. It names a problem whose sources leave a choice, if one does.
pub(crate) fn lack_of_sources(problems: &[Problem], languages: &Languages) -> String {
    let solutions = Solutions::of_each(problems, languages);
    let at = solutions.iter().position(|own| !own.is_clear()).unwrap_or(0);
    let sources: Vec<_> = solutions[at].all.iter().map(text::path).collect();
    let hint = if !sources.is_empty() {
        format!("; there is {}", text::some_of(&sources, 5))
    } else if problems[at].spec.examples().is_ok_and(|examples| !examples.is_empty()) {
        "; `judge verify` judges a problem's own submissions".into()
    } else {
        String::new()
    };
    let target = problems[at].target.display();
    format!("nothing to judge on {target}: give a source file, --command or --solver{hint}")
}

/// Each problem's place and its lone source; none unless all have one or are not yet started. It says
/// what is passed over. A bare folder whose own folders have the sources is replaced by those.
pub(crate) fn lone_sources(
    problems: &mut Vec<Problem>,
    languages: &Languages,
    engine: &Engine,
    selection: &Selection,
) -> Result<Vec<(usize, PathBuf)>> {
    let mut solutions = Solutions::of_each(problems, languages);
    if let [whole] = &problems[..]
        && solutions[0].is_unstarted()
        && let folders = whole.bare_folders()
        && folders.iter().any(|folder| !sources_in(folder, languages).is_empty())
    {
        *problems = several_problems::load(whole, &folders, engine, selection)?;
        solutions = Solutions::of_each(problems, languages);
    }
    if !solutions.iter().all(Solutions::is_clear) || solutions.iter().all(Solutions::is_unstarted) {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for (at, (problem, own)) in problems.iter_mut().zip(&solutions).enumerate() {
        let Some(source) = own.lone() else {
            let remark = Warning::NoSource { problem: problem.name.clone() };
            remark_on(problem, remark);
            continue;
        };
        let others: Vec<_> =
            own.all.iter().filter(|other| *other != source).map(text::path).collect();
        if !others.is_empty() {
            let others = text::some_of(&others, 5);
            remark_on(
                problem,
                Warning::OtherSources { source: source.display().to_string(), others },
            );
        }
        found.push((at, source.clone()));
    }
    Ok(found)
}
