//! What a build and its program see of this machine: libraries, environment and readable paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::toolchain::{self, Toolchain};
use super::{Language, cargo};
use crate::files;
use crate::model::Family;
use crate::sandbox::Sandbox;

/// Options whose value is a library.
const LIBRARY_OPTIONS: [&str; 11] = [
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-L",
    "-cp",
    "-classpath",
    "-Fu",
    "-Fi",
    "-i",
];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Surroundings {
    pub toolchains: Vec<Toolchain>,
    /// Those of `-I` and of the `include` key.
    pub libraries: Vec<PathBuf>,
    /// The libraries, and the folders that the language's variables name.
    pub search_path: Vec<PathBuf>,
    /// With the placeholders for a build and its limits still in it.
    pub environment: BTreeMap<String, String>,
    /// Without the secrets.
    pub readable: Vec<PathBuf>,
    /// A sentence on each library that is hidden.
    pub withheld: Vec<String>,
    pub is_confined: bool,
    /// Changes with all of the above that can change a build.
    pub identity: String,
}

/// The absolute paths in a word such as `-I/a`, `-cp=/a:/b` or `-Wl,-L,/a`.
fn paths_in(word: &str) -> impl Iterator<Item = PathBuf> {
    word.split([':', ',', '=']).filter_map(|part| {
        let is_option = |c: char| c == '-' || c == '@' || c.is_ascii_alphabetic();
        let path =
            if part.starts_with(['-', '@']) { part.trim_start_matches(is_option) } else { part };
        let path = Path::new(path.trim_end_matches('*'));
        (path.is_absolute() && path.parent().is_some() && !path.starts_with("/dev"))
            .then(|| path.to_owned())
    })
}

/// The words of a language's compile steps, with its flags in place.
pub(super) fn compiler_words(language: &Language) -> Vec<&String> {
    let mut words: Vec<_> = language.compile.iter().flatten().collect();
    if words.iter().any(|word| *word == "{flags}") {
        words.extend(language.flags.iter().chain(&language.static_flags));
    }
    words
}

/// Every absolute path that a language's compiler is told of.
pub(super) fn named_to_compiler(language: &Language) -> Vec<PathBuf> {
    compiler_words(language).into_iter().flat_map(|word| paths_in(word)).collect()
}

/// The libraries and the single files that a language's commands name.
pub(super) fn named_in_commands(language: &Language) -> Vec<PathBuf> {
    let mut named = Vec::new();
    let mut previous = "";
    for word in language.compile.iter().flatten().chain(&language.flags).chain(&language.run) {
        let is_option = |option: &&str| previous == *option || word.starts_with(option);
        let is_library = LIBRARY_OPTIONS.iter().any(is_option);
        named.extend(paths_in(word).filter(|path| is_library || path.extension().is_some()));
        previous = word;
    }
    named
}

/// The paths that a variable of judge's own environment lists. An empty one would mean the
/// current directory, which is seldom meant.
pub(super) fn inherited(variable: &str) -> Vec<PathBuf> {
    let value = std::env::var_os(variable).unwrap_or_default();
    std::env::split_paths(&value).filter_map(|path| std::path::absolute(path).ok()).collect()
}

fn joined(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(":")
}

impl Surroundings {
    /// `variables` are the lists of folders to inherit. The first also gets the `libraries`.
    pub(super) fn new(
        language: &Language,
        toolchains: Vec<Toolchain>,
        variables: &[&[String]],
        libraries: &[PathBuf],
        sandbox: &Sandbox,
    ) -> Result<Self> {
        let mut all = Self { toolchains, is_confined: sandbox.confines_files(), ..Self::default() };
        for library in libraries {
            let real = library.canonicalize().with_context(|| files::cannot_read(library))?;
            let is_plain = real.to_str().is_some_and(|text| !text.contains(':'));
            ensure!(is_plain, "{}: a library's path must be UTF-8 without `:`", real.display());
            if all.is_confined && sandbox.is_hidden(&real) {
                let shown = library.display();
                all.withheld.push(format!(
                    "judge withheld the library {shown}, which is a folder of test data or entries"
                ));
            }
            all.libraries.push(real);
        }
        all.search_path.clone_from(&all.libraries);
        all.set_environment(language, variables);

        let mut needed: Vec<_> =
            all.toolchains.iter().flat_map(|toolchain| toolchain.readable.clone()).collect();
        if let Some(home) = cargo::home().filter(|_| language.family == Family::Cargo) {
            needed.extend(cargo::readable(&home));
            all.environment.insert("CARGO_HOME".into(), home.display().to_string());
        }
        needed.extend(all.search_path.clone());
        all.readable = sandbox.readable(&needed);

        let tools: Vec<_> = all.toolchains.iter().map(Toolchain::identity).collect();
        let named = [all.search_path.clone(), named_to_compiler(language)].concat();
        let visible = all.is_confined.then(|| sandbox.without_secrets(&named));
        all.identity = format!("{tools:?} {:?} {:?} {visible:?}", all.environment, all.libraries);
        Ok(all)
    }

    fn set_environment(&mut self, language: &Language, variables: &[&[String]]) {
        let environment = &mut self.environment;
        environment.insert("PATH".into(), toolchain::search_path(&self.toolchains));
        environment.insert("LANG".into(), "C.UTF-8".into());
        // Libraries that ask who is running look here first.
        environment.insert("USER".into(), "judge".into());
        environment
            .extend(self.toolchains.iter().flat_map(|toolchain| toolchain.variables.clone()));
        for (index, variable) in variables.iter().flat_map(|list| list.iter().enumerate()) {
            let own = inherited(variable);
            let paths = if index == 0 { [&self.libraries[..], &own].concat() } else { own.clone() };
            if !paths.is_empty() {
                log::debug!("{}: {variable} is {}", language.name, joined(&paths));
                environment.insert(variable.clone(), joined(&paths));
            }
            self.search_path.extend(own);
        }
        environment.extend(language.environment.clone());
    }
}
