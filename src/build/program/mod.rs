//! A source that has been built: how to start it, and how to explain its failures.

pub(crate) mod causes;
mod diagnosis;
mod warm;
mod working_files;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use working_files::WorkingFiles;

use super::checked::Checked;
use super::installation::Provenance;
use super::placeholders::{Allowance, Placeholders};
use super::plan::Plan;
use crate::files;
use crate::language::{Language, Languages};
use crate::model::{Bytes, Family, Limits, NamedFile};
use crate::sandbox::{Confinement, Job, WarmStart};
use crate::source::{Role, Source, imported};

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub path: PathBuf,
    pub language: Option<String>,
    /// The user's own command, as opposed to something that judge built.
    pub is_command: bool,
    /// Whether the source names the problem's input file, and its output file.
    pub mentions_files: (bool, bool),
    /// What the runtime prints when an allocation fails.
    pub out_of_memory: Vec<String>,
    /// Patterns for what it prints about other failures.
    pub errors: Vec<String>,
    /// The names of the problem's input file and its output file.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// The file that the source opens for input, if the problem has none.
    pub named_input: Option<String>,
    /// What the source imports and was not given.
    pub withheld: Option<String>,
    pub confinement: Confinement,
    pub is_confined: bool,
    /// It has no runtime that says why a call failed.
    pub fails_silently: bool,
    pub inspects_itself: bool,
    /// These two have the placeholders for limits still in them.
    pub argv: Vec<String>,
    pub environment: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub extra_memory: Bytes,
    pub fills_stack: bool,
    /// Paths of judge's copies, and the user's files that they stand for.
    pub originals: Vec<(String, String)>,
    pub working_files: WorkingFiles,
    pub checked: Option<Checked>,
    pub warm_start: Option<WarmStart>,
    /// A command has none.
    pub provenance: Option<Provenance>,
}

impl Program {
    pub(crate) fn new(source: &Source, plan: &Plan, stored: &Path) -> Self {
        let Plan { bundle, surroundings, .. } = plan;
        let language = &bundle.language;
        let build = bundle.folder_in(stored);
        let placeholders = Placeholders {
            bundle,
            surroundings,
            flags: &language.flags,
            build: &build,
            work: &build,
        };
        let name_of = |file: &Option<NamedFile>| file.as_ref().map(|file| file.name.clone());
        let (input_file, output_file) =
            (name_of(&source.rules.files.input), name_of(&source.rules.files.output));
        let mentions =
            |name: &Option<String>| name.as_ref().is_some_and(|name| bundle.mentions(name));
        let mut originals = Vec::new();
        for (name, original) in &bundle.originals {
            let copy = imported::normalised(&build.join(name));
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
            mentions_files: (mentions(&input_file), mentions(&output_file)),
            out_of_memory: language.out_of_memory.clone(),
            errors: language.errors.clone(),
            named_input: input_file.is_none().then(|| causes::named_input(bundle)).flatten(),
            input_file,
            output_file,
            withheld: bundle.withheld.iter().chain(&surroundings.withheld).next().cloned(),
            confinement: match source.role {
                Role::Helper => Confinement::Processes,
                Role::Submission if language.processes || plan.starts_symbolizer() => {
                    Confinement::Group
                }
                Role::Submission => Confinement::Threads,
            },
            is_confined: surroundings.is_confined,
            fails_silently: matches!(language.family, Family::C | Family::Cpp | Family::Executable),
            inspects_itself: !is_native || plan.is_sanitized() || bundle.mentions("/proc/"),
            argv: placeholders.command(&language.run),
            environment: placeholders.environment(),
            readable: [&surroundings.readable[..], &[stored.to_owned()]].concat(),
            extra_memory: Bytes::mib(language.extra_memory.into()),
            fills_stack: language.fills_stack,
            originals,
            working_files: WorkingFiles::of(source, bundle, &build),
            checked: Checked::of(source, bundle, &build),
            warm_start: None,
            provenance: None,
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
            |language: &Language| language.tools.iter().any(|own| tool.starts_with(own));
        let fills_stack =
            languages.iter().any(|language| language.fills_stack && is_its_tool(language));
        *name = std::path::absolute(found)?.display().to_string();
        let Language { out_of_memory, errors, .. } = languages.any("command");
        Ok(Self {
            path: command.into(),
            is_command: true,
            argv,
            fills_stack,
            out_of_memory,
            errors,
            ..Self::default()
        })
    }

    pub(crate) fn confinement(&self) -> Confinement {
        self.confinement
    }

    pub(crate) fn job(&self, limits: Limits) -> Job {
        if self.is_command {
            return Job {
                stays_here: true,
                fills_stack: self.fills_stack,
                ..Job::new(self.argv.iter().map(Into::into).collect(), limits)
            };
        }
        let allowance = Allowance::new(limits.memory, limits.memory);
        // Garbage may fill all of a heap that the language is given.
        let is_given_heap =
            self.argv.iter().chain(&self.environment).any(|word| word.contains("{heap"));
        let spare = if is_given_heap { allowance.young } else { Bytes(0) };
        Job {
            environment: Some(allowance.fill(&self.environment)),
            readable: self.readable.iter().map(Into::into).collect(),
            inspects_itself: self.inspects_itself,
            warm_start: self.warm_start.clone(),
            memory: limits.memory + self.extra_memory + spare,
            stack: self.stack_within(limits.memory),
            fills_stack: self.fills_stack,
            ..Job::new(allowance.fill(&self.argv), limits)
        }
    }

    /// What the program printed, naming the user's files rather than judge's copies. A sanitizer's
    /// map of its own memory is left out, or it would be all that an excerpt shows.
    pub(crate) fn with_original_names(&self, text: &[u8]) -> Vec<u8> {
        use bstr::ByteSlice;
        let end = text.find("\nShadow bytes around the buggy address").unwrap_or(text.len());
        let mut text = text[..end].to_vec();
        for (copy, original) in &self.originals {
            text = text.replace(copy, original);
        }
        text
    }
}
