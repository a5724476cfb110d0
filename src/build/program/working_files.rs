//! The files that a program finds in its working directory.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Program;
use crate::files;
use crate::language::has_extension;
use crate::model::{Bytes, Family};
use crate::source::{Bundle, SCRIPTS, Source};

#[derive(Clone, Default)]
pub(crate) struct WorkingFiles {
    /// The build, which holds `data`.
    folder: PathBuf,
    /// What came in the program's directory or with the problem's included files, and is not code.
    data: Vec<PathBuf>,
    /// The user's own files, by the names that the user gave them.
    submitted: Vec<(PathBuf, PathBuf)>,
    /// A source in memory, and the name of its file in the build.
    text: Option<(PathBuf, Vec<u8>)>,
    entry_point: String,
}

impl WorkingFiles {
    pub(super) fn of(source: &Source, bundle: &Bundle, folder: &Path) -> Self {
        let (language, named) = (&bundle.language, &source.rules.files);
        let is_data = |name: &&PathBuf| {
            let is_code = language.owns(name) || has_extension(name, &language.syntax.companions);
            let is_script = language.family == Family::Scripts
                && SCRIPTS.iter().any(|script| name.as_os_str() == *script);
            // A left-over input or output must not stand in for the case's.
            let is_named = [&named.input, &named.output]
                .into_iter()
                .flatten()
                .any(|file| **name == Path::new(&file.name));
            !is_code && !is_script && !is_named
        };
        let is_directory = source.is_directory();
        let root =
            if is_directory { source.path } else { source.path.parent().unwrap_or(source.path) };
        let own_name = |original: &Path| Some(original.strip_prefix(root).ok()?.to_owned());
        let is_own = |original: &&PathBuf| {
            source.text.is_none() && (is_directory || *original == source.path)
        };
        let originals = bundle.originals.values().filter(is_own);
        let in_build = bundle.originals.iter().find(|(_, original)| source.is_text_named(original));
        let text = in_build.zip(source.text).map(|((name, _), text)| (name.clone(), text.to_vec()));
        let entry = match &text {
            Some((name, _)) => Some(name.clone()),
            None => bundle.originals.get(&bundle.entry).and_then(|original| own_name(original)),
        };
        Self {
            text,
            folder: folder.to_owned(),
            data: bundle.carried.iter().filter(is_data).cloned().collect(),
            submitted: originals
                .filter_map(|original| Some((own_name(original)?, original.clone())))
                .collect(),
            entry_point: match bundle.class.as_str() {
                "" => entry.unwrap_or_default().display().to_string(),
                class => class.to_owned(),
            },
        }
    }
}

/// What judge has put there stays.
fn copy_new(from: &Path, to: &Path) -> Result<u64> {
    if to.symlink_metadata().is_ok() { Ok(0) } else { files::copy_file(from, to) }
}

impl Program {
    /// Copies the program's data files, and returns their size. `scratch` is called only if there
    /// are any, because a directory that nothing has touched need not be emptied.
    pub(crate) fn lay_out_files<'a>(&self, scratch: impl Fn() -> &'a Path) -> Result<Bytes> {
        let WorkingFiles { folder, data, .. } = &self.working_files;
        // A build script may have removed some.
        let present = data.iter().filter(|name| folder.join(name).is_file());
        present
            .map(|name| copy_new(&folder.join(name), &scratch().join(name)))
            .sum::<Result<_>>()
            .map(Bytes)
    }

    /// Copies the submission as it was handed in, and returns its entry point.
    pub(crate) fn lay_out_sources(&self, folder: &Path) -> Result<&str> {
        for (name, original) in &self.working_files.submitted {
            copy_new(original, &folder.join(name))?;
        }
        if let Some((name, text)) = &self.working_files.text {
            let path = folder.join(name);
            std::fs::write(&path, text).with_context(|| files::cannot_write(&path))?;
        }
        Ok(&self.working_files.entry_point)
    }
}
