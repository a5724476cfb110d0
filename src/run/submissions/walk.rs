//! Lists every file in a folder of submissions, and says what kind each is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::guess;
use crate::files;
use crate::model::{Cancel, natural_key, text};
use crate::problem;
use crate::program::Languages;

pub(super) enum Kind {
    /// With its language, unless the last extension tells it.
    Source(Option<String>),
    /// Only its content looks like this language.
    Guessed(String),
    /// With the reason that it is no source.
    Other(&'static str),
}

/// What tools leave in any folder. Nobody hands it in.
fn is_litter(name: &[u8]) -> bool {
    let whole = ["__MACOSX", "__pycache__", ".DS_Store", ".idea", ".vscode", ".hg", ".svn"];
    name.starts_with(b".git")
        || name.starts_with(b"._")
        || whole.iter().any(|other| name == other.as_bytes())
}

/// In `submissions/accepted/` and its siblings, a directory is one program.
pub(super) fn is_packaged_program(path: &Path) -> bool {
    let root = || path.canonicalize().ok()?.ancestors().nth(2).map(Path::to_owned);
    path.is_dir()
        && root().is_some_and(|root| {
            root.ends_with("submissions") && problem::is_problem(&root.join(".."))
        })
}

fn kind_of_file(path: &Path, languages: &Languages, stated: Option<&String>) -> Kind {
    if path.is_symlink() {
        // A link to a secret must not get that secret quoted in a compiler's message.
        let is_source = |path: &Path| path.is_file() && languages.of(path).is_some();
        return match path.canonicalize() {
            Ok(real) if is_source(path) && is_source(&real) => Kind::Source(None),
            Ok(real) if real.is_dir() => Kind::Other("it is a link to a folder; name it with -s"),
            _ => Kind::Other("it is a link to something other than a source"),
        };
    }
    let Some(meta) = path.metadata().ok().filter(|meta| meta.is_file()) else {
        return Kind::Other("it is not a regular file");
    };
    if languages.of(path).is_some() {
        Kind::Source(None)
    } else if meta.len() == 0 {
        Kind::Other("it is empty")
    } else if let Some(language) = guess::by_inner_extension(path, languages) {
        Kind::Source(Some(language))
    } else if problem::is_archive(path) {
        Kind::Other("it is an archive; unpack it")
    } else if languages.is_companion(path) {
        Kind::Other("it is a header that no submission includes")
    } else {
        let is_bare = path.extension().is_none() && !files::is_executable(path);
        let language = guess::by_content(path, languages).or(stated.filter(|_| is_bare).cloned());
        language
            .map_or(Kind::Other("it is not a source in a language that judge knows"), Kind::Guessed)
    }
}

/// In natural order. `stated` is the language of `--language`.
pub(super) fn list(
    folder: &Path,
    languages: &Languages,
    stated: Option<&String>,
    cancel: &Cancel,
) -> Result<Vec<(PathBuf, Kind)>> {
    let mut found = Vec::new();
    let mut walker = WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(entry) = walker.next() {
        cancel.check()?;
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => match error.path().filter(|_| error.depth() > 0) {
                Some(path) => {
                    found.push((path.to_owned(), Kind::Other("it cannot be read")));
                    continue;
                }
                None => return Err(error).with_context(|| files::cannot_read(folder)),
            },
        };
        let (name, is_folder) = (entry.file_name().as_encoded_bytes(), entry.file_type().is_dir());
        let kind = match entry.path() {
            _ if is_litter(name) => None,
            _ if name.starts_with(b".") => Some(Kind::Other("it is hidden")),
            path if is_folder && is_packaged_program(path) => Some(Kind::Source(None)),
            _ if is_folder => continue,
            path => Some(kind_of_file(path, languages, stated)),
        };
        if is_folder {
            walker.skip_current_dir();
        }
        found.extend(kind.map(|kind| (entry.into_path(), kind)));
    }
    found.sort_by_cached_key(|(path, _)| natural_key(&text::path(path)));
    Ok(found)
}

/// For a problem that takes outputs: each folder, archive or file in `folder` is one person's,
/// unless they are all named like answers.
pub(super) fn list_outputs(folder: &Path) -> Result<Vec<(PathBuf, Kind)>> {
    let children = files::children(folder)?;
    if children.iter().all(|child| child.is_file() && problem::is_test_file_name(child)) {
        return Ok(vec![(folder.to_owned(), Kind::Source(None))]);
    }
    let kind = |child: &Path| {
        if child.is_symlink() { Kind::Other("it is a link") } else { Kind::Source(None) }
    };
    Ok(children.iter().map(|child| (child.clone(), kind(child))).collect())
}
