//! Tells a source's language, and gathers its files: from memory, a file, a directory or a project.

use std::path::Path;

use anyhow::{Context, anyhow};
use bstr::ByteSlice;

use super::bundle::{Bundle, LARGEST_PROGRAM, LARGEST_SOURCE, SCRIPTS};
use super::{Role, Source, cargo, imported, real_folder};
use crate::files;
use crate::language::{Language, Languages, executable, java};
use crate::model::{Family, Unbuilt, text};

fn own_language(languages: &Languages, id: &str, family: Family, run: &str) -> Language {
    let failures = languages.all_failures();
    Language { family, run: vec![run.into()], failures, ..Language::blank(id) }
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
        .find(|language| language.lookup.tools.contains(&name))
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
        let shown = source.path.display();
        match cargo::project_of(source.path) {
            Some((root, program)) => {
                log::debug!(
                    "{shown}: is built by Cargo, for {}",
                    root.join(cargo::MANIFEST).display()
                );
                Self::from_cargo(source, cargo, &root, program).map(Some)
            }
            None if stated.filter(is_cargo).is_some() => {
                Err(anyhow!("{shown} is no program of a Cargo project").into())
            }
            None => Ok(None),
        }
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
        let shown = path.display();
        let hint = "--language ID says what it is";
        let unknown = || {
            Unbuilt::NoToolchain(format!(
                "{shown} is neither in a language that judge knows nor executable; {hint}"
            ))
        };
        if !meta.is_file() {
            return Err(unknown());
        }
        if let Some(language) = stated.or(languages.of(path)) {
            check_size(source, meta.len())?;
            if stated.is_none() {
                log::debug!("{shown}: is {} by its extension", language.name);
            }
            return Ok(Self::from_text(source, language, files::read(path, LARGEST_SOURCE)?));
        }
        let start = executable::start_of(path);
        if let Some(language) = script_language(source, &start, languages) {
            log::debug!("{shown}: is {} by its first line", language.name);
            return Ok(Self::from_text(source, language, files::read(path, LARGEST_SOURCE)?));
        }
        if !files::is_executable(path) && !executable::is_for_windows(&start) {
            return Err(unknown());
        }
        log::debug!("{shown}: is in no known language, and runs as it is");
        let language = own_language(languages, "executable", Family::Executable, "{build}/program");
        let mut bundle = Self { language, entry: "program".into(), ..Self::default() };
        bundle.language.lookup.library_variables = vec!["LD_LIBRARY_PATH".into()];
        bundle.add("program".into(), path, files::read(path, LARGEST_PROGRAM)?);
        Ok(bundle)
    }

    fn from_text(source: &Source, language: &Language, text: Vec<u8>) -> Self {
        let text = files::clean_bytes(text);
        let imports = imported::find(source, &text, language);
        let mut bundle =
            Self { language: language.clone(), withheld: imports.withheld, ..Self::default() };
        for (name, (original, text)) in imports.found {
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
        let is_telling = source.text.is_none() && language.family != Family::Python;
        let extension = match source.path.extension() {
            Some(own) if is_telling && language.owns(source.path) => own,
            _ => language.extensions[0].as_ref(),
        };
        bundle.entry = format!("{}.{}", stem.replace('/', "_"), extension.display()).into();
        bundle.sources = vec![bundle.entry.clone()];
        bundle.sources.extend(imports.linked);
        bundle.add(bundle.entry.clone(), source.path, text);
        bundle
    }

    fn from_directory(
        source: &Source,
        stated: Option<&Language>,
        languages: &Languages,
    ) -> Result<Self, Unbuilt> {
        let shown = source.path.display();
        let mut bundle = Self::default();
        let (names, real_root) = (files::files_below(source.path)?, real_folder(source.path));
        for name in &names {
            bundle.add_within(source, &real_root, name.clone(), &source.path.join(name))?;
        }
        bundle.carried.clone_from(&names);
        if source.role == Role::Helper
            && SCRIPTS.iter().any(|script| names.contains(&script.into()))
        {
            log::debug!("{shown}: has its own `build` or `run`");
            bundle.language = own_language(languages, "scripts", Family::Scripts, "{build}/run");
            bundle.adopt_scripts();
            return Ok(bundle);
        }
        let used: Vec<_> = names.iter().filter_map(|name| languages.of(name)).collect();
        let count = |language: &Language| used.iter().filter(|own| own.id == language.id).count();
        // Shell scripts beside other sources are there to build or test them.
        let weight = |language: &&Language| (!language.processes, count(language));
        let most_used = languages.iter().filter(|language| count(language) > 0).max_by_key(weight);
        let language = stated.or(most_used).ok_or_else(|| {
            Unbuilt::NoToolchain(format!("{shown} holds no source in a language that judge knows"))
        })?;
        log::debug!("{shown}: is {}, with {} files in it", language.name, count(language));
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
}
