//! What a command takes of its targets: flags applied, cases found and filtered.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use globset::{Glob, GlobSet};

use super::locate::{Located, locate};
use super::{Case, Settings, Spec, above, pairs};
use crate::model::text;

/// A problem, and the cases of it that were asked for.
pub(crate) struct Problem {
    pub spec: Spec,
    pub name: String,
    /// Names these cases on a command line.
    pub target: PathBuf,
    /// The part of the test data that the target means.
    pub scope: PathBuf,
    pub cases: Vec<Case>,
    /// Answers without an input.
    pub orphans: Vec<PathBuf>,
    /// Why it cannot be judged. Other problems of the same run still are.
    pub refusal: Option<String>,
    /// Things that the user should know, one line each.
    pub warnings: Vec<String>,
    /// Where a bundled problem or an archive was unpacked. Removed with the problem.
    pub unpacked: Option<tempfile::TempDir>,
}

/// What the command line adds to the targets.
#[derive(Default)]
pub(crate) struct Selection {
    pub flags: Settings,
    pub filters: Vec<Glob>,
    /// For commands that make their own inputs.
    pub allows_no_cases: bool,
}

impl Selection {
    /// Whether a case's name passes the filters. Naming a folder selects what is in it.
    pub(crate) fn name_filter(&self) -> Result<impl Fn(&str) -> bool> {
        let matchers = GlobSet::new(&self.filters).context("bad --filter")?;
        Ok(move |name: &str| {
            matchers.is_empty() || Path::new(name).ancestors().any(|name| matchers.is_match(name))
        })
    }
}

fn select(located: Located, selection: &Selection) -> Result<Problem> {
    let Located { spec, name, target, scope, unpacked } = located;
    let spec = selection.flags.over(spec, Path::new(""));
    let moved = selection.flags.testdata.as_ref();
    let scope = scope.filter(|_| moved.is_none()).unwrap_or(spec.testdata.clone());
    let mut problem = Problem {
        name,
        target,
        scope: scope.clone(),
        cases: Vec::new(),
        orphans: spec.orphans.clone(),
        refusal: spec.refusal.clone(),
        warnings: spec.warnings.clone(),
        unpacked,
        spec,
    };
    if problem.refusal.is_some() && problem.spec.listed.is_none() {
        return Ok(problem);
    }
    if let Some(listed) = problem.spec.listed.as_ref().filter(|_| moved.is_none()) {
        problem.cases.extend(listed.iter().filter(|case| case.input.starts_with(&scope)).cloned());
    } else if scope.exists() {
        ensure!(
            moved.is_none() || scope.is_dir(),
            "{}: --testdata takes a directory",
            scope.display()
        );
        let pairs = pairs::find(&problem.spec.testdata, &scope, problem.spec.raw)?;
        if let Some(manifest) =
            pairs.manifests.first().filter(|_| problem.spec.directory().is_none())
        {
            bail!(
                "{} holds a problem further down, {}: name it, or the directory that it is in",
                scope.display(),
                above(manifest).display()
            );
        }
        let unpaired: Vec<_> =
            pairs.unpaired.iter().map(|path| path.display().to_string()).collect();
        problem.warnings.extend((!unpaired.is_empty()).then(|| {
            format!(
                "not taken for inputs, since no answers match them: {}",
                text::some_of(&unpaired, 5)
            )
        }));
        (problem.cases, problem.orphans) = (pairs.cases, pairs.orphans);
    }
    if problem.cases.is_empty() && !selection.allows_no_cases {
        let why = match (scope.exists(), problem.spec.directory()) {
            (false, _) => "it does not exist",
            (true, Some(_)) => "it has no inputs such as 1.in",
            (true, None) => {
                "it has no inputs such as 1.in (`judge run` takes a folder of submissions after -s)"
            }
        };
        problem.refusal = Some(format!("no test cases in {}: {why}", scope.display()));
    }
    let is_selected = selection.name_filter()?;
    problem.cases.retain(|case| is_selected(&case.name));
    Ok(problem)
}

/// Targets that share a problem become one, so that no case is judged twice.
fn add(problems: &mut Vec<Problem>, mut problem: Problem) {
    let is_same = |other: &&mut Problem| {
        other.name == problem.name
            && (other.target == problem.target
                || other.spec.testdata.canonicalize().ok()
                    == problem.spec.testdata.canonicalize().ok())
    };
    let Some(same) = problems.iter_mut().find(is_same) else {
        return problems.push(problem);
    };
    if same.target != problem.target {
        same.target = same
            .spec
            .directory()
            .map(Path::to_owned)
            .filter(|_| same.unpacked.is_none())
            .unwrap_or(same.spec.testdata.clone());
    }
    same.refusal = same.refusal.take().or(problem.refusal);
    same.cases.append(&mut problem.cases);
    same.cases.sort_by_cached_key(|case| crate::model::natural_key(&case.name));
    same.cases.dedup_by(|a, b| a.name == b.name);
}

/// A problem whose cases are all filtered out is kept, because sources are matched to problems.
pub(crate) fn load(targets: &[PathBuf], selection: &Selection) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for target in targets {
        for located in locate(target)? {
            add(&mut problems, select(located, selection)?);
        }
    }
    let is_empty = |problem: &Problem| problem.cases.is_empty();
    let refusals =
        problems.iter().map(|problem| problem.refusal.as_ref().filter(|_| is_empty(problem)));
    if let Some([first, ..]) = refusals.collect::<Option<Vec<_>>>().as_deref() {
        bail!("{first}");
    }
    // Reports tell problems apart by name, whatever the order of the targets.
    let names: Vec<_> = problems.iter().map(|problem| problem.name.clone()).collect();
    for problem in problems
        .iter_mut()
        .filter(|problem| names.iter().filter(|name| **name == problem.name).count() > 1)
    {
        problem.name = problem.target.display().to_string();
    }
    if !selection.filters.is_empty() {
        let places: Vec<_> = problems
            .iter()
            .map(|problem| {
                if problem.unpacked.is_some() { &problem.target } else { &problem.spec.testdata }
                    .display()
                    .to_string()
            })
            .collect();
        let filters: Vec<_> = selection.filters.iter().map(Glob::glob).collect();
        ensure!(
            problems.iter().any(|problem| !problem.cases.is_empty()),
            "no test cases in {} match `{}`; a name is a path below the test data, such as sample/1",
            text::some_of(&places, 5),
            filters.join("` or `")
        );
    }
    Ok(problems)
}
