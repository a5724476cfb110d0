//! Builds many sources at once, through the cache.

mod batch;
mod checked;
mod compile;
mod directives;
mod installation;
mod installed_packages;
mod placeholders;
mod plan;
mod precompiled;
pub(crate) mod program;
pub(crate) mod surroundings;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use batch::Batch;
pub(crate) use checked::SLOWDOWN;
pub(crate) use installation::Installation;
use installation::Provenance;
use plan::Plan;
pub(crate) use precompiled::precompile_if_asked;
use program::Program;
use rayon::prelude::*;

use crate::cache::{Build, Cache};
use crate::language::{Language, Languages, Toolchain};
use crate::model::{Memo, Unbuilt};
use crate::sandbox::Sandbox;
use crate::source::imported::real_folder;
use crate::source::{Bundle, Source};

/// Precompiling a header costs as much as this many builds save.
const PRECOMPILE_PAYS_AFTER: usize = 5;

pub(crate) struct Builder {
    pub(super) sandbox: Arc<Sandbox>,
    pub languages: Languages,
    pub cache: Cache,
    toolchains: Memo<Result<Toolchain, Unbuilt>>,
    /// The state of each folder of installed packages that has been looked at.
    pub(super) packages: Memo<blake3::Hash>,
    pub(super) warm_hook: OnceLock<Option<PathBuf>>,
}

pub(crate) struct Contents {
    pub files: Vec<PathBuf>,
    /// Of the files and the language's settings. It is the same on every machine.
    pub hash: blake3::Hash,
}

/// A plan, and its build if the cache has it.
type Planned = Result<(Plan, Option<Build>), Unbuilt>;

enum Task<'a> {
    Precompile(&'a Plan),
    /// The source at this index.
    Build(usize),
}

impl Builder {
    pub(crate) fn new(sandbox: Arc<Sandbox>) -> Result<Self> {
        let (languages, cache) = (Languages::load()?, Cache::open()?);
        Ok(Self {
            sandbox,
            languages,
            cache,
            toolchains: Memo::default(),
            packages: Memo::default(),
            warm_hook: OnceLock::new(),
        })
    }

    pub(super) fn toolchain(&self, language: &Language) -> Result<Toolchain, Unbuilt> {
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
        let batch = Batch::new(self);
        batch.links_statically(language, &batch.surroundings(language, &self.languages, &[])?)?;
        Ok((toolchain.tool.clone(), toolchain.version(language)))
    }

    /// What a source consists of, if it can be read.
    pub(crate) fn contents(&self, source: &Source) -> Option<Contents> {
        let languages = self.languages.for_problem(source.rules).ok()?;
        let bundle = Bundle::gather(source, &languages).ok()?;
        Some(Contents { files: bundle.originals.values().cloned().collect(), hash: bundle.hash() })
    }

    /// The folder that was stored under this key, if the cache still has it whole.
    pub(crate) fn find_data(&self, key: blake3::Hash) -> Option<PathBuf> {
        Some(self.cache.find_data(key)?.path)
    }

    /// Keeps a copy of generated test data beside the builds.
    pub(crate) fn store_data(&self, key: blake3::Hash, folder: &Path) -> Result<PathBuf> {
        Ok(self.cache.store_data(key, folder)?.path)
    }

    /// Keeps the folders of entries out of every library that happens to hold them.
    fn hide_rivals(&self, sources: &[Source]) {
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
        self.sandbox.hide(folders.iter().cloned().chain(common.map(Path::to_owned)));
    }

    /// Gives the batch the headers that the cache has, and returns those that pay within the batch.
    /// If none does, the one that is wanted most is made in the background, for later batches.
    fn arrange_headers(&self, batch: &Batch, planned: &[Planned]) -> Vec<Plan> {
        let mut wanted = HashMap::new();
        for (plan, _) in planned.iter().flatten().filter(|(_, cached)| cached.is_none()) {
            for (rank, header) in plan.headers().into_iter().enumerate() {
                // A build counts for its best header alone, since the other may not serve it.
                wanted.entry(header.plan.key).or_insert((header.plan, 0)).1 +=
                    usize::from(rank == 0);
            }
        }
        let mut missing: Vec<_> = wanted.into_values().collect();
        missing.retain(|(header, users)| batch.adopt_header(header).is_none() && *users > 0);
        missing.sort_by_key(|(_, users)| Reverse(*users));
        // While one thread precompiles, the others go on without the header.
        let enough = PRECOMPILE_PAYS_AFTER + 3 * (rayon::current_num_threads() - 1);
        if let Some((header, _)) = missing.first().filter(|(_, users)| *users <= enough) {
            self.precompile_in_background(header);
        }
        missing.into_iter().filter(|(_, users)| *users > enough).map(|(header, _)| header).collect()
    }

    fn finish(
        &self,
        batch: &Batch,
        source: &Source,
        planned: &Planned,
    ) -> Result<Program, Unbuilt> {
        let (plan, cached) = planned.as_ref().map_err(Unbuilt::clone)?;
        let build = match cached {
            Some(build) => build.clone(),
            None => batch.build(plan)?,
        };
        let state = if cached.is_some() { "found in the cache" } else { "not in the cache; built" };
        log::debug!("{}: {state}: {}", source.path.display(), build.path.display());
        let program = Program::new(source, plan, &build.path);
        let warm_start = self.warm_start(plan, &program, &build.path);
        Ok(Program { warm_start, provenance: Some(Provenance::of(plan, &build)), ..program })
    }

    /// One result for each source, in order. `on_built` is called as each one finishes.
    pub(crate) fn build_all(
        &self,
        sources: &[Source],
        on_built: impl Fn() + Sync,
    ) -> Vec<Result<Program, Unbuilt>> {
        self.hide_rivals(sources);
        let batch = Batch::new(self);
        let planned: Vec<Planned> = sources.par_iter().map(|source| batch.plan(source)).collect();
        let headers = self.arrange_headers(&batch, &planned);
        let results: Vec<_> = sources.iter().map(|_| OnceLock::new()).collect();
        // A bridge starts the tasks in order, so the headers come first.
        let tasks = headers.iter().map(Task::Precompile).chain((0..sources.len()).map(Task::Build));
        tasks.par_bridge().for_each(|task| match task {
            Task::Precompile(header) => batch.precompile(header),
            Task::Build(at) => {
                results[at].get_or_init(|| self.finish(&batch, &sources[at], &planned[at]));
                on_built();
            }
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}
