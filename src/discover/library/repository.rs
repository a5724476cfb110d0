//! `judge.toml`: the settings that a repository commits.
//!
//! It may be a stranger's. So it has no key for the sandbox or for a file to write, and its paths
//! stay inside its own folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::files;
use crate::model::{self, Bytes, Gate};
use crate::problem::Settings;

const NAME: &str = "judge.toml";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Repository {
    #[serde(skip)]
    pub folder: PathBuf,
    pub tests: Vec<PathBuf>,
    pub problems: Option<PathBuf>,
    pub include: Vec<PathBuf>,
    /// By language.
    flags: BTreeMap<String, Vec<String>>,
    time_limit: Option<f64>,
    memory_limit: Option<u64>,
    pub reuse: bool,
    pub fail_fast: bool,
    pub baseline: Option<PathBuf>,
    pub allow_missing_baseline: bool,
    pub fail_on: Vec<Gate>,
}

impl Repository {
    fn read(folder: &Path) -> Result<Self> {
        let file = files::shortest(&folder.join(NAME));
        let mut all = Self { folder: files::shortest(folder), ..files::read_toml(&file)? };
        let lists = all.tests.iter_mut().chain(&mut all.include);
        for path in lists.chain(&mut all.problems).chain(&mut all.baseline) {
            let whole = folder.join(&path);
            let real = whole.ancestors().find_map(|above| above.canonicalize().ok());
            ensure!(
                real.is_some_and(|real| real.starts_with(folder)),
                "{}: `{}` leads out of its folder, which only a flag may",
                file.display(),
                path.display()
            );
            *path = files::shortest(&whole);
        }
        let home = std::env::home_dir().map(|home| files::real_path(&home));
        let holds_home = |path: &PathBuf| {
            home.as_ref().is_some_and(|home| home.starts_with(files::real_path(path)))
        };
        ensure!(
            !all.include.iter().any(holds_home),
            "{}: `include` has your home folder, which only -I may",
            file.display()
        );
        all.beneath(Settings::default()).with_context(|| file.display().to_string())?;
        Ok(all)
    }

    /// The nearest one up to the root of the repository, if all of `paths` are its own.
    pub(crate) fn around(paths: &[PathBuf]) -> Result<Option<Self>> {
        let Ok(here) = std::env::current_dir() else { return Ok(None) };
        let root = files::repository_root().unwrap_or(here.clone());
        let mut folders = here.ancestors().take_while(|folder| folder.starts_with(&root));
        let holds_all = |folder: &&Path| {
            paths.iter().all(|path| path.canonicalize().is_ok_and(|real| real.starts_with(folder)))
        };
        let nearest = folders.find(|folder| folder.join(NAME).is_file());
        nearest.filter(holds_all).map(Self::read).transpose()
    }

    /// `flags`, and what they leave open.
    pub(crate) fn beneath(&self, flags: Settings) -> Result<Settings> {
        let time_limit = self.time_limit.map(model::seconds).transpose().context("time-limit")?;
        let memory_limit = self.memory_limit.map(Bytes::checked_mib).transpose();
        Ok(Settings {
            time_limit: flags.time_limit.or(time_limit),
            memory_limit: flags.memory_limit.or(memory_limit.context("memory-limit")?),
            include: [&flags.include[..], &self.include].concat(),
            added_flags: self.flags.clone(),
            ..flags
        })
    }
}
