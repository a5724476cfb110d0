//! Gathers into memory every file that a build may see.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use bstr::ByteSlice;

use super::imported::{self, real_folder};
use super::{Role, Source, cargo};
use crate::files;
use crate::language::{Language, Languages, executable, java};
use crate::model::{Bytes, Family, Unbuilt, text};

pub(crate) const LARGEST_SOURCE: Bytes = Bytes::mib(16);
const LARGEST_PROGRAM: Bytes = Bytes::mib(256);
/// A helper's directory that has one of these builds and starts itself.
pub(crate) const SCRIPTS: [&str; 2] = ["build", "run"];

#[derive(Clone, Default)]
pub(crate) struct Bundle {
    pub language: Language,
    /// By their paths from the program's folder, which may start with `..`.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The files to compile.
    pub sources: Vec<PathBuf>,
    pub entry: PathBuf,
    pub class: String,
    /// Where the files came from.
    pub originals: BTreeMap<PathBuf, PathBuf>,
    /// A sentence on each file that was imported and is not here.
    pub withheld: Vec<String>,
    /// The files that are here because their directory is, rather than by an import.
    pub carried: Vec<PathBuf>,
}

fn own_language(languages: &Languages, id: &str, family: Family, run: &str) -> Language {
    Language { family, run: vec![run.into()], ..languages.any(id) }
}

fn check_size(source: &Source, size: u64) -> Result<(), Unbuilt> {
    if size > LARGEST_SOURCE.0 {
        let why = format!("{} is larger than {LARGEST_SOURCE}", source.path.display());
        return Err(Unbuilt::CompileError(why));
    }
    Ok(())
}

fn is_python2(source: &Source, text: &[u8]) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    source.rules.has_icpc_languages
        && first_line.starts_with(b"#!")
        && first_line.contains_str("python2")
}

fn stated_language<'a>(
    source: &Source,
    languages: &'a Languages,
) -> Result<Option<&'a Language>, Unbuilt> {
    let Some(id) = source.language else { return Ok(None) };
    log::debug!("{}: its language is stated: {id}", source.path.display());
    languages.named(id).map(Some).ok_or_else(|| {
        let hint = text::suggestion(id, languages.iter().map(|language| language.id.as_str()));
        Unbuilt::NoToolchain(format!("the language `{id}` is not set up{hint}"))
    })
}

/// The language whose tool a script's first line names. An executable script runs as it is,
/// unless it is a submission that would be of no use without starting processes.
fn script_language<'a>(
    source: &Source,
    content: &[u8],
    languages: &'a Languages,
) -> Option<&'a Language> {
    let name = files::file_name(executable::interpreter(content)?.as_ref());
    let language = languages
        .iter()
        .find(|language| language.tools.contains(&name))
        .or(languages.named(&name))?;
    let needs_processes = language.processes && source.role == Role::Submission;
    (needs_processes || !files::is_executable(source.path)).then_some(language)
}

impl Bundle {
    pub(crate) fn gather(source: &Source, languages: &Languages) -> Result<Self, Unbuilt> {
        let stated = stated_language(source, languages)?;
        let mut bundle = if let Some(text) = source.text {
            Self::from_memory(source, stated, text)?
        } else if let Some(bundle) = Self::from_project(source, stated, languages)? {
            bundle
        } else if source.path.is_dir() {
            Self::from_directory(source, stated, languages)?
        } else {
            Self::from_file(source, stated, languages)?
        };
        if bundle.language.family == Family::Python
            && stated.is_none()
            && bundle.files.values().any(|text| is_python2(source, text))
        {
            log::debug!("{}: its first line says Python 2", source.path.display());
            bundle.language = languages.named("python2").cloned().unwrap_or_default();
        }
        bundle.apply_problem(source)?;
        match bundle.add_graders(source)? {
            Some(grader) => bundle.start_from(grader, source),
            None => bundle.choose_entry(source),
        }
        bundle.unbuffer_if_asked(source);
        bundle.silence_prompts_if_asked(source);
        Ok(bundle)
    }

    /// A source that the toolchain must accept, to tell a broken toolchain from a bad source.
    pub(crate) fn probe(language: &Language) -> Self {
        let entry = PathBuf::from(format!(
            "Main.{}",
            language.extensions.first().map_or("", String::as_str)
        ));
        let files = [(entry.clone(), language.probe.clone().into_bytes())].into();
        Self {
            language: language.clone(),
            files,
            sources: vec![entry.clone()],
            entry,
            class: "Main".into(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, name: PathBuf, original: &Path, text: Vec<u8>) {
        self.originals.insert(name.clone(), original.to_owned());
        self.files.insert(name, text);
    }

    pub(super) fn size(&self) -> Bytes {
        Bytes(self.files.values().map(|text| text.len() as u64).sum())
    }

    /// Adds a file of a directory. An entry's link must not bring in what lies outside `real_root`.
    pub(super) fn add_within(
        &mut self,
        source: &Source,
        real_root: &Path,
        name: PathBuf,
        path: &Path,
    ) -> Result<(), Unbuilt> {
        if !source.rivals.is_empty() && !real_folder(path).starts_with(real_root) {
            let why = format!("{} lies outside the entry's own folder", path.display());
            return Err(Unbuilt::CompileError(why));
        }
        self.add(name, path, files::clean_bytes(files::read(path, LARGEST_PROGRAM)?));
        if self.size() > LARGEST_PROGRAM {
            return Err(
                anyhow!("{} is larger than {LARGEST_PROGRAM}", source.path.display()).into()
            );
        }
        Ok(())
    }

    /// The folder that the program's own files are in, below the one that holds all of them.
    pub(crate) fn folder(&self) -> PathBuf {
        let depth = self.files.keys().map(|name| imported::height(name)).max().unwrap_or(0);
        std::iter::repeat_n("_", depth).collect()
    }

    pub(crate) fn folder_in(&self, root: &Path) -> PathBuf {
        imported::normalised(&root.join(self.folder()))
    }

    fn from_project(
        source: &Source,
        stated: Option<&Language>,
        languages: &Languages,
    ) -> Result<Option<Self>, Unbuilt> {
        let is_cargo = |language: &&Language| language.family == Family::Cargo;
        let is_rust = || languages.of(source.path).is_some_and(|own| own.family == Family::Rust);
        let has_scripts = source.role == Role::Helper && source.path.join("build").is_file();
        let cargo = match stated {
            // A package calls a Cargo project Rust.
            Some(stated) if stated.family != Family::Rust || source.path.is_file() => {
                Some(stated).filter(is_cargo)
            }
            _ if is_rust() || source.path.is_dir() && !has_scripts => {
                languages.iter().find(is_cargo)
            }
            _ => None,
        };
        let Some(cargo) = cargo else { return Ok(None) };
        let Some(project) = cargo::project_of(source.path) else {
            let why = format!("{} is no program of a Cargo project", source.path.display());
            return if stated.filter(is_cargo).is_some() {
                Err(Unbuilt::Trouble(why))
            } else {
                Ok(None)
            };
        };
        log::debug!(
            "{}: is built by Cargo, for {}",
            source.path.display(),
            project.0.join(cargo::MANIFEST).display()
        );
        Self::from_cargo(source, cargo, project).map(Some)
    }

    fn from_memory(
        source: &Source,
        stated: Option<&Language>,
        text: &[u8],
    ) -> Result<Self, Unbuilt> {
        let name = source.path.display();
        let language = stated.with_context(|| format!("{name}: its language is not stated"))?;
        if language.family == Family::Cargo {
            return Err(anyhow!("{name} is one file, and no Cargo project").into());
        }
        check_size(source, text.len() as u64)?;
        Ok(Self::from_text(source, language, text.to_vec()))
    }

    fn from_file(
        source: &Source,
        stated: Option<&Language>,
        languages: &Languages,
    ) -> Result<Self, Unbuilt> {
        let path = source.path;
        let meta = path.metadata().with_context(|| files::cannot_read(path))?;
        let unknown = || {
            Unbuilt::NoToolchain(format!(
                "{} is neither in a language that judge knows nor executable; --language ID says what it is",
                path.display()
            ))
        };
        if !meta.is_file() {
            return Err(unknown());
        }
        if let Some(language) = stated.or(languages.of(path)) {
            check_size(source, meta.len())?;
            if stated.is_none() {
                log::debug!("{}: is {} by its extension", path.display(), language.name);
            }
            return Ok(Self::from_text(source, language, files::read(path, LARGEST_SOURCE)?));
        }
        let start = executable::start_of(path);
        if let Some(language) = script_language(source, &start, languages) {
            log::debug!("{}: is {} by its first line", path.display(), language.name);
            return Ok(Self::from_text(source, language, files::read(path, LARGEST_SOURCE)?));
        }
        if !files::is_executable(path) && !executable::is_for_windows(&start) {
            return Err(unknown());
        }
        log::debug!("{}: is in no known language, and runs as it is", path.display());
        let language = own_language(languages, "executable", Family::Executable, "{build}/program");
        let mut bundle = Self { language, entry: "program".into(), ..Self::default() };
        bundle.language.library_variables = vec!["LD_LIBRARY_PATH".into()];
        bundle.add("program".into(), path, files::read(path, LARGEST_PROGRAM)?);
        Ok(bundle)
    }

    fn from_text(source: &Source, language: &Language, text: Vec<u8>) -> Self {
        let text = files::clean_bytes(text);
        let companions = imported::find(source, &text, language);
        let mut bundle =
            Self { language: language.clone(), withheld: companions.withheld, ..Self::default() };
        for (name, (original, text)) in companions.found {
            bundle.add(name, &original, text);
        }
        // A fixed name is safe on any command line, and shadows no library module.
        let mut stem = "submission".to_owned();
        if language.family == Family::Java {
            // A name that no file can have is left for the compiler to refuse.
            stem =
                java::outline(&text).public_class.filter(|name| name.len() < 250).unwrap_or(stem);
        }
        // The extension may tell the tool something, but Python imports only `.py`.
        let keeps_extension = source.text.is_none()
            && language.owns(source.path)
            && language.family != Family::Python;
        let own_extension = source.path.extension().filter(|_| keeps_extension);
        let extension = own_extension.unwrap_or(language.extensions[0].as_ref());
        bundle.entry = format!("{}.{}", stem.replace('/', "_"), extension.display()).into();
        bundle.sources = vec![bundle.entry.clone()];
        bundle.sources.extend(companions.linked);
        bundle.add(bundle.entry.clone(), source.path, text);
        bundle
    }

    pub(super) fn add_tree(&mut self, root: &Path) -> Result<Vec<PathBuf>, Unbuilt> {
        let names = files::files_below(root)?;
        for name in &names {
            let path = root.join(name);
            self.add(name.clone(), &path, files::clean_bytes(files::read(&path, LARGEST_PROGRAM)?));
            if self.size() > LARGEST_PROGRAM {
                return Err(anyhow!("{} is larger than {LARGEST_PROGRAM}", root.display()).into());
            }
        }
        self.carried.extend_from_slice(&names);
        Ok(names)
    }

    fn from_directory(
        source: &Source,
        stated: Option<&Language>,
        languages: &Languages,
    ) -> Result<Self, Unbuilt> {
        let mut bundle = Self::default();
        let (names, real_root) = (files::files_below(source.path)?, real_folder(source.path));
        for name in &names {
            bundle.add_within(source, &real_root, name.clone(), &source.path.join(name))?;
        }
        bundle.carried.clone_from(&names);
        if source.role == Role::Helper
            && SCRIPTS.iter().any(|script| names.contains(&script.into()))
        {
            log::debug!("{}: has its own `build` or `run`", source.path.display());
            bundle.language = own_language(languages, "scripts", Family::Scripts, "{build}/run");
            bundle.adopt_scripts();
            return Ok(bundle);
        }
        let used: Vec<_> = names.iter().filter_map(|name| languages.of(name)).collect();
        let share = |language: &Language| used.iter().filter(|own| own.id == language.id).count();
        // Shell scripts beside other sources are there to build or test them.
        let weight = |language: &&Language| (!language.processes, share(language));
        let most_used = languages.iter().filter(|language| share(language) > 0).max_by_key(weight);
        let language = stated.or(most_used).ok_or_else(|| {
            Unbuilt::NoToolchain(format!(
                "{} holds no source in a language that judge knows",
                source.path.display()
            ))
        })?;
        log::debug!(
            "{}: is {}, with {} files in it",
            source.path.display(),
            language.name,
            share(language)
        );
        bundle.language = language.clone();
        bundle.add_sources(names);
        Ok(bundle)
    }

    fn adopt_scripts(&mut self) {
        for name in SCRIPTS {
            if let Some(script) = self.files.get_mut(Path::new(name))
                && !script.starts_with(b"#!")
                && !script.contains(&0)
            {
                script.splice(..0, *b"#!/bin/sh\n");
            }
        }
        if self.files.contains_key(Path::new("build")) {
            self.language.compile = vec![vec!["./build".into()]];
        }
    }

    pub(super) fn add_sources(&mut self, names: Vec<PathBuf>) {
        self.sources.extend(names.into_iter().filter(|name| self.language.owns(name)));
        self.sources.sort();
        self.sources.dedup();
    }

    /// Of the files and the language's settings.
    pub(crate) fn hash(&self) -> blake3::Hash {
        let Self { language, sources, entry, class, files, originals: _, withheld: _, carried: _ } =
            self;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{language:?} {sources:?} {entry:?} {class:?}").as_bytes());
        for (name, content) in files {
            hasher.update(format!("{name:?} {}:", content.len()).as_bytes()).update(content);
        }
        hasher.finalize()
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.files.values().any(|text| text.contains_str(word))
    }
}
