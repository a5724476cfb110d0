//! Tells the targets on a command line from the sources.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::files;
use crate::language::Languages;
use crate::problem::{self, is_manifest};

/// A directory of sources with no test data in it.
fn is_program_directory(path: &Path, languages: &Languages) -> bool {
    let has_source = files::children(path).is_ok_and(|children| {
        children.iter().any(|child| languages.of(child).is_some() || child.ends_with("Cargo.toml"))
    });
    let is_data = |entry: walkdir::DirEntry| {
        is_manifest(entry.path())
            || problem::is_input_name(entry.path()) && entry.file_name() != "input.txt"
    };
    has_source && !WalkDir::new(path).into_iter().flatten().any(is_data)
}

/// The targets, and the sources.
pub(crate) fn split(paths: &[PathBuf], languages: &Languages) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let is_source = |path: &Path| match path.metadata() {
        Err(_) => languages.of(path).is_some(),
        Ok(meta) if meta.is_dir() => path != paths[0] && is_program_directory(path, languages),
        Ok(_) => {
            files::is_prebuilt(path)
                || !(is_manifest(path)
                    || problem::is_archive(path)
                    || problem::is_test_file_name(path))
        }
    };
    // A shell's `tests/*` names the answers too, and each input finds its own.
    let is_answer = |path: &Path| {
        path.is_file()
            && problem::is_test_file_name(path)
            && !problem::is_input_name(path)
            && !files::is_prebuilt(path)
    };
    let names_inputs = paths.iter().any(|path| problem::is_input_name(path));
    paths
        .iter()
        .filter(|path| !(names_inputs && is_answer(path)))
        .cloned()
        .partition(|path| !is_source(path))
}
