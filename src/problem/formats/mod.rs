//! The formats that a problem may come in: one module each, and one line in [`FORMATS`].

mod cms;
mod dmoj;
mod icpc;
mod library_checker;
mod native;
mod package;
mod polygon;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
pub(super) use library_checker::problems_of_clone;
pub(super) use package::refuse_escaping_links;

use super::Spec;
use super::notes::Notes;
pub(crate) use crate::model::MANIFEST;
use crate::model::{Layout, Reason};

/// If a directory has the manifests of several, the first is read.
const FORMATS: &[Format] = &[
    native::FORMAT,
    icpc::FORMAT,
    polygon::FORMAT,
    cms::FORMAT,
    dmoj::FORMAT,
    library_checker::FORMAT,
];

/// The manifests of judges whose formats are not read.
const UNREAD: &[(&str, &str)] = &[
    ("problem.conf", "UOJ's"),
    ("config.yaml", "Hydro's"),
    ("data.yml", "SYZOJ's"),
    ("config.yml", "Sinol's"),
    ("info.toml", "another judge's"),
    ("problem.cfg", "ejudge's"),
    ("serve.cfg", "ejudge's"),
    ("problem.json", "another judge's"),
];

struct Format {
    name: &'static str,
    /// Any of these files marks a directory as a problem.
    manifests: &'static [&'static str],
    /// Another judge's, so perhaps a stranger's. It is only ever read.
    is_package: bool,
    /// Files that judge never opens, so that they may be links to anywhere.
    unread: &'static [&'static str],
    open: fn(&Path, &mut Notes) -> Result<Spec>,
}

/// `info.toml` is too common a name to tell by itself.
fn could_mark(path: &Path) -> bool {
    !path.ends_with(library_checker::MANIFEST) || path.with_file_name("gen").is_dir()
}

fn detect(directory: &Path) -> Option<&'static Format> {
    let marks = |path: PathBuf| path.exists() && could_mark(&path);
    FORMATS.iter().find(|format| format.manifests.iter().any(|name| marks(directory.join(name))))
}

pub(crate) fn is_problem(path: &Path) -> bool {
    detect(path).is_some()
}

pub(crate) fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    FORMATS.iter().flat_map(|format| format.manifests).any(|known| name == *known)
        && could_mark(path)
}

pub(crate) fn judge_of_unread_manifest(path: &Path) -> Option<&'static str> {
    UNREAD.iter().find(|(name, _)| path.ends_with(name)).map(|(_, judge)| *judge)
}

/// No other judge has a rule for drawings.
fn ignore_columns(spec: &mut Spec) {
    for setup in spec.setups() {
        if setup.comparison.layout == Layout::Unstated {
            Arc::make_mut(setup).comparison.layout = Layout::Lines;
        }
    }
}

/// For a caller that wants a problem's terms, and none of its cases.
pub(crate) fn open(directory: &Path, links_into: &[PathBuf]) -> Result<Spec> {
    read(directory, links_into, &mut Notes::default())
}

/// A package's links may lead into the folders `links_into`, besides the package itself.
pub(super) fn read(directory: &Path, links_into: &[PathBuf], notes: &mut Notes) -> Result<Spec> {
    let format =
        detect(directory).with_context(|| format!("{} has no manifest", directory.display()))?;
    log::debug!("{} is read as {}, for its manifest", directory.display(), format.name);
    if format.is_package {
        package::refuse_escaping_links(directory, links_into, format.unread)?;
    }
    let mut spec = (format.open)(directory, notes)?;
    if format.is_package {
        ignore_columns(&mut spec);
    }
    let others = FORMATS.iter().filter(|other| other.name != format.name);
    let manifests = others.flat_map(|other| other.manifests).map(|name| directory.join(name));
    for path in manifests.filter(|path| path.exists() && could_mark(path)) {
        notes.leave_out(path, Reason::OtherFormat(format.name));
    }
    Ok(spec)
}
