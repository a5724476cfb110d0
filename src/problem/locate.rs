//! Works out which problems a path on the command line means.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{MANIFEST, Manifest, Problem, bundled, icpc, name_of, naming};
use crate::files;
use crate::model::text;

/// A problem whose cases are still to be found, and the part of its test data that is meant.
pub(super) struct Located {
    pub problem: Problem,
    pub scope: Option<PathBuf>,
}

pub(crate) fn default_target() -> PathBuf {
    PathBuf::from(if Path::new("problems").is_dir() { "problems" } else { "." })
}

pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zip" || extension == "kpp")
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    path.ends_with(MANIFEST) || path.ends_with(icpc::MANIFEST)
}

pub(crate) fn is_problem(path: &Path) -> bool {
    path.join(MANIFEST).exists() || path.join(icpc::MANIFEST).exists()
}

/// The directory above, spelled as briefly as the path allows.
pub(super) fn above(path: &Path) -> PathBuf {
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
    problem.build.home = Some(directory.to_owned());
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

pub(super) fn locate(target: &Path) -> Result<Vec<Located>> {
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
        if is_manifest(&path) {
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
