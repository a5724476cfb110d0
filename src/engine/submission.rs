//! What is judged: a source, a command or a built-in solver.

use std::path::PathBuf;
use std::sync::Arc;

use crate::build::program::Program;
use crate::files;
use crate::language::Languages;
use crate::model::{Checks, HandedIn, text};
use crate::problem::{self, Example, Spec};
use crate::source::{Role, Source};

#[derive(Clone)]
pub(crate) enum Submission {
    Builtin,
    Source(SourceCode),
    Command(Box<Program>),
}

/// A file, or a directory that is one program.
#[derive(Clone, Default)]
pub(crate) struct SourceCode {
    pub path: PathBuf,
    /// The source itself, if it is in memory. `path` is then only its name.
    pub text: Option<Arc<[u8]>>,
    pub language: Option<String>,
    pub entry: Option<String>,
    /// Empty unless it was handed in. Then it is among them, and imports none of the others.
    pub rivals: Arc<[PathBuf]>,
    /// All of it is the same person's.
    pub own_folder: Option<PathBuf>,
    pub checks: Checks,
    /// A library for this source alone.
    pub library: Option<PathBuf>,
    /// What `path` is a copy of, if it came in a download.
    pub original: Option<Box<Original>>,
    pub handed_in: Box<HandedIn>,
}

#[derive(Clone)]
pub(crate) struct Original {
    /// Its path, which leads through archives as if they were folders.
    pub name: String,
    /// What `-s` named.
    pub found_in: PathBuf,
    /// That of `--entries`.
    pub pattern: Option<String>,
    /// Holds the copy.
    pub copies: Arc<tempfile::TempDir>,
}

impl Submission {
    /// A source that the user named, in the language that the flags give it.
    pub(crate) fn named(path: PathBuf, spec: &Spec) -> Self {
        let language = spec.build.language.clone();
        Self::Source(SourceCode { path, language, ..SourceCode::default() })
    }

    pub(crate) fn of_example(example: &Example) -> Self {
        let (path, language) = (example.path.clone(), example.language.clone());
        let entry = example.entry.clone();
        Self::Source(SourceCode { path, language, entry, ..SourceCode::default() })
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Builtin => "builtin".into(),
            Self::Source(SourceCode { original: Some(original), .. }) => original.name.clone(),
            Self::Source(code) => text::path(&code.path),
            Self::Command(program) => program.path.display().to_string(),
        }
    }

    /// The temporary folders that a download was opened in, as a message would spell them.
    pub(crate) fn folders_of_copies(&self) -> Vec<String> {
        let Self::Source(SourceCode { path, original: Some(original), .. }) = self else {
            return Vec::new();
        };
        let folders = path.ancestors().skip(1);
        let folders = folders.take_while(|folder| folder.starts_with(original.copies.path()));
        folders.map(|folder| format!("{}/", folder.display())).collect()
    }

    pub(crate) fn source<'a>(&'a self, spec: &'a Spec) -> Option<Source<'a>> {
        let Self::Source(code) = self else { return None };
        Some(Source {
            text: code.text.as_deref(),
            language: code.language.as_deref(),
            entry: code.entry.as_deref(),
            rivals: &code.rivals,
            own_folder: code.own_folder.as_deref(),
            checks: code.checks,
            library: code.library.as_deref(),
            ..Source::new(&code.path, &spec.build, Role::Submission)
        })
    }
}

/// Whether a submission to an output-only problem is its outputs, rather than a program.
pub(super) fn is_outputs(&Source { path, language, .. }: &Source, languages: &Languages) -> bool {
    let below = if path.is_dir() { files::files_below(path) } else { Ok(vec![path.to_owned()]) };
    let below = below.unwrap_or_default();
    let has_source = below.iter().any(|path| languages.of(path).is_some());
    let has_outputs = below.iter().any(|path| problem::is_test_file_name(path));
    language.is_none() && (has_outputs || !has_source && !files::is_prebuilt(path))
}
