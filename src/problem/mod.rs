//! Problems: what a target means, what its format says, and which of its cases a command takes.

mod archive;
pub(crate) mod bundled;
pub(crate) mod cases;
mod examples;
pub(crate) mod formats;
mod groups;
mod in_memory;
mod locate;
mod select;
mod settings;
mod spec;

use std::path::Path;

pub(crate) use archive::{Unpacked, is_archive, open_whole as unpack_whole, unpack_into};
pub(crate) use cases::naming::{
    Naming, answer_path, answers_beside, is_input_name, is_stray, is_test_file_name,
};
pub(crate) use cases::new_case::{is_free, paths_of_new_case};
pub(crate) use cases::pairs::is_in_a_pair;
pub(crate) use examples::{Example, Expectation, ExpectedScore};
pub(crate) use formats::{MANIFEST, is_manifest, is_problem};
pub(crate) use groups::GroupTable;
pub(crate) use locate::default_target;
pub(crate) use select::{ChosenBy, Problem, Selection, load};
pub(crate) use settings::{Recipe, Settings};
pub(crate) use spec::{
    Case, CaseSetup, Generation, Probe, Spec, Task, TimeLimit, ValidatorArguments, is_sample_name,
};

/// The last part of a path, even if it is spelled `.` or `..`.
pub(crate) fn name_of(path: &Path) -> String {
    let real = || Path::new(".").join(path).canonicalize().unwrap_or_default();
    crate::files::file_name(&if path.file_name().is_some() { path.to_owned() } else { real() })
}

/// The directory above, spelled as briefly as the path allows.
pub(crate) fn above(path: &Path) -> std::path::PathBuf {
    match path.parent().filter(|_| path.file_name().is_some()) {
        Some(parent) if parent.as_os_str().is_empty() => ".".into(),
        Some(parent) => parent.to_owned(),
        None => tidy(&path.join("..")),
    }
}

pub(crate) fn tidy(path: &Path) -> std::path::PathBuf {
    let short: std::path::PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
    if short.as_os_str().is_empty() { ".".into() } else { short }
}
