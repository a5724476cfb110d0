//! Lists the files of a folder that may belong to cases.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::naming::{self, Naming};
use crate::files;
use crate::problem::tidy;

/// How far down [`inputs_below`] looks. The folder may be a whole repository.
const GLANCE_DEPTH: usize = 4;

pub(super) struct File {
    pub path: PathBuf,
    /// Why it cannot be read as a case's.
    pub fault: Option<&'static str>,
}

pub(super) struct Scan {
    pub files: Vec<File>,
    /// Hidden files and folders that would be cases.
    pub hidden: Vec<PathBuf>,
}

fn is_stray(entry: &DirEntry) -> bool {
    naming::is_stray(entry.file_name().as_encoded_bytes())
}

/// A compiler's `a.out` is no answer.
fn is_compiled(entry: &DirEntry) -> bool {
    entry.file_name() == "a.out" && files::is_executable(entry.path())
}

/// The files near the top of `folder` that are named like inputs, apart from those in `except`.
pub(crate) fn inputs_below(folder: &Path, except: &[PathBuf]) -> Vec<PathBuf> {
    let except: Vec<_> = except.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_entered = |entry: &DirEntry| {
        let is_excepted = || entry.path().canonicalize().is_ok_and(|real| except.contains(&real));
        !(entry.depth() > 0 && is_stray(entry) || entry.file_type().is_dir() && is_excepted())
    };
    let walker = WalkDir::new(folder).max_depth(GLANCE_DEPTH).sort_by_file_name().into_iter();
    let entries = walker.filter_entry(is_entered).flatten();
    let paths = entries.filter(|entry| entry.file_type().is_file()).map(|entry| tidy(entry.path()));
    paths.filter(|path| naming::is_clear_input(path)).collect()
}

fn hides_cases(path: &Path) -> bool {
    let name = files::file_name(path);
    name.starts_with('.')
        && !["._", ".#", ".git"].iter().any(|start| name.starts_with(start))
        && inputs_below(path, &[]).iter().any(|path| Naming::Extension.is_input(path))
}

/// Follows `walker` through links, and keeps out of the real paths `handed_in`.
pub(super) fn scan(walker: WalkDir, start: &Path, handed_in: &[&PathBuf]) -> Result<Scan> {
    let is_handed_in = |entry: &DirEntry| {
        handed_in.iter().any(|real| {
            let may_be = entry.file_type().is_dir() || real.file_name() == Some(entry.file_name());
            may_be && files::real_path(entry.path()).starts_with(real)
        })
    };
    let (mut files, mut hidden) = (Vec::new(), Vec::new());
    let is_entered = |entry: &DirEntry| {
        if is_handed_in(entry) {
            return false;
        }
        if is_stray(entry) && hides_cases(entry.path()) {
            hidden.push(entry.path().to_owned());
        }
        !is_stray(entry)
    };
    for entry in walker.min_depth(1).follow_links(true).into_iter().filter_entry(is_entered) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || is_compiled(&entry) => {}
            Ok(entry) => {
                let fault = (!entry.file_type().is_file()).then_some("is not a regular file");
                files.push(File { path: entry.into_path(), fault });
            }
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) if naming::is_stray(files::file_name(link).as_bytes()) => {}
                Some(link) if link.extension().is_none() && !naming::is_input_name(link) => {
                    let link = link.display();
                    bail!("{link} is a link to nothing, and may have been a folder of cases");
                }
                Some(link) => {
                    files.push(File { path: link.into(), fault: Some("is a link to nothing") })
                }
                None => return Err(error).with_context(|| files::cannot_read(start)),
            },
        }
    }
    Ok(Scan { files, hidden })
}
