//! Finds the submissions that paths stand for, and the problem that each one is for.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::Engine;
use crate::files;
use crate::model::natural_key;
use crate::problem::{self, Problem};
use crate::program::{Languages, Role, Source};

pub(crate) struct Entry {
    pub path: PathBuf,
    /// Its place in the list of problems.
    pub problem: usize,
    /// Known if the path had to name the problem, or was found in a folder.
    pub contestant: Option<String>,
}

#[derive(Default)]
pub(crate) struct Entries {
    pub matched: Vec<Entry>,
    /// Sources that name no problem.
    pub unmatched: Vec<PathBuf>,
    /// Files in a folder of submissions that are not sources, or are only parts of another.
    pub ignored: Vec<PathBuf>,
    /// The matched sources that were found in folders, where they lie beside each other.
    pub rivals: Vec<PathBuf>,
}

/// A source, and the names in its path from the folder that it was found in.
struct Candidate {
    path: PathBuf,
    names: Vec<String>,
    is_from_folder: bool,
    /// The problem that it names, and which of `names` does.
    named: Option<(usize, usize)>,
}

fn names_in(path: &Path) -> Vec<String> {
    let name = |part| {
        if let Component::Normal(name) = part {
            Some(name.to_string_lossy().into_owned())
        } else {
            None
        }
    };
    path.with_extension("").components().filter_map(name).collect()
}

/// In `submissions/accepted/` and its siblings, a directory is one program.
fn is_packaged_program(path: &Path) -> bool {
    let root = || path.canonicalize().ok()?.ancestors().nth(2).map(Path::to_owned);
    path.is_dir()
        && root().is_some_and(|root| {
            root.ends_with("submissions") && problem::is_problem(&root.join(".."))
        })
}

fn walk(
    folder: &Path,
    languages: &Languages,
    ignored: &mut Vec<PathBuf>,
) -> Result<Vec<Candidate>> {
    let is_shown = |name: &[u8]| {
        !name.starts_with(b".") && !name.starts_with(b"__pycache__") && name != b"__MACOSX"
    };
    let own_name = files::file_name(&folder.canonicalize()?);
    let mut found = Vec::new();
    for entry in WalkDir::new(folder)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| is_shown(entry.file_name().as_encoded_bytes()))
    {
        let entry = entry.with_context(|| files::cannot_read(folder))?;
        let (is_folder, path) = (entry.file_type().is_dir(), entry.into_path());
        if found.last().is_some_and(|last: &Candidate| path.starts_with(&last.path)) {
            continue;
        }
        // A link to a secret must not get that secret quoted in a compiler's message.
        let is_source = is_folder && is_packaged_program(&path)
            || languages.of(&path).is_some()
                && path
                    .canonicalize()
                    .is_ok_and(|real| real.is_file() && languages.of(&real).is_some());
        if is_source {
            let names = [vec![own_name.clone()], names_in(path.strip_prefix(folder)?)].concat();
            found.push(Candidate { path, names, is_from_folder: true, named: None });
        } else if !is_folder && (path.is_symlink() || !languages.is_companion(&path)) {
            ignored.push(path);
        }
    }
    ensure!(!found.is_empty(), "no source files in {}", folder.display());
    found.sort_by_cached_key(|candidate| natural_key(&candidate.path.to_string_lossy()));
    Ok(found)
}

/// The problem, and which of `names` names it. Whole names win over words such as `bob_tetris`.
fn named_problem(names: &[String], problems: &[Problem]) -> Option<(usize, usize)> {
    let only = |is_named: &dyn Fn(&str) -> bool| {
        let answers_to = |problem: &Problem| {
            is_named(&problem.name)
                || problem
                    .spec
                    .build
                    .signature
                    .as_ref()
                    .is_some_and(|signature| is_named(&signature.class))
        };
        let mut named = (0..problems.len()).filter(|&at| answers_to(&problems[at]));
        named.next().filter(|_| named.next().is_none())
    };
    let innermost_first = || names.iter().map(|name| name.to_lowercase()).enumerate().rev();
    let whole = innermost_first()
        .find_map(|(at, name)| Some((only(&|problem| problem.to_lowercase() == name)?, at)));
    whole.or_else(|| {
        let (at, stem) = innermost_first().next()?;
        Some((
            only(&|problem| {
                stem.split(|c: char| !c.is_alphanumeric())
                    .any(|word| word == problem.to_lowercase())
            })?,
            at,
        ))
    })
}

/// What is left of a path without the problem's name: its folders, and its stem.
fn owner_parts(
    names: &[String],
    named: Option<(&Problem, usize)>,
) -> (Vec<String>, Option<String>) {
    let is_telling = |name: &String| {
        !["", "main", "sol", "solution", "src"].contains(&name.to_lowercase().as_str())
    };
    let mut names = names.to_vec();
    if let Some((problem, at)) = named {
        let words: Vec<_> = names[at].split(['_', '-', ' ', '.']).collect();
        let others: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| !word.eq_ignore_ascii_case(&problem.name))
            .collect();
        names[at] = if others.len() < words.len() { others.join("_") } else { String::new() };
    }
    let stem = names.pop().filter(is_telling);
    (names.into_iter().filter(is_telling).collect(), stem)
}

/// Contestants are told apart by the folders that they do not all share, or else by file names.
fn contestants(parts: &[(Vec<String>, Option<String>)]) -> Vec<String> {
    let first = parts.first().map_or(&[][..], |(folders, _)| folders);
    let shared = (0..first.len())
        .take_while(|&at| parts.iter().all(|(folders, _)| folders.get(at) == first.get(at)))
        .count();
    let name = |(folders, stem): &(Vec<String>, Option<String>)| match &folders[shared..] {
        [] => stem.clone().or(folders.last().cloned()).unwrap_or(".".into()),
        own => own.join("/"),
    };
    parts.iter().map(name).collect()
}

/// A directory among `programs` is one program. Among `paths` it is a folder of programs.
pub(crate) fn find(
    programs: &[PathBuf],
    paths: &[PathBuf],
    problems: &[Problem],
    languages: &Languages,
    engine: &Engine,
) -> Result<Entries> {
    let mut entries = Entries::default();
    let mut candidates = Vec::new();
    for (path, is_one_program) in programs
        .iter()
        .map(|path| (path, true))
        .chain(paths.iter().map(|path| (path, is_packaged_program(path))))
    {
        if path.metadata().with_context(|| files::cannot_read(path))?.is_dir() && !is_one_program {
            candidates.extend(walk(path, languages, &mut entries.ignored)?);
        } else {
            candidates.push(Candidate {
                path: path.clone(),
                names: names_in(path),
                is_from_folder: false,
                named: None,
            });
        }
    }
    let mut seen = HashSet::new();
    candidates.retain(|candidate| {
        seen.insert(std::path::absolute(&candidate.path).unwrap_or(candidate.path.clone()))
    });

    for candidate in &mut candidates {
        candidate.named = named_problem(&candidate.names, problems);
    }

    // Bare folders of pairs are all one problem's, unless several sources say otherwise.
    let is_lone_source = matches!(&candidates[..], [only] if !only.is_from_folder);
    let is_one_problem = problems.len() == 1
        || problems.iter().all(|problem| problem.spec.directory().is_none())
            && (is_lone_source || candidates.iter().all(|candidate| candidate.named.is_none()));
    let placed = |candidate: &Candidate| match is_one_problem {
        true => 0..problems.len(),
        false => candidate.named.map_or(0..0, |(problem, _)| problem..problem + 1),
    };
    let from_folders = candidates.iter().filter(|candidate| candidate.is_from_folder);
    entries.rivals = from_folders
        .filter(|candidate| !placed(candidate).is_empty())
        .map(|candidate| candidate.path.clone())
        .collect();
    let mut imported = HashSet::new();
    for candidate in candidates.iter().filter(|_| candidates.len() > 1) {
        if let Some(problem) = placed(candidate).next() {
            let source = Source {
                rivals: &entries.rivals,
                ..Source::new(&candidate.path, &problems[problem].spec.build, Role::Submission)
            };
            let files = engine
                .builder()?
                .contents(&source)
                .map(|contents| contents.files)
                .unwrap_or_default();
            // Of two sources that name each other, the first stays.
            if !imported.contains(&candidate.path) {
                imported.extend(files.into_iter().filter(|file| *file != candidate.path));
            }
        }
    }

    let mut owners = Vec::new();
    for candidate in &candidates {
        let Candidate { path, names, is_from_folder, named } = candidate;
        if imported.contains(path) && (*is_from_folder || placed(candidate).is_empty()) {
            entries.ignored.push(path.clone());
        } else if placed(candidate).is_empty() {
            entries.unmatched.push(path.clone());
        } else {
            let named = named.map(|(problem, at)| (&problems[problem], at));
            for problem in placed(candidate) {
                if *is_from_folder || !is_one_problem {
                    owners.push((entries.matched.len(), owner_parts(names, named)));
                }
                entries.matched.push(Entry { path: path.clone(), problem, contestant: None });
            }
        }
    }
    let (places, parts): (Vec<_>, Vec<_>) = owners.into_iter().unzip();
    for (place, contestant) in places.into_iter().zip(contestants(&parts)) {
        entries.matched[place].contestant = Some(contestant);
    }
    entries.matched.sort_by_key(|entry| entry.problem);
    entries.ignored.sort();
    Ok(entries)
}
