//! Turns a source into a `Program` that can be started.
//!
//! A [`Builder`] knows the languages, their toolchains and the cache. A [`Batch`] of it makes a
//! `Blueprint` for each source, and runs a confined `Compilation` unless the cache has that build.
//! A program also explains its own failures, and an [`Installation`] says whether the tools and
//! libraries that it rests on have changed.

mod batch;
mod blueprint;
mod compile;
mod environment;
mod installed;
mod placeholders;
mod precompiled;
pub(crate) mod program;
mod runtime_checks;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use environment::Environment;
pub(crate) use installed::Installation;
use precompiled::Headers;
pub(crate) use precompiled::precompile_if_asked;
pub(crate) use runtime_checks::SLOWDOWN;

use crate::cache::{Build, Cache};
use crate::language::{Language, Languages, Toolchain};
use crate::model::{Memo, Unbuilt};
use crate::sandbox::Sandbox;
use crate::source::{Bundle, Source, real_folder};

pub(crate) struct Builder {
    sandbox: Arc<Sandbox>,
    pub languages: Languages,
    pub cache: Cache,
    /// Whether a copy of this executable may be started to make a header for later runs.
    pub precompiles_in_background: bool,
    toolchains: Memo<Result<Toolchain, Unbuilt>>,
    /// The state of each folder of installed packages that has been looked at.
    packages: Memo<blake3::Hash>,
    warm_hook: OnceLock<Option<Build>>,
}

/// What one batch of builds learns. It ends with the batch, so neither a cancellation nor a changed
/// file can mislead the next. Many threads may use it, and it does not grow with the sources.
pub(crate) struct Batch<'a> {
    builder: &'a Builder,
    environments: Memo<Result<Arc<Environment>, Unbuilt>>,
    probes: Memo<Result<bool, Unbuilt>>,
    /// Few are held, since each is large and stays in the cache while it is here.
    preparations: Memo<Result<Build, Unbuilt>, 4>,
    /// Many builds read the same headers.
    unchanged: Memo<bool>,
    headers: Headers,
}

/// When a script's syntax is checked.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Check {
    First,
    /// The caller builds it again if it [is unchecked](program::Program::is_unchecked) after its runs.
    IfNeeded,
}

pub(crate) struct Contents {
    pub files: Vec<PathBuf>,
    /// Of the files and the language's settings. It is the same on every machine.
    pub hash: blake3::Hash,
}

impl Builder {
    pub(crate) fn new(sandbox: Arc<Sandbox>, languages: Languages, cache: Cache) -> Self {
        Self {
            sandbox,
            languages,
            cache,
            precompiles_in_background: false,
            toolchains: Memo::default(),
            packages: Memo::default(),
            warm_hook: OnceLock::new(),
        }
    }

    pub(crate) fn batch(&self) -> Batch<'_> {
        Batch {
            builder: self,
            environments: Memo::default(),
            probes: Memo::default(),
            preparations: Memo::default(),
            unchanged: Memo::default(),
            headers: Headers::new(),
        }
    }

    fn toolchain(&self, language: &Language) -> Result<Toolchain, Unbuilt> {
        let key = format!("{language:?}");
        let found = self.toolchains.get(&key, || Toolchain::find(language));
        // Ctrl-C also reaches a tool that is being asked where it is.
        if self.sandbox.cancel.is_requested() {
            self.toolchains.forget(&key);
        }
        found
    }

    /// The tool and its version, if it builds a trivial program here.
    pub(crate) fn try_toolchain(
        &self,
        language: &Language,
    ) -> Result<(PathBuf, Option<String>), Unbuilt> {
        let toolchain = self.toolchain(language)?;
        let batch = self.batch();
        batch.links_statically(language, &batch.environment(language, &self.languages, &[])?)?;
        Ok((toolchain.tool.clone(), toolchain.version(language)))
    }

    /// What a source consists of, if it can be read.
    pub(crate) fn contents(&self, source: &Source) -> Option<Contents> {
        let languages = self.languages.for_problem(source.rules).ok()?;
        let bundle = Bundle::gather(source, &languages).ok()?;
        let on_disk = bundle.originals.values().filter(|original| !source.is_text_named(original));
        Some(Contents { files: on_disk.cloned().collect(), hash: bundle.hash() })
    }

    /// Keeps the folders of entries out of every library that happens to hold them.
    pub(crate) fn hide_rivals(&self, sources: &[Source]) {
        let mut folders = BTreeSet::new();
        let mut previous: &[PathBuf] = &[];
        for source in sources {
            if !std::ptr::eq(source.rivals, previous) {
                folders.extend(source.rivals.iter().filter_map(|rival| rival.parent()));
                previous = source.rivals;
            }
        }
        let folders: Vec<_> = folders.into_iter().map(real_folder).collect();
        let holds_all = |above: &&Path| folders.iter().all(|folder| folder.starts_with(above));
        let common = folders.first().and_then(|first| first.ancestors().find(holds_all));
        self.sandbox.secrets.hide(folders.iter().cloned().chain(common.map(Path::to_owned)));
    }
}
