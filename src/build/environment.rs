//! What a build and its program see of this machine: libraries, variables and readable paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Builder;
use crate::cache::Pin;
use crate::cache::dependencies::numbered;
use crate::files;
use crate::language::commands::{inherited, named_to_compiler};
use crate::language::{Language, Toolchain, toolchain};
use crate::model::{Family, Unbuilt};
use crate::source::cargo;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Environment {
    pub toolchains: Vec<Toolchain>,
    /// Those of `-I` and of the `include` key.
    pub libraries: Vec<PathBuf>,
    /// The libraries, and the folders that the language's variables name.
    pub search_path: Vec<PathBuf>,
    /// With the placeholders for a build and its limits still in it.
    pub variables: BTreeMap<String, String>,
    /// Without the secrets.
    pub readable: Vec<PathBuf>,
    pub readable_without_libraries: Vec<PathBuf>,
    /// A sentence on each library that is hidden.
    pub withheld: Vec<String>,
    pub is_confined: bool,
    /// Changes with all of the above that can change a build.
    pub identity: String,
    /// The same, with a number for the path of each library.
    pub portable_identity: String,
    #[serde(skip)]
    pins: Vec<Pin>,
}

impl Environment {
    /// `others` are the languages whose tools it uses too.
    pub(super) fn new(
        builder: &Builder,
        language: &Language,
        others: &[&Language],
        libraries: &[PathBuf],
    ) -> Result<Self, Unbuilt> {
        let secrets = &builder.sandbox.secrets;
        let mut all = Self { is_confined: builder.sandbox.confines_files(), ..Self::default() };
        let mut used = vec![language];
        all.toolchains.push(builder.toolchain(language)?);
        for other in others {
            match builder.toolchain(other) {
                Ok(toolchain) => all.toolchains.push(toolchain),
                // Scripts may use any language that is here.
                Err(_) if language.family == Family::Scripts => continue,
                Err(missing) => return Err(missing),
            }
            used.push(other);
        }
        for library in libraries {
            let real = library.canonicalize().with_context(|| files::cannot_read(library))?;
            let is_plain = real.to_str().is_some_and(|text| !text.contains(':'));
            if !is_plain {
                return Err(anyhow!(
                    "{}: a library's path must be UTF-8 without `:`",
                    real.display()
                )
                .into());
            }
            if all.is_confined && secrets.holds(&real) {
                let shown = library.display();
                all.withheld.push(format!(
                    "judge withheld the library {shown}, which is a folder of test data or entries"
                ));
            }
            all.libraries.push(real);
        }
        all.search_path.clone_from(&all.libraries);
        all.set_variables(language, &used);

        let mut needed: Vec<_> =
            all.toolchains.iter().flat_map(|toolchain| toolchain.readable.clone()).collect();
        if let Some(home) = cargo::home().filter(|_| language.family == Family::Cargo) {
            needed.extend(cargo::readable(&home));
            all.variables.insert("CARGO_HOME".into(), home.display().to_string());
        }
        needed.extend_from_slice(all.folders_of_variables());
        all.readable_without_libraries = secrets.readable(&needed);
        needed.extend(all.libraries.clone());
        all.readable = secrets.readable(&needed);

        let tools: Vec<_> = all.toolchains.iter().map(Toolchain::identity).collect();
        let named = [all.search_path.clone(), named_to_compiler(language)].concat();
        let hidden = all.is_confined.then(|| secrets.within(&named));
        all.identity = format!("{tools:?} {:?} {:?} {hidden:?}", all.variables, all.libraries);
        let portable = |path: &Path| numbered(path, &all.libraries);
        let lists = all.variables.iter().map(|(name, list)| {
            (name, list.split(':').map(|path| portable(path.as_ref())).collect_vec())
        });
        let hidden = hidden.map(|all| all.iter().map(|path| portable(path)).sorted().collect_vec());
        all.portable_identity = format!("{tools:?} {:?} {hidden:?}", lists.collect_vec());
        if all.is_confined && language.family == Family::Python {
            all.show_python_its_libraries(builder)?;
        }
        Ok(all)
    }

    /// Python finds modules by listing a folder, which it may not if that holds a secret. It gets
    /// links to the rest of such a library instead.
    fn show_python_its_libraries(&mut self, builder: &Builder) -> anyhow::Result<()> {
        let Some(list) = self.variables.get_mut("PYTHONPATH") else { return Ok(()) };
        let mut folders: Vec<_> = list.split(':').map(PathBuf::from).collect();
        for folder in folders.iter_mut().filter(|folder| self.libraries.contains(folder)) {
            let mut shown = builder.sandbox.secrets.taken_from(std::slice::from_ref(folder));
            shown.retain(|path| path.parent() == Some(folder));
            if !shown.is_empty() {
                shown.sort();
                let links = builder.cache.folder_of_links(&shown)?;
                self.readable.push(links.path.clone());
                self.pins.push(links.pin);
                *folder = links.path;
            }
        }
        *list = folders.iter().map(|folder| folder.display()).join(":");
        Ok(())
    }

    pub(super) fn folders_of_variables(&self) -> &[PathBuf] {
        &self.search_path[self.libraries.len()..]
    }

    /// The first of each used language's lists of folders also gets the libraries.
    fn set_variables(&mut self, language: &Language, used: &[&Language]) {
        let variables = &mut self.variables;
        variables.insert("PATH".into(), toolchain::search_path(&self.toolchains));
        variables.insert("LANG".into(), "C.UTF-8".into());
        // Libraries that ask who is running look here first.
        variables.insert("USER".into(), "judge".into());
        variables.extend(self.toolchains.iter().flat_map(|toolchain| toolchain.variables.clone()));
        let lists = used.iter().map(|one| &one.lookup.library_variables);
        for (index, name) in lists.flat_map(|list| list.iter().enumerate()) {
            let own = inherited(name);
            let libraries = self.libraries.iter().filter(|_| index == 0);
            let paths = libraries.chain(&own).map(|path| path.display()).join(":");
            if !paths.is_empty() {
                log::debug!("{}: {name} is {paths}", language.name);
                variables.insert(name.clone(), paths);
            }
            self.search_path.extend(own);
        }
        variables.extend(language.environment.clone());
    }
}
