//! A problem that has no files, because whoever judges it holds its cases.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Problem, Settings, Spec};

/// The keys of `problem.toml` that name, make or check files of cases.
const KEYS_FOR_FILES: [&str; 9] = [
    "testdata",
    "group",
    "generate",
    "generator",
    "reference",
    "validator",
    "shape",
    "statement",
    "grader",
];

impl Problem {
    /// `settings` is the text of a `problem.toml`.
    pub(crate) fn without_files(settings: &str) -> Result<Self> {
        let table: toml::Table = settings.parse()?;
        if let Some(key) = KEYS_FOR_FILES.iter().find(|key| table.contains_key(**key)) {
            bail!("`{key}` is only for a problem in a folder");
        }
        let settings: Settings = toml::from_str(settings)?;
        if settings.languages.values().any(|language| language.needs_trust()) {
            bail!(
                "`[languages]` has a key that reaches outside the sandbox, which only config.toml may"
            );
        }
        let spec = settings.over(Spec::of_pairs(PathBuf::new()), Path::new(""));
        Ok(Self { spec, name: "the problem".into(), ..Self::default() })
    }
}
