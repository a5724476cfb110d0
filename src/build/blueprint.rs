//! A build that is ready to start, and the builds that it stands on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::environment::Environment;
use crate::cache::{Dependencies, dependencies};
use crate::language::{Language, commands};
use crate::model::{Family, Limits};
use crate::source::{Bundle, cargo};

/// For work that is done once for many programs, and that none of them is charged for.
const PREPARATION: Limits = Limits { time: Duration::from_secs(900), ..Limits::COMPILER };
/// Searched before the system's own, and without being named.
const LOCAL_FOLDERS: [&str; 2] = ["/usr/local/include", "/usr/local/lib"];
/// These change when a package of headers or libraries is installed or replaced.
pub(super) const SYSTEM_MARKS: [&str; 5] = [
    "/etc/ld.so.cache",
    "/usr/include",
    "/usr/lib64",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
];

#[derive(Clone)]
pub(crate) struct Blueprint {
    pub bundle: Bundle,
    pub environment: Arc<Environment>,
    pub limits: Limits,
    /// Only what it leaves in the shared folder is kept.
    pub is_preparation: bool,
    pub key: blake3::Hash,
}

impl Blueprint {
    pub(super) fn new(bundle: Bundle, environment: Arc<Environment>, limits: Limits) -> Self {
        let rest = format!("{} {} {limits:?}", env!("CARGO_PKG_VERSION"), environment.identity);
        let key = blake3::keyed_hash(bundle.hash().as_bytes(), rest.as_bytes());
        Self { bundle, environment, limits, is_preparation: false, key }
    }

    /// Like the key, but the same wherever the libraries lie.
    pub(super) fn portable_key(&self) -> blake3::Hash {
        let rest = format!("{} {:?}", self.environment.portable_identity, self.limits);
        blake3::keyed_hash(self.bundle.hash().as_bytes(), rest.as_bytes())
    }

    /// The blueprint for what this build shares with others, such as a compiled standard library.
    pub(super) fn preparation(&self) -> Result<Option<Self>> {
        let language = &self.bundle.language;
        if language.prepare.is_empty() {
            return Ok(None);
        }
        let mut bundle = match language.family {
            Family::Cargo => self.bundle.cargo_dependencies()?,
            _ => Bundle::default(),
        };
        bundle.language =
            Language { compile: language.prepare.clone(), prepare: Vec::new(), ..language.clone() };
        let preparation = Self::new(bundle, self.environment.clone(), PREPARATION);
        Ok(Some(Self { is_preparation: true, ..preparation }))
    }

    /// What the build that has just run in `folder` depends on, beside its key.
    pub(super) fn dependencies(&self, folder: &Path, scratch: &Path) -> Dependencies {
        let language = &self.bundle.language;
        let mut dependencies = Dependencies::with_libraries(&self.environment.libraries);
        let listed = dependencies::listed_by_compiler(folder, scratch);
        let mut libraries = commands::named_to_compiler(language);
        let is_c = language.family.is_c();
        let is_told = language.compile.iter().flatten().any(|word| word.contains("{librar"));
        let is_opaque = matches!(language.family, Family::Scripts | Family::Executable)
            && !language.compile.is_empty();
        if is_c || is_opaque {
            SYSTEM_MARKS.iter().for_each(|mark| dependencies.add_file(mark));
        }
        if is_c || is_told || is_opaque {
            libraries.extend(self.environment.search_path.clone());
        }
        if listed.is_none() && !language.compile.is_empty() {
            // The compiler may have read whatever the user let it.
            libraries.extend(commands::made_readable(language));
        }
        match &listed {
            Some(headers) if is_c => self.add_search(&mut dependencies, headers, &libraries),
            _ => libraries.iter().for_each(|library| dependencies.add_tree(library)),
        }
        if language.family == Family::Cargo
            && !self.bundle.files.contains_key(Path::new("Cargo.lock"))
            && let Some(home) = cargo::home()
        {
            // Which versions are chosen then depends on which have been downloaded.
            dependencies.add_tree(&home.join("registry/cache"));
        }
        listed.into_iter().flatten().for_each(|file| dependencies.add_file(file));
        dependencies
    }

    /// Notes where a C compiler and its linker looked, and for what.
    fn add_search(&self, to: &mut Dependencies, headers: &[PathBuf], libraries: &[PathBuf]) {
        for folder in libraries.iter().map(PathBuf::as_path).chain(LOCAL_FOLDERS.map(Path::new)) {
            to.add_searched(folder);
        }
        let homes: Vec<_> =
            self.environment.toolchains.iter().map(|toolchain| &toolchain.home).collect();
        for header in headers {
            let is_in_library = libraries.iter().any(|library| header.starts_with(library));
            if is_in_library || !homes.iter().any(|home| header.starts_with(home)) {
                // A quoted name is first looked for beside the header that has it.
                to.add_searched(header.parent().unwrap_or(header));
                to.add_optional_headers(&std::fs::read(header).unwrap_or_default(), libraries);
            }
        }
        self.bundle.files.values().for_each(|text| to.add_optional_headers(text, libraries));
        for name in commands::linked(&self.bundle.language).into_iter().chain(["c", "m", "stdc++"])
        {
            to.add_sought(format!("lib{name}.a"));
            to.add_sought(format!("lib{name}.so"));
            to.add_sought(name.trim_start_matches(':'));
        }
    }
}
