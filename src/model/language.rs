//! A language's table in a configuration file. `docs/languages.md` describes the keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct LanguageChanges {
    pub name: Option<String>,
    pub extensions: Option<Vec<String>>,
    pub tools: Option<Vec<String>>,
    pub install: Option<String>,
    pub compile: Option<Vec<String>>,
    pub flags: Option<Vec<String>>,
    pub static_flags: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    pub files: Option<BTreeMap<String, String>>,
    pub companions: Option<Vec<String>>,
    pub imports: Option<String>,
    pub precompile: Option<String>,
    pub probe: Option<String>,
    pub out_of_memory: Option<Vec<String>>,
    pub extra_memory: Option<u32>,
    pub locate: Option<Vec<String>>,
    pub readable: Option<Vec<String>>,
}

impl LanguageChanges {
    /// These keys act outside the sandbox, so a problem from a stranger may not set them.
    pub(crate) fn needs_trust(&self) -> bool {
        self.locate.is_some() || self.readable.is_some()
    }
}
