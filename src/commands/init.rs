//! Writes out the bundled problems, or the start of a new one.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files;
use crate::model::text;
use crate::problem::{MANIFEST, bundled};

const EXAMPLE_FILES: [(&str, &str); 6] = [
    (MANIFEST, include_str!("template/manifest.toml")),
    ("statement.md", include_str!("template/statement.md")),
    ("generator.py", include_str!("template/generator.py")),
    ("validator.py", include_str!("template/validator.py")),
    ("submissions/accepted/solution.py", include_str!("template/solution.py")),
    ("submissions/partially_accepted/overflow.py", include_str!("template/overflow.py")),
];
/// All but the sample are what the example's manifest generates.
const EXAMPLE_CASES: [(&str, &str, &str); 5] = [
    ("sample/1", "1 2\n", "3\n"),
    ("small/random-1", "134 847\n", "981\n"),
    ("small/random-2", "956 947\n", "1903\n"),
    ("large/random-1", "237964627091 544229225295\n", "782193852386\n"),
    ("large/random-2", "236048089737 103166034230\n", "339214123967\n"),
];
const PLAIN_FILES: [(&str, &str); 2] = [
    (MANIFEST, "time-limit = 2.0    # CPU seconds for each case\nmemory-limit = 256  # MiB\n"),
    ("statement.md", "## Input\n\n## Output\n"),
];

/// The paths are relative to `root`. Cases that are there already are not mixed with the example's.
fn new_problem(root: &Path, name: &str) -> Result<Vec<(PathBuf, &'static [u8])>> {
    ensure!(!name.starts_with('.'), "a problem whose name starts with a dot would be hidden");
    let (problem, testdata) = (Path::new("problems").join(name), Path::new("testdata").join(name));
    let mut cases = Vec::new();
    for (case, input, answer) in EXAMPLE_CASES {
        cases.push((testdata.join(format!("{case}.in")), input.as_bytes()));
        cases.push((testdata.join(format!("{case}.out")), answer.as_bytes()));
    }
    let is_example = |file: &PathBuf| {
        let file = testdata.join(file);
        cases.iter().any(|(path, content)| *path == file && files::holds(&root.join(path), content))
    };
    let has_own_cases =
        !files::files_below(&root.join(&testdata)).unwrap_or_default().iter().all(is_example);
    let (own, cases) =
        if has_own_cases { (&PLAIN_FILES[..], Vec::new()) } else { (&EXAMPLE_FILES[..], cases) };
    Ok(own
        .iter()
        .map(|(file, content)| (problem.join(file), content.as_bytes()))
        .chain(cases)
        .collect())
}

/// Below `root`, the problem `new`, or else the bundled ones. Returns how many files it wrote.
pub(crate) fn write(root: &Path, new: Option<&str>, force: bool) -> Result<usize> {
    let contents = match new {
        None => bundled::names().flat_map(bundled::files).collect(),
        Some(name) => new_problem(root, name)?,
    };
    let mut pending: Vec<_> =
        contents.into_iter().map(|(path, content)| (root.join(path), content)).collect();
    pending.retain(|(path, content)| !files::holds(path, content));
    let in_the_way: Vec<_> = pending
        .iter()
        .filter(|(path, _)| path.symlink_metadata().is_ok())
        .map(|(path, _)| path.display().to_string())
        .collect();
    ensure!(
        force || in_the_way.is_empty(),
        "nothing was written, because these exist and differ (--force replaces them): {}",
        text::some_of(&in_the_way, 5)
    );
    for (path, content) in &pending {
        if force { files::replace(path, content)? } else { files::create(path, content)? }
    }
    Ok(pending.len())
}
