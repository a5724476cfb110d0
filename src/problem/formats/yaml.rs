//! A package's YAML files, read within limits because they may come from a stranger.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Map, Value};

use crate::files;
use crate::model::{Bytes, Constants, text};

const LARGEST_FILE: Bytes = Bytes::mib(1);

/// A mapping that knows where it came from.
pub(crate) struct Table {
    place: String,
    values: Map<String, Value>,
}

pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// For messages about values of the wrong kind.
fn shown(value: &Value) -> String {
    text::clipped(value.to_string(), 40)
}

impl Table {
    /// A file that does not exist is an empty table.
    pub(crate) fn read(path: &Path, constants: &Constants) -> Result<Self> {
        let content =
            if path.exists() { files::read_text(path, LARGEST_FILE)? } else { String::new() };
        let content = String::from_utf8(constants.substitute(content.as_bytes()))?;
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_depth: 32, max_nodes: 100_000, max_aliases: 1_000 },
            strict_booleans: true,
            with_snippet: false,
        };
        let value: Option<Value> =
            serde_saphyr::from_str_with_options(&content, options).map_err(|error| {
                anyhow!("{}: {}", path.display(), text::message(error.to_string().as_bytes()))
            })?;
        Self::new(path.display().to_string(), value.as_ref())
    }

    fn new(place: String, value: Option<&Value>) -> Result<Self> {
        match value {
            None | Some(Value::Null) => Ok(Self { place, values: Map::new() }),
            Some(Value::Object(values)) => Ok(Self { place, values: values.clone() }),
            Some(other) => bail!("{place}: expected keys with values, found {}", shown(other)),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key).filter(|value| !value.is_null())
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.values.iter()
    }

    pub(crate) fn table(&self, key: &str) -> Result<Self> {
        Self::new(format!("{self}: {key}"), self.get(key))
    }

    /// A list, or a string that is split at white space.
    pub(crate) fn words(&self, key: &str) -> Result<Option<Vec<String>>> {
        let words = |value: &Value| match value {
            Value::Array(items) => items.iter().map(scalar).collect(),
            _ => Some(scalar(value)?.split_whitespace().map(str::to_owned).collect()),
        };
        let described = |value| {
            format!("{self}: {key}: expected words or a list of them, found {}", shown(value))
        };
        self.get(key).map(|value| words(value).with_context(|| described(value))).transpose()
    }

    /// A positive number, turned into what it stands for.
    pub(crate) fn number<T>(
        &self,
        key: &str,
        convert: impl Fn(f64) -> Result<T>,
    ) -> Result<Option<T>> {
        let number =
            |value: &Value| {
                let number = scalar(value)
                    .and_then(|text| text.parse().ok())
                    .filter(|n: &f64| n.is_finite() && *n > 0.0);
                convert(number.with_context(|| {
                    format!("expected a positive number, found {}", shown(value))
                })?)
            };
        self.get(key)
            .map(|value| number(value).with_context(|| format!("{self}: {key}")))
            .transpose()
    }

    pub(crate) fn warn_of_unknown_keys(&self, known: &str, warnings: &mut Vec<String>) {
        for key in self.values.keys().filter(|key| !known.split(' ').any(|other| other == *key)) {
            warnings.push(format!(
                "{self}: unknown key `{key}` is ignored{}",
                text::suggestion(key, known.split(' '))
            ));
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place)
    }
}
