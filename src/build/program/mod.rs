//! A source that has been built: how to start it, and how to explain its failures.

pub(super) mod causes;
mod diagnosis;
mod warm;
mod working_files;

use std::path::PathBuf;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use causes::Suspicions;
use working_files::WorkingFiles;

use super::checked::Checked;
use super::installation::Provenance;
use super::placeholders::{Allowance, Placeholders};
use super::plan::Plan;
use crate::cache::{Build, Pin};
use crate::files;
use crate::language::{Language, Languages};
use crate::model::{Bytes, Family, Limits, NamedFile, NamedFiles};
use crate::sandbox::{Confinement, Job, WarmStart};
use crate::source::{Role, Source, normalised};

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub path: PathBuf,
    pub language: Option<String>,
    /// The user's own command, as opposed to something that judge built.
    pub is_command: bool,
    /// Whether the source names the problem's input file, and its output file.
    pub mentions_files: (bool, bool),
    confinement: Confinement,
    launch: Launch,
    suspicions: Suspicions,
    /// Paths of judge's copies, and the user's files that they stand for.
    originals: Vec<(String, String)>,
    working_files: WorkingFiles,
    pub(super) checked: Option<Checked>,
    /// A command has none.
    pub(super) provenance: Option<Provenance>,
    /// They keep what it runs from in the cache.
    pins: Vec<Pin>,
}

/// How a program is started.
#[derive(Clone, Default)]
struct Launch {
    /// These two have the placeholders for limits still in them.
    argv: Vec<String>,
    environment: Vec<String>,
    readable: Vec<PathBuf>,
    inspects_itself: bool,
    extra_memory: Bytes,
    fills_stack: bool,
    warm_start: Option<WarmStart>,
}

impl Program {
    pub(super) fn new(source: &Source, plan: &Plan, stored: &Build) -> Self {
        let Plan { bundle, surroundings, .. } = plan;
        let language = &bundle.language;
        let build = bundle.folder_in(&stored.path);
        let placeholders = Placeholders {
            bundle,
            surroundings,
            flags: &language.flags,
            build: &build,
            work: &build,
        };
        let NamedFiles { input, output } = &source.rules.files;
        let mentions = |file: &Option<NamedFile>| {
            file.as_ref().is_some_and(|file| bundle.mentions(&file.name))
        };
        let mut originals = Vec::new();
        for (name, original) in &bundle.originals {
            let copy = normalised(&build.join(name));
            originals.push((copy.display().to_string(), original.display().to_string()));
        }
        let is_native =
            matches!(language.family, Family::C | Family::Cpp | Family::Rust | Family::Cargo);
        if let Some(original) = bundle.originals.get(&bundle.entry).filter(|_| is_native) {
            // A compiled program knows its source by the bare name.
            for start in ["./", ""] {
                let name = format!("{start}{}:", bundle.entry.display());
                originals.push((name, format!("{}:", original.display())));
            }
        }
        Self {
            path: source.path.to_owned(),
            language: Some(language.id.clone()),
            is_command: false,
            mentions_files: (mentions(input), mentions(output)),
            confinement: match source.role {
                Role::Helper => Confinement::Processes,
                Role::Submission if language.processes || plan.starts_symbolizer() => {
                    Confinement::Group
                }
                Role::Submission => Confinement::Threads,
            },
            launch: Launch {
                argv: placeholders.command(&language.run),
                environment: placeholders.environment(),
                readable: surroundings.readable.iter().chain([&stored.path]).cloned().collect(),
                inspects_itself: !is_native || plan.is_sanitized() || bundle.mentions("/proc/"),
                extra_memory: Bytes::mib(language.extra_memory.into()),
                fills_stack: language.fills_stack,
                warm_start: None,
            },
            suspicions: Suspicions::of(source, plan),
            originals,
            working_files: WorkingFiles::of(source, bundle, &build),
            checked: Checked::of(source, bundle, &build),
            provenance: Some(Provenance::of(plan, stored)),
            pins: vec![stored.pin.clone()],
        }
    }

    pub(crate) fn from_command(command: &str, languages: &Languages) -> Result<Self> {
        let mut argv =
            shell_words::split(command).with_context(|| format!("cannot split `{command}`"))?;
        let name = argv.first_mut().context("the command is empty")?;
        let found = which::which(&*name).ok().with_context(|| {
            format!("cannot run `{name}`: no such executable file, here or on PATH")
        })?;
        let tool = files::file_name(&found);
        let is_its_tool =
            |language: &Language| language.lookup.tools.iter().any(|own| tool.starts_with(own));
        let fills_stack =
            languages.iter().any(|language| language.fills_stack && is_its_tool(language));
        *name = std::path::absolute(found)?.display().to_string();
        Ok(Self {
            path: command.into(),
            is_command: true,
            launch: Launch { argv, fills_stack, ..Launch::default() },
            suspicions: Suspicions::of_command(languages),
            ..Self::default()
        })
    }

    pub(crate) fn confinement(&self) -> Confinement {
        self.confinement
    }

    pub(crate) fn job(&self, limits: Limits) -> Job {
        let launch = &self.launch;
        if self.is_command {
            return Job {
                stays_here: true,
                fills_stack: launch.fills_stack,
                ..Job::new(launch.argv.iter().map(Into::into).collect(), limits)
            };
        }
        let allowance = Allowance::new(limits.memory, limits.memory);
        // Garbage may fill all of a heap that the language is given.
        let is_given_heap =
            launch.argv.iter().chain(&launch.environment).any(|word| word.contains("{heap"));
        let spare = if is_given_heap { allowance.young } else { Bytes(0) };
        Job {
            environment: Some(allowance.fill(&launch.environment)),
            readable: launch.readable.iter().map(Into::into).collect(),
            inspects_itself: launch.inspects_itself,
            warm_start: launch.warm_start.clone(),
            memory: limits.memory + launch.extra_memory + spare,
            stack: self.stack_within(limits.memory),
            fills_stack: launch.fills_stack,
            ..Job::new(allowance.fill(&launch.argv), limits)
        }
    }

    /// What the program printed, naming the user's files rather than judge's copies. A sanitizer's
    /// map of its own memory is left out, or it would be all that an excerpt shows.
    pub(crate) fn with_original_names(&self, text: &[u8]) -> Vec<u8> {
        let end = text.find("\nShadow bytes around the buggy address").unwrap_or(text.len());
        let mut text = text[..end].to_vec();
        for (copy, original) in &self.originals {
            text = text.replace(copy, original);
        }
        text
    }
}
