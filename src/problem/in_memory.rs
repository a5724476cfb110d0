//! A problem that has no files, because whoever judges it holds its cases.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Case, CaseSetup, Problem, Settings, Spec};
use crate::files;
use crate::model::{Bytes, Limits, WholeCheck};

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

pub(crate) struct HeldCase {
    pub name: String,
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
}

impl Settings {
    /// Fails if they would let a program out of it.
    pub(crate) fn within_sandbox(self) -> Result<Self> {
        ensure!(
            !self.languages.values().any(|language| language.needs_trust()),
            "`[languages]` has a key that reaches outside the sandbox, which only config.toml may"
        );
        Ok(self)
    }
}

impl Problem {
    pub(crate) fn of_spec(spec: Spec) -> Self {
        Self { spec, name: "the problem".into(), ..Self::default() }
    }

    /// For a test that reads nothing, and passes by ending well.
    pub(crate) fn standalone(flags: &Settings) -> Result<Self> {
        let folder = files::private_directory()?;
        let empty = folder.path().join("empty");
        files::create(&empty, b"")?;
        let mut spec = Spec::of_pairs(folder.path().to_owned());
        spec.limits = Limits { time: Limits::HELPER.time, memory: Bytes::mib(1024), ..spec.limits };
        let mut spec = flags.over(spec, Path::new(""));
        spec.checkers.clear();
        let setup = CaseSetup { whole_check: Some(WholeCheck::Anything), ..CaseSetup::default() };
        let cases = vec![Case::new("run".into(), empty.clone(), Some(empty), setup)];
        Ok(Self {
            name: "standalone".into(),
            cases,
            unpacked: Some(folder.into()),
            ..Self::of_spec(spec)
        })
    }

    /// `settings` is the text of a `problem.toml`.
    pub(crate) fn without_files(settings: &str) -> Result<Self> {
        let table: toml::Table = settings.parse()?;
        if let Some(key) = KEYS_FOR_FILES.iter().find(|key| table.contains_key(**key)) {
            bail!("`{key}` is only for a problem in a folder");
        }
        let settings = toml::from_str::<Settings>(settings)?.within_sandbox()?;
        Ok(Self::of_spec(settings.over(Spec::of_pairs(PathBuf::new()), Path::new(""))))
    }
}
