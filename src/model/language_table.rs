//! A language's table in a configuration file. `docs/languages.md` describes the keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a command as a list of words, or a list of such commands")]
pub(crate) enum Steps {
    One(Vec<String>),
    Several(Vec<Vec<String>>),
}

impl Steps {
    pub(crate) fn commands(&self) -> Vec<Vec<String>> {
        let all = match self {
            Self::One(command) => std::slice::from_ref(command),
            Self::Several(commands) => commands,
        };
        all.iter().filter(|command| !command.is_empty()).cloned().collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct LanguageChanges {
    pub like: Option<String>,
    pub name: Option<String>,
    pub aliases: Option<Vec<String>>,
    pub family: Option<Family>,
    pub extensions: Option<Vec<String>>,
    pub tools: Option<Vec<String>>,
    pub install: Option<String>,
    pub runtime: Option<String>,
    pub fallback: Option<String>,
    pub package_prefers: Option<String>,
    pub trial: Option<Steps>,
    pub wins_in_packages: Option<bool>,
    pub prepare: Option<Steps>,
    pub compile: Option<Steps>,
    pub flags: Option<Vec<String>>,
    pub static_flags: Option<Vec<String>>,
    pub check_flags: Option<Vec<String>>,
    pub local_flags: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    pub environment: Option<BTreeMap<String, String>>,
    pub processes: Option<bool>,
    pub files: Option<BTreeMap<String, String>>,
    pub companions: Option<Vec<String>>,
    pub imports: Option<String>,
    pub comments: Option<String>,
    pub whole_program: Option<String>,
    pub errors: Option<Vec<String>>,
    pub precompile: Option<String>,
    pub probe: Option<String>,
    pub out_of_memory: Option<Vec<String>>,
    pub extra_memory: Option<u32>,
    pub fills_stack: Option<bool>,
    pub locate: Option<Vec<String>>,
    pub version: Option<Vec<String>>,
    pub readable: Option<Vec<String>>,
    pub library_variables: Option<Vec<String>>,
}

impl LanguageChanges {
    /// These keys act outside the sandbox, so a problem from a stranger may not set them.
    pub(crate) fn needs_trust(&self) -> bool {
        self.locate.is_some()
            || self.version.is_some()
            || self.readable.is_some()
            || self.library_variables.is_some()
    }
}
