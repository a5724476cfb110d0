//! Works out which problems a path on the command line means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::cases::{naming, scan};
use super::notes::{Alias, Notes};
use super::{
    MANIFEST, Settings, Spec, above, archive, bundled, examples, formats, is_archive, is_manifest,
    is_problem, name_of, tidy,
};
use crate::files;
use crate::model::{Cancel, LeftOut, Reason, text};

/// A problem as its format describes it, and the part of its test data that is meant.
pub(super) struct Located {
    pub spec: Spec,
    pub notes: Notes,
    pub name: String,
    pub target: PathBuf,
    pub scope: Option<PathBuf>,
    pub unpacked: Option<Arc<TempDir>>,
    /// What lies in the target and belongs to none of its problems.
    pub strays: Vec<LeftOut>,
}

pub(super) struct Locator<'a> {
    pub flags: &'a Settings,
    pub cancel: &'a Cancel,
    /// Says which archive is being looked into, if any.
    pub alias: Alias,
}

impl Located {
    fn whole(path: &Path, spec: Spec, notes: Notes) -> Self {
        let (name, target) = (name_of(path), path.to_owned());
        Self { spec, notes, name, target, scope: None, unpacked: None, strays: Vec::new() }
    }

    fn refused(path: &Path, error: &anyhow::Error) -> Self {
        let notes = Notes { refusal: Some(format!("{error:#}")), ..Notes::default() };
        let name = name_of(&if path.is_dir() { path.to_owned() } else { path.with_extension("") });
        Self { name, ..Self::whole(path, Spec::in_directory(path, path.join("testdata")), notes) }
    }

    fn with_testdata(mut self, testdata: &Path) -> Self {
        self.spec.testdata = testdata.to_owned();
        self
    }
}

pub(crate) fn default_target() -> PathBuf {
    PathBuf::from(if Path::new("problems").is_dir() { "problems" } else { "." })
}

fn bare_pairs(path: &Path) -> Located {
    let (mut root, mut below) = match path.file_name() {
        Some(name) if !path.is_dir() => (above(path), PathBuf::from(name)),
        _ => (path.to_owned(), PathBuf::new()),
    };
    let has_answers_beside = |folder: &Path| {
        let siblings = files::children(&above(folder)).unwrap_or_default();
        siblings.iter().any(|other| other.is_dir() && naming::is_answer_folder(other))
    };
    if naming::is_input_folder(name_of(&root).as_bytes()) == Some(true) && has_answers_beside(&root)
    {
        below = Path::new(&name_of(&root)).join(below);
        root = above(&root);
    }
    let scope = Some(root.join(below).components().collect());
    log::debug!("{} is read as pairs below {}", path.display(), root.display());
    let (mut spec, examples) = (Spec::of_pairs(root.clone()), root.join("submissions"));
    // Without `accepted`, a folder of that name more likely holds a class's entries.
    if examples.join("accepted").is_dir() {
        spec.set_examples(examples::by_folder(&tidy(&examples), false));
    }
    Located { target: path.to_owned(), scope, ..Located::whole(&root, spec, Notes::default()) }
}

/// What in a directory of problems is no problem, and yet looks like one or like a case.
fn strays_among(directory: &Path, members: &[Located]) -> Result<Vec<(PathBuf, Reason)>> {
    let is_project = directory.join("problems").exists();
    let mut taken: Vec<_> = members.iter().flat_map(|member| member.spec.secrets()).collect();
    taken.push(directory.join("problems"));
    let is_member = |path: &Path| members.iter().any(|member| member.target == path);
    let mut strays = Vec::new();
    let children = files::children(directory)?.into_iter().map(|child| tidy(&child));
    for child in children.filter(|child| !is_member(child)) {
        if child.is_dir() && !is_project && !child.ends_with("testdata")
            || is_archive(&child) && !is_problem(&child.with_extension(""))
        {
            strays.push((child, Reason::NoManifest));
        } else {
            let inputs = scan::inputs_below(&child, &taken).into_iter();
            strays.extend(inputs.map(|input| (input, Reason::OutsideProblems)));
        }
    }
    Ok(strays)
}

impl Locator<'_> {
    fn open(&self, directory: &Path) -> Result<Located> {
        let mut notes = Notes { alias: self.alias.clone(), ..Notes::default() };
        let spec = formats::read(directory, &self.flags.links_into, &mut notes)?;
        Ok(Located::whole(directory, spec, notes))
    }

    fn open_bundled(&self, name: &str) -> Result<Located> {
        log::debug!("{name} is the problem that is built into judge");
        let root = bundled::unpack(name)?;
        let located = self.open(&root.path().join("problems").join(name))?;
        Ok(Located { target: name.into(), unpacked: Some(root.into()), ..located })
    }

    /// An archive holds what a directory may: a problem, several, or bare pairs.
    fn open_archive(&self, path: &Path) -> Result<Vec<Located>> {
        let (root, directory) = archive::open(path, self.cancel)?;
        let alias = Alias::Archive { copy: directory.clone(), archive: path.to_owned() };
        let inside = Locator { alias, ..*self };
        let open = || {
            formats::refuse_escaping_links(&directory, &[], &[])?;
            if is_problem(&directory) {
                return Ok(vec![inside.open(&directory)?]);
            }
            let members = inside.members(&directory)?;
            anyhow::Ok(if members.is_empty() { vec![bare_pairs(&directory)] } else { members })
        };
        let mut found = open().with_context(|| path.display().to_string())?;
        let root = Arc::new(root);
        for located in &mut found {
            located.target = path.to_owned();
            located.unpacked = Some(Arc::clone(&root));
            located.notes.alias = inside.alias.clone();
        }
        Ok(found)
    }

    /// The problem whose test data holds `path`.
    fn owner(&self, path: &Path) -> Result<Option<Located>> {
        let real = path.canonicalize()?;
        let mut folder = if path.is_dir() { path.to_owned() } else { above(path) };
        for _ in real.ancestors() {
            let (name, parent) = (name_of(&folder), above(&folder));
            let twin = tidy(&above(&parent).join("problems").join(&name));
            let is_in_set = name_of(&parent) == "testdata";
            let located = if is_problem(&folder) {
                self.open(&folder)?
            } else if is_in_set && twin.join(MANIFEST).exists() {
                self.open(&twin)?.with_testdata(&folder)
            } else if is_in_set && bundled::names().any(|known| known == name) {
                self.open_bundled(&name)?.with_testdata(&folder)
            } else {
                folder = parent;
                continue;
            };
            log::debug!("{} lies in the problem {}", path.display(), located.name);
            let testdata = &located.spec.testdata;
            // Links are resolved only if the path as given is not below the test data.
            let literal = path.strip_prefix(testdata).ok().filter(|below| !below.starts_with(".."));
            let resolved = || real.strip_prefix(testdata.canonicalize().ok()?).ok();
            let scope = literal.or_else(resolved).map(|below| testdata.join(below));
            let is_beside_listed = |scope: &PathBuf| {
                let is_in_home =
                    located.spec.directory().map(tidy) == Some(tidy(testdata)) && scope != testdata;
                let mut listed = located.spec.listed.iter().flatten();
                is_in_home
                    && located.spec.listed.is_some()
                    && !listed.any(|case| case.input.starts_with(scope))
            };
            let scope = scope.filter(|scope| !is_beside_listed(scope));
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
        Ok(None)
    }

    /// The problems of a directory of problems, and those in a `problems` directory inside it. One
    /// that cannot be opened is refused by itself. Archives in an archive stay packed.
    fn members(&self, directory: &Path) -> Result<Vec<Located>> {
        let (opens_archives, handed_in) =
            (matches!(self.alias, Alias::None), &self.flags.handed_in);
        let (mut found, mut unreadable) = (Vec::new(), Vec::new());
        let is_candidate = |name: &Path, kind: std::fs::FileType| {
            !kind.is_file() || opens_archives && is_archive(name)
        };
        for child in files::children_where(directory, is_candidate)? {
            let (child, name) = (tidy(&child), name_of(&child));
            let refused = |error| Located::refused(&child, &error);
            if !handed_in.is_empty() && handed_in.contains(&files::real_path(&child)) {
                continue;
            }
            if is_problem(&child) {
                found.push(self.open(&child).unwrap_or_else(refused));
            } else if name == "problems" {
                found.extend(self.members(&child)?);
            } else if opens_archives
                && is_archive(&child)
                && child.is_file()
                && !is_problem(&child.with_extension(""))
            {
                match archive::holds_problem(&child) {
                    Ok(true) => found.extend(
                        self.open_archive(&child).unwrap_or_else(|error| vec![refused(error)]),
                    ),
                    Ok(false) => {}
                    Err(error) => unreadable.push(refused(error)),
                }
            } else if child.is_dir() && name_of(directory) == "problems" && name != "testdata" {
                let has_data = above(directory).join("testdata").join(&name).exists();
                ensure!(!has_data, "{} has test data but no {MANIFEST}", child.display());
            }
        }
        if !found.is_empty() {
            found.append(&mut unreadable);
            let strays = strays_among(directory, &found)?;
            found[0].strays.extend(strays.into_iter().map(|file| self.alias.left_out(file)));
        }
        Ok(found)
    }

    /// The parts of a `testdata` directory that serves several problems.
    fn shared_testdata(&self, directory: &Path) -> Result<Vec<Located>> {
        let (mut found, mut strays) = (Vec::new(), Vec::new());
        for child in files::children(directory)?.iter().map(|child| tidy(child)) {
            match child.is_dir().then(|| self.owner(&child)).transpose()?.flatten() {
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

    /// A target that is no path may be the name of a problem in `problems`, or of a bundled one.
    fn by_name(&self, target: &Path, error: &std::io::Error) -> Result<Located> {
        let path = tidy(target);
        let (name, local) = (text::path(&path), Path::new("problems").join(&path));
        if path.components().count() == 1 && is_problem(&local) {
            log::debug!("{name} is no path, so it is taken for {}", local.display());
            return self.open(&local);
        }
        if bundled::names().any(|known| known == name) {
            return self.open_bundled(&name);
        }
        let siblings = [above(&path), above(&local)]
            .map(|folder| files::children(&folder).unwrap_or_default());
        let siblings: Vec<_> =
            siblings.iter().flatten().map(|sibling| files::file_name(sibling)).collect();
        let known =
            siblings.iter().map(String::as_str).chain(bundled::names().map(|name| name as &str));
        let hint = text::suggestion(&files::file_name(&path), known);
        bail!("{}: {error}{hint}", files::cannot_read(target));
    }

    pub(super) fn locate(&self, target: &Path) -> Result<Vec<Located>> {
        let path = tidy(target);
        if let Err(error) = path.metadata() {
            return Ok(vec![self.by_name(target, &error)?]);
        }
        if is_problem(&path) {
            return Ok(vec![self.open(&path)?]);
        }
        if !path.is_dir() {
            if is_manifest(&path) {
                return Ok(vec![self.open(&above(&path))?]);
            }
            if is_archive(&path) {
                return self.open_archive(&path);
            }
            let name = target.display();
            ensure!(
                naming::is_input_name(&path),
                "{name}: not a problem, test data or an input file"
            );
        }
        let open = |one: &PathBuf| {
            self.open(&tidy(one)).unwrap_or_else(|error| Located::refused(one, &error))
        };
        let mut found: Vec<_> = formats::problems_of_clone(&path)?.iter().map(open).collect();
        if found.is_empty() {
            found = self.members(&path)?;
        }
        if found.is_empty() {
            found.extend(self.owner(&path)?);
        }
        if found.is_empty() {
            found.extend(self.owner(&path.canonicalize()?)?);
        }
        if found.is_empty() && name_of(&path) == "testdata" {
            found = self.shared_testdata(&path)?;
        }
        Ok(if found.is_empty() { vec![bare_pairs(&path)] } else { found })
    }
}
