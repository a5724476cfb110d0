//! Turns targets into problems: applies the flags, finds the cases, and filters them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use globset::Glob;
use itertools::Itertools;

use super::cases::missing_inputs;
use super::locate::{Located, Locator};
use super::notes::{Alias, Notes};
use super::{Case, Problem, Selection, above, tidy};
use crate::files;
use crate::model::{Cancel, LeftOut, Reason, Warning, natural_key, text};

impl Problem {
    fn take_pairs(&mut self, notes: &mut Notes) -> Result<()> {
        let scope = self.scope.display();
        ensure!(
            !self.handed_in.contains(&files::real_path(&self.scope)),
            "{scope} holds both the cases and the submissions, so judge cannot tell whose a case is; name the cases' own folder, or that of the submissions"
        );
        let found = self.pairs_in(&self.scope, &notes.alias)?;
        let home = self.spec.directory().map(tidy);
        let is_bare = home.is_none() || home == Some(tidy(&self.spec.testdata));
        for manifest in found.manifests.iter().filter(|path| Some(tidy(&above(path))) != home) {
            ensure!(
                !is_bare,
                "{scope} holds a problem further down, {}: name it, or the directory that it is in",
                above(manifest).display()
            );
            notes.leave_out(manifest, Reason::NestedProblem);
        }
        self.cases = found.cases;
        notes.left_out.extend(found.left_out);
        Ok(())
    }

    fn refuse_listed_submissions(&self, listed: &[Case]) -> Result<()> {
        let data = files::real_path(&self.spec.testdata);
        for folder in self.handed_in.iter().filter(|one| one.starts_with(&data) && **one != data) {
            let lies_in_it = |case: &&Case| files::real_path(&case.input).starts_with(folder);
            if let Some(Case { input, .. }) = listed.iter().find(lies_in_it) {
                let input = input.display();
                bail!(
                    "{input} is among the submissions, and would be a case; move them out of the test data"
                );
            }
        }
        Ok(())
    }

    /// A score needs every case, so `is_whole` says whether they are all here.
    fn find_scoring(&mut self, is_whole: bool, is_moved: bool) {
        let Some(scoring) = self.spec.scoring_of(&self.cases) else { return };
        let (problem, soundness) = (self.name.clone(), scoring.check());
        // Other test data need not fit the groups. In the problem's own, what they miss is lost.
        let fits_groups = || {
            let mut tables = self.spec.group_tables.iter();
            soundness.is_ok() && tables.all(|table| table.idle_patterns(&self.cases).is_empty())
        };
        if !is_whole || is_moved && !fits_groups() {
            return self.warnings.push(Warning::NoScore { problem });
        }
        if let Err(error) = soundness {
            let place = self.place_of(self.spec.directory().unwrap_or(&self.target));
            self.refusal = Some(format!("{}: {error}", place.display()));
            return;
        }
        let grouped: HashSet<_> =
            scoring.root.all().into_iter().flat_map(|group| group.cases()).collect();
        let names = self.cases.iter().map(|case| case.name.as_str());
        let loose = names.filter(|name| !grouped.contains(name) && !name.starts_with("sample"));
        let cases = text::some_of(&loose.collect_vec(), 5);
        if !cases.is_empty() {
            self.warnings.push(Warning::UngroupedCases { problem, cases });
        }
        self.scoring = Some(scoring);
    }

    /// Whether the targets have reached every case.
    fn has_all_cases(&self) -> bool {
        let names = self.cases.iter().map(|case| &case.name);
        match &self.spec.listed {
            Some(listed) => names.eq(listed.iter().map(|case| &case.name)),
            None if self.spec.group_tables.is_empty() || self.scope == self.spec.testdata => true,
            None => self.pairs_in(&self.spec.testdata, &Alias::None).is_ok_and(|mut all| {
                all.cases.extend(missing_inputs::promised(
                    &self.spec,
                    &self.spec.testdata,
                    &all.cases,
                    &Alias::None,
                ));
                let names: HashSet<_> = names.collect();
                all.cases.iter().all(|case| names.contains(&case.name))
            }),
        }
    }

    fn why_empty(&self) -> String {
        let why = match (self.scope.exists(), self.spec.directory()) {
            (false, _) => "it does not exist",
            (true, Some(_)) => "it has no inputs such as 1.in",
            (true, None) => {
                "it has no inputs such as 1.in (`judge run` takes a folder of submissions after -s)"
            }
        };
        let mut message =
            format!("no test cases in {}: {why}", self.place_of(&self.scope).display());
        if let Some(LeftOut { path, reason, .. }) = self.left_out.first() {
            message += &format!("; {path} is left out, since {reason}");
        }
        message
    }

    /// Takes in another target's cases of the same problem.
    fn absorb(&mut self, mut other: Self) {
        if self.target != other.target {
            let directory = self.spec.directory().filter(|_| self.unpacked.is_none());
            self.target = directory.unwrap_or(&self.spec.testdata).to_owned();
        }
        self.refusal = self.refusal.take().or(other.refusal);
        self.left_out.append(&mut other.left_out);
        self.cases.append(&mut other.cases);
    }

    /// Puts the cases of several targets in the problem's own order, each once.
    fn restore_order(&mut self) {
        let listed = self.spec.listed.iter().flatten();
        let places: HashMap<_, _> = listed.map(|case| &case.name).zip(0..).collect();
        self.cases
            .sort_by_cached_key(|case| (places.get(&case.name).copied(), natural_key(&case.name)));
        self.cases.dedup_by(|a, b| a.name == b.name);
        let mut seen = HashSet::new();
        self.left_out.retain(|file| seen.insert(file.path.clone()));
    }
}

fn select(located: Located, selection: &Selection) -> Result<Problem> {
    let Located { spec, mut notes, name, target, scope: part, unpacked, strays } = located;
    let Selection { flags, allows_no_cases, .. } = selection;
    if flags.replaces_checkers(&spec) {
        for checker in &spec.checkers {
            notes.warnings.push(Warning::UnusedChecker { checker: checker.display().to_string() });
        }
    }
    let (spec, is_moved) = (flags.over(spec, Path::new("")), flags.testdata.is_some());
    let is_meant =
        |path: &Path| !is_moved && part.as_ref().is_none_or(|part| path.starts_with(part));
    notes.left_out.retain(|(path, _)| is_meant(path));
    let scope = match &part {
        Some(part) if !is_moved => part.clone(),
        _ => spec.testdata.clone(),
    };
    let handed_in = flags.handed_in.clone();
    let mut problem =
        Problem { spec, name, target, scope, unpacked, handed_in, ..Problem::default() };
    if let Some(listed) = &problem.spec.listed
        && !is_moved
    {
        problem.refuse_listed_submissions(listed)?;
        problem.cases = listed.iter().filter(|case| is_meant(&case.input)).cloned().collect();
        missing_inputs::mark_absent(&mut problem.cases, &notes.alias);
    } else if problem.scope.exists() && notes.refusal.is_none() {
        let scope = &problem.scope;
        ensure!(!is_moved || scope.is_dir(), "{}: --testdata takes a directory", scope.display());
        problem.take_pairs(&mut notes)?;
    }
    let Notes { alias, warnings, left_out, refusal, unpacked_data } = notes;
    let mut problem = Problem { warnings, refusal, unpacked_data, ..problem };
    for file in left_out {
        let owner = Some(problem.name.clone());
        problem.left_out.push(LeftOut { problem: owner, ..alias.left_out(file) });
    }
    if !is_moved && !allows_no_cases {
        let promised =
            missing_inputs::promised(&problem.spec, &problem.scope, &problem.cases, &alias);
        if !promised.is_empty() {
            problem.cases.extend(promised);
            problem.restore_order();
        }
    }
    if problem.cases.is_empty() && problem.refusal.is_none() && !allows_no_cases {
        problem.refusal = Some(problem.why_empty());
    }
    problem.left_out.extend(strays);
    Ok(problem)
}

/// Targets that share a problem become one, so that no case is judged twice.
fn join_targets(selected: Vec<Problem>) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    let (mut places, mut joined) = (HashMap::new(), HashSet::new());
    for problem in selected {
        let data = problem.spec.testdata.canonicalize().ok().filter(|_| problem.unpacked.is_none());
        let identity = (problem.name.clone(), data.unwrap_or(problem.target.clone()));
        let place = *places.entry(identity).or_insert(problems.len());
        match problems.get_mut(place) {
            Some(same) => {
                same.absorb(problem);
                joined.insert(place);
            }
            None => problems.push(problem),
        }
    }
    joined.into_iter().for_each(|place| problems[place].restore_order());
    problems
}

/// Reports tell problems apart by name, whatever the order of the targets.
fn make_names_unique(problems: &mut [Problem]) {
    let counts = problems.iter().counts_by(|problem| problem.name.clone());
    for problem in problems.iter_mut().filter(|problem| counts[&problem.name] > 1) {
        let mut path = problem.target.clone();
        let shares_archive =
            problem.unpacked.as_ref().is_some_and(|root| Arc::strong_count(root) > 1);
        if shares_archive {
            path.push(&problem.name);
        }
        problem.name = text::path(path);
        for owner in problem.left_out.iter_mut().filter_map(|file| file.problem.as_mut()) {
            owner.clone_from(&problem.name);
        }
    }
}

/// A problem whose cases are all filtered out is kept, because sources are matched to problems.
pub(crate) fn load(
    targets: &[PathBuf],
    selection: &Selection,
    cancel: &Cancel,
) -> Result<Vec<Problem>> {
    let Selection { flags, filters, allows_no_cases, .. } = selection;
    let locator = Locator { flags, cancel, alias: Alias::None };
    let mut selected = Vec::new();
    for target in targets {
        for located in locator.locate(target)? {
            selected.push(select(located, selection)?);
        }
    }
    let mut problems = join_targets(selected);
    if problems.iter().all(|problem| problem.cases.is_empty() && problem.refusal.is_some()) {
        let first = problems.iter().find_map(|problem| problem.refusal.as_deref());
        bail!("{}", first.unwrap_or("no problem"));
    }
    make_names_unique(&mut problems);
    let is_selected = selection.name_filter(&problems)?;
    for problem in &mut problems {
        let count = problem.cases.len();
        problem.cases.retain(|case| is_selected(&case.name));
        if !allows_no_cases && problem.refusal.is_none() {
            let is_whole = problem.cases.len() == count && problem.has_all_cases();
            problem.find_scoring(is_whole, flags.testdata.is_some());
        }
    }
    if !filters.is_empty() && problems.iter().all(|problem| problem.cases.is_empty()) {
        let place = |problem: &Problem| text::path(problem.place_of(&problem.spec.testdata));
        let places = text::some_of(&problems.iter().map(place).collect_vec(), 5);
        let filters = filters.iter().map(Glob::glob).join("` or `");
        bail!(
            "no test cases in {places} match `{filters}`; a name is a path below the test data, such as sample/1"
        );
    }
    Ok(problems)
}
