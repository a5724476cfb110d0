//! Notices that a bare folder holds several problems, by what the entries are called.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::owners::spaced;
use crate::problem::Problem;
use crate::run::PlannedRun;

/// The folders of `whole`, if the entries are named after them. Judging each entry on all of them would
/// fail it on the other problems' cases.
pub(crate) fn problems_within(whole: &Problem, runs: &[PlannedRun]) -> Option<Vec<PathBuf>> {
    if whole.spec.directory().is_some() || whole.unpacked.is_some() || whole.scope != whole.target {
        return None;
    }
    let entries = runs.iter().filter(|run| run.contestant.is_some());
    let entries: Vec<_> = entries.map(|run| spaced(&run.submission.name())).collect();
    let mut folders = BTreeSet::new();
    for case in whole.all_cases() {
        folders.insert(case.name.split_once('/')?.0.to_owned());
    }
    // A setter's `small.py` and `large.py` are for one problem, whose groups have those names.
    let enough = if whole.name == "problems" { 1 } else { 2 };
    let is_named = |folder: &&String| {
        let name = spaced(folder);
        // A number is as likely that of an attempt or a person.
        folder.contains(char::is_alphabetic)
            && entries.iter().filter(|entry| entry.contains(&name)).count() >= enough
    };
    let paths: Vec<_> = folders.iter().map(|folder| whole.target.join(folder)).collect();
    let is_several = folders.iter().filter(is_named).count() >= 2;
    (is_several && paths.iter().all(|path| path.is_dir())).then_some(paths)
}
