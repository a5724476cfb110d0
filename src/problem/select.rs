//! What a command takes of its targets: flags applied, cases found and filtered.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use globset::{Glob, GlobSet};

use super::cases::pairs;
use super::locate::{Located, Locator};
use super::{Case, Settings, Spec, above, tidy};
use crate::files;
use crate::model::scoring::Scoring;
use crate::model::{Cancel, LeftOut, Reason, Warning, natural_key, text};

/// A problem, and the cases of it that were asked for.
#[derive(Default)]
pub(crate) struct Problem {
    pub spec: Spec,
    pub name: String,
    /// Where it was loaded from, as a command line names that.
    pub target: PathBuf,
    pub chosen_by: ChosenBy,
    /// The part of the test data that the target means.
    pub scope: PathBuf,
    pub cases: Vec<Case>,
    /// None also if only some of the cases are selected.
    pub scoring: Option<Scoring>,
    /// Things that the user should know, one line each.
    pub warnings: Vec<Warning>,
    /// What in the target looks like a case, or like settings, and is not used.
    pub left_out: Vec<LeftOut>,
    /// Why it cannot be judged. Other problems of the same run still are.
    pub refusal: Option<String>,
    /// Where a bundled problem or an archive was unpacked. Removed with the problem.
    pub unpacked: Option<Arc<tempfile::TempDir>>,
    /// They keep its generated cases in the cache.
    pub made_data: Vec<crate::cache::Pin>,
}

/// What selects a problem's cases on a command line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ChosenBy {
    #[default]
    Target,
    /// A source with no target. The target would select other problems' cases too.
    Source,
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
    /// Whether a case's name passes the filters. Naming a folder selects what is in it. A filter
    /// that matches no whole name among `problems` matches the last parts of names instead.
    pub(crate) fn name_filter(
        &self,
        problems: &[Problem],
    ) -> Result<impl Fn(&str) -> bool + use<>> {
        let matches = |globs: &GlobSet, name: &str| {
            Path::new(name).ancestors().any(|name| globs.is_match(name))
        };
        let mut globs = Vec::new();
        for filter in &self.filters {
            let whole = GlobSet::new([filter]).context("bad --filter")?;
            let mut cases = problems.iter().flat_map(|problem| &problem.cases);
            let is_whole = cases.any(|case| matches(&whole, &case.name));
            let anywhere = || Glob::new(&format!("**/{}", filter.glob().trim_end_matches('/')));
            globs.push(if is_whole {
                filter.clone()
            } else {
                anywhere().context("bad --filter")?
            });
        }
        let globs = GlobSet::new(&globs).context("bad --filter")?;
        Ok(move |name: &str| globs.is_empty() || matches(&globs, name))
    }
}

impl Problem {
    fn find_pairs(&mut self) -> Result<()> {
        ensure!(
            !self.spec.handed_in.contains(&files::real_path(&self.scope)),
            "{} holds both the cases and the submissions, so judge cannot tell whose a case is; name the cases' own folder, or that of the submissions",
            self.scope.display()
        );
        let found = pairs::find(&self.spec, &self.scope)?;
        let home = self.spec.directory().map(tidy);
        let is_bare = home.is_none() || home == Some(tidy(&self.spec.testdata));
        for manifest in found.manifests.iter().filter(|path| Some(tidy(&above(path))) != home) {
            ensure!(
                !is_bare,
                "{} holds a problem further down, {}: name it, or the directory that it is in",
                self.scope.display(),
                above(manifest).display()
            );
            self.left_out.push(LeftOut::new(manifest, Reason::NestedProblem));
        }
        self.cases = found.cases;
        self.spec.set_up_by_groups(&mut self.cases);
        self.left_out.extend(found.left_out);
        Ok(())
    }

    /// A score needs every case, so `is_whole` says whether they are all here.
    fn find_scoring(&mut self, is_whole: bool, is_moved: bool) {
        let Some(scoring) = self.spec.scoring_of(&self.cases).filter(|_| self.refusal.is_none())
        else {
            return;
        };
        if !is_whole || is_moved && scoring.check().is_err() {
            return self.warnings.push(Warning::NoScore { problem: self.name.clone() });
        }
        if let Err(error) = scoring.check() {
            let place = if self.unpacked.is_some() {
                &self.target
            } else {
                self.spec.directory().unwrap_or(&self.target)
            };
            self.refusal = Some(format!("{}: {error}", place.display()));
            return;
        }
        let grouped: HashSet<_> =
            scoring.root.all().into_iter().flat_map(|group| group.cases()).collect();
        let names = self.cases.iter().map(|case| case.name.as_str());
        let loose: Vec<_> =
            names.filter(|name| !grouped.contains(name) && !name.starts_with("sample")).collect();
        if !loose.is_empty() {
            self.warnings.push(Warning::UngroupedCases {
                problem: self.name.clone(),
                cases: text::some_of(&loose, 5),
            });
        }
        for table in &self.spec.group_tables {
            let idle = table.idle_patterns(&self.cases);
            self.warnings.extend(idle.map(|pattern| Warning::IdlePattern {
                problem: self.name.clone(),
                group: table.name.clone(),
                pattern: pattern.to_string(),
            }));
        }
        self.scoring = Some(scoring);
    }

    /// Its cases, with those that a filter or a narrower target has left out.
    pub(crate) fn all_cases(&self) -> Vec<Case> {
        let spec = &self.spec;
        let scope = if spec.directory().is_some() { &spec.testdata } else { &self.scope };
        let all = match &spec.listed {
            _ if self.chosen_by == ChosenBy::Source => return self.cases.clone(),
            Some(listed) => listed.clone(),
            None => pairs::find(spec, scope).map(|found| found.cases).unwrap_or_default(),
        };
        let inputs: HashSet<_> = all.iter().map(|case| &case.input).collect();
        if self.cases.iter().all(|case| inputs.contains(&case.input) || case.is_lost()) {
            all
        } else {
            self.cases.clone()
        }
    }

    /// The folders of a bare target, if there are several and every case lies in one of them.
    pub(crate) fn bare_folders(&self) -> Vec<PathBuf> {
        let is_whole = tidy(&self.scope) == tidy(&self.target);
        // This spares listing the cases again.
        let has_loose = self.cases.iter().any(|case| !case.name.contains('/'));
        if self.spec.directory().is_some() || self.unpacked.is_some() || !is_whole || has_loose {
            return Vec::new();
        }
        let folder_of = |case: Case| Some(tidy(&self.target.join(case.name.split_once('/')?.0)));
        let folders: Option<BTreeSet<_>> = self.all_cases().into_iter().map(folder_of).collect();
        let are_several =
            |all: &BTreeSet<PathBuf>| all.len() > 1 && all.iter().all(|one| one.is_dir());
        folders.filter(are_several).into_iter().flatten().collect()
    }

    /// Whether the targets have reached every case.
    fn has_all_cases(&self) -> bool {
        match &self.spec.listed {
            Some(listed) => {
                self.cases.iter().map(|case| &case.name).eq(listed.iter().map(|case| &case.name))
            }
            None if self.spec.group_tables.is_empty() || self.scope == self.spec.testdata => true,
            None => pairs::find(&self.spec, &self.spec.testdata).is_ok_and(|all| {
                let names: HashSet<_> = self.cases.iter().map(|case| &case.name).collect();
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
        let first = self
            .left_out
            .first()
            .map(|file| format!("; {} is left out, since {}", file.path, file.reason));
        let place = if self.unpacked.is_some() { &self.target } else { &self.scope };
        format!("no test cases in {}: {why}{}", place.display(), first.unwrap_or_default())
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
        let places: HashMap<_, _> =
            listed.zip(0..).map(|(case, place)| (&case.name, place)).collect();
        self.cases
            .sort_by_cached_key(|case| (places.get(&case.name).copied(), natural_key(&case.name)));
        self.cases.dedup_by(|a, b| a.name == b.name);
        let mut seen = HashSet::new();
        self.left_out.retain(|file| seen.insert(file.path.clone()));
    }
}

fn select(located: Located, selection: &Selection) -> Result<Problem> {
    let Located { spec, name, target, scope, unpacked, strays } = located;
    let spec = selection.flags.over(spec, Path::new(""));
    let is_moved = selection.flags.testdata.is_some();
    let is_part = scope.is_some();
    let scope = scope.filter(|_| !is_moved).unwrap_or(spec.testdata.clone());
    let is_meant =
        |file: &&LeftOut| !is_moved && (!is_part || Path::new(&file.path).starts_with(&scope));
    let left_out = spec.left_out.iter().filter(is_meant).cloned().collect();
    let (refusal, warnings) = (spec.refusal.clone(), spec.warnings.clone());
    let mut problem = Problem {
        spec,
        name,
        target,
        chosen_by: ChosenBy::Target,
        scope,
        cases: Vec::new(),
        scoring: None,
        warnings,
        left_out,
        refusal,
        unpacked,
        made_data: Vec::new(),
    };

    if let Some(listed) = problem.spec.listed.as_ref().filter(|_| !is_moved) {
        let is_meant = |case: &&Case| !is_part || case.input.starts_with(&problem.scope);
        let data = files::real_path(&problem.spec.testdata);
        for folder in selection.flags.handed_in.iter().filter(|folder| !data.starts_with(folder)) {
            let lies_in_it = |case: &&Case| files::real_path(&case.input).starts_with(folder);
            if let Some(case) = listed.iter().filter(|_| folder.starts_with(&data)).find(lies_in_it)
            {
                bail!(
                    "{} is among the submissions, and would be a case; move them out of the test data",
                    case.input.display()
                );
            }
        }
        problem.cases = listed.iter().filter(is_meant).cloned().collect();
        problem.cases.iter_mut().for_each(Case::check_presence);
    } else if problem.scope.exists() && problem.refusal.is_none() {
        ensure!(
            !is_moved || problem.scope.is_dir(),
            "{}: --testdata takes a directory",
            problem.scope.display()
        );
        problem.find_pairs()?;
    }
    if !is_moved && !selection.allows_no_cases && problem.add_promised_cases() {
        problem.restore_order();
    }
    if problem.cases.is_empty() && problem.refusal.is_none() && !selection.allows_no_cases {
        problem.refusal = Some(problem.why_empty());
    }
    for file in &mut problem.left_out {
        file.problem = Some(problem.name.clone());
    }
    problem.left_out.extend(strays);
    if let Some(root) = &problem.unpacked {
        for file in &mut problem.left_out {
            let Ok(inside) = Path::new(&file.path).strip_prefix(root.path()) else { continue };
            file.path = text::path(problem.target.join(inside.iter().skip(1).collect::<PathBuf>()));
        }
        let copy = text::path(root.path().join(problem.target.file_stem().unwrap_or_default()));
        for fault in problem.cases.iter_mut().filter_map(|case| case.fault.as_mut()) {
            *fault = fault.replace(&copy, &text::path(&problem.target)).into();
        }
    }
    Ok(problem)
}

/// Targets that share a problem become one, so that no case is judged twice.
fn join_targets(selected: Vec<Problem>) -> Vec<Problem> {
    let (mut problems, mut places, mut joined) =
        (Vec::<Problem>::new(), HashMap::new(), HashSet::new());
    for problem in selected {
        let data = problem.spec.testdata.canonicalize().ok().filter(|_| problem.unpacked.is_none());
        let place = *places
            .entry((problem.name.clone(), data.unwrap_or(problem.target.clone())))
            .or_insert(problems.len());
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
    let mut counts = HashMap::new();
    for problem in &*problems {
        *counts.entry(problem.name.clone()).or_insert(0) += 1;
    }
    for problem in problems.iter_mut().filter(|problem| counts[&problem.name] > 1) {
        let is_inner = problem.unpacked.as_ref().is_some_and(|root| Arc::strong_count(root) > 1);
        problem.name = text::path(if is_inner {
            problem.target.join(&problem.name)
        } else {
            problem.target.clone()
        });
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
    let locator = Locator {
        links_into: &selection.flags.links_into,
        handed_in: &selection.flags.handed_in,
        cancel,
    };
    let mut selected = Vec::new();
    for target in targets {
        for located in locator.locate(target)? {
            selected.push(select(located, selection)?);
        }
    }
    let mut problems = join_targets(selected);
    if problems.iter().all(|problem| problem.cases.is_empty() && problem.refusal.is_some()) {
        bail!(
            "{}",
            problems.iter().find_map(|problem| problem.refusal.as_deref()).unwrap_or("no problem")
        );
    }
    make_names_unique(&mut problems);
    let is_selected = selection.name_filter(&problems)?;
    for problem in problems.iter_mut().filter(|_| !selection.allows_no_cases) {
        let is_unfiltered = selection.filters.is_empty()
            || problem.cases.iter().all(|case| is_selected(&case.name));
        problem.find_scoring(
            is_unfiltered && problem.has_all_cases(),
            selection.flags.testdata.is_some(),
        );
    }
    if !selection.filters.is_empty() {
        let mut places = Vec::new();
        for problem in &mut problems {
            problem.cases.retain(|case| is_selected(&case.name));
            places.push(text::path(if problem.unpacked.is_some() {
                &problem.target
            } else {
                &problem.spec.testdata
            }));
        }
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
