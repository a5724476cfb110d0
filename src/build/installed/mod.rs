//! What of this machine a program depends on beside its sources: its toolchain and its libraries.

mod packages;
mod python_imports;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use itertools::iproduct;
use packages::{Loads, PACKAGE_FOLDERS};
use serde::{Deserialize, Serialize};

use super::Builder;
use super::blueprint::SYSTEM_MARKS;
use super::environment::Environment;
use super::program::Program;
use crate::cache::{Dependencies, Digest};
use crate::files;
use crate::language::{Language, commands};
use crate::model::Family;
use crate::source::{Bundle, Source};

/// Changes with every package that the system installs, wherever its files go.
const PACKAGE_LISTS: [&str; 3] = ["/var/lib/dpkg/status", "/var/lib/rpm", "/var/lib/pacman/local"];
/// Below an installation's `lib`, and below that.
const RUNTIME_FOLDERS: [&str; 3] = ["python", "pypy", "node_modules"];

/// The state of the tools and libraries that some sources need, which is checked without starting any.
#[derive(Serialize, Deserialize)]
pub(crate) struct Installation {
    variables: Vec<(String, Option<OsString>)>,
    dependencies: Dependencies,
}

/// Every file of `libraries` counts. Installed packages count here by their folders, which change
/// when one is added, replaced or removed.
fn add_run_time_inputs(
    to: &mut Dependencies,
    libraries: &[PathBuf],
    environment: &Environment,
    language: &Language,
) {
    let own = [commands::made_readable(language), commands::named_in_commands(language)].concat();
    libraries.iter().chain(&own).for_each(|library| to.add_tree(library));
    SYSTEM_MARKS.iter().chain(&PACKAGE_LISTS).for_each(|mark| to.add_file(mark));
    let parts = environment.toolchains.iter().flat_map(|toolchain| &toolchain.readable);
    for part in parts.map(PathBuf::as_path).chain([Path::new("/usr/local/lib")]) {
        to.add_file(part);
        let below = if part.ends_with("lib") { files::children(part).ok() } else { None };
        for folder in below.unwrap_or_default() {
            if RUNTIME_FOLDERS.iter().any(|start| files::file_name(&folder).starts_with(start)) {
                PACKAGE_FOLDERS.iter().for_each(|name| to.add_file(folder.join(name)));
                to.add_file(folder);
            }
        }
    }
}

fn loads_of(Program { bundle, environment, folder, .. }: &Program) -> Loads {
    let language = &bundle.language;
    // A table or a library could bring in any package.
    let is_plain = !language.is_configured && environment.search_path.is_empty();
    match language.family {
        Family::Scripts => Loads::AnyPackage,
        _ if language.is_compiled() => Loads::SharedLibraries,
        Family::Python if is_plain && python_imports::needs_no_package(folder, language) => {
            Loads::StandardLibrary
        }
        _ => Loads::AnyPackage,
    }
}

impl Installation {
    pub(crate) fn is_unchanged(&self) -> bool {
        self.variables.iter().all(|(name, value)| std::env::var_os(name) == *value)
            && self.dependencies.are_unchanged()
    }
}

impl Builder {
    /// For each program, a hash that changes whenever what it does could. `None` if there is no
    /// telling for one, as for a command or with a library of too many files, or one that has changed
    /// since `started`.
    pub(crate) fn states(&self, programs: &[&Program], started: SystemTime) -> Option<Vec<Digest>> {
        // Many programs have the same environment.
        let mut surveys = HashMap::new();
        let state_of = |program: &&Program| {
            let (made_of, environment, loads) =
                (program.made_of?, &program.environment, loads_of(program));
            let survey = || {
                let libraries = match program.sees_libraries {
                    true => &environment.search_path,
                    false => environment.folders_of_variables(),
                };
                let mut read = Dependencies::with_libraries(&environment.libraries);
                add_run_time_inputs(&mut read, libraries, environment, &program.bundle.language);
                read.seal(started);
                Some([read.digest?, self.state_of_packages(&environment.toolchains, loads)?])
            };
            let installed = (*surveys
                .entry((Arc::as_ptr(environment), loads, program.sees_libraries))
                .or_insert_with(survey))?;
            Some(blake3::keyed_hash(made_of.as_bytes(), installed.as_flattened()).into())
        };
        programs.iter().map(state_of).collect()
    }

    /// What `sources` need, or would use if it were installed. If any of it has changed since
    /// `started`, it never counts as unchanged.
    pub(crate) fn installation(&self, sources: &[Source], started: SystemTime) -> Installation {
        let (mut dependencies, batch) = (Dependencies::default(), self.batch());
        let mut names = vec!["HOME".to_owned(), "XDG_CONFIG_HOME".to_owned()];
        self.languages.config.iter().for_each(|config| dependencies.add_file(config));
        for source in sources {
            let Ok(languages) = self.languages.for_problem(source.rules) else { continue };
            let Ok(Bundle { language, .. }) = Bundle::gather(source, &languages) else { continue };
            let Language { choice, lookup, .. } = &language;
            let others = [&choice.package_prefers, &choice.fallback, &lookup.runtime];
            for one in others.into_iter().filter_map(|id| languages.named(id)).chain([&language]) {
                // Where its tools are looked for counts, whether or not they are there.
                for (folder, tool) in iproduct!(commands::inherited("PATH"), &one.lookup.tools) {
                    dependencies.add_file(folder.join(tool));
                }
                names.extend_from_slice(&one.lookup.library_variables);
                if let Ok(found) = batch.environment(one, &languages, &source.rules.libraries) {
                    add_run_time_inputs(&mut dependencies, &found.search_path, &found, one);
                }
            }
        }
        dependencies.seal(started);
        let variables = names.iter().map(|name| (name.clone(), std::env::var_os(name))).collect();
        Installation { variables, dependencies }
    }
}
