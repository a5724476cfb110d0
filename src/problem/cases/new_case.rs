//! Names a new case as its neighbours are named.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::pairs;
use crate::files;
use crate::problem::{Case, answer_path};

/// The last number in a file's name.
fn number_in(name: &str) -> Option<Range<usize>> {
    let end = name.rfind(|c: char| c.is_ascii_digit())? + 1;
    Some(name[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len()..end)
}

/// `path` with `new` for the last number of its name.
fn renumbered(path: &Path, new: &str) -> Option<PathBuf> {
    let mut name = path.file_name()?.to_str()?.to_owned();
    name.replace_range(number_in(&name)?, new);
    Some(path.with_file_name(name))
}

/// Whether a new input and its answer would neither replace a file nor be paired with an old one.
pub(crate) fn is_free(paths: &[PathBuf; 2]) -> bool {
    let has_partner = |path| std::path::absolute(path).is_ok_and(|path| pairs::is_in_a_pair(&path));
    paths.iter().all(|path| path.symlink_metadata().is_err()) && !paths.iter().any(has_partner)
}

/// The case to imitate: the last numbered one of the first folder, which is usually the samples'.
fn model(cases: &[Case]) -> Option<&Case> {
    let first = cases.iter().min_by_key(|case| case.input.components().count())?;
    let neighbours = cases.iter().filter(|case| case.input.parent() == first.input.parent());
    let is_numbered = |case: &Case| number_in(&files::file_name(&case.input)).is_some();
    neighbours.max_by_key(|case| (is_numbered(case), case.answer.is_some()))
}

/// The input file and the answer file of a new case among `cases`, or in `folder` if there are none.
/// Where several problems share a folder, its name starts with `prefix`.
pub(crate) fn paths_of_new_case(
    cases: &[Case],
    folder: &Path,
    prefix: &str,
    name: Option<&str>,
) -> Result<[PathBuf; 2]> {
    let model = model(cases);
    let folder = model.and_then(|case| case.input.parent()).unwrap_or(folder);
    let answer = model.and_then(|case| case.answer.as_deref());
    let extension = answer.and_then(|path| path.extension()?.to_str());
    let extension = extension.filter(|own| ["ans", "sol", "ok", "expected"].contains(own));
    let with_answer = |input: PathBuf| {
        let answer = answer_path(&input, extension.unwrap_or("out"))?;
        Some([input, answer])
    };
    let plain = |name: &str| with_answer(folder.join(format!("{prefix}{name}.in")));
    let like_model = |name: &str| {
        let input = renumbered(&model?.input, name)?;
        let paths = match answer.and_then(|answer| renumbered(answer, name)) {
            Some(answer) => [input, answer],
            None => with_answer(input)?,
        };
        Some(paths).filter(|paths| name.parse::<u64>().is_ok() || pairs::are_plainly_a_pair(paths))
    };
    if let Some(name) = name {
        let name = name.strip_suffix(".in").unwrap_or(name);
        let name = name.strip_prefix(prefix).unwrap_or(name);
        let is_usual =
            model.is_none_or(|case| case.input.extension().is_some_and(|own| own == "in"));
        let paths = (!is_usual).then(|| like_model(name)).flatten().or_else(|| plain(name));
        let paths = paths.with_context(|| format!("`{name}` cannot be the name of a case"))?;
        ensure!(
            is_free(&paths),
            "{} or its answer exists, and nothing is replaced",
            paths[0].display()
        );
        return Ok(paths);
    }
    let own_name = model.map(|case| files::file_name(&case.input)).unwrap_or_default();
    let digits = number_in(&own_name).map(|at| &own_name[at]);
    let last = digits.and_then(|digits| digits.parse::<u32>().ok());
    let numbered = |number: u64| match (last, digits) {
        (Some(_), Some(digits)) => like_model(&format!("{number:0width$}", width = digits.len())),
        _ => plain(&number.to_string()),
    };
    let mut candidates = (u64::from(last.unwrap_or(0)) + 1..).map_while(numbered);
    candidates.find(is_free).context("cannot name the case like the others; give --name")
}
