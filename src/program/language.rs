//! Languages are data: the built-in table, changed by the user's and the problem's configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use regex_lite::Regex;
use serde::Deserialize;

use crate::files;
use crate::model::{BuildRules, LanguageChanges, text};
use crate::problem::{MANIFEST, plain_file_name};

#[derive(Clone, Debug, Default)]
pub(crate) struct Language {
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    pub tools: Vec<String>,
    pub install: String,
    pub compile: Vec<String>,
    pub flags: Vec<String>,
    pub static_flags: Vec<String>,
    pub run: Vec<String>,
    pub files: BTreeMap<String, String>,
    pub companions: Vec<String>,
    pub imports: String,
    pub precompile: String,
    pub probe: String,
    pub out_of_memory: Vec<String>,
    pub extra_memory: u32,
    pub locate: Vec<String>,
    pub readable: Vec<String>,
}

impl Language {
    fn apply(&mut self, changes: &LanguageChanges) -> Result<()> {
        macro_rules! take {
            ($($key:ident)*) => {$(
                if let Some(value) = &changes.$key {
                    self.$key.clone_from(value);
                }
            )*};
        }
        take!(name extensions tools install compile flags static_flags run companions imports);
        take!(files precompile probe out_of_memory extra_memory locate readable);
        for extension in self.extensions.iter_mut().chain(&mut self.companions) {
            *extension = extension.trim_start_matches('.').to_owned();
        }
        ensure!(!self.extensions.is_empty(), "a new language needs `extensions` and `run`");
        for name in self.files.keys() {
            plain_file_name(name).context("`files`")?;
        }
        Regex::new(&self.imports).context("`imports` is not a regular expression")?;
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    languages: BTreeMap<String, LanguageChanges>,
}

pub(crate) fn config_path() -> Option<PathBuf> {
    Some(etcetera::base_strategy::Xdg::new().ok()?.config_dir().join("judge/config.toml"))
}

/// The language that was changed last comes last, and wins an extension that two claim.
#[derive(Clone, Default)]
pub(crate) struct Languages(Vec<Language>);

impl Languages {
    pub(crate) fn load() -> Result<Self> {
        let built_in = Self::default().with(&toml::from_str(include_str!("languages.toml"))?)?;
        let Some(path) = config_path().filter(|path| path.exists()) else { return Ok(built_in) };
        built_in
            .with(&files::read_toml::<Config>(&path)?.languages)
            .with_context(|| path.display().to_string())
    }

    pub(crate) fn for_problem(&self, rules: &BuildRules) -> Result<Self> {
        let manifest =
            || rules.home.clone().unwrap_or_default().join(MANIFEST).display().to_string();
        self.with(&rules.languages).with_context(manifest)
    }

    fn with(&self, changes: &BTreeMap<String, LanguageChanges>) -> Result<Self> {
        let mut all = self.0.clone();
        for (id, changes) in changes {
            let known = all.iter().position(|language| language.id == *id).map(|at| all.remove(at));
            let mut language = known.unwrap_or(Language {
                id: id.clone(),
                name: id.clone(),
                ..Language::default()
            });
            language.apply(changes).map_err(|error| {
                let hint = text::suggestion(id, all.iter().map(|language| language.id.as_str()));
                anyhow::anyhow!("[languages.{id}]: {error:#}{hint}")
            })?;
            all.push(language);
        }
        Ok(Self(all))
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Language> {
        self.0.iter()
    }

    pub(crate) fn named(&self, id: &str) -> Option<&Language> {
        self.iter().find(|language| language.id == id)
    }

    /// What any language's runtime prints when an allocation fails.
    pub(crate) fn out_of_memory_marks(&self) -> Vec<String> {
        self.iter().flat_map(|language| language.out_of_memory.clone()).collect()
    }

    /// Whether some language imports files like this one.
    pub(crate) fn is_companion(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.iter()
            .flat_map(|language| &language.companions)
            .any(|known| extension == known.as_str())
    }

    /// `.C` is C++, so letter case is ignored only when nothing matches exactly.
    pub(crate) fn of(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        let claiming = |wanted: &str| {
            self.iter().rfind(|language| language.extensions.iter().any(|known| known == wanted))
        };
        claiming(extension).or_else(|| claiming(&extension.to_lowercase()))
    }
}
