//! Turns sources into programs that can run: languages, staging, compiling and the cache.

mod builder;
mod bundle;
mod cache;
mod causes;
mod companions;
mod compile;
mod driver;
mod java;
mod language;
mod supplied;
mod toolchain;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub(crate) use builder::Builder;
pub(crate) use cache::location as cache_location;
pub(crate) use language::{Language, Languages, config_path};

use crate::model::{BuildRules, Bytes, Limits};
use crate::sandbox::{self, Confinement, Job};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Submission,
    /// A checker, interactor, validator or generator.
    Helper,
}

/// A file or a directory to build.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    pub rules: &'a BuildRules,
    pub role: Role,
    pub language: Option<&'a str>,
    pub entry: Option<&'a str>,
    /// Other submissions. One that is a program of its own is never this one's module.
    pub rivals: &'a [PathBuf],
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a Path, rules: &'a BuildRules, role: Role) -> Self {
        Self { path, rules, role, language: None, entry: None, rivals: &[] }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Unbuilt {
    /// The source is at fault.
    CompileError(String),
    NoToolchain(String),
    Trouble(String),
}

impl Unbuilt {
    pub(crate) fn reason(&self) -> &str {
        let (Self::CompileError(reason) | Self::NoToolchain(reason) | Self::Trouble(reason)) = self;
        reason
    }
}

impl From<anyhow::Error> for Unbuilt {
    fn from(error: anyhow::Error) -> Self {
        Self::Trouble(format!("{error:#}"))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub path: PathBuf,
    pub language: Option<String>,
    /// The user's own command, as opposed to something that judge built.
    pub is_command: bool,
    /// Whether the source names the problem's input file, and its output file.
    pub mentions_files: (bool, bool),
    /// What the runtime prints when an allocation fails.
    out_of_memory: Vec<String>,
    is_helper: bool,
    /// With the placeholders for limits still in it.
    argv: Vec<String>,
    environment: Vec<OsString>,
    readable: Vec<PathBuf>,
    extra_memory: Bytes,
    /// Paths of judge's copies, and the user's files that they stand for.
    originals: Vec<(String, String)>,
}

impl Program {
    pub(crate) fn from_command(command: &str, languages: &Languages) -> Result<Self> {
        let mut argv =
            shell_words::split(command).with_context(|| format!("cannot split `{command}`"))?;
        let name = argv.first_mut().context("the command is empty")?;
        let found = which::which(&*name).ok().with_context(|| {
            format!("cannot run `{name}`: no such executable file, here or on PATH")
        })?;
        *name = std::path::absolute(found)?.display().to_string();
        let out_of_memory = languages.out_of_memory_marks();
        Ok(Self { path: command.into(), is_command: true, argv, out_of_memory, ..Self::default() })
    }

    pub(crate) fn confinement(&self) -> Confinement {
        match (self.is_command, self.is_helper) {
            (true, _) => Confinement::None,
            (_, true) => Confinement::Processes,
            _ => Confinement::Threads,
        }
    }

    pub(crate) fn job(&self, limits: Limits) -> Job {
        if self.is_command {
            return Job {
                stays_here: true,
                ..Job::new(self.argv.iter().map(Into::into).collect(), limits)
            };
        }
        let memory = limits.memory.as_mib();
        // A small young generation leaves room for one array of nearly the whole limit.
        let young = (memory / 8).clamp(8, 64);
        // Garbage may fill all of a heap that the language is given.
        let spare = if self.argv.iter().any(|word| word.contains("{heap}")) { young } else { 0 };
        let stack = sandbox::stack_ceiling()
            .unwrap_or(limits.memory)
            .min(limits.memory)
            .min(Bytes::mib(1024));
        let values = [
            ("{memory}", memory),
            ("{young}", young),
            ("{heap}", memory + young),
            // Runtimes must notice an overflow before the system does.
            ("{stack}", stack.as_kib() - stack.as_kib() / 16),
        ];
        let fill = |word: &String| {
            values
                .iter()
                .fold(word.clone(), |word, (name, value)| word.replace(name, &value.to_string()))
        };
        Job {
            environment: Some(self.environment.clone()),
            readable: self.readable.iter().map(Into::into).collect(),
            memory: limits.memory + self.extra_memory + Bytes::mib(spare),
            ..Job::new(self.argv.iter().map(|word| fill(word).into()).collect(), limits)
        }
    }

    /// `text`, naming the user's files rather than judge's copies.
    pub(crate) fn with_original_names(&self, text: &[u8]) -> Vec<u8> {
        use bstr::ByteSlice;
        self.originals
            .iter()
            .fold(text.to_vec(), |text, (copy, original)| text.replace(copy, original))
    }
}
