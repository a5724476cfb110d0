//! What of this machine a program depends on beside its sources: its toolchain and its libraries.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::installed_packages::{Loads, PACKAGE_FOLDERS};
use super::plan::{Plan, SYSTEM_MARKS};
use super::program::Program;
use super::surroundings::Surroundings;
use super::{Builder, python_imports};
use crate::cache::{Build, Dependencies};
use crate::files;
use crate::language::{Language, commands};
use crate::model::{Family, Lookup};
use crate::source::{Bundle, Source};

/// Changes with every package that the system installs, wherever its files go.
const PACKAGE_LISTS: [&str; 3] = ["/var/lib/dpkg/status", "/var/lib/rpm", "/var/lib/pacman/local"];
/// Below an installation's `lib`, and below that.
const RUNTIME_FOLDERS: [&str; 3] = ["python", "pypy", "node_modules"];

/// All that a program was made of, and where it may look while it runs.
#[derive(Clone)]
pub(crate) struct Provenance {
    key: blake3::Hash,
    /// Of the files that its build read.
    dependencies: Option<[u8; 32]>,
    surroundings: Arc<Surroundings>,
    language: Arc<Language>,
    /// Where its files are in the cache.
    folder: PathBuf,
}

/// The state of the tools and libraries that some sources need, which is checked without starting any.
#[derive(Serialize, Deserialize)]
pub(crate) struct Installation {
    variables: Vec<(String, Option<OsString>)>,
    dependencies: Dependencies,
}

/// Every file of the user's libraries counts. Installed packages count here by their folders,
/// which change when one is added, replaced or removed.
fn add_run_time_inputs(
    dependencies: &mut Dependencies,
    surroundings: &Surroundings,
    language: &Language,
) {
    let own = [commands::made_readable(language), commands::named_in_commands(language)].concat();
    surroundings.search_path.iter().chain(&own).for_each(|library| dependencies.add_tree(library));
    SYSTEM_MARKS.iter().chain(&PACKAGE_LISTS).for_each(|mark| dependencies.add_file(mark));
    let parts = surroundings.toolchains.iter().flat_map(|toolchain| &toolchain.readable);
    for part in parts.map(PathBuf::as_path).chain([Path::new("/usr/local/lib")]) {
        dependencies.add_file(part);
        let below = if part.ends_with("lib") { files::children(part).ok() } else { None };
        for folder in below.unwrap_or_default() {
            if RUNTIME_FOLDERS.iter().any(|start| files::file_name(&folder).starts_with(start)) {
                PACKAGE_FOLDERS.iter().for_each(|name| dependencies.add_file(folder.join(name)));
                dependencies.add_file(folder);
            }
        }
    }
}

impl Provenance {
    pub(super) fn of(plan: &Plan, build: &Build) -> Self {
        Self {
            key: plan.key,
            dependencies: build.dependencies.digest,
            surroundings: plan.surroundings.clone(),
            language: plan.bundle.language.clone().into(),
            folder: build.path.clone(),
        }
    }

    fn loads(&self) -> Loads {
        let language = &self.language;
        let is_compiled = language.run.first().is_some_and(|word| word.starts_with("{build}"));
        // A table or a library could bring in any package.
        let is_plain_python = language.family == Family::Python
            && !language.is_configured
            && self.surroundings.search_path.is_empty();
        if is_compiled && language.family != Family::Scripts {
            Loads::SharedLibraries
        } else if is_plain_python && python_imports::needs_no_package(&self.folder, language) {
            Loads::StandardLibrary
        } else {
            Loads::AnyPackage
        }
    }
}

impl Builder {
    /// For each program, a hash that changes whenever what it does could. `None` if there is no
    /// telling, as for a command or with a library of too many files.
    pub(crate) fn states(&self, programs: &[&Program]) -> Vec<Option<blake3::Hash>> {
        // Many programs have the same surroundings.
        let mut surveys = HashMap::new();
        let mut state_of = |provenance: &Provenance| {
            let Provenance { key, dependencies, surroundings, language, .. } = provenance;
            let loads = provenance.loads();
            let (libraries, packages) =
                *surveys.entry((Arc::as_ptr(surroundings), loads)).or_insert_with(|| {
                    let mut read = Dependencies::default();
                    add_run_time_inputs(&mut read, surroundings, language);
                    (read.state(), self.state_of_packages(&surroundings.toolchains, loads))
                });
            let parts = [(*dependencies)?, libraries?, packages?.into()];
            Some(blake3::keyed_hash(key.as_bytes(), parts.as_flattened()))
        };
        programs.iter().map(|program| state_of(program.provenance.as_ref()?)).collect()
    }
}

impl Installation {
    /// Notes where a language's tools are looked for, whether or not they are there.
    fn add_search(&mut self, language: &Language) {
        let Lookup { tools, library_variables, .. } = &language.lookup;
        for folder in commands::inherited("PATH") {
            for tool in tools {
                self.dependencies.add_file(folder.join(tool));
            }
        }
        library_variables.iter().for_each(|name| self.add_variable(name));
    }

    fn add_variable(&mut self, name: &str) {
        self.variables.push((name.to_owned(), std::env::var_os(name)));
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.variables.iter().all(|(name, value)| std::env::var_os(name) == *value)
            && self.dependencies.are_unchanged()
    }
}

impl Builder {
    /// What `sources` need, or would use if it were installed. If any of it has changed since
    /// `started`, it never counts as unchanged.
    pub(crate) fn installation(&self, sources: &[Source], started: SystemTime) -> Installation {
        let mut all = Installation { variables: Vec::new(), dependencies: Dependencies::default() };
        ["HOME", "XDG_CONFIG_HOME"].iter().for_each(|name| all.add_variable(name));
        if let Some(config) = &self.languages.config {
            all.dependencies.add_file(config);
        }
        let batch = self.batch();
        for source in sources {
            let Ok(languages) = self.languages.for_problem(source.rules) else { continue };
            let Ok(Bundle { language, .. }) = Bundle::gather(source, &languages) else { continue };
            let Language { choice, lookup, .. } = &language;
            let others = [&choice.package_prefers, &choice.fallback, &lookup.runtime];
            let others = others.into_iter().filter_map(|id| languages.named(id));
            for language in others.chain([&language]) {
                all.add_search(language);
                if let Ok(found) = batch.surroundings(language, &languages, &source.rules.libraries)
                {
                    add_run_time_inputs(&mut all.dependencies, &found, language);
                }
            }
        }
        all.dependencies.seal(started);
        all
    }
}
