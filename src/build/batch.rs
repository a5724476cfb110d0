//! Which toolchain takes a source, and how it is compiled.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::blueprint::Blueprint;
use super::compile::{Compilation, SHARED};
use super::environment::Environment;
use super::precompiled::Header;
use super::program::{Home, Program, unchecked};
use super::{Batch, Check};
use crate::cache::{Build, Built};
use crate::language::{Language, Languages, executable};
use crate::model::{Checks, Family, Limits, Unbuilt};
use crate::sandbox::Workspace;
use crate::source::{Bundle, Role, Source};

fn cannot_run(bundle: &Bundle, why: &str) -> Unbuilt {
    let path = bundle.originals[&bundle.entry].display();
    Unbuilt::NoToolchain(format!("{path} cannot run on this machine: {why}"))
}

/// Refuses a file that cannot run. Whether its libraries are here, its loader is asked.
fn examine_executable(bundle: &mut Bundle) -> Result<(), Unbuilt> {
    let content = &bundle.files[&bundle.entry];
    if let Some(name) = executable::missing_interpreter(content) {
        let why = format!(
            "it needs `{name}`, which is not among the system's programs; install it, or use -c"
        );
        return Err(cannot_run(bundle, &why));
    }
    if let Some(loader) = executable::loader(content).map_err(|why| cannot_run(bundle, &why))? {
        bundle.language.compile = vec![vec![loader, "--list".into(), "./program".into()]];
    }
    Ok(())
}

impl<'a> Batch<'a> {
    /// Builds one source on the calling thread, unless the cache has it. `to_come` is how many more
    /// are known to follow, which tells whether precompiling a header pays.
    pub(crate) fn program(
        &self,
        source: &Source,
        to_come: usize,
        check: Check,
    ) -> Result<Program, Unbuilt> {
        self.headers.count_source();
        let (blueprint, cached) = self.blueprint(source)?;
        if check == Check::IfNeeded
            && self.builder.sandbox.starts_warm
            && let Some(script) = unchecked::script_of(&blueprint.bundle)
        {
            return Ok(Program::new(self.builder, source, blueprint, Home::Memory(script)));
        }
        let state = if cached.is_some() { "found in the cache" } else { "not in the cache; built" };
        let build = match cached {
            Some(build) => build,
            None => self.build(&blueprint, self.best_header(&blueprint, to_come))?,
        };
        log::debug!("{}: {state}: {}", source.path.display(), build.path.display());
        Ok(Program::new(self.builder, source, blueprint, Home::Cache(build)))
    }

    pub(super) fn environment(
        &self,
        language: &Language,
        languages: &Languages,
        libraries: &[PathBuf],
    ) -> Result<Arc<Environment>, Unbuilt> {
        let others: Vec<_> = match language.family {
            Family::Scripts => languages.iter().collect(),
            _ => languages.named(&language.lookup.runtime).into_iter().collect(),
        };
        // What may be read changes when another problem's files are hidden.
        let secrets = self.builder.sandbox.secrets.count();
        self.environments.get(&format!("{language:?} {others:?} {libraries:?} {secrets}"), || {
            let libraries = [libraries, &languages.include].concat();
            Ok(Environment::new(self.builder, language, &others, &libraries)?.into())
        })
    }

    /// The blueprint for a source, and its build if the cache has it.
    fn blueprint(&self, source: &Source) -> Result<(Blueprint, Option<Build>), Unbuilt> {
        let (sandbox, rules) = (&self.builder.sandbox, source.rules);
        sandbox.cancel.check()?;
        let languages = self.builder.languages.for_problem(rules)?;
        let mut bundle = Bundle::gather(source, &languages)?;
        if bundle.language.family == Family::Executable {
            examine_executable(&mut bundle)?;
        }
        let draw_for = |language: &Language| -> Result<_, Unbuilt> {
            let mut language = language.with_checks(source.checks);
            if source.checks == Checks::Unset {
                language.watch_for_unset(self.builder.toolchain(&language)?.is_clang());
            }
            if !rules.links_statically {
                language.static_flags.clear();
            }
            let own = source.library.map(Path::to_owned).into_iter();
            let given = rules.libraries.iter().filter(|_| source.own_rules().is_none());
            let libraries: Vec<_> = own.chain(given.cloned()).collect();
            let environment = self.environment(&language, &languages, &libraries)?;
            let limits = rules.limits.unwrap_or(Limits::COMPILER);
            let mut bundle = Bundle { language, ..bundle.clone() };
            bundle.forward_to(&environment.libraries, &environment.readable);
            let own = Blueprint::new(bundle, environment, limits);
            let cached = self.find(&own);
            Ok((own, cached))
        };
        let (shown, language) = (source.path.display(), &bundle.language);
        // What the user chose stands. A package's own word for Python does not say which.
        let is_chosen = source.language.is_some() && rules.language.is_some();
        let has_preference = rules.has_icpc_languages && source.role == Role::Submission;
        if has_preference
            && !is_chosen
            && let Some(preferred) = languages.named(&language.choice.package_prefers)
            && let Ok((blueprint, cached)) = draw_for(preferred)
        {
            let (name, steps) = (&preferred.name, &preferred.choice.trial);
            let trial = Compilation { steps, ..Compilation::of(&blueprint, None) };
            match cached.is_none().then(|| trial.run(sandbox).err()).flatten() {
                None => {
                    log::debug!("{shown}: runs as {name}, which packages prefer");
                    return Ok((blueprint, cached));
                }
                Some(Unbuilt::CompileError(why)) => log::debug!("{shown}: not for {name}: {why}"),
                Some(trouble) => return Err(trouble),
            }
        }
        match (draw_for(language), languages.named(&language.choice.fallback)) {
            (Err(missing @ Unbuilt::NoToolchain(_)), Some(fallback)) => {
                log::debug!("{shown}: trying {}: {}", fallback.name, missing.reason());
                draw_for(fallback).map_err(|_| missing)
            }
            (drawn, _) => drawn,
        }
    }

    pub(super) fn find(&self, blueprint: &Blueprint) -> Option<Build> {
        let mut builds = self.builder.cache.find(blueprint.key, &blueprint.bundle.language);
        builds.find(|Build { path, dependencies, .. }| {
            let is_current =
                self.unchanged.get(&dependencies.key(), || dependencies.are_unchanged());
            if !is_current {
                log::debug!("{} is stale: a file that it read has changed", path.display());
            }
            is_current
        })
    }

    fn prepared(&self, blueprint: &Blueprint) -> Result<Option<Build>, Unbuilt> {
        let Some(preparation) = blueprint.preparation()? else { return Ok(None) };
        let build = self.preparations.get(&preparation.key.to_hex(), || {
            self.find(&preparation).map_or_else(|| self.build(&preparation, None), Ok)
        });
        let language = &blueprint.bundle.language;
        let said = match build {
            Err(Unbuilt::CompileError(said)) if !said.contains("failed to parse manifest") => said,
            other => return other.map(Some),
        };
        let what = match language.family {
            Family::Cargo => {
                "build the dependencies from Cargo's cache; `cargo fetch` in the project fills it"
            }
            _ => &format!("prepare the {} toolchain", language.name),
        };
        Err(Unbuilt::Trouble(format!("cannot {what}:\n{said}")))
    }

    /// Fails if the toolchain cannot build even a trivial program.
    pub(super) fn links_statically(
        &self,
        language: &Language,
        environment: &Arc<Environment>,
    ) -> Result<bool, Unbuilt> {
        if language.probe.is_empty() {
            return Ok(true);
        }
        let probe = Blueprint::new(Bundle::probe(language), environment.clone(), Limits::COMPILER);
        self.probes.get(&probe.key.to_hex(), || {
            let (shared, sandbox) = (self.prepared(&probe)?, &self.builder.sandbox);
            let plain = Compilation::of(&probe, shared.as_ref());
            let link =
                |is_static| Compilation { is_static, ..plain }.run(sandbox).map(|_| is_static);
            let outcome = match link(true) {
                Err(Unbuilt::CompileError(_)) if !language.static_flags.is_empty() => link(false),
                outcome => outcome,
            };
            let why = format!("the {} toolchain cannot build a trivial program", language.name);
            outcome.map_err(|failure| Unbuilt::Trouble(format!("{why}:\n{}", failure.reason())))
        })
    }

    /// Tries the quickest way first. Only the plainest way's failure is the source's.
    fn compile(&self, quickest: Compilation, plain: &Blueprint) -> Result<Workspace<'a>, Unbuilt> {
        let Blueprint { bundle, environment, is_preparation, .. } = plain;
        let sandbox = &self.builder.sandbox;
        let said = match quickest.run(sandbox) {
            Err(Unbuilt::CompileError(said)) if !is_preparation => said,
            result => return result,
        };
        if bundle.language.family == Family::Executable {
            return Err(cannot_run(bundle, said.rsplit("./program: ").next().unwrap_or(&said)));
        }
        // Arrays of several GiB are out of reach of a static C library's code, and a program's own
        // names may clash with that library's.
        let clashes = said.contains("relocation truncated") || said.contains("multiple definition");
        let can_be_static = self.links_statically(&bundle.language, environment)?;
        let is_static = can_be_static && quickest.is_static && !clashes;
        // The verdict must not depend on what happens to be in the cache.
        if is_static == quickest.is_static && quickest.precompiled.is_none() {
            return Err(Unbuilt::CompileError(said));
        }
        Compilation { blueprint: plain, is_static, precompiled: None, ..quickest }.run(sandbox)
    }

    /// Builds afresh, and keeps the result.
    pub(super) fn build(&self, own: &Blueprint, header: Option<Header>) -> Result<Build, Unbuilt> {
        let Blueprint { bundle, environment, is_preparation, .. } = own;
        let shared = self.prepared(own)?;
        let precompiled = header.as_ref().map(|header| &header.build);
        let mut staged = Cow::Borrowed(own);
        if let Some(entry) = header.as_ref().and_then(|header| header.entry.clone()) {
            staged.to_mut().bundle.files.insert(bundle.entry.clone(), entry);
        }
        let (started, is_static) = (SystemTime::now(), !bundle.language.is_sanitized());
        let quickest =
            Compilation { is_static, precompiled, ..Compilation::of(&staged, shared.as_ref()) };
        let workspace = self.compile(quickest, own)?;
        let (scratch, folder) = (workspace.scratch(), bundle.folder_in(workspace.scratch()));
        let is_scripted = bundle.language.family == Family::Scripts;
        if is_scripted && !folder.join("run").is_file() {
            return Err(Unbuilt::CompileError("`build` made no `run`".into()));
        }
        let mut dependencies = own.dependencies(&folder, scratch);
        // The header may leave the cache before this build does. What it has read stands for it.
        if let Some(header) = precompiled {
            dependencies.forget_below(&header.path);
        }
        let bases = || shared.iter().chain(precompiled).map(|base| &base.dependencies);
        bases().for_each(|base| dependencies.merge(base));
        dependencies.seal(started);
        if !bases().all(|base| base.are_unchanged()) {
            dependencies.digest = None;
        }
        let root = if *is_preparation { &folder.join(SHARED) } else { scratch };
        let linkable =
            if environment.is_confined { &environment.readable } else { &vec!["/".into()] };
        let built =
            Built { root, dependencies, keeps_hidden: *is_preparation, is_scripted, linkable };
        Ok(self.builder.cache.store(own.key, &bundle.language, &built)?)
    }
}
