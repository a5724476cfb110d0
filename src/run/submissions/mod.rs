//! Finds the submissions that paths stand for, the problem and the contestant of each, and a reason
//! for every file that is not judged.

pub(crate) mod guess;
mod owners;
mod walk;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use owners::{OwnerPath, Owners, People};
use walk::Kind;

use super::{Engine, PlannedRun, SourceCode, Submission};
use crate::files;
use crate::model::{LeftOut, text};
use crate::problem::{self, Problem, Task};
use crate::program::Languages;

const IMPORTED: &str = "another source imports it";
const HAS_SOURCE: &str = "its name is not that of a source, and its owner has one";
/// Loose files with these first words or extensions are the organiser's, or were made by a tool.
const NOBODYS_NAMES: &str = "readme license licence makefile notes thumbs desktop index assignment \
    homework statement task tasks problem problems grades results roster requirements report data";
const NOBODYS_EXTENSIONS: &str = "csv json xml html md log toml yaml yml ini o class pyc exe h hpp";

/// What the command line says.
pub(crate) struct Request<'a> {
    /// A directory among these is one program.
    pub sources: &'a [PathBuf],
    /// A directory among these is a folder of programs.
    pub folders: &'a [PathBuf],
    pub language: Option<&'a String>,
}

#[derive(Default)]
pub(crate) struct Found {
    pub runs: Vec<PlannedRun>,
    pub left_out: Vec<LeftOut>,
}

struct Candidate {
    path: PathBuf,
    kind: Kind,
    is_from_folder: bool,
    /// The problem that its path names.
    named: Option<usize>,
    /// The problems that it is for.
    problems: Range<usize>,
    owner_path: OwnerPath,
    owner: String,
    /// The candidates that import it.
    importers: Vec<usize>,
}

fn names_in(path: &Path) -> impl Iterator<Item = String> {
    path.components().filter(|part| matches!(part, Component::Normal(_))).map(text::path)
}

fn is_among(list: &str, word: Option<&str>) -> bool {
    list.split(' ').any(|known| Some(known) == word)
}

impl Candidate {
    /// `folder` is the one that it was found in, with what stands for that folder's name.
    fn new(path: PathBuf, kind: Kind, folder: Option<(&Path, &str)>, problems: &[Problem]) -> Self {
        let below = folder.and_then(|(folder, _)| path.strip_prefix(folder).ok()).unwrap_or(&path);
        let mut bare = if path.is_dir() && folder.is_some() {
            below.to_owned()
        } else {
            below.with_extension("")
        };
        if matches!(kind, Kind::Source(Some(_)))
            || bare.extension().is_some() && problem::is_archive(&path)
        {
            bare.set_extension("");
        }
        let names: Vec<_> =
            folder.map(|(_, name)| name.to_owned()).into_iter().chain(names_in(&bare)).collect();
        let named = owners::named_problem(&names, problems);
        let owner_path =
            OwnerPath::new(names, named.map(|(problem, at)| (problems[problem].name.as_str(), at)));
        Self {
            path,
            kind,
            is_from_folder: folder.is_some(),
            named: named.map(|(problem, _)| problem),
            problems: 0..0,
            owner_path,
            owner: String::new(),
            importers: Vec::new(),
        }
    }

    fn is_source(&self) -> bool {
        matches!(self.kind, Kind::Source(_))
    }

    fn is_organisers(&self) -> bool {
        let name = files::file_name(&self.path).to_lowercase();
        is_among(NOBODYS_NAMES, name.split(|c: char| !c.is_alphabetic()).next())
    }

    fn has_nobodys_name(&self) -> bool {
        let name = files::file_name(&self.path).to_lowercase();
        self.is_organisers()
            || is_among(NOBODYS_EXTENSIONS, name.rsplit_once('.').map(|(_, extension)| extension))
            || name.starts_with('.') && !self.path.is_dir() && !name[1..].contains('.')
            || problem::is_test_file_name(&self.path)
    }
}

struct Search<'a> {
    request: &'a Request<'a>,
    problems: &'a [Problem],
    candidates: Vec<Candidate>,
    /// Whether every source is for every problem, whatever its path.
    is_one_problem: bool,
    /// The sources that were found in folders, where they lie beside each other.
    rivals: Arc<[PathBuf]>,
}

fn gather(
    request: &Request,
    problems: &[Problem],
    languages: &Languages,
    engine: &Engine,
) -> Result<Vec<Candidate>> {
    let named = |path: &PathBuf| Candidate::new(path.clone(), Kind::Source(None), None, problems);
    let (mut candidates, mut folders) = (Vec::new(), Vec::new());
    for (path, may_be_folder) in request
        .sources
        .iter()
        .map(|path| (path, false))
        .chain(request.folders.iter().map(|path| (path, true)))
    {
        let real = path.canonicalize().with_context(|| files::cannot_read(path))?;
        if !may_be_folder || !real.is_dir() || walk::is_packaged_program(path) {
            candidates.push(named(path));
            continue;
        }
        // Two folders of one name hold different people.
        let name = files::file_name(&real);
        let name = if folders.contains(&name) { text::path(path) } else { name };
        let listed =
            match problems.iter().all(|problem| matches!(problem.spec.task, Task::OutputOnly)) {
                true => walk::list_outputs(path)?,
                false => walk::list(path, languages, request.language, engine.cancel())?,
            };
        ensure!(!listed.is_empty(), "no source files in {}", path.display());
        candidates.extend(
            listed
                .into_iter()
                .map(|(file, kind)| Candidate::new(file, kind, Some((path, &name)), problems)),
        );
        folders.push(name);
    }
    let mut seen = HashSet::new();
    candidates
        .retain(|one| seen.insert(std::path::absolute(&one.path).unwrap_or(one.path.clone())));
    Ok(candidates)
}

impl Search<'_> {
    fn assign_problems(&mut self) {
        let sources: Vec<_> = self.candidates.iter().filter(|one| one.is_source()).collect();
        let is_lone_source = matches!(sources[..], [only] if !only.is_from_folder);
        // Bare folders of pairs are all one problem's, unless several sources say otherwise.
        let are_bare = self.problems.iter().all(|problem| problem.spec.directory().is_none());
        self.is_one_problem = self.problems.len() == 1
            || are_bare && (is_lone_source || sources.iter().all(|one| one.named.is_none()));
        for one in &mut self.candidates {
            one.problems = match one.named {
                _ if self.is_one_problem => 0..self.problems.len(),
                Some(problem) => problem..problem + 1,
                None => 0..0,
            };
        }
        let rivals = self
            .candidates
            .iter()
            .filter(|one| one.is_from_folder && one.is_source() && !one.problems.is_empty());
        self.rivals = rivals.map(|one| one.path.clone()).collect();
    }

    fn submission(&self, one: &Candidate) -> Submission {
        let told = match &one.kind {
            Kind::Source(language) => language.as_ref(),
            Kind::Guessed(language) => Some(language),
            Kind::Other(_) => None,
        };
        Submission::Source(SourceCode {
            path: one.path.clone(),
            language: self.request.language.or(told).cloned(),
            entry: None,
            rivals: Arc::clone(&self.rivals),
        })
    }

    fn find_imports(&mut self, engine: &Engine) -> Result<()> {
        if self.candidates.len() < 2 {
            return Ok(());
        }
        let builder = engine.builder()?;
        let imports = engine.map("reading the submissions", &self.candidates, |one| {
            let problem = one.problems.clone().next().filter(|_| one.is_source())?;
            Some(
                builder
                    .contents(&self.submission(one).source(&self.problems[problem].spec)?)?
                    .files,
            )
        })?;
        let places: HashMap<_, _> =
            self.candidates.iter().map(|one| one.path.clone()).zip(0..).collect();
        for (importer, files) in imports.into_iter().enumerate() {
            // Of two sources that name each other, the first stays.
            if !self.candidates[importer].importers.is_empty() {
                continue;
            }
            for &place in files.iter().flatten().filter_map(|file| places.get(file)) {
                let one = &mut self.candidates[place];
                if place != importer && (one.is_from_folder || one.problems.is_empty()) {
                    one.importers.push(importer);
                }
            }
        }
        Ok(())
    }

    fn assign_owners(&mut self) -> Owners {
        let has_owner = |one: &&Candidate| {
            (one.is_from_folder || !self.is_one_problem) && one.importers.is_empty()
        };
        let judged = self
            .candidates
            .iter()
            .filter(has_owner)
            .filter(|one| one.is_source() && !one.problems.is_empty());
        let judged: Vec<_> = judged.map(|one| &one.owner_path).collect();
        let mut owners = Owners::of(&judged);
        // One person's paths share all their folders, so others' files must show where people part.
        if judged.iter().all(|path| owners.is_loose(path)) {
            let handed_in = self
                .candidates
                .iter()
                .filter(has_owner)
                .filter(|one| one.is_source() || !one.has_nobodys_name());
            let wider = Owners::of(&handed_in.map(|one| &one.owner_path).collect::<Vec<_>>());
            let names: HashSet<_> = judged.iter().map(|path| owners.name(path)).collect();
            if names.len() <= 1 && !judged.iter().any(|path| wider.is_loose(path)) {
                owners = wider;
            }
        }
        for one in &mut self.candidates {
            one.owner = owners.name(&one.owner_path);
        }
        owners
    }

    /// Why each candidate is not judged, if it is not.
    fn reasons(&self) -> Vec<Option<&'static str>> {
        let key = |one: &Candidate| (one.owner.clone(), one.problems.start);
        let with_source: HashSet<_> =
            self.candidates.iter().filter(|one| one.is_source()).map(key).collect();
        let is_module = |one: &Candidate| {
            let is_own =
                one.importers.iter().any(|&importer| self.candidates[importer].owner == one.owner);
            // Somebody else's import does not take a solution out of the contest.
            let stands_alone = || {
                one.is_source() && !one.problems.is_empty() && guess::prints_something(&one.path)
            };
            is_own || !one.importers.is_empty() && !stands_alone()
        };
        let reason = |one: &Candidate| match one.kind {
            _ if is_module(one) => Some(IMPORTED),
            Kind::Other(reason) => Some(reason),
            Kind::Guessed(_) if with_source.contains(&key(one)) || one.is_organisers() => {
                Some(HAS_SOURCE)
            }
            _ if one.problems.is_empty() => Some(LeftOut::NO_PROBLEM),
            _ => None,
        };
        self.candidates.iter().map(reason).collect()
    }

    fn account(&self, owners: &Owners) -> Found {
        let (mut found, mut people) = (Found::default(), People::default());
        let mut left_out = Vec::new();
        for (one, reason) in self.candidates.iter().zip(self.reasons()) {
            log::debug!(
                "{} is by {}, for the problems {:?}: {}",
                one.path.display(),
                one.owner,
                self.problems[one.problems.clone()]
                    .iter()
                    .map(|problem| &problem.name)
                    .collect::<Vec<_>>(),
                reason.unwrap_or("judged")
            );
            if let Some(reason) = reason {
                left_out.push((one, reason));
                continue;
            }
            let contestant =
                (one.is_from_folder || !self.is_one_problem).then(|| one.owner.clone());
            for problem in one.problems.clone() {
                people.add(&one.owner, Some(problem));
                found.runs.push(PlannedRun {
                    problem,
                    submission: self.submission(one),
                    contestant: contestant.clone(),
                });
            }
        }
        // The file nearest the top names a person, and the deeper ones then join it.
        left_out.sort_by_key(|(one, reason)| (*reason == IMPORTED, one.owner.matches('/').count()));
        for (one, reason) in left_out {
            let problem = one.problems.clone().next();
            let (known, is_nobodys) =
                (people.known(&one.owner), !one.is_source() && one.has_nobodys_name());
            let is_stranger = known.is_none() && !(is_nobodys && owners.is_loose(&one.owner_path));
            let contestant = known.or(is_stranger.then(|| one.owner.clone()));
            let lacks_problem =
                contestant.as_ref().is_some_and(|name| !is_nobodys && people.lacks(name, problem));
            let needs_attention = reason == LeftOut::NO_PROBLEM
                || reason != IMPORTED && (is_stranger || lacks_problem);
            if let Some(name) = contestant.as_ref().filter(|_| needs_attention) {
                people.add(name, problem);
            }
            let problem = problem
                .filter(|_| one.problems.len() == 1)
                .map(|at| self.problems[at].name.clone());
            found.left_out.push(LeftOut {
                problem,
                contestant,
                needs_attention,
                ..LeftOut::new(&one.path, reason)
            });
        }
        found.left_out.sort_by_cached_key(|file| crate::model::natural_key(&file.path));
        found
    }
}

pub(crate) fn find(
    request: &Request,
    problems: &[Problem],
    languages: &Languages,
    engine: &Engine,
) -> Result<Found> {
    let candidates = gather(request, problems, languages, engine)?;
    let mut search =
        Search { request, problems, candidates, is_one_problem: false, rivals: Arc::default() };
    search.assign_problems();
    search.find_imports(engine)?;
    let owners = search.assign_owners();
    Ok(search.account(&owners))
}
