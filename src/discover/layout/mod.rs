//! Which cases are a source's when the command line names none.
//!
//! A source gets those of the nearest folder that has any. Where one folder serves several problems,
//! it does not get the cases that are named after another source.

pub(crate) mod default_sources;
pub(crate) mod named_cases;
pub(crate) mod several_problems;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
pub(super) use named_cases::{Share, sources_in};

use super::beside;
use crate::engine::{Engine, PlannedRun, Submission};
use crate::language::Languages;
use crate::model::{Warning, text};
use crate::problem::{self, Problem, Selection};
use crate::{console, files};

pub(crate) struct Layout {
    pub problems: Vec<Problem>,
    /// The problem of each source, unless they are to be matched as for a named target.
    pub owners: Option<Vec<usize>>,
}

fn command(target: &Path, source: &Path) -> String {
    shell_words::join(["judge", "run", &files::as_argument(target), &files::as_argument(source)])
}

fn narrow(problem: &mut Problem, share: &Share, source: &Path) -> Result<()> {
    share.apply(problem);
    let command = command(&problem.target, source);
    ensure!(
        !problem.cases.is_empty(),
        "no test cases for {}: all are named after other problems; `{command}` uses them anyway",
        source.display()
    );
    let remark = Warning::OtherCases {
        source: source.display().to_string(),
        cases: text::count(share.others.len(), "case"),
        command,
    };
    remark_on(problem, remark);
    // No target selects just these cases.
    (problem.name, problem.target) = (share.label.clone(), PathBuf::new());
    Ok(())
}

/// Pairs beside a source may be a few of its own, with the real tests further up.
fn refuse_two_readings(problem: &Problem, source: &Path) -> Result<()> {
    let Some(folders) = beside::folders_above(source) else { return Ok(()) };
    let scope = files::real_path(&problem.scope);
    let is_apart = |tests: &PathBuf| {
        let tests = files::real_path(tests);
        problem.spec.directory().is_none()
            && !scope.starts_with(&tests)
            && !tests.starts_with(&scope)
    };
    let above = folders.iter().map(PathBuf::as_path).chain([Path::new("")]);
    if let Some(tests) = above.flat_map(beside::test_folders_in).find(is_apart) {
        bail!(
            "{} has cases beside it, and there are others in {}: choose with `{}` or `{}`, or name both folders",
            source.display(),
            tests.display(),
            command(&problem.target, source),
            command(&tests, source)
        );
    }
    Ok(())
}

fn remark_on(problem: &mut Problem, remark: Warning) {
    console::note(&text::visible(remark.to_string()));
    problem.warnings.push(remark);
}

pub(crate) fn load(
    engine: &Engine,
    sources: &[PathBuf],
    languages: &Languages,
    selection: &Selection,
) -> Result<Layout> {
    let default = problem::default_target();
    let targets: Vec<_> = sources.iter().map(|source| beside::target_beside(source)).collect();
    // Several sources in the problems of one directory are a contest, and get standings.
    let is_member = |target: &Option<PathBuf>| {
        target.as_ref().is_some_and(|target| {
            problem::is_problem(target)
                && Path::new(".").join(target).parent() == Some(&Path::new(".").join(&default))
        })
    };
    let is_contest = targets.iter().any(|one| *one != targets[0]) && targets.iter().all(is_member);
    let (mut problems, mut keys, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for (source, target) in sources.iter().zip(targets) {
        let target = target.filter(|_| !is_contest).unwrap_or(default.clone());
        // Loading again is needless where the whole of a folder is known to be this source's too.
        let whole = keys
            .iter()
            .position(|(known, share): &(_, Option<Share>)| *known == target && share.is_none());
        if let Some(at) = whole.filter(|&at| Share::of(source, &problems[at], languages).is_none())
        {
            owners.push(at);
            continue;
        }
        let mut found = engine.load(std::slice::from_ref(&target), selection)?;
        if found.len() > 1 {
            let problems = if target == default || sources.len() == 1 {
                found
            } else {
                engine.load(&[default], selection)?
            };
            return Ok(Layout { problems, owners: None });
        }
        let mut problem = found.remove(0);
        log::debug!("{} is judged on the cases in {}", source.display(), target.display());
        let key = (target, Share::of(source, &problem, languages));
        if let Some(at) = keys.iter().position(|known| *known == key) {
            owners.push(at);
            continue;
        }
        if key.0 != default {
            refuse_two_readings(&problem, source)?;
        }
        if let Some(share) = &key.1 {
            narrow(&mut problem, share, source)?;
        } else if let Some(glob) = named_cases::narrower_filter(source, &problem, languages) {
            console::note(&text::visible(format!(
                "{} gets every case; if the others are for other problems, add --filter {}",
                source.display(),
                shell_words::quote(&glob)
            )));
        }
        if problems.iter().any(|other: &Problem| other.name == problem.name) {
            problem.name = text::path(key.0.join(&problem.name));
        }
        owners.push(problems.len());
        problems.push(problem);
        keys.push(key);
    }
    Ok(Layout { owners: (problems.len() > 1).then_some(owners), problems })
}

pub(crate) fn runs(sources: &[PathBuf], owners: &[usize], problems: &[Problem]) -> Vec<PlannedRun> {
    let run = |(source, &problem): (&PathBuf, &usize)| {
        let submission = Submission::named(source.clone(), &problems[problem].spec);
        PlannedRun { problem, submission, contestant: None }
    };
    sources.iter().zip(owners).map(run).collect()
}
