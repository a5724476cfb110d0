//! A bare folder that turns out to hold several problems.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::languages_for;
use crate::discover::Finder;
use crate::discover::entries::{self, Folders, Found, Request};
use crate::model::{LeftOut, Warning};
use crate::problem::Problem;

impl Finder<'_> {
    /// The problems in the `folders` of `whole`. What it left out beside them is still named.
    pub(super) fn split_up(&self, whole: &Problem, folders: &[PathBuf]) -> Result<Vec<Problem>> {
        let mut problems = self.load_all(folders)?;
        for file in &whole.left_out {
            if !folders.iter().any(|folder| Path::new(&file.path).starts_with(folder)) {
                problems[0].left_out.push(LeftOut { problem: None, ..file.clone() });
            }
        }
        Ok(problems)
    }

    /// The entries for `problems`. A bare folder that they show to hold several is replaced by those.
    pub(in crate::discover) fn entries_of(
        &mut self,
        problems: &mut Vec<Problem>,
        request: &Request,
    ) -> Result<Found> {
        let languages = &languages_for(problems, self.languages)?;
        let found = entries::find(request, problems, languages, self.engine)?;
        let [whole] = &problems[..] else { return Ok(found) };
        let target = whole.target.display().to_string();
        match entries::folders_by_entries(whole, &found.runs) {
            Folders::AreGroups => Ok(found),
            Folders::MayBeProblems(folder) => {
                let folder = folder.display().to_string();
                self.remark_on(&mut problems[0], Warning::ReadAsOneProblem { target, folder });
                Ok(found)
            }
            Folders::AreProblems(folders) => {
                *problems = self.split_up(whole, &folders)?;
                let remark = Warning::ReadAsSeveralProblems { target, count: problems.len() };
                self.remark_on(&mut problems[0], remark);
                entries::find(request, problems, languages, self.engine)
            }
        }
    }
}
