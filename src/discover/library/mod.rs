//! A library of algorithms, each of whose test programs names its problem.

mod claim;
mod repository;
mod shelf;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use claim::{Claim, Terms};
use itertools::Itertools;
pub(crate) use repository::Repository;
use shelf::Shelf;
use walkdir::WalkDir;

use super::{Finder, Matched};
use crate::engine::{PlannedRun, Submission};
use crate::files;
use crate::language::Languages;
use crate::model::{LeftOut, Reason, text};
use crate::problem::{self, ChosenBy, Problem, Selection, Settings, tidy};

pub(crate) struct Library {
    /// Its headers lie below this.
    pub root: PathBuf,
    /// Where tests are looked for if no path is named.
    pub tests: Vec<PathBuf>,
    pub problems: Option<PathBuf>,
    /// The command line asks for it, so the paths have no other reading.
    pub is_demanded: bool,
}

/// A source, and what it says of itself.
type Test = (PathBuf, Option<Claim>);

/// The files below `root`, but none that is hidden, in `problems`, or of another repository.
fn own_files(root: &Path, problems: Option<&Path>) -> Result<Vec<PathBuf>> {
    let problems = problems.map(files::real_path);
    let is_own = |entry: &walkdir::DirEntry| {
        let is_foreign = || {
            entry.path().join(".git").exists() || Some(files::real_path(entry.path())) == problems
        };
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && is_foreign())
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own) {
        let entry = entry.with_context(|| files::cannot_read(root))?;
        if entry.path().is_file() {
            found.push(files::shortest(entry.path()));
        }
    }
    Ok(found)
}

/// A source without a claim counts only if it was named, or is called like a test.
fn tests_in(path: &Path, problems: Option<&Path>, languages: &Languages) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for file in own_files(path, problems)? {
        let is_called_test = file.with_extension("").extension().is_some_and(|word| word == "test");
        let is_known = languages.of(&file).is_some();
        if !is_known && !is_called_test {
            continue;
        }
        let claim = Claim::read(&file)?;
        if claim.is_some() || is_known && (path.is_file() || is_called_test) {
            tests.push((file, claim));
        }
    }
    Ok(tests)
}

/// The first source in `paths` that names its problem.
pub(super) fn first_claimant(paths: &[PathBuf], languages: &Languages) -> Option<PathBuf> {
    let mut tests = paths.iter().flat_map(|path| tests_in(path, None, languages)).flatten();
    tests.find(|(_, claim)| claim.is_some()).map(|(path, _)| path)
}

impl Library {
    pub(crate) fn headers(&self) -> Result<Vec<PathBuf>> {
        let mut all = own_files(&self.root, self.problems.as_deref())?;
        all.retain(|path| files::is_header(path));
        Ok(all)
    }

    /// `None` if the paths mean something else, such as a problem and a source.
    fn tests(&self, paths: &[PathBuf], languages: &Languages) -> Result<Option<Vec<Test>>> {
        let mut all = Vec::new();
        for path in if paths.is_empty() { &self.tests } else { paths } {
            let is_tests = path.exists() && !problem::is_problem(path) || self.is_demanded;
            let tests = is_tests.then(|| tests_in(path, self.problems.as_deref(), languages));
            let tests = tests.transpose()?.unwrap_or_default();
            if tests.is_empty() {
                ensure!(
                    !self.is_demanded,
                    "no source in {} names a problem, as `#define PROBLEM \"…\"` does",
                    path.display()
                );
                return Ok(None);
            }
            all.extend(tests);
        }
        let all: Vec<_> = all.into_iter().unique_by(|(path, _)| path.clone()).collect();
        Ok(Some(all).filter(|all| self.is_demanded || all.iter().any(|(_, claim)| claim.is_some())))
    }
}

impl Finder<'_> {
    /// The flags go over a source's terms, and a checker over its tolerance.
    fn settings_for(&self, folder: Option<&Path>, terms: Terms) -> Result<Settings> {
        let flags = &self.selection.flags;
        let package =
            folder.filter(|folder| terms.tolerance.is_some() && problem::is_problem(folder));
        let spec = package.map(|folder| problem::formats::open(folder, &flags.links_into));
        let has_checker = spec.transpose()?.is_some_and(|spec| !spec.checkers.is_empty());
        Ok(Settings {
            tolerance: flags.tolerance.or(terms.tolerance.filter(|_| !has_checker)),
            time_limit: flags.time_limit.or(terms.time_limit),
            memory_limit: flags.memory_limit.or(terms.memory_limit),
            ..flags.clone()
        })
    }

    /// Without a folder, it is the problem of a test that stands alone.
    fn claimed_problem(&self, folder: Option<&Path>, terms: Terms) -> Result<Problem> {
        let flags = self.settings_for(folder, terms)?;
        let Some(folder) = folder else { return Problem::standalone(&flags) };
        let selection = Selection { flags, defers_data: true, ..Selection::default() };
        crate::engine::only_one(self.engine.load(&[folder.to_owned()], &selection)?, folder)
    }

    /// Judges each test of `library` on the problem that it names. `None` if there are no such tests.
    pub(super) fn match_claims(
        &self,
        library: &Library,
        paths: &[PathBuf],
    ) -> Result<Option<Matched>> {
        let Some(tests) = library.tests(paths, self.languages)? else { return Ok(None) };
        let mut shelf = Shelf::open(library.problems.as_deref())?;
        // Whichever problems are judged, the others are no part of a library either.
        self.engine.sandbox.secrets.hide(library.problems.clone());
        let mut matched = Matched { has_sources: true, ..Matched::default() };
        let mut loaded = Vec::new();
        for (path, claim) in tests {
            let mut leave_out = |reason, needs_attention| {
                matched.left_out.push(LeftOut { needs_attention, ..LeftOut::new(&path, reason) });
            };
            let wanted = match claim {
                Some(Claim::Standalone(terms)) => (None, terms),
                Some(Claim::Problem(address, terms)) => match shelf.folder_of(&address) {
                    Ok(folder) => (Some(tidy(&folder)), terms),
                    Err(why) => {
                        leave_out(Reason::AbsentProblem(text::visible(why)), true);
                        continue;
                    }
                },
                Some(Claim::Unfit(why)) => {
                    leave_out(Reason::AbsentProblem(text::visible(why)), true);
                    continue;
                }
                Some(Claim::Ignored) => {
                    leave_out(Reason::MarkedIgnored, false);
                    continue;
                }
                None => {
                    leave_out(Reason::NoClaim, true);
                    continue;
                }
            };
            let at = loaded.iter().position(|known| *known == wanted).unwrap_or(loaded.len());
            if at == loaded.len() {
                match self.claimed_problem(wanted.0.as_deref(), wanted.1) {
                    Ok(problem) => {
                        matched.problems.push(Problem { chosen_by: ChosenBy::Claim, ..problem })
                    }
                    Err(error) => {
                        self.engine.cancel().check()?;
                        leave_out(
                            Reason::AbsentProblem(text::visible(format!(
                                "its problem cannot be read: {error:#}"
                            ))),
                            true,
                        );
                        continue;
                    }
                }
                loaded.push(wanted);
            }
            let submission = Submission::named(path, &matched.problems[at].spec);
            matched.runs.push(PlannedRun { problem: at, submission, contestant: None });
        }
        let is_selected = self.selection.name_filter(&matched.problems)?;
        for problem in &mut matched.problems {
            let count = problem.cases.len();
            problem.cases.retain(|case| is_selected(&case.name));
            problem.scoring.take_if(|_| problem.cases.len() < count);
        }
        ensure!(
            !matched.runs.is_empty() || matched.left_out.iter().any(|file| file.needs_attention),
            "there is nothing to judge, since {} marked IGNORE",
            matched
                .left_out
                .iter()
                .map(|file| &file.path)
                .exactly_one()
                .map_or("all tests are".into(), |one| format!("{one} is"))
        );
        matched.shows_coverage = paths.iter().all(|path| path.is_dir());
        Ok(Some(matched))
    }
}
