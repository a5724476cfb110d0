//! Writes new cases into a folder, each where its groups hold it. Nothing there is ever replaced.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::engine::Engine;
use crate::files;
use crate::model::text;
use crate::problem::{self, Problem};
use crate::search::NewCase;

/// Before any time is spent.
pub(super) fn check_folder(folder: &Path) -> Result<()> {
    ensure!(folder.is_dir() || !folder.exists(), "--save {}: expected a folder", folder.display());
    files::check_creatable(&folder.join("new.in"))
}

/// Where a case called `name` goes below `folder`, so that `group` holds it and no group whose rules it breaks.
fn place_in(
    group: &str,
    case: &NewCase,
    name: &str,
    folder: &Path,
    problem: &Problem,
) -> Option<PathBuf> {
    let (tables, root) = (&problem.spec.group_tables, files::real_path(&problem.spec.testdata));
    let places = match tables.iter().find(|table| table.name == group) {
        Some(table) => table.places_for(name),
        None => vec![format!("{}/{name}", group.rsplit('/').next()?)],
    };
    // A folder outside the test data stands for all of it.
    let inside =
        files::real_path(folder).strip_prefix(root).map(Path::to_owned).unwrap_or_default();
    let below = places
        .iter()
        .map(|own| Path::new(own).strip_prefix(&inside).unwrap_or(Path::new(own)).to_owned());
    let is_right = |place: &PathBuf| {
        let whole = inside.join(place).display().to_string();
        // A group's name is the user's text, and must not lead out of the folder.
        place.components().all(|part| matches!(part, Component::Normal(_)))
            && tables.iter().all(|table| match table.holds(&whole) {
                true => case.groups.contains(&table.name),
                false => table.name != group,
            })
    };
    below.chain([name.into()]).find(is_right)
}

/// Writes it at the first place that is free or has it already. None if `place_for` knows no place.
fn write(
    case: &NewCase,
    ending: &str,
    place_for: impl Fn(&str) -> Option<PathBuf>,
) -> Result<Option<PathBuf>> {
    for name in text::numbered(&case.name).take(9_999) {
        let Some(place) = place_for(&name) else { return Ok(None) };
        let [input, answer] = ["in", ending].map(|ending| {
            let mut path = place.clone();
            path.as_mut_os_string().push(format!(".{ending}"));
            path
        });
        let is_free = [&input, &answer].iter().all(|own| own.symlink_metadata().is_err())
            && problem::answers_beside(&input).is_empty();
        if is_free {
            files::create(&input, &case.input)?;
            case.answer.iter().try_for_each(|own| files::create(&answer, own))?;
        }
        if files::holds(&input, &case.input)
            && case.answer.iter().all(|own| files::holds(&answer, own))
        {
            return Ok(Some(input));
        }
    }
    None.with_context(|| format!("every name is taken for {}", case.name))
}

/// Returns its inputs: one for each group that gets a copy.
pub(super) fn case(
    engine: &Engine,
    case: &NewCase,
    folder: &Path,
    problem: &Problem,
) -> Result<Vec<PathBuf>> {
    let is_ans = |own: &PathBuf| own.extension().is_some_and(|ending| ending == "ans");
    let ending = if problem.cases.iter().filter_map(|own| own.answer.as_ref()).any(is_ans) {
        "ans"
    } else {
        "out"
    };
    if case.groups.is_empty() {
        return write(case, ending, |name| Some(folder.join(name))).map(Vec::from_iter);
    }
    let in_group = |group: &String| {
        let written = write(case, ending, |name| {
            Some(folder.join(place_in(group, case, name, folder, problem)?))
        })?;
        if written.is_none() {
            engine.warn(&format!(
                "some cases were not saved for the group {group}: its `cases` hold no new name in {} that other groups do not. Add a pattern such as \"{group}/*\", and save into the folder of the test data",
                folder.display()
            ));
        }
        Ok(written)
    };
    case.homes.iter().map(in_group).flatten_ok().process_results(|all| all.unique().collect())
}
