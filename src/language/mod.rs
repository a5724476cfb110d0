//! Languages are data: the built-in tables, changed by the user's and the problem's configuration.

pub(crate) mod commands;
pub(crate) mod executable;
pub(crate) mod imports;
pub(crate) mod java;
pub(crate) mod patterns;
pub(crate) mod toolchain;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
pub(crate) use patterns::C_COMMENTS;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
pub(crate) use toolchain::Toolchain;

use crate::files::{self, plain_file_name};
use crate::model::{BuildRules, Family, LanguageChanges, MANIFEST, text};

type Tables = BTreeMap<String, LanguageChanges>;

/// `docs/languages.md` describes the fields that a table sets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Language {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub family: Family,
    pub extensions: Vec<String>,
    pub tools: Vec<String>,
    pub install: String,
    pub runtime: String,
    pub fallback: String,
    pub package_prefers: String,
    pub trial: Vec<Vec<String>>,
    pub wins_in_packages: bool,
    pub prepare: Vec<Vec<String>>,
    pub compile: Vec<Vec<String>>,
    pub flags: Vec<String>,
    pub static_flags: Vec<String>,
    pub check_flags: Vec<String>,
    pub local_flags: Vec<String>,
    pub run: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub processes: bool,
    pub files: BTreeMap<String, String>,
    pub companions: Vec<String>,
    pub imports: String,
    pub comments: String,
    pub whole_program: String,
    pub errors: Vec<String>,
    pub precompile: String,
    pub probe: String,
    pub out_of_memory: Vec<String>,
    pub extra_memory: u32,
    pub fills_stack: bool,
    pub locate: Vec<String>,
    pub version: Vec<String>,
    pub readable: Vec<String>,
    pub library_variables: Vec<String>,
    /// It shares another's extensions, and is chosen only by name or in the other's place.
    pub is_variant: bool,
    /// A user's or a problem's table changes it.
    pub is_configured: bool,
    /// Its checks are among its flags.
    pub(super) is_checked: bool,
    /// A table that defines it whole inherits nothing, as if it were not built in.
    pub(super) is_replaceable: bool,
}

/// Where a table comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Core,
    More,
    User,
    Problem,
}

impl Language {
    fn blank(id: &str) -> Self {
        Self { id: id.into(), name: id.into(), ..Self::default() }
    }

    /// Whether a list of languages that holds `id` allows this one.
    pub(crate) fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.aliases.iter().any(|alias| alias == id)
    }

    pub(super) fn owns(&self, path: &Path) -> bool {
        has_extension(path, &self.extensions)
    }

    fn variant(&self, id: &str) -> Self {
        Self {
            id: id.into(),
            name: id.into(),
            aliases: [&self.aliases[..], std::slice::from_ref(&self.id)].concat(),
            fallback: String::new(),
            package_prefers: String::new(),
            is_variant: true,
            ..self.clone()
        }
    }

    fn apply(&mut self, changes: &LanguageChanges, origin: Origin) -> Result<()> {
        let is_configured = matches!(origin, Origin::User | Origin::Problem);
        if is_configured {
            // Whoever sets a language up means that one to run.
            self.package_prefers.clear();
            self.fallback.retain(|_| changes.tools.is_none());
        }
        let is_known = |tool: &String| self.tools.iter().any(|known| tool.starts_with(known));
        if origin == Origin::Problem && !changes.tools.iter().flatten().all(is_known) {
            // Asking runs the tool outside the sandbox, so a stranger must not choose which.
            self.locate.clear();
        }
        macro_rules! take {
            ($($key:ident)*) => {$(
                if let Some(value) = &changes.$key {
                    self.$key.clone_from(value);
                }
            )*};
        }
        take!(name family extensions tools install runtime fallback package_prefers wins_in_packages);
        take!(flags static_flags run processes files companions imports comments whole_program);
        take!(errors precompile probe out_of_memory extra_memory locate version readable);
        take!(check_flags local_flags library_variables fills_stack);
        let all_steps = [
            (&mut self.trial, &changes.trial),
            (&mut self.prepare, &changes.prepare),
            (&mut self.compile, &changes.compile),
        ];
        for (steps, changed) in all_steps {
            if let Some(changed) = changed {
                *steps = changed.commands();
            }
        }
        self.environment.extend(changes.environment.clone().unwrap_or_default());
        self.aliases.extend(changes.aliases.clone().unwrap_or_default());
        if changes.extensions.is_some() && self.is_variant {
            // With extensions of its own, it only borrowed the other's settings.
            self.is_variant = false;
            self.aliases.retain(|alias| Some(alias) != changes.like.as_ref());
        }
        self.is_replaceable = origin == Origin::More;
        self.is_configured |= is_configured;
        if origin == Origin::User {
            let named = commands::named_in_commands(self);
            self.readable.extend(named.iter().map(|path| path.display().to_string()));
        }
        for extension in self.extensions.iter_mut().chain(&mut self.companions) {
            *extension = extension.trim_start_matches('.').to_owned();
        }
        if is_configured { self.check() } else { Ok(()) }
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.extensions.is_empty(), "a new language needs `extensions` and `run`");
        for name in self.files.keys() {
            plain_file_name(name).context("`files`")?;
        }
        let single = [
            ("imports", &self.imports),
            ("comments", &self.comments),
            ("whole-program", &self.whole_program),
        ];
        for (key, pattern) in
            single.into_iter().chain(self.errors.iter().map(|one| ("errors", one)))
        {
            Regex::new(pattern).with_context(|| format!("`{key}` is not a regular expression"))?;
        }
        Ok(())
    }
}

pub(super) fn has_extension(path: &Path, extensions: &[String]) -> bool {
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
    /// With the configuration that the user's environment names.
    pub(crate) fn of_user() -> Result<Self> {
        Self::load(config_path().as_deref())
    }

    /// The built-in languages, changed by the file `config` if it exists.
    pub(crate) fn load(config: Option<&Path>) -> Result<Self> {
        let mut languages = Self { config: config.map(Path::to_owned), ..Self::default() };
        languages.change(&toml::from_str(include_str!("languages.toml"))?, Origin::Core)?;
        languages.change(&toml::from_str(include_str!("more_languages.toml"))?, Origin::More)?;
        let Some(path) = config.filter(|path| path.exists()) else { return Ok(languages) };
        let config: Config = files::read_toml(path)?;
        let in_config = || path.display().to_string();
        languages.change(&config.languages, Origin::User).with_context(in_config)?;
        for stated in &config.include {
            let library = match (stated.strip_prefix("~/"), std::env::home_dir()) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => path.with_file_name("").join(stated),
            };
            ensure!(
                library.exists(),
                "{}: `include`: there is no {}",
                in_config(),
                library.display()
            );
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
            tables.iter().partition(|(_, table)| table.like.is_none());
        for (id, changes) in plain.into_iter().chain(derived) {
            let changed = self.changed(id, changes, origin).map_err(|error| {
                let others = self.iter().map(|language| language.id.as_str());
                let hint = text::suggestion(id, others.filter(|other| other != id));
                anyhow::anyhow!("[languages.{id}]: {error:#}{hint}")
            })?;
            self.all.retain(|language| language.id != *id);
            self.all.push(changed.into());
        }
        Ok(())
    }

    fn changed(&self, id: &str, changes: &LanguageChanges, origin: Origin) -> Result<Language> {
        let is_whole =
            changes.run.is_some() && (changes.tools.is_some() || changes.compile.is_some());
        let known = self.iter().find(|language| language.id == id);
        let mut language = match (&changes.like, known) {
            (Some(like), _) => self
                .named(like)
                .with_context(|| format!("`like`: there is no language `{like}`"))?
                .variant(id),
            (None, Some(known)) if known.is_replaceable && is_whole => Language {
                name: known.name.clone(),
                aliases: known.aliases.clone(),
                extensions: known.extensions.clone(),
                tools: known.tools.clone(),
                is_variant: known.is_variant,
                ..Language::blank(id)
            },
            (None, Some(known)) => known.clone(),
            (None, None) => Language::blank(id),
        };
        language.apply(changes, origin)?;
        Ok(language)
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
    pub(super) fn any(&self, id: &str) -> Language {
        let mut any = Language::blank(id);
        for language in self.iter().filter(|language| !language.is_variant) {
            any.out_of_memory.extend(language.out_of_memory.clone());
            any.errors.extend(language.errors.clone());
        }
        any
    }

    /// Whether some language imports files like this one.
    pub(crate) fn is_companion(&self, path: &Path) -> bool {
        self.iter().any(|language| has_extension(path, &language.companions))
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
                .max_by_key(|language| self.is_for_package && language.wins_in_packages)
        };
        claiming(extension).or_else(|| claiming(&extension.to_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_tables_pass_the_checks_of_a_users() {
        for language in Languages::load(None).unwrap().iter() {
            language.check().unwrap_or_else(|error| panic!("{}: {error:#}", language.id));
        }
    }
}
