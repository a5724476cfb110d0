//! Keeps on disk what is slow to make again.
//!
//! A [`Cache`] holds [`Build`]s and notes in the user's folder, and in a temporary one what that
//! cannot take. A build is valid while its [`Dependencies`] are unchanged, and stays while it has a
//! [`Pin`]. A [`Ledger`] keeps many small values, such as results or [`FileHashes`], in one note.

pub(crate) mod dependencies;
mod entry;
mod file_hashes;
mod ledger;
mod space;
mod store;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use blake3::Hash;
pub(crate) use dependencies::{Dependencies, LINES, RULES};
pub(crate) use entry::Built;
pub(crate) use file_hashes::FileHashes;
pub(crate) use ledger::Ledger;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use space::Pin;
pub(crate) use store::Build;
use store::Store;

use crate::language::Language;
use crate::model::{Bytes, Family};
use crate::{files, sandbox};

/// The hash by which the cache knows a value.
pub(crate) type Digest = [u8; 32];

pub(crate) fn digest(value: &impl Serialize) -> Result<Digest> {
    Ok(blake3::hash(&postcard::to_stdvec(value)?).into())
}

pub(crate) fn location() -> Option<PathBuf> {
    files::own_folder("XDG_CACHE_HOME", ".cache")
}

pub(crate) struct Cache {
    lasting: Option<Store>,
    pub bound: Bytes,
    temporary: OnceLock<Result<Store>>,
}

impl Cache {
    /// Without a `root`, builds are kept in a temporary folder for as long as the cache lives.
    pub(crate) fn open(root: Option<&Path>, bound: Bytes) -> Result<Self> {
        let opened = root.context("it has no folder").and_then(|root| Store::at(root, bound, None));
        let lasting =
            opened.inspect_err(|error| log::debug!("the cache is not used: {error:#}")).ok();
        let cache = Self { lasting, bound, temporary: OnceLock::new() };
        if cache.lasting.is_none() {
            cache.temporary()?;
        }
        Ok(cache)
    }

    fn temporary(&self) -> Result<&Store> {
        let make = || -> Result<_> {
            let folder = files::private_directory()?;
            let root = folder.path().to_owned();
            Store::at(&root, self.bound, Some(folder))
        };
        let made = self.temporary.get_or_init(make).as_ref();
        made.map_err(|why| anyhow!("cannot make a directory for builds: {why:#}"))
    }

    /// Unless all that it keeps is temporary.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.lasting.as_ref().map(Store::root)
    }

    /// Runtimes that take a list of paths cannot be told of one that holds the list's separator, and an
    /// executable cannot lie on a disk that forbids programs.
    fn lasting_for(&self, language: &Language) -> Option<&Store> {
        let store = self.lasting.as_ref()?;
        let takes_list = matches!(language.family, Family::Java | Family::Kotlin | Family::Dotnet)
            || language.run.iter().any(|word| word.contains("{libraries}"));
        let is_unfit = takes_list && store.root().to_string_lossy().contains(':')
            || language.is_compiled() && sandbox::forbids_programs(store.root());
        (!is_unfit).then_some(store)
    }

    /// The builds that have this key. Each may be stale.
    pub(super) fn find(&self, key: Hash, language: &Language) -> impl Iterator<Item = Build> {
        self.with_temporary(self.lasting_for(language)).filter_map(move |store| store.find(key))
    }

    /// The folder that was stored under this key, if the cache still has it whole.
    pub(crate) fn find_data(&self, key: Hash) -> Option<Build> {
        self.with_temporary(self.lasting.as_ref()).find_map(|store| store.find(key))
    }

    fn with_temporary<'a>(&'a self, lasting: Option<&'a Store>) -> impl Iterator<Item = &'a Store> {
        lasting.into_iter().chain(self.temporary.get().into_iter().flatten())
    }

    pub(super) fn store(&self, key: Hash, language: &Language, built: &Built) -> Result<Build> {
        self.store_on(self.lasting_for(language), key, built)
    }

    /// Keeps a copy of a folder, such as generated test data, beside the builds.
    pub(crate) fn store_data(&self, key: Hash, root: &Path) -> Result<Build> {
        let dependencies = Dependencies::default();
        let built =
            Built { root, dependencies, keeps_hidden: false, is_scripted: false, linkable: &[] };
        self.store_on(self.lasting.as_ref(), key, &built)
    }

    /// A folder that holds these names and texts.
    pub(crate) fn folder_of(&self, texts: &[(&str, &str)]) -> Result<Build> {
        let key = digest(&texts)?.into();
        if let Some(folder) = self.find_data(key) {
            return Ok(folder);
        }
        let draft = files::private_directory()?;
        for (name, text) in texts {
            std::fs::write(draft.path().join(name), text)?;
        }
        self.store_data(key, draft.path())
    }

    /// A folder with a link to each of these real paths, under its own name.
    pub(crate) fn folder_of_links(&self, targets: &[PathBuf]) -> Result<Build> {
        let key =
            digest(&("links", Vec::from_iter(targets.iter().map(|path| path.as_os_str()))))?.into();
        if let Some(folder) = self.find_data(key) {
            return Ok(folder);
        }
        let (draft, dependencies) = (files::private_directory()?, Dependencies::default());
        for target in targets {
            std::os::unix::fs::symlink(
                target,
                draft.path().join(target.file_name().unwrap_or_default()),
            )?;
        }
        let built = Built {
            root: draft.path(),
            dependencies,
            keeps_hidden: false,
            is_scripted: false,
            linkable: targets,
        };
        self.store_on(self.lasting.as_ref(), key, &built)
    }

    fn store_on(&self, lasting: Option<&Store>, key: Hash, built: &Built) -> Result<Build> {
        match lasting.map(|store| store.store(key, built)) {
            Some(Ok(build)) => return Ok(build),
            Some(Err(error)) => log::debug!("the cache does not take the build: {error:#}"),
            None => {}
        }
        self.temporary()?.store(key, built)
    }

    /// What was last noted under this key, if it is there and whole.
    pub(crate) fn read_note<T: DeserializeOwned>(&self, key: Hash) -> Option<T> {
        self.lasting.as_ref()?.read_note(key)
    }

    /// Keeps a value beside the builds, in place of the last with this key. Says whether it could.
    pub(crate) fn write_note(&self, key: Hash, value: &impl Serialize) -> bool {
        let Some(store) = &self.lasting else { return false };
        let complain = |error: &_| log::debug!("the cache does not take a note: {error:#}");
        store.write_note(key, value).inspect_err(complain).is_ok()
    }
}
