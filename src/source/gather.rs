//! Tells a source's language, and gathers its files: from memory, a file, a directory or a project.

use std::path::Path;

use anyhow::{Context, anyhow};
use bstr::ByteSlice;

use super::bundle::{Bundle, LARGEST_PROGRAM, LARGEST_SOURCE, SCRIPTS};
use super::{Role, Source, cargo, imported, real_folder};
use crate::files;
use crate::language::{Language, Languages, executable, java};
use crate::model::{Family, Unbuilt, text};

/// A source, and the languages that it may be in.
#[derive(Clone, Copy)]
struct Gathering<'a> {
    source: &'a Source<'a>,
    stated: Option<&'a Language>,
    languages: &'a Languages,
}

fn is_python2(text: &[u8]) -> bool {
    text.lines().next().is_some_and(|line| line.starts_with(b"#!") && line.contains_str("python2"))
}

impl Bundle {
    pub(crate) fn gather(source: &Source, languages: &Languages) -> Result<Self, Unbuilt> {
        let named = |id| {
            log::debug!("{}: its language is stated: {id}", source.path.display());
            languages.named(id).ok_or_else(|| {
                let hint = text::suggestion(id, languages.iter().map(|known| known.id.as_str()));
                Unbuilt::NoToolchain(format!("the language `{id}` is not set up{hint}"))
            })
        };
        let stated = source.language.map(named).transpose()?;
        let gathering = Gathering { source, stated, languages };
        let mut bundle = if let Some(text) = source.text {
            gathering.memory(text)?
        } else if let Some(bundle) = gathering.project()? {
            bundle
        } else if source.path.is_dir() {
            gathering.directory()?
        } else {
            gathering.file()?
        };
        if bundle.language.family == Family::Python
            && stated.is_none()
            && source.rules.has_icpc_languages
            && bundle.files.values().any(|text| is_python2(text))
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

impl<'a> Gathering<'a> {
    fn own_language(self, id: &str, family: Family, run: &str) -> Language {
        let failures = self.languages.all_failures();
        Language { family, run: vec![run.into()], failures, ..Language::blank(id) }
    }

    fn check_size(self, size: u64) -> Result<(), Unbuilt> {
        if size > LARGEST_SOURCE.0 {
            let why = format!("{} is larger than {LARGEST_SOURCE}", self.source.path.display());
            return Err(Unbuilt::CompileError(why));
        }
        Ok(())
    }

    /// The language whose tool a script's first line names. An executable script runs as it is,
    /// unless it is a submission that would be of no use without starting processes.
    fn script_language(self, content: &[u8]) -> Option<&'a Language> {
        let name = files::file_name(executable::interpreter(content)?.as_ref());
        let by_tool = self.languages.iter().find(|language| language.lookup.tools.contains(&name));
        let language = by_tool.or(self.languages.named(&name))?;
        let needs_processes = language.processes && self.source.role == Role::Submission;
        (needs_processes || !files::is_executable(self.source.path)).then_some(language)
    }

    fn project(self) -> Result<Option<Bundle>, Unbuilt> {
        let Self { source: source @ &Source { path, role, .. }, stated, languages } = self;
        let is_cargo = |language: &&Language| language.family == Family::Cargo;
        let is_rust = || languages.of(path).is_some_and(|own| own.family == Family::Rust);
        let has_scripts = role == Role::Helper && path.join("build").is_file();
        let cargo = match stated {
            // A package calls a Cargo project Rust.
            Some(own) if own.family != Family::Rust || path.is_file() => stated.filter(is_cargo),
            _ if is_rust() || path.is_dir() && !has_scripts => languages.iter().find(is_cargo),
            _ => None,
        };
        let (Some(cargo), shown) = (cargo, path.display()) else { return Ok(None) };
        match cargo::project_of(path) {
            Some((root, program)) => {
                let manifest = root.join(cargo::MANIFEST);
                log::debug!("{shown}: is built by Cargo, for {}", manifest.display());
                Bundle::from_cargo(source, cargo, &root, program).map(Some)
            }
            None if stated.filter(is_cargo).is_some() => {
                Err(anyhow!("{shown} is no program of a Cargo project").into())
            }
            None => Ok(None),
        }
    }

    fn memory(self, text: &[u8]) -> Result<Bundle, Unbuilt> {
        let name = self.source.path.display();
        let language =
            self.stated.with_context(|| format!("{name}: its language is not stated"))?;
        if language.family == Family::Cargo {
            return Err(anyhow!("{name} is one file, and no Cargo project").into());
        }
        self.check_size(text.len() as u64)?;
        Ok(self.text(language, text.to_vec()))
    }

    fn file(self) -> Result<Bundle, Unbuilt> {
        let (path, shown) = (self.source.path, self.source.path.display());
        let meta = path.metadata().with_context(|| files::cannot_read(path))?;
        let unknown = Unbuilt::NoToolchain(format!(
            "{shown} is neither in a language that judge knows nor executable; --language ID says what it is"
        ));
        if !meta.is_file() {
            return Err(unknown);
        }
        if let Some(language) = self.stated.or(self.languages.of(path)) {
            self.check_size(meta.len())?;
            if self.stated.is_none() {
                log::debug!("{shown}: is {} by its extension", language.name);
            }
            return Ok(self.text(language, files::read(path, LARGEST_SOURCE)?));
        }
        let start = executable::start_of(path);
        if let Some(language) = self.script_language(&start) {
            log::debug!("{shown}: is {} by its first line", language.name);
            return Ok(self.text(language, files::read(path, LARGEST_SOURCE)?));
        }
        if !files::is_executable(path) && !executable::is_for_windows(&start) {
            return Err(unknown);
        }
        log::debug!("{shown}: is in no known language, and runs as it is");
        let language = self.own_language("executable", Family::Executable, "{build}/program");
        let mut bundle = Bundle { language, entry: "program".into(), ..Bundle::default() };
        bundle.language.lookup.library_variables = vec!["LD_LIBRARY_PATH".into()];
        bundle.add("program".into(), path, files::read(path, LARGEST_PROGRAM)?);
        Ok(bundle)
    }

    fn text(self, language: &Language, text: Vec<u8>) -> Bundle {
        let (source, mut text) = (self.source, files::clean_bytes(text));
        let ending =
            source.own_rules().and_then(|rules| rules.endings.get(&files::real_path(source.path)));
        text.extend(ending.iter().flat_map(|ending| ending.bytes()));
        let mut bundle = Bundle { language: language.clone(), ..Bundle::default() };
        bundle.sources = imported::add_to(&mut bundle, source, &text);
        let class = (language.family == Family::Java).then(|| java::outline(&text).public_class);
        // A fixed name is safe on any command line, and shadows no library module. A class whose
        // name no file can have is left for the compiler to refuse.
        let stem = class.flatten().filter(|name| name.len() < 250).unwrap_or("submission".into());
        // The extension may tell the tool something, but Python imports only `.py`.
        let is_telling = source.text.is_none() && language.family != Family::Python;
        let extension = match source.path.extension() {
            Some(own) if is_telling && language.owns(source.path) => own,
            _ => language.extensions[0].as_ref(),
        };
        bundle.entry = format!("{}.{}", stem.replace('/', "_"), extension.display()).into();
        bundle.sources.insert(0, bundle.entry.clone());
        bundle.add(bundle.entry.clone(), source.path, text);
        bundle
    }

    fn directory(self) -> Result<Bundle, Unbuilt> {
        let Self { source, stated, languages } = self;
        let (shown, mut bundle) = (source.path.display(), Bundle::default());
        let (names, real_root) = (files::files_below(source.path)?, real_folder(source.path));
        for name in &names {
            bundle.add_within(source, &real_root, name.clone(), &source.path.join(name))?;
        }
        bundle.carried.clone_from(&names);
        if source.role == Role::Helper && SCRIPTS.iter().any(|name| names.contains(&name.into())) {
            log::debug!("{shown}: has its own `build` or `run`");
            bundle.language = self.own_language("scripts", Family::Scripts, "{build}/run");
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
}
