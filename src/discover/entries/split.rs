//! Notices that a bare folder holds several problems, by what the entries are called.

use std::path::PathBuf;

use super::owners::spaced;
use crate::engine::PlannedRun;
use crate::files;
use crate::problem::Problem;

/// What entries say of the folders in a bare problem.
pub(crate) enum Folders {
    /// Judging each entry on all of these would fail it on the other problems' cases.
    AreProblems(Vec<PathBuf>),
    /// Entries are named after this one alone, which proves too little.
    MayBeProblems(PathBuf),
    AreGroups,
}

pub(crate) fn folders_by_entries(whole: &Problem, runs: &[PlannedRun]) -> Folders {
    let mut entries = Vec::new();
    for run in runs {
        entries.extend(
            run.contestant.as_ref().map(|owner| (spaced(&run.submission.name()), spaced(owner))),
        );
    }
    if entries.is_empty() {
        return Folders::AreGroups;
    }
    let (folders, is_course) = (whole.bare_folders(), whole.name == "problems");
    let is_named = |folder: &&PathBuf| {
        let name = spaced(&files::file_name(folder));
        // A setter's `small.py` and `large.py` are nobody's, and are for one problem with those groups.
        let names_it = |(path, owner): &(String, String)| {
            path.contains(&name) && (is_course || !owner.contains(&name))
        };
        // A number is as likely that of an attempt or a person.
        name.contains(char::is_alphabetic) && entries.iter().any(names_it)
    };
    match folders.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [] => Folders::AreGroups,
        [only] if !is_course => Folders::MayBeProblems(only.clone()),
        _ => Folders::AreProblems(folders),
    }
}
