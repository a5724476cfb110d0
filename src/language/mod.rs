//! What judge knows of programming languages.
//!
//! A [`Language`] is data. [`Languages`] holds those of `languages.toml`, as the user's and a
//! problem's tables change them. A [`Toolchain`] is a language's tool on this machine. The other
//! files read sources for their imports and classes, and executables for what they need.

pub(crate) mod commands;
pub(crate) mod executable;
pub(crate) mod imports;
pub(crate) mod java;
pub(crate) mod patterns;
pub(crate) mod python;
mod tables;
#[cfg(test)]
mod tests;
pub(crate) mod toolchain;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
pub(crate) use patterns::C_COMMENTS;
use serde::Deserialize;
use tables::Origin;
use toml::{Spanned, Table};
pub(crate) use toolchain::Toolchain;

use crate::files;
pub(crate) use crate::model::Language;
use crate::model::{BuildRules, Failures, LanguageChanges, MANIFEST, text};

type Tables = BTreeMap<String, LanguageChanges>;

impl Language {
    /// Whether a list of languages that holds `id` allows this one.
    pub(crate) fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.aliases.iter().any(|alias| alias == id)
    }

    /// Whether what runs is a file of the build, rather than a runtime.
    pub(crate) fn is_compiled(&self) -> bool {
        self.run.first().is_some_and(|word| word.starts_with("{build}"))
    }

    pub(crate) fn owns(&self, path: &Path) -> bool {
        has_extension(path, &self.extensions)
    }
}

pub(crate) fn has_extension(path: &Path, extensions: &[String]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own == known.as_str()))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    include: Vec<String>,
    languages: Tables,
}

pub(crate) fn config_path() -> Option<PathBuf> {
    Some(files::own_folder("XDG_CONFIG_HOME", ".config")?.join("config.toml"))
}

#[derive(Clone, Default)]
pub(crate) struct Languages {
    /// The language that was changed last comes last, and wins an extension that two claim.
    all: Vec<Arc<Language>>,
    is_for_package: bool,
    /// The libraries of the `include` key.
    pub include: Vec<PathBuf>,
    /// The configuration file, whether or not it exists.
    pub config: Option<PathBuf>,
}

impl Languages {
    /// The built-in languages, changed by the file `config` if it exists.
    pub(crate) fn load(config: Option<&Path>) -> Result<Self> {
        let mut languages = Self { config: config.map(Path::to_owned), ..Self::default() };
        let built_in: BTreeMap<Spanned<String>, Table> =
            toml::from_str(include_str!("languages.toml"))?;
        let mut built_in = Vec::from_iter(built_in);
        built_in.sort_by_key(|(id, _)| id.span().start);
        for (id, table) in &built_in {
            languages.change_one(id.get_ref(), table, Origin::BuiltIn)?;
        }
        let Some(path) = config.filter(|path| path.exists()) else { return Ok(languages) };
        let config: Config = files::read_toml(path)?;
        languages.change(&config.languages, Origin::User).context(path.display().to_string())?;
        for stated in &config.include {
            let library = match (stated.strip_prefix("~/"), std::env::home_dir()) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => path.with_file_name("").join(stated),
            };
            let (file, shown) = (path.display(), library.display());
            ensure!(library.exists(), "{file}: `include`: there is no {shown}");
            languages.include.push(library);
        }
        Ok(languages)
    }

    pub(crate) fn for_problem(&self, rules: &BuildRules) -> Result<Self> {
        let manifest =
            || rules.home.clone().unwrap_or_default().join(MANIFEST).display().to_string();
        let mut languages = Self { is_for_package: rules.has_icpc_languages, ..self.clone() };
        languages.change(&rules.languages, Origin::Problem).with_context(manifest)?;
        Ok(languages)
    }

    fn change(&mut self, tables: &Tables, origin: Origin) -> Result<()> {
        // A table may be like one that sorts after it.
        let (plain, derived): (Vec<_>, Vec<_>) =
            tables.iter().partition(|(_, table)| !table.0.contains_key("like"));
        for (id, changes) in plain.into_iter().chain(derived) {
            self.change_one(id, &changes.0, origin).map_err(|error| {
                let others = self.iter().map(|language| language.id.as_str());
                let hint = text::suggestion(id, others.filter(|other| other != id));
                anyhow!("[languages.{id}]: {error:#}{hint}")
            })?;
        }
        Ok(())
    }

    fn change_one(&mut self, id: &str, table: &Table, origin: Origin) -> Result<()> {
        let known = self.iter().find(|language| language.id == id);
        let start = match table.get("like").and_then(toml::Value::as_str) {
            Some(like) => {
                let other = self.named(like);
                other.with_context(|| format!("`like`: there is no language `{like}`"))?.variant(id)
            }
            None => known.cloned().unwrap_or_else(|| Language::blank(id)),
        };
        let changed = start.changed_by(table, origin)?;
        self.all.retain(|language| language.id != id);
        self.all.push(changed.into());
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Language> {
        self.all.iter().map(Arc::as_ref)
    }

    /// By its id, or else by an alias.
    pub(crate) fn named(&self, id: &str) -> Option<&Language> {
        let by_alias = || self.iter().find(|language| language.answers_to(id));
        self.iter().find(|language| language.id == id).or_else(by_alias)
    }

    /// For a program whose language is not known: it may fail in the words of any.
    pub(crate) fn all_failures(&self) -> Failures {
        let mut all = Failures::default();
        for Language { failures, .. } in self.iter().filter(|language| !language.is_variant) {
            all.out_of_memory.extend_from_slice(&failures.out_of_memory);
            all.errors.extend_from_slice(&failures.errors);
        }
        all
    }

    /// Whether some language imports files like this one.
    pub(crate) fn is_companion(&self, path: &Path) -> bool {
        self.iter().any(|language| has_extension(path, &language.syntax.companions))
    }

    /// `.C` is C++, so letter case is ignored only when nothing matches exactly.
    pub(crate) fn of(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        let claiming = |wanted: &str| {
            let claims = |language: &&Language| {
                !language.is_variant && language.extensions.iter().any(|known| known == wanted)
            };
            // Of equals, the last is taken.
            self.iter()
                .filter(claims)
                .max_by_key(|language| self.is_for_package && language.choice.wins_in_packages)
        };
        claiming(extension).or_else(|| claiming(&extension.to_lowercase()))
    }
}
