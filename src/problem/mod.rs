//! Problems: what a target means, what its format says, and which of its cases a command takes.
//!
//! [`load`] is the way in. `locate` finds the problems that a target means, and a module of `formats`
//! reads each into a [`Spec`]. The flags are [`Settings`] that go over it. With the [`Case`]s that a
//! [`Selection`] asks for, it is a [`Problem`].

mod archive;
pub(crate) mod bundled;
mod case;
mod cases;
mod examples;
pub(crate) mod formats;
mod groups;
mod in_memory;
mod load;
mod loaded;
mod locate;
mod maker;
mod notes;
mod probes;
mod recipe;
mod selection;
mod settings;
mod spec;
pub(crate) mod statements;

use std::path::{Path, PathBuf};

pub(crate) use archive::{Unpacked, is_archive, open_whole as unpack_whole, unpack_into};
pub(crate) use case::{Case, CaseSetup, Generation, is_sample_name};
use case::{Making, ValidatorArguments};
pub(crate) use cases::naming::{
    Naming, answer_path, answers_beside, case_name, is_input_name, is_stray, is_test_file_name,
};
pub(crate) use cases::new_case::{is_free, paths_of_new_case};
pub(crate) use cases::pairs::is_in_a_pair;
pub(crate) use cases::scan::inputs_below;
pub(crate) use examples::{Example, Expectation, ExpectedScore};
pub(crate) use formats::{MANIFEST, is_manifest, is_problem};
pub(crate) use groups::GroupTable;
pub(crate) use in_memory::HeldCase;
pub(crate) use load::load;
pub(crate) use loaded::{ChosenBy, Problem};
pub(crate) use locate::default_target;
pub(crate) use maker::{Arguments, GeneratorStyle, Maker};
pub(crate) use probes::Probe;
pub(crate) use recipe::Recipe;
pub(crate) use selection::Selection;
pub(crate) use settings::Settings;
pub(crate) use spec::{Spec, Task, TimeLimit};

/// The last part of a path, even if it is spelled `.` or `..`.
pub(crate) fn name_of(path: &Path) -> String {
    let real = || Path::new(".").join(path).canonicalize().unwrap_or_default();
    crate::files::file_name(&if path.file_name().is_some() { path.to_owned() } else { real() })
}

/// The directory above, spelled as briefly as the path allows.
pub(crate) fn above(path: &Path) -> PathBuf {
    match path.parent().filter(|_| path.file_name().is_some()) {
        Some(parent) if parent.as_os_str().is_empty() => ".".into(),
        Some(parent) => parent.to_owned(),
        None => tidy(&path.join("..")),
    }
}

pub(crate) fn tidy(path: &Path) -> PathBuf {
    let short: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
    if short.as_os_str().is_empty() { ".".into() } else { short }
}
