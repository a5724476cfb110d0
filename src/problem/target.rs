//! Works out which problems, and which of their cases, a path on the command line means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use globset::{Glob, GlobSet};

use super::{MANIFEST, Manifest, Problem, TimeLimit, bundled, icpc, name_of, naming, pairs};
use crate::files;
use crate::model::text;

/// What the command line adds to the targets.
#[derive(Default)]
pub(crate) struct Selection {
    pub overrides: Manifest,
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

/// A problem whose cases are still to be found, and the part of its test data that is meant.
struct Located {
    problem: Problem,
    scope: Option<PathBuf>,
}

pub(crate) fn default_target() -> PathBuf {
    PathBuf::from(if Path::new("problems").is_dir() { "problems" } else { "." })
}

pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zip" || extension == "kpp")
}

pub(crate) fn is_problem(path: &Path) -> bool {
    path.join(MANIFEST).exists() || path.join(icpc::MANIFEST).exists()
}

/// The directory above, spelled as briefly as the path allows.
fn above(path: &Path) -> PathBuf {
    match path.parent().filter(|_| path.file_name().is_some()) {
        Some(parent) if parent.as_os_str().is_empty() => ".".into(),
        Some(parent) => parent.to_owned(),
        None => tidy(&path.join("..")),
    }
}

fn tidy(path: &Path) -> PathBuf {
    let short = path.strip_prefix(".").unwrap_or(path).components().collect::<PathBuf>();
    if short.as_os_str().is_empty() { ".".into() } else { short }
}

fn open(directory: &Path) -> Result<Problem> {
    if !directory.join(MANIFEST).exists() {
        return icpc::open(directory);
    }
    let manifest = Manifest::read(directory)?;
    let inside = tidy(&directory.join("testdata"));
    let beside = |directory: &Path| {
        tidy(&above(&above(directory)).join("testdata").join(name_of(directory)))
    };
    let shared = [beside(directory), beside(&directory.canonicalize()?)]
        .into_iter()
        .find(|path| path.exists());
    let testdata = match shared {
        Some(shared)
            if inside.exists()
                && manifest.testdata.is_none()
                && shared.canonicalize()? != inside.canonicalize()? =>
        {
            bail!(
                "both {} and {} exist: merge them, or set `testdata` in {MANIFEST}",
                inside.display(),
                shared.display()
            );
        }
        Some(shared) => shared,
        None if !inside.exists() && name_of(&above(directory)) == "problems" => beside(directory),
        None => inside,
    };
    let mut problem = Problem::new(directory, testdata);
    problem.directory = Some(directory.to_owned());
    manifest.apply(&mut problem);
    Ok(problem)
}

fn open_bundled(name: &str) -> Result<Problem> {
    let root = bundled::unpack(name)?;
    let problem = open(&root.path().join("problems").join(name))?;
    Ok(Problem { target: name.into(), unpacked: Some(root), ..problem })
}

fn refused(path: &Path, error: &anyhow::Error) -> Problem {
    Problem {
        directory: Some(path.to_owned()),
        refusal: Some(format!("{error:#}")),
        ..Problem::new(path, path.join("testdata"))
    }
}

fn whole(problem: Problem) -> Located {
    Located { problem, scope: None }
}

/// The problem whose test data holds `path`.
fn owner(path: &Path) -> Result<Option<Located>> {
    let real = path.canonicalize()?;
    let mut folder = if path.is_dir() { path.to_owned() } else { above(path) };
    for _ in real.ancestors() {
        let (name, parent) = (name_of(&folder), above(&folder));
        let twin = tidy(&above(&parent).join("problems").join(&name));
        let is_in_set = name_of(&parent) == "testdata";
        let problem = if is_problem(&folder) {
            Some(open(&folder)?)
        } else if is_in_set && twin.join(MANIFEST).exists() {
            Some(Problem { testdata: folder.clone(), ..open(&twin)? })
        } else if is_in_set && bundled::names().any(|known| known == name) {
            Some(Problem { testdata: folder.clone(), ..open_bundled(&name)? })
        } else {
            None
        };
        if let Some(problem) = problem {
            // Links are resolved only if the path as given is not below the test data.
            let literal =
                path.strip_prefix(&problem.testdata).ok().filter(|below| !below.starts_with(".."));
            let resolved = || real.strip_prefix(problem.testdata.canonicalize().ok()?).ok();
            let scope = literal.or_else(resolved).map(|below| problem.testdata.join(below));
            let problem = Problem { target: path.to_owned(), ..problem };
            return Ok(match scope {
                Some(scope) => Some(Located { problem, scope: Some(scope) }),
                None if problem.package.is_some() => None,
                // Other pairs in a problem's directory are still that problem's.
                None => {
                    let Located { problem: Problem { testdata, .. }, scope } = bare_pairs(path);
                    Some(Located { problem: Problem { testdata, ..problem }, scope })
                }
            });
        }
        folder = parent;
    }
    Ok(None)
}

fn bare_pairs(path: &Path) -> Located {
    let mut root = if path.is_dir() { path.to_owned() } else { above(path) };
    let mut below = PathBuf::from(if path.is_dir() {
        "".as_ref()
    } else {
        path.file_name().unwrap_or_default()
    });
    let has_answers_beside = |folder: &Path| {
        let siblings = files::children(&above(folder)).unwrap_or_default();
        siblings.iter().any(|other| {
            other.is_dir() && naming::is_input_folder(name_of(other).as_bytes()) == Some(false)
        })
    };
    if naming::is_input_folder(name_of(&root).as_bytes()) == Some(true) && has_answers_beside(&root)
    {
        below = Path::new(&name_of(&root)).join(below);
        root = above(&root);
    }
    let scope = Some(root.join(below).components().collect());
    Located {
        problem: Problem { target: path.to_owned(), ..Problem::new(&root, root.clone()) },
        scope,
    }
}

/// The problems of a directory of problems, and those in a `problems` directory inside it.
fn members(directory: &Path) -> Result<Vec<Located>> {
    let (mut found, mut others) = (Vec::new(), Vec::new());
    for child in files::children_where(directory, |path, kind| !kind.is_file() || is_archive(path))?
    {
        let (child, name) = (tidy(&child), name_of(&child));
        if is_problem(&child) {
            found.push(whole(open(&child).unwrap_or_else(|error| refused(&child, &error))));
        } else if name == "problems" {
            found.extend(members(&child)?);
        } else if is_archive(&child)
            && icpc::is_package_archive(&child)
            && !is_problem(&child.with_extension(""))
        {
            found.push(whole(icpc::open_archive(&child)?));
        } else if child.is_dir() && name != "testdata" {
            let has_data = name_of(directory) == "problems"
                && above(directory).join("testdata").join(&name).exists();
            ensure!(!has_data, "{} has test data but no {MANIFEST}", child.display());
            others.push(child.display().to_string());
        }
    }
    if let Some(first) =
        found.first_mut().filter(|_| !others.is_empty() && !directory.join("problems").exists())
    {
        let others = text::some_of(&others, 5);
        first
            .problem
            .warnings
            .push(format!("not judged, for want of a {MANIFEST} or {}: {others}", icpc::MANIFEST));
    }
    Ok(found)
}

/// The parts of a `testdata` directory that serves several problems.
fn shared_testdata(directory: &Path) -> Result<Vec<Located>> {
    let (mut found, mut strays) = (Vec::new(), Vec::new());
    for child in files::children(directory)?.iter().map(|child| tidy(child)) {
        match child.is_dir().then(|| owner(&child)).transpose()?.flatten() {
            Some(located) => found.push(located),
            None if child.is_dir() || naming::is_input_name(&child) => strays.push(child),
            None => {}
        }
    }
    if !found.is_empty() {
        found.extend(strays.iter().map(|stray| bare_pairs(stray)));
    }
    Ok(found)
}

fn locate(target: &Path) -> Result<Vec<Located>> {
    let path = tidy(target);
    if let Err(error) = path.metadata() {
        let name = path.to_string_lossy();
        if bundled::names().any(|known| known == name) {
            return Ok(vec![whole(open_bundled(&name)?)]);
        }
        let siblings = files::children(&above(&path)).unwrap_or_default();
        let siblings: Vec<_> = siblings.iter().map(|sibling| files::file_name(sibling)).collect();
        let known =
            siblings.iter().map(String::as_str).chain(bundled::names().map(|name| name as &str));
        bail!(
            "{}: {error}{}",
            files::cannot_read(target),
            text::suggestion(&files::file_name(&path), known)
        );
    }
    if is_problem(&path) {
        return Ok(vec![whole(open(&path)?)]);
    }
    if !path.is_dir() {
        if path.ends_with(MANIFEST) || path.ends_with(icpc::MANIFEST) {
            return Ok(vec![whole(open(&above(&path))?)]);
        }
        if is_archive(&path) {
            return Ok(vec![whole(icpc::open_archive(&path)?)]);
        }
        ensure!(
            naming::is_input_name(&path),
            "{}: not a problem, test data or an input file",
            target.display()
        );
    }
    let mut found = members(&path)?;
    if found.is_empty() {
        found.extend(owner(&path)?);
    }
    if found.is_empty() {
        found.extend(owner(&path.canonicalize()?)?);
    }
    if found.is_empty() && name_of(&path) == "testdata" {
        found = shared_testdata(&path)?;
    }
    Ok(if found.is_empty() { vec![bare_pairs(&path)] } else { found })
}

fn complete(Located { mut problem, scope }: Located, selection: &Selection) -> Result<Problem> {
    if problem.refusal.is_some() && problem.cases.is_empty() {
        return Ok(problem);
    }
    selection.overrides.apply(&mut problem);
    let moved = selection.overrides.testdata.as_ref();
    let scope = scope.filter(|_| moved.is_none()).unwrap_or(problem.testdata.clone());
    if matches!(problem.time_limit, TimeLimit::Derived { .. }) {
        problem.all_cases = Some(problem.cases.clone());
    }
    if problem.package.is_some() && moved.is_none() {
        problem.cases.retain(|case| case.input.starts_with(&scope));
    } else if scope.exists() {
        ensure!(
            moved.is_none() || scope.is_dir(),
            "{}: --testdata takes a directory",
            scope.display()
        );
        let pairs = pairs::find(&problem.testdata, &scope, problem.raw)?;
        if let Some(manifest) = pairs.manifests.first().filter(|_| problem.directory.is_none()) {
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
        let why = match (scope.exists(), &problem.directory) {
            (false, _) => "it does not exist",
            (true, Some(_)) => "it has no inputs such as 1.in",
            (true, None) => {
                "it has no inputs such as 1.in (`judge run` takes a folder of submissions after -s)"
            }
        };
        problem.refusal = Some(format!("no test cases in {}: {why}", scope.display()));
    }
    problem.scope = scope;
    let is_selected = selection.name_filter()?;
    problem.cases.retain(|case| is_selected(&case.name));
    Ok(problem)
}

/// Targets that share a problem become one, so that no case is judged twice.
fn add(problems: &mut Vec<Problem>, mut problem: Problem) {
    let is_same = |other: &&mut Problem| {
        other.name == problem.name
            && (other.target == problem.target
                || other.testdata.canonicalize().ok() == problem.testdata.canonicalize().ok())
    };
    let Some(same) = problems.iter_mut().find(is_same) else {
        return problems.push(problem);
    };
    if same.target != problem.target {
        same.target = same
            .directory
            .clone()
            .filter(|_| same.unpacked.is_none())
            .unwrap_or(same.testdata.clone());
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
            add(&mut problems, complete(located, selection)?);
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
                if problem.unpacked.is_some() { &problem.target } else { &problem.testdata }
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
