//! Writes new cases into a folder. Nothing there is ever replaced.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::problem::{self, Problem};
use crate::search::NewCase;

/// Before any time is spent.
pub(super) fn check_folder(folder: &Path) -> Result<()> {
    ensure!(folder.is_dir() || !folder.exists(), "--save {}: expected a folder", folder.display());
    let file = folder.join("new.in");
    let is_new = |above: &&Path| !above.as_os_str().is_empty() && !above.exists();
    files::check_writable(file.ancestors().take_while(is_new).last().unwrap_or(&file))
}

fn write(case: &NewCase, folder: &Path, ending: &str) -> Result<PathBuf> {
    let numbered = (2..).map(|number| format!("{}-{number}", case.name));
    for name in [case.name.clone()].into_iter().chain(numbered) {
        let [input, answer] = ["in", ending].map(|ending| folder.join(format!("{name}.{ending}")));
        if files::holds(&input, &case.input)
            && case.answer.iter().all(|own| files::holds(&answer, own))
        {
            return Ok(input);
        }
        if [&input, &answer].iter().all(|own| own.symlink_metadata().is_err())
            && problem::answers_beside(&input).is_empty()
        {
            files::create(&input, &case.input)?;
            return case
                .answer
                .iter()
                .try_for_each(|own| files::create(&answer, own))
                .map(|()| input);
        }
    }
    None.context("no name is free")
}

/// Returns its inputs: one in a folder for each of its groups.
pub(super) fn case(case: &NewCase, folder: &Path, problem: &Problem) -> Result<Vec<PathBuf>> {
    let is_ans = |own: &PathBuf| own.extension().is_some_and(|ending| ending == "ans");
    let ending = if problem.cases.iter().filter_map(|own| own.answer.as_ref()).any(is_ans) {
        "ans"
    } else {
        "out"
    };
    // A group's name is the user's text, and must not lead out of the folder.
    let of_group = |name: &String| match Path::new(name).components().next_back() {
        Some(Component::Normal(last)) => folder.join(last),
        _ => folder.join("group"),
    };
    let folders: Vec<_> = case
        .groups
        .iter()
        .map(of_group)
        .chain(case.groups.is_empty().then(|| folder.to_owned()))
        .collect();
    folders.iter().map(|folder| write(case, folder, ending)).collect()
}
