//! A bare folder that turns out to hold several problems.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::remark_on;
use crate::discover::entries::{self, Folders, Found, Request};
use crate::engine::Engine;
use crate::language::Languages;
use crate::model::{LeftOut, Warning};
use crate::problem::{Problem, Selection};

/// The problems in the `folders` of `whole`. What it left out beside them is still named.
pub(super) fn load(
    whole: &Problem,
    folders: &[PathBuf],
    engine: &Engine,
    selection: &Selection,
) -> Result<Vec<Problem>> {
    let mut problems = engine.load(folders, selection)?;
    for file in &whole.left_out {
        if !folders.iter().any(|folder| Path::new(&file.path).starts_with(folder)) {
            problems[0].left_out.push(LeftOut { problem: None, ..file.clone() });
        }
    }
    Ok(problems)
}

/// The entries for `problems`. A bare folder that they show to hold several is replaced by those.
pub(crate) fn entries_of(
    problems: &mut Vec<Problem>,
    request: &Request,
    languages: &Languages,
    engine: &Engine,
    selection: &Selection,
) -> Result<Found> {
    let found = entries::find(request, problems, languages, engine)?;
    let [whole] = &problems[..] else { return Ok(found) };
    let target = whole.target.display().to_string();
    match entries::folders_by_entries(whole, &found.runs) {
        Folders::AreGroups => Ok(found),
        Folders::MayBeProblems(folder) => {
            let remark = Warning::ReadAsOneProblem { target, folder: folder.display().to_string() };
            remark_on(&mut problems[0], remark);
            Ok(found)
        }
        Folders::AreProblems(folders) => {
            *problems = load(whole, &folders, engine, selection)?;
            let remark = Warning::ReadAsSeveralProblems { target, count: problems.len() };
            remark_on(&mut problems[0], remark);
            entries::find(request, problems, languages, engine)
        }
    }
}
