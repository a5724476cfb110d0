//! Saves a failure as a case.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{files, problem};

/// Where a failure will be saved.
pub(crate) struct CaseFiles {
    input: PathBuf,
    answer: PathBuf,
    may_replace: bool,
}

pub(crate) struct Saved {
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// The answers to the input that was replaced.
    pub removed: Vec<PathBuf>,
}

impl CaseFiles {
    /// `name.in` and `name.out`. They are checked now, before any time is spent.
    pub(crate) fn new(name: &Path, may_replace: bool) -> Result<Self> {
        ensure!(
            !name.as_os_str().as_encoded_bytes().ends_with(b"/"),
            "--save {}: expected a case's name, not a directory",
            name.display()
        );
        let mut input = name.to_owned();
        if input.extension().is_none_or(|ending| ending != "in") {
            input.as_mut_os_string().push(".in");
        }
        let files = Self { answer: input.with_extension("out"), input, may_replace };
        files.check_free()?;
        for path in [&files.input, &files.answer] {
            files::check_creatable(path)?;
        }
        Ok(files)
    }

    fn check_free(&self) -> Result<()> {
        let answers = problem::answers_beside(&self.input);
        for path in [&self.input, &self.answer].into_iter().chain(&answers) {
            ensure!(
                self.may_replace || path.symlink_metadata().is_err(),
                "{} exists; --force replaces it",
                path.display()
            );
        }
        Ok(())
    }

    /// The old answers go first, so that the new input is never paired with one of them.
    pub(super) fn save(&self, input: &[u8], answer: Option<&[u8]>) -> Result<Saved> {
        self.check_free()?;
        let mut removed = Vec::new();
        // One at a time, since an answer with a rare name counts once the usual ones are gone.
        while let Some(old) = problem::answers_beside(&self.input).pop() {
            std::fs::remove_file(&old)
                .with_context(|| format!("cannot remove the old answer {}", old.display()))?;
            removed.push(old);
        }
        let write = if self.may_replace { files::replace } else { files::create };
        write(&self.input, input)?;
        if let Some(answer) = answer {
            write(&self.answer, answer)?;
            removed.retain(|path| *path != self.answer);
        }
        let answer = answer.is_some().then(|| self.answer.clone());
        Ok(Saved { input: self.input.clone(), answer, removed })
    }
}
