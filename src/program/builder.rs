//! Builds many sources at once, through the cache.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rayon::prelude::*;

use super::bundle::{Bundle, SCRIPTS};
use super::cache::Cache;
use super::compile::{Compilation, expand};
use super::toolchain::{self, Toolchain};
use super::{Language, Languages, Program, Role, Source, Unbuilt};
use crate::model::{Bytes, Limits, NamedFile};
use crate::sandbox::{Cell, Sandbox};

/// Precompiling a header costs as much as this many builds save.
const PRECOMPILE_PAYS_AFTER: usize = 5;

/// Works each value out once, however many threads ask.
struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T: Clone> Memo<T> {
    fn get(&self, key: String, make: impl FnOnce() -> T) -> T {
        let slot = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default(),
        );
        slot.get_or_init(make).clone()
    }
}

pub(crate) struct Builder {
    sandbox: Arc<Sandbox>,
    pub languages: Languages,
    cache: Cache,
    toolchains: Memo<Result<Toolchain, Unbuilt>>,
    probes: Memo<Result<bool, Unbuilt>>,
}

pub(crate) struct Contents {
    pub files: Vec<PathBuf>,
    /// Of the files and the language's settings. It is the same on every machine.
    pub hash: blake3::Hash,
}

/// A build that is ready to start.
struct Plan {
    bundle: Bundle,
    /// Just one, except for scripts, which may use any.
    toolchains: Vec<Toolchain>,
    limits: Limits,
    key: blake3::Hash,
}

impl Plan {
    fn new(bundle: Bundle, toolchains: Vec<Toolchain>, limits: Limits) -> Self {
        let Bundle { language, sources, entry, class, .. } = &bundle;
        let identities: Vec<_> = toolchains.iter().map(|toolchain| &toolchain.identity).collect();
        let mut hasher = blake3::Hasher::new();
        hasher.update(
            format!("{language:?} {identities:?} {sources:?} {entry:?} {class:?}").as_bytes(),
        );
        for (name, content) in &bundle.files {
            hasher.update(format!("{name:?} {}:", content.len()).as_bytes()).update(content);
        }
        Self { key: hasher.finalize(), bundle, toolchains, limits }
    }

    /// The plan for the header that this build would gain from having precompiled.
    fn header(&self) -> Option<Self> {
        let language = &self.bundle.language;
        let header = &language.precompile;
        let includes_it = |text: &Vec<u8>| text.contains_str(format!("<{header}>"));
        if header.is_empty() || !self.bundle.files.get(&self.bundle.entry).is_some_and(includes_it)
        {
            return None;
        }
        let output = format!("{header}.gch");
        let compile = ["{tool}", "{flags}", "-x", "c++-header", "all.h", "-o", &output]
            .map(String::from)
            .to_vec();
        let files = [
            ("all.h".into(), format!("#include <{header}>\n").into_bytes()),
            (output.into(), Vec::new()),
        ]
        .into();
        let language = Language { compile, static_flags: Vec::new(), ..language.clone() };
        Some(Self::new(
            Bundle { language, files, ..Bundle::default() },
            self.toolchains.clone(),
            Limits::COMPILER,
        ))
    }
}

impl Builder {
    pub(crate) fn new(sandbox: Arc<Sandbox>) -> Result<Self> {
        let (toolchains, probes) = (Memo(Mutex::default()), Memo(Mutex::default()));
        Ok(Self {
            sandbox,
            languages: Languages::load()?,
            cache: Cache::open()?,
            toolchains,
            probes,
        })
    }

    fn toolchain(&self, language: &Language) -> Result<Toolchain, Unbuilt> {
        self.toolchains.get(format!("{language:?}"), || Toolchain::find(language))
    }

    /// The tool and its version, if it builds a trivial program here.
    pub(crate) fn try_toolchain(
        &self,
        language: &Language,
    ) -> Result<(PathBuf, Option<String>), Unbuilt> {
        let toolchain = self.toolchain(language)?;
        self.links_statically(language)?;
        Ok((toolchain.tool.clone(), toolchain.version()))
    }

    /// What a source consists of, if it can be read.
    pub(crate) fn contents(&self, source: &Source) -> Option<Contents> {
        let bundle =
            Bundle::gather(source, &self.languages.for_problem(source.rules).ok()?).ok()?;
        let files = bundle.originals.values().cloned().collect();
        Some(Contents { files, hash: Plan::new(bundle, Vec::new(), Limits::COMPILER).key })
    }

    fn plan(&self, source: &Source) -> Result<Plan, Unbuilt> {
        let languages = self.languages.for_problem(source.rules)?;
        let mut bundle = Bundle::gather(source, &languages)?;
        let mut toolchains = vec![self.toolchain(&bundle.language)?];
        if bundle.language.id == SCRIPTS {
            toolchains
                .extend(languages.iter().filter_map(|language| self.toolchain(language).ok()));
            for (name, script) in bundle
                .files
                .iter_mut()
                .filter(|(name, _)| ["build", "run"].map(Path::new).contains(&name.as_path()))
            {
                if !script.starts_with(b"#!") && !script.contains(&0) {
                    script.splice(..0, *b"#!/bin/sh\n");
                }
                if name.ends_with("build") {
                    bundle.language.compile = vec!["./build".into()];
                }
            }
        }
        Ok(Plan::new(bundle, toolchains, source.rules.limits))
    }

    fn attempt(
        &self,
        plan: &Plan,
        is_static: bool,
        precompiled: Option<&Path>,
    ) -> Result<Cell<'_>, Unbuilt> {
        let Plan { bundle, toolchains, limits, .. } = plan;
        let mut flags = bundle.language.flags.clone();
        flags.extend(bundle.language.static_flags.iter().filter(|_| is_static).cloned());
        flags.extend(precompiled.map(|folder| format!("-I{}", folder.display())));
        let argv = expand(&bundle.language.compile, bundle, &toolchains[0], &flags, Path::new("."));
        Compilation { bundle, toolchains, argv, limits: *limits, precompiled }.run(&self.sandbox)
    }

    /// Fails if the toolchain cannot build even a trivial program.
    fn links_statically(&self, language: &Language) -> Result<bool, Unbuilt> {
        if language.probe.is_empty() {
            return Ok(true);
        }
        self.probes.get(format!("{language:?}"), || {
            let plan = Plan::new(
                Bundle::probe(language),
                vec![self.toolchain(language)?],
                Limits::COMPILER,
            );
            self.attempt(&plan, true, None)
                .map(|_| true)
                .or_else(|_| self.attempt(&plan, false, None).map(|_| false))
                .map_err(|failure| {
                    Unbuilt::Trouble(format!(
                        "the {} toolchain cannot build a trivial program:\n{}",
                        language.name,
                        failure.reason()
                    ))
                })
        })
    }

    fn compile(&self, plan: &Plan, precompiled: Option<&Path>) -> Result<PathBuf, Unbuilt> {
        self.sandbox.cancel.check()?;
        let cell = match self.attempt(plan, true, precompiled) {
            Err(Unbuilt::CompileError(_)) if !self.links_statically(&plan.bundle.language)? => {
                self.attempt(plan, false, precompiled)
            }
            // Arrays of several GiB are out of reach of a static C library's code.
            Err(Unbuilt::CompileError(message)) if message.contains("relocation truncated") => {
                self.attempt(plan, false, precompiled)
            }
            // The verdict must not depend on what happens to be in the cache.
            Err(Unbuilt::CompileError(_)) if precompiled.is_some() => {
                self.attempt(plan, true, None)
            }
            result => result,
        }?;
        if plan.bundle.language.id == SCRIPTS {
            // A build script may write its own directory into `run`, and that directory moves.
            let run = cell.scratch().join("run");
            let script = fs::read(&run)
                .map_err(|_| Unbuilt::CompileError("`build` made no `run`".into()))?;
            if !script.contains(&0) {
                let [from, to] = [cell.scratch(), &self.cache.path_of(plan.key)]
                    .map(|path| path.display().to_string());
                fs::write(&run, script.replace(from, to)).context("cannot write `run`")?;
            }
        }
        Ok(self.cache.store(plan.key, cell.scratch())?)
    }

    fn program(
        &self,
        source: &Source,
        Plan { bundle, toolchains, .. }: &Plan,
        build: PathBuf,
    ) -> Program {
        let language = &bundle.language;
        let needed = toolchains.iter().flat_map(|toolchain| toolchain.readable.clone());
        let mentions = |file: &Option<NamedFile>| {
            file.as_ref().is_some_and(|file| bundle.mentions(&file.name))
        };
        let copy_of = |(name, original): (&PathBuf, &PathBuf)| {
            (build.join(name).display().to_string(), original.display().to_string())
        };
        Program {
            path: source.path.to_owned(),
            language: Some(language.id.clone()),
            is_command: false,
            mentions_files: (
                mentions(&source.rules.files.input),
                mentions(&source.rules.files.output),
            ),
            out_of_memory: language.out_of_memory.clone(),
            is_helper: source.role == Role::Helper,
            argv: expand(&language.run, bundle, &toolchains[0], &language.flags, &build),
            environment: toolchain::environment(toolchains),
            extra_memory: Bytes::mib(language.extra_memory.into()),
            originals: bundle.originals.iter().map(copy_of).collect(),
            readable: self.sandbox.readable(&needed.chain([build.clone()]).collect::<Vec<_>>()),
        }
    }

    /// One result for each source, in order. `on_built` is called as each one finishes.
    pub(crate) fn build_all(
        &self,
        sources: &[Source],
        on_built: impl Fn() + Sync,
    ) -> Vec<Result<Program, Unbuilt>> {
        let plans: Vec<_> = sources.par_iter().map(|source| self.plan(source)).collect();
        let is_missing = |plan: &&Plan| self.cache.find(plan.key).is_none();
        let mut headers: HashMap<_, (Plan, usize)> = HashMap::new();
        for header in plans.iter().flatten().filter(is_missing).filter_map(Plan::header) {
            headers.entry(header.key).or_insert((header, 0)).1 += 1;
        }
        // While one thread precompiles, the others go on without the header.
        let enough = PRECOMPILE_PAYS_AFTER + 3 * (rayon::current_num_threads() - 1);
        let worthwhile =
            headers.values().filter(|(header, users)| *users > enough && is_missing(&header));
        let built: Vec<_> = plans.iter().map(|_| OnceLock::new()).collect();
        let first = worthwhile.map(|(header, _)| (Ok(header), None));
        let queue =
            first.chain(plans.iter().map(Result::as_ref).zip(built.iter().zip(sources).map(Some)));
        queue.par_bridge().for_each(|(plan, wanted)| {
            let build = plan.map_err(Unbuilt::clone).and_then(|plan| {
                let precompiled = || plan.header().and_then(|header| self.cache.find(header.key));
                let build = self
                    .cache
                    .find(plan.key)
                    .map_or_else(|| self.compile(plan, precompiled().as_deref()), Ok)?;
                Ok((plan, build))
            });
            if let Some((slot, source)) = wanted {
                slot.get_or_init(|| build.map(|(plan, build)| self.program(source, plan, build)));
                on_built();
            }
        });
        built.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}
