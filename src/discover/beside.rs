//! The problem that a source belongs to when no target is named, going by where it lies.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::problem::cases::pairs;
use crate::problem::{
    Naming, Problem, Settings, Spec, Task, above, formats, is_problem, name_of, tidy,
};

/// Where tests are looked for beside a source outside the current directory, whose folder may be huge.
const TEST_FOLDERS: [&str; 7] =
    ["test", "tests", "testdata", "testcases", "sample", "samples", "data"];

/// A lone `input.txt` is a scratch file.
fn is_case(input: &Path) -> bool {
    let has_answer = || std::path::absolute(input).is_ok_and(|path| pairs::is_in_a_pair(&path));
    Naming::Extension.role_of(input).is_some_and(|role| role.is_input)
        || crate::problem::is_input_name(input) && has_answer()
}

pub(crate) fn holds_cases(folder: &Path) -> bool {
    pairs::inputs_below(folder, &[]).iter().any(|input| is_case(input))
}

/// The folders that lead from `source` up to the current directory, if it lies below that.
pub(crate) fn folders_above(source: &Path) -> Option<Vec<PathBuf>> {
    let here = std::env::current_dir().and_then(std::fs::canonicalize).ok()?;
    let folder = above(source);
    // A link to a folder of the contest counts as that folder.
    let below = match folder.canonicalize().ok()?.strip_prefix(here) {
        Ok(below) => below.to_owned(),
        Err(_) if folder.is_relative() && !folder.iter().any(|part| part == "..") => tidy(&folder),
        Err(_) => return None,
    };
    Some(below.ancestors().filter(|one| !one.as_os_str().is_empty()).map(Path::to_owned).collect())
}

/// The nearest folder around `source` that is a problem or has cases, if that is not the default target.
pub(crate) fn target_beside(source: &Path) -> Option<PathBuf> {
    // In a project, stray pairs beside a source do not take the place of its problems.
    let is_project = is_problem(Path::new(".")) || Path::new("problems").is_dir();
    if let Some(folders) = folders_above(source) {
        let problem = folders.iter().find(|folder| is_problem(folder));
        let pairs = || folders.iter().find(|folder| !is_project && holds_cases(folder));
        return problem.or_else(pairs).cloned();
    }
    let folder = above(source);
    let children = files::children(&folder).unwrap_or_default();
    if is_problem(&folder)
        || !is_project && children.iter().any(|child| child.is_file() && is_case(child))
    {
        return Some(folder);
    }
    match &test_folders_in(&folder)[..] {
        _ if is_project => None,
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(folder),
    }
}

pub(crate) fn test_folders_in(folder: &Path) -> Vec<PathBuf> {
    TEST_FOLDERS.iter().map(|name| folder.join(name)).filter(|tests| holds_cases(tests)).collect()
}

/// For running a source without judging it: the limits and files of the problem around it, and no more.
pub(crate) fn alone(source: &Path, flags: &Settings) -> Result<Problem> {
    let mut folders = folders_above(source).unwrap_or_else(|| vec![above(source)]);
    folders.push(".".into());
    let home = folders.iter().find(|folder| is_problem(folder));
    let spec = match home {
        Some(home) => formats::open(home, &flags.links_into)?,
        None => Spec::of_pairs(above(source)),
    };
    let Spec { limits, helper_limits, build, raw, setup, testdata, .. } =
        flags.over(spec, Path::new(""));
    Ok(Problem {
        name: name_of(&above(source)),
        target: above(source),
        scope: testdata.clone(),
        spec: Spec {
            task: Task::Batch,
            limits,
            helper_limits,
            build,
            raw,
            setup,
            testdata,
            ..Spec::default()
        },
        cases: Vec::new(),
        scoring: None,
        warnings: Vec::new(),
        left_out: Vec::new(),
        refusal: None,
        unpacked: None,
        made_data: Vec::new(),
    })
}
