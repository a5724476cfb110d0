//! Works out which problems a path on the command line means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::{
    MANIFEST, Spec, above, archive, bundled, formats, is_archive, is_manifest, is_problem, name_of,
    naming, tidy,
};
use crate::files;
use crate::model::text;

/// A problem as its format describes it, and the part of its test data that is meant.
pub(super) struct Located {
    pub spec: Spec,
    pub name: String,
    pub target: PathBuf,
    pub scope: Option<PathBuf>,
    pub unpacked: Option<TempDir>,
}

impl Located {
    fn whole(path: &Path, spec: Spec) -> Self {
        Self { spec, name: name_of(path), target: path.to_owned(), scope: None, unpacked: None }
    }

    fn with_testdata(self, testdata: &Path) -> Self {
        Self { spec: Spec { testdata: testdata.to_owned(), ..self.spec }, ..self }
    }
}

pub(crate) fn default_target() -> PathBuf {
    PathBuf::from(if Path::new("problems").is_dir() { "problems" } else { "." })
}

fn open(directory: &Path) -> Result<Located> {
    Ok(Located::whole(directory, formats::open(directory)?))
}

fn open_bundled(name: &str) -> Result<Located> {
    log::debug!("{name} is the problem that is built into judge");
    let root = bundled::unpack(name)?;
    let located = open(&root.path().join("problems").join(name))?;
    Ok(Located { target: name.into(), unpacked: Some(root), ..located })
}

fn open_archive(path: &Path) -> Result<Located> {
    let (root, directory) = archive::open(path)?;
    let located = open(&directory).with_context(|| path.display().to_string())?;
    Ok(Located { target: path.to_owned(), unpacked: Some(root), ..located })
}

fn refused(path: &Path, error: &anyhow::Error) -> Located {
    let refusal = Some(format!("{error:#}"));
    Located::whole(path, Spec { refusal, ..Spec::in_directory(path, path.join("testdata")) })
}

/// The problem whose test data holds `path`.
fn owner(path: &Path) -> Result<Option<Located>> {
    let real = path.canonicalize()?;
    let mut folder = if path.is_dir() { path.to_owned() } else { above(path) };
    for _ in real.ancestors() {
        let (name, parent) = (name_of(&folder), above(&folder));
        let twin = tidy(&above(&parent).join("problems").join(&name));
        let is_in_set = name_of(&parent) == "testdata";
        let found = if is_problem(&folder) {
            Some(open(&folder)?)
        } else if is_in_set && twin.join(MANIFEST).exists() {
            Some(open(&twin)?.with_testdata(&folder))
        } else if is_in_set && bundled::names().any(|known| known == name) {
            Some(open_bundled(&name)?.with_testdata(&folder))
        } else {
            None
        };
        if let Some(located) = found {
            log::debug!("{} lies in the problem {}", path.display(), located.name);
            let testdata = &located.spec.testdata;
            // Links are resolved only if the path as given is not below the test data.
            let literal = path.strip_prefix(testdata).ok().filter(|below| !below.starts_with(".."));
            let resolved = || real.strip_prefix(testdata.canonicalize().ok()?).ok();
            let scope = literal.or_else(resolved).map(|below| testdata.join(below));
            let located = Located { target: path.to_owned(), scope, ..located };
            return Ok(match located.scope {
                Some(_) => Some(located),
                None if located.spec.listed.is_some() => None,
                // Other pairs in a problem's directory are still that problem's.
                None => {
                    let Located { spec, scope, .. } = bare_pairs(path);
                    Some(Located { scope, ..located.with_testdata(&spec.testdata) })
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
    log::debug!("{} is read as pairs below {}", path.display(), root.display());
    Located {
        target: path.to_owned(),
        scope,
        ..Located::whole(&root, Spec::of_pairs(root.clone()))
    }
}

/// The problems of a directory of problems, and those in a `problems` directory inside it.
fn members(directory: &Path) -> Result<Vec<Located>> {
    let (mut found, mut others) = (Vec::new(), Vec::new());
    for child in files::children_where(directory, |path, kind| !kind.is_file() || is_archive(path))?
    {
        let (child, name) = (tidy(&child), name_of(&child));
        if is_problem(&child) {
            found.push(open(&child).unwrap_or_else(|error| refused(&child, &error)));
        } else if name == "problems" {
            found.extend(members(&child)?);
        } else if is_archive(&child)
            && archive::is_package_archive(&child)
            && !is_problem(&child.with_extension(""))
        {
            found.push(open_archive(&child)?);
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
            .spec
            .warnings
            .push(format!("not judged, for want of a {MANIFEST} or problem.yaml: {others}"));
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
            return Ok(vec![open_bundled(&name)?]);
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
        return Ok(vec![open(&path)?]);
    }
    if !path.is_dir() {
        if is_manifest(&path) {
            return Ok(vec![open(&above(&path))?]);
        }
        if is_archive(&path) {
            return Ok(vec![open_archive(&path)?]);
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
