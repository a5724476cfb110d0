//! Which cases are a source's when the command line names none.
//!
//! A source gets those of the nearest folder that has any. Where one folder serves several problems,
//! it does not get the cases that are named after another.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::model::text;
use crate::problem::{self, Problem, Selection};
use crate::program::Languages;
use crate::run::{Engine, PlannedRun, Submission};
use crate::{console, files};

/// Programs of these names belong to a problem, rather than being one.
const HELPERS: &str = "gen generator brute naive slow stress check checker validator interactor \
    test tests main sol solution template grader debug";

/// Such as `A` or `c2`. Later letters are more often short for `sample` or `test`.
fn is_problem_letter(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'p' | b'A'..=b'P'] | [b'a'..=b'p' | b'A'..=b'P', b'1'..=b'9'])
}

fn stem_of(path: &Path) -> String {
    text::path(path.file_stem().unwrap_or_default())
}

/// Whether `label` is a word of a case's name, with or without a number after it.
fn is_named_after(case: &str, label: &str) -> bool {
    let (case, label) = (case.to_lowercase(), label.to_lowercase());
    let ends_in_digit = label.ends_with(|c: char| c.is_ascii_digit());
    let is_number = label.bytes().all(|byte| byte.is_ascii_digit());
    case.match_indices(&label).any(|(at, _)| {
        let (before, next) = (&case[..at], case[at + label.len()..].chars().next());
        let ends =
            next.is_none_or(|c| !c.is_alphabetic() && !(ends_in_digit && c.is_ascii_digit()));
        // `1.in` is the first case, and not the case of `1.py`.
        let is_placed =
            !is_number || next.is_some() && (before.is_empty() || before.ends_with('/'));
        ends && is_placed && !before.ends_with(char::is_alphanumeric)
    })
}

pub(super) fn sources_in(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let is_source = |path: &PathBuf| {
        path.is_file() && languages.of(path).is_some() && !problem::is_test_file_name(path)
    };
    let children = files::children(&Path::new(".").join(folder)).unwrap_or_default().into_iter();
    children
        .filter(is_source)
        .map(|path| folder.join(path.file_name().unwrap_or_default()))
        .collect()
}

/// The names that a source's problem may have, each with those of the other problems.
fn candidates(source: &Path, languages: &Languages) -> Vec<(String, Vec<String>)> {
    let (stem, folder) = (stem_of(source), source.parent().unwrap_or(Path::new("")));
    let stems: Vec<_> = sources_in(folder, languages).iter().map(|path| stem_of(path)).collect();
    // `A_slow.cpp` is for A.
    let letter = stem.split(['_', '-', '.']).next().filter(|word| is_problem_letter(word));
    let mut all = vec![(stem.clone(), stems.clone())];
    all.extend(letter.map(|letter| (letter.to_owned(), stems)));
    for folder in problem::folders_above(source).unwrap_or_default() {
        let siblings =
            files::children(&Path::new(".").join(&folder).with_file_name("")).unwrap_or_default();
        let is_like_it = |sibling: &&PathBuf| {
            sources_in(sibling, languages).iter().any(|other| stem_of(other) == stem)
        };
        let names = siblings.iter().filter(is_like_it).map(|sibling| files::file_name(sibling));
        all.push((files::file_name(&folder), names.collect()));
    }
    all
}

/// A source's problem in a folder that serves several.
#[derive(PartialEq)]
pub(super) struct Share {
    pub label: String,
    /// The names of the cases that are other problems'.
    others: Vec<String>,
}

impl Share {
    fn by_label(label: &str, mut rivals: Vec<String>, problem: &Problem) -> Option<Self> {
        let names = || problem.cases.iter().map(|case| case.name.as_str());
        let has_cases = |label: &str| names().any(|name| is_named_after(name, label));
        let is_helper =
            |name: &str| HELPERS.split(' ').any(|known| name.eq_ignore_ascii_case(known));
        rivals.retain(|rival| {
            !rival.eq_ignore_ascii_case(label) && !is_helper(rival) && has_cases(rival)
        });
        let is_letter = is_problem_letter(label);
        if is_letter {
            // Problems that have cases, and no source yet.
            let own = label[..1].to_lowercase();
            let letters =
                ('a'..='p').map(String::from).filter(|letter| *letter != own && has_cases(letter));
            let letters: Vec<_> = letters.collect();
            let is_contest = has_cases(label) || !rivals.is_empty() || letters.len() > 1;
            rivals.extend(letters.into_iter().filter(|_| is_contest));
        }
        let is_others = |name: &&str| {
            let own = if is_named_after(name, label) { label.len() } else { 0 };
            rivals.iter().any(|rival| rival.len() > own && is_named_after(name, rival))
        };
        let others: Vec<_> = names().filter(is_others).map(str::to_owned).collect();
        let is_sure = has_cases(label) || is_letter;
        (is_sure && !others.is_empty()).then(|| Self { label: label.into(), others })
    }

    pub(super) fn of(source: &Path, problem: &Problem, languages: &Languages) -> Option<Self> {
        if problem.spec.directory().is_some() {
            return None;
        }
        // A source's own folder holds no other problem's cases by that folder's name.
        let is_inside = |label: &str| problem.scope.iter().any(|part| part == label);
        let all = candidates(source, languages).into_iter().filter(|(label, _)| !is_inside(label));
        let shares = all.filter_map(|(label, rivals)| Self::by_label(&label, rivals, problem));
        shares.min_by_key(|share| share.others.len() == problem.cases.len())
    }

    pub(super) fn apply(&self, problem: &mut Problem) {
        let others: std::collections::HashSet<_> = self.others.iter().collect();
        problem.cases.retain(|case| !others.contains(&case.name));
    }
}

/// What the names of a source's new cases start with, in a folder of several problems.
pub(super) fn prefix_for(source: &Path, share: Option<&Share>) -> String {
    let stem = Some(stem_of(source)).filter(|stem| is_problem_letter(stem));
    share.map(|share| share.label.clone()).or(stem).map(|label| label + "_").unwrap_or_default()
}

pub(super) struct Layout {
    pub problems: Vec<Problem>,
    /// The problem of each source, unless they are to be matched as for a named target.
    pub owners: Option<Vec<usize>>,
}

fn narrow(problem: &mut Problem, share: &Share, source: &Path) -> Result<()> {
    share.apply(problem);
    let command = shell_words::join([
        "judge",
        "run",
        &files::as_argument(&problem.target),
        &files::as_argument(source),
    ]);
    ensure!(
        !problem.cases.is_empty(),
        "no test cases for {}: all are named after other problems; `{command}` uses them anyway",
        source.display()
    );
    let remark = format!(
        "{} is not judged on {} named after other problems; `{command}` uses all",
        source.display(),
        text::count(share.others.len(), "case")
    );
    console::note(&text::visible(&remark));
    problem.warnings.push(remark);
    // No target selects just these cases.
    (problem.name, problem.target) = (share.label.clone(), PathBuf::new());
    Ok(())
}

pub(super) fn load(
    engine: &Engine,
    sources: &[PathBuf],
    languages: &Languages,
    selection: &Selection,
) -> Result<Layout> {
    let default = problem::default_target();
    let targets: Vec<_> = sources.iter().map(|source| problem::target_beside(source)).collect();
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
        key.1.iter().try_for_each(|share| narrow(&mut problem, share, source))?;
        if problems.iter().any(|other: &Problem| other.name == problem.name) {
            problem.name = text::path(key.0.join(&problem.name));
        }
        owners.push(problems.len());
        problems.push(problem);
        keys.push(key);
    }
    Ok(Layout { owners: (problems.len() > 1).then_some(owners), problems })
}

/// The source that a bare `judge run` means: the only one here that is none of a problem's own programs.
fn lone_source(problem: &Problem, languages: &Languages) -> Option<PathBuf> {
    let spec = &problem.spec;
    let is_own = |path: &PathBuf| {
        let mut own = spec.helpers().chain(&spec.generator).chain(&spec.build.graders);
        own.any(|program| files::real_path(program) == files::real_path(path))
    };
    let folder = spec.directory().unwrap_or(&problem.target);
    let mut sources = sources_in(folder.strip_prefix(".").unwrap_or(folder), languages);
    sources.retain(|path| !is_own(path));
    let has_solution = spec.solver.is_some() || spec.reference.is_some();
    sources.pop().filter(|_| sources.is_empty() && !has_solution && !problem.cases.is_empty())
}

/// If every problem has a lone source, puts those into `sources` and returns the problem of each.
pub(super) fn lone_sources(
    problems: &[Problem],
    languages: &Languages,
    sources: &mut Vec<PathBuf>,
) -> Option<Vec<usize>> {
    let found: Option<Vec<_>> =
        problems.iter().map(|problem| lone_source(problem, languages)).collect();
    *sources = found?;
    Some((0..problems.len()).collect())
}

pub(super) fn runs(sources: &[PathBuf], owners: &[usize], problems: &[Problem]) -> Vec<PlannedRun> {
    let run = |(source, &problem): (&PathBuf, &usize)| {
        let submission = Submission::named(source.clone(), &problems[problem].spec);
        PlannedRun { problem, submission, contestant: None }
    };
    sources.iter().zip(owners).map(run).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_a_whole_word_of_a_name() {
        for (case, label) in [
            ("A_1", "a"),
            ("a1", "A"),
            ("tests/A/1", "A"),
            ("input_A_2", "A"),
            ("p1-3", "p1"),
            ("12_1", "12"),
        ] {
            assert!(is_named_after(case, label), "{case} {label}");
        }
        for (case, label) in [
            ("sample1", "a"),
            ("AB_1", "A"),
            ("p10_1", "p1"),
            ("1", "1"),
            ("A_1_2", "1"),
            ("1a", "a"),
        ] {
            assert!(!is_named_after(case, label), "{case} {label}");
        }
    }
}
