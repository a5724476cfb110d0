//! The user's cache of builds, and a temporary one for what that cannot take.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::inputs::Inputs;
use super::plan::Plan;
use super::shelf::{Build, Built, Shelf};
use crate::model::Family;
use crate::{files, sandbox};

pub(crate) fn location() -> Option<PathBuf> {
    files::own_folder("XDG_CACHE_HOME", ".cache")
}

pub(super) struct Cache {
    lasting: Option<Shelf>,
    temporary: OnceLock<Result<(Shelf, TempDir), String>>,
}

impl Cache {
    pub(super) fn open() -> Result<Self> {
        let opened =
            location().context("there is no home directory").and_then(|root| Shelf::at(&root));
        let lasting =
            opened.inspect_err(|error| log::debug!("the cache is not used: {error:#}")).ok();
        let cache = Self { lasting, temporary: OnceLock::new() };
        if cache.lasting.is_none() {
            cache.temporary()?;
        }
        Ok(cache)
    }

    fn temporary(&self) -> Result<&Shelf> {
        let make = || -> Result<_> {
            let folder = files::private_directory()?;
            Ok((Shelf::at(folder.path())?, folder))
        };
        match self.temporary.get_or_init(|| make().map_err(|error| format!("{error:#}"))) {
            Ok((shelf, _)) => Ok(shelf),
            Err(why) => Err(anyhow!("cannot make a directory for builds: {why}")),
        }
    }

    pub(super) fn lasting(&self) -> Option<&Shelf> {
        self.lasting.as_ref()
    }

    /// Runtimes that take a list of paths cannot be told of one that holds the list's separator, and an
    /// executable cannot lie on a disk that forbids programs.
    fn lasting_for(&self, plan: &Plan) -> Option<&Shelf> {
        let (language, shelf) = (&plan.bundle.language, self.lasting.as_ref()?);
        let takes_list = matches!(language.family, Family::Java | Family::Kotlin | Family::Dotnet)
            || language.run.iter().any(|word| word.contains("{libraries}"));
        let is_executable = language.run.first().is_some_and(|word| word.starts_with("{build}"));
        let is_unfit = takes_list && shelf.root().to_string_lossy().contains(':')
            || is_executable && sandbox::forbids_programs(shelf.root());
        (!is_unfit).then_some(shelf)
    }

    /// The build that a fresh one would equal, if there is one.
    pub(super) fn find(&self, plan: &Plan, is_current: impl Fn(&Build) -> bool) -> Option<Build> {
        self.with_temporary(self.lasting_for(plan))
            .filter_map(|shelf| shelf.find(plan.key))
            .find(is_current)
    }

    pub(super) fn find_data(&self, key: blake3::Hash) -> Option<Build> {
        self.with_temporary(self.lasting.as_ref()).find_map(|shelf| shelf.find(key))
    }

    fn with_temporary<'a>(&'a self, lasting: Option<&'a Shelf>) -> impl Iterator<Item = &'a Shelf> {
        let temporary = self.temporary.get().and_then(|made| made.as_ref().ok());
        lasting.into_iter().chain(temporary.map(|(shelf, _)| shelf))
    }

    pub(super) fn store_data(&self, key: blake3::Hash, root: &Path) -> Result<Build> {
        let inputs = Inputs::default();
        let built = Built { root, inputs, keeps_hidden: false, is_scripted: false, linkable: &[] };
        self.store_on(self.lasting.as_ref(), key, &built)
    }

    pub(super) fn store(&self, plan: &Plan, built: &Built) -> Result<Build> {
        self.store_on(self.lasting_for(plan), plan.key, built)
    }

    fn store_on(&self, lasting: Option<&Shelf>, key: blake3::Hash, built: &Built) -> Result<Build> {
        match lasting.map(|shelf| shelf.store(key, built)) {
            Some(Ok(build)) => return Ok(build),
            Some(Err(error)) => log::debug!("the cache does not take the build: {error:#}"),
            None => {}
        }
        self.temporary()?.store(key, built)
    }
}
