//! A source that has been built: how to start it, and how to explain its failures.

pub(super) mod causes;
mod diagnosis;
mod libraries;
pub(super) mod unchecked;
mod warm;
mod working_files;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::Builder;
use super::blueprint::Blueprint;
use super::environment::Environment;
use super::placeholders::{Allowance, Placeholders};
use crate::cache::{Build, Dependencies, Pin};
use crate::files;
use crate::language::{Language, Languages};
use crate::model::{BuildRules, Bytes, Checks, Family, Limits, NamedFile};
use crate::sandbox::{Confinement, Job, Staged, WarmStart};
use crate::source::{Bundle, Role, Source, normalised};

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub path: PathBuf,
    /// The user's own command has none, and was not built.
    pub language: Option<String>,
    /// Whether the source names the problem's input file, and its output file.
    pub mentions_files: (bool, bool),
    /// Without the contents of its files, which may be large.
    pub(super) bundle: Bundle,
    pub(super) environment: Arc<Environment>,
    /// Of its blueprint and of the files that its build read, if their state is known.
    pub(super) made_of: Option<blake3::Hash>,
    /// Whether it may read the user's libraries while it runs.
    pub(super) sees_libraries: bool,
    read_in_libraries: Vec<PathBuf>,
    /// Where its files are in the cache, and what keeps them there.
    pub(super) folder: PathBuf,
    pins: Vec<Pin>,
    rules: BuildRules,
    checks: Checks,
    /// Of a source in memory.
    text: Option<Vec<u8>>,
    /// The file that the source opens for input, if the problem has none.
    named_input: Option<String>,
    confinement: Confinement,
    /// These two have the placeholders for limits still in them.
    argv: Vec<String>,
    variables: Vec<String>,
    readable: Vec<PathBuf>,
    inspects_itself: bool,
    warm_start: Option<WarmStart>,
    staged: Option<Staged>,
    has_run: Arc<AtomicBool>,
}

/// Where a program's files are.
pub(super) enum Home {
    Cache(Build),
    Memory(Staged),
}

fn is_native(language: &Language) -> bool {
    matches!(language.family, Family::C | Family::Cpp | Family::Rust | Family::Cargo)
}

impl Program {
    pub(super) fn new(builder: &Builder, source: &Source, made: Blueprint, home: Home) -> Self {
        let (root, read, pins, staged) = match home {
            Home::Cache(build) => (build.path, build.dependencies, vec![build.pin], None),
            Home::Memory(script) => {
                (Staged::FOLDER.into(), Dependencies::default(), Vec::new(), Some(script))
            }
        };
        let made_of =
            read.digest.map(|read| blake3::keyed_hash(made.portable_key().as_bytes(), &read));
        let (Blueprint { bundle, environment, .. }, files) = (made, &source.rules.files);
        let (language, folder) = (&bundle.language, &bundle.folder_in(&root));
        let (flags, work) = (&language.flags, folder);
        let placeholders =
            Placeholders { bundle: &bundle, environment: &environment, flags, build: folder, work };
        let mentions =
            |file: &Option<NamedFile>| file.iter().any(|file| bundle.mentions(&file.name));
        let is_sanitized = language.is_sanitized();
        // Clang's sanitizers start a program to find the line of an address. GCC's do it themselves.
        let starts_symbolizer =
            language.is_checked && is_sanitized && environment.toolchains[0].is_clang();
        let mut program = Self {
            path: source.path.to_owned(),
            language: Some(language.id.clone()),
            mentions_files: (mentions(&files.input), mentions(&files.output)),
            made_of,
            sees_libraries: true,
            read_in_libraries: read.in_libraries().collect(),
            folder: folder.clone(),
            pins,
            rules: source.rules.clone(),
            checks: source.checks,
            text: source.text.map(Vec::from),
            named_input: files.input.is_none().then(|| causes::named_input(&bundle)).flatten(),
            confinement: match source.role {
                Role::Helper => Confinement::Processes,
                Role::Submission if language.processes || starts_symbolizer => Confinement::Group,
                Role::Submission => Confinement::Threads,
            },
            argv: placeholders.command(&language.run),
            variables: placeholders.variables(),
            readable: [&environment.readable[..], std::slice::from_ref(&root)].concat(),
            inspects_itself: !is_native(language) || is_sanitized || bundle.mentions("/proc/"),
            warm_start: None,
            staged,
            has_run: Arc::default(),
            bundle,
            environment,
        };
        if !program.could_read_libraries() {
            program.sees_libraries = false;
            program.readable =
                [&program.environment.readable_without_libraries[..], &[root]].concat();
        }
        program.allow_warm_start(builder);
        program.bundle.files.clear();
        program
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
        let language =
            Language { fills_stack, failures: languages.all_failures(), ..Language::default() };
        let bundle = Bundle { language, ..Bundle::default() };
        Ok(Self { path: command.into(), argv, bundle, ..Self::default() })
    }

    pub(crate) fn family(&self) -> Family {
        self.bundle.language.family
    }

    pub(crate) fn confinement(&self) -> Confinement {
        self.confinement
    }

    pub(crate) fn job(&self, limits: Limits) -> Job {
        let Language { fills_stack, extra_memory, .. } = self.bundle.language;
        if self.language.is_none() {
            let argv = self.argv.iter().map(Into::into).collect();
            return Job { stays_here: true, fills_stack, ..Job::new(argv, limits) };
        }
        let allowance = Allowance::new(limits.memory, limits.memory);
        // Garbage may fill all of a heap that the language is given.
        let is_given_heap =
            self.argv.iter().chain(&self.variables).any(|word| word.contains("{heap"));
        let spare = if is_given_heap { allowance.young } else { Bytes(0) };
        Job {
            environment: Some(allowance.fill(&self.variables)),
            readable: self.readable.iter().map(Into::into).collect(),
            inspects_itself: self.inspects_itself,
            warm_start: self.warm_start.clone(),
            staged: self.staged.clone(),
            memory: limits.memory + Bytes::mib(extra_memory.into()) + spare,
            stack: self.stack_within(limits.memory),
            fills_stack,
            ..Job::new(allowance.fill(&self.argv), limits)
        }
    }

    /// What the program printed, naming the user's files rather than judge's copies. A sanitizer's
    /// map of its own memory is left out, or it would be all that an excerpt shows.
    pub(crate) fn with_original_names(&self, text: &[u8]) -> Vec<u8> {
        let Bundle { originals, entry, language, .. } = &self.bundle;
        let end = text.find("\nShadow bytes around the buggy address").unwrap_or(text.len());
        let mut text = text[..end].to_vec();
        for (name, original) in originals {
            let copy = normalised(&self.folder.join(name));
            text = text.replace(&*copy.to_string_lossy(), &*original.to_string_lossy());
        }
        if let Some(original) = originals.get(entry).filter(|_| is_native(language)) {
            // A compiled program knows its source by the bare name.
            let [name, original] = [entry, original].map(|path| format!("{}:", path.display()));
            text = text.replace(format!("./{name}"), &original).replace(name, original);
        }
        text
    }
}
