//! A language, and the tables that describe one. `docs/languages.md` explains their keys.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Table, Value};

use super::text;

/// The fields of a language that are judge's own, and that no table sets.
const UNSTATED: [&str; 4] = ["id", "is-variant", "is-configured", "is-checked"];
/// These keys act outside the sandbox, so a problem from a stranger may not set them.
const TRUSTED: [&str; 4] = ["locate", "version", "readable", "library-variables"];

/// What judge knows of a language beyond its table: how its sources name each other, where a
/// program starts, and which driver fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Family {
    #[default]
    Plain,
    C,
    Cpp,
    Rust,
    Cargo,
    Python,
    Java,
    Kotlin,
    Dotnet,
    /// A directory with its own `build` or `run`.
    #[serde(skip_deserializing)]
    Scripts,
    /// A file that runs as it is.
    #[serde(skip_deserializing)]
    Executable,
}

impl Family {
    /// C or C++.
    pub(crate) fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Language {
    pub id: String,
    pub like: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub family: Family,
    pub extensions: Vec<String>,
    #[serde(flatten)]
    pub lookup: Lookup,
    #[serde(flatten)]
    pub choice: Choice,
    #[serde(flatten)]
    pub syntax: Syntax,
    #[serde(flatten)]
    pub failures: Failures,
    #[serde(deserialize_with = "steps")]
    pub prepare: Vec<Vec<String>>,
    #[serde(deserialize_with = "steps")]
    pub compile: Vec<Vec<String>>,
    pub flags: Vec<String>,
    pub static_flags: Vec<String>,
    pub check_flags: Vec<String>,
    pub local_flags: Vec<String>,
    pub files: BTreeMap<String, String>,
    pub precompile: String,
    pub probe: String,
    pub run: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub processes: bool,
    pub extra_memory: u32,
    pub fills_stack: bool,
    /// It shares another's extensions, and is chosen only by name or in the other's place.
    pub is_variant: bool,
    /// A user's or a problem's table changes it.
    pub is_configured: bool,
    /// The user or a problem has said how it is compiled or run.
    pub has_own_steps: bool,
    /// Its checks are among its flags.
    pub is_checked: bool,
}

/// How a language's toolchain and libraries are found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Lookup {
    pub tools: Vec<String>,
    pub install: String,
    pub runtime: String,
    pub locate: Vec<String>,
    pub version: Vec<String>,
    pub readable: Vec<String>,
    pub library_variables: Vec<String>,
}

/// When one language takes another's sources.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Choice {
    pub fallback: String,
    pub package_prefers: String,
    #[serde(deserialize_with = "steps")]
    pub trial: Vec<Vec<String>>,
    pub wins_in_packages: bool,
}

/// How a source names other files, and how a solution differs from a module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Syntax {
    pub companions: Vec<String>,
    pub imports: String,
    pub comments: String,
    pub whole_program: String,
}

/// What a runtime prints when a program fails.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Failures {
    pub out_of_memory: Vec<String>,
    pub errors: Vec<String>,
}

fn steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a command as a list of words, or a list of such commands"
    )]
    enum Steps {
        One(Vec<String>),
        Several(Vec<Vec<String>>),
    }
    let mut commands = match Steps::deserialize(deserializer)? {
        Steps::One(command) => vec![command],
        Steps::Several(commands) => commands,
    };
    commands.retain(|command| !command.is_empty());
    Ok(commands)
}

/// Some of a language's keys, each of which was checked when it was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct LanguageChanges(pub Table);

impl LanguageChanges {
    pub(crate) fn needs_trust(&self) -> bool {
        TRUSTED.iter().any(|key| self.0.contains_key(*key))
    }
}

/// Checks the value of this key while it is read, so that an error has its line.
struct ValueOf<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for ValueOf<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        let (key, value) = (self.0, Value::deserialize(deserializer)?);
        let mut known = Table::try_from(Language::default()).map_err(Error::custom)?;
        known.retain(|key, _| !UNSTATED.contains(&key));
        if !known.contains_key(key) {
            let hint = text::suggestion(key, known.keys().map(String::as_str));
            return Err(Error::custom(format!("unknown key `{key}`{hint}")));
        }
        let alone = Table::from_iter([(key.to_owned(), value.clone())]);
        Language::deserialize(alone).map_err(|error| Error::custom(error.message()))?;
        Ok(value)
    }
}

impl<'de> Visitor<'de> for LanguageChanges {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a language's table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let value = map.next_value_seed(ValueOf(&key))?;
            self.0.insert(key, value);
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for LanguageChanges {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}
