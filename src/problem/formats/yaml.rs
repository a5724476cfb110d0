//! A package's YAML files, read within limits because they may come from a stranger.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::files;
use crate::model::{Bytes, Constants, Warning, text};

const LARGEST_FILE: Bytes = Bytes::mib(1);

/// A scalar is kept as text, since a constant may be an integer of any size.
#[derive(Clone, Debug)]
pub(super) enum Value {
    Null,
    Scalar(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

struct AnyValue;

macro_rules! visit_scalars {
    ($($method:ident $kind:ty, $format:literal;)*) => {$(
        fn $method<E>(self, value: $kind) -> Result<Value, E> {
            Ok(Value::Scalar(format!($format, value)))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    visit_scalars! {
        visit_bool bool, "{}"; visit_str &str, "{}"; visit_f64 f64, "{:?}";
        visit_i64 i64, "{}"; visit_u64 u64, "{}"; visit_i128 i128, "{}"; visit_u128 u128, "{}";
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Value::Map)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AnyValue)
    }
}

impl Value {
    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Scalar(text) = self { Some(text) } else { None }
    }
}

/// For messages about values of the wrong kind.
fn shown(value: &Value) -> String {
    match value {
        Value::Null => "nothing".into(),
        Value::Scalar(text) => format!("`{}`", text::clipped(text, 40)),
        Value::List(_) => "a list".into(),
        Value::Map(_) => "keys with values".into(),
    }
}

/// A mapping that knows where it came from.
#[derive(Clone)]
pub(super) struct Table {
    place: String,
    values: Vec<(String, Value)>,
}

impl Table {
    /// A file that does not exist is an empty table.
    pub(super) fn read(path: &Path, constants: &Constants) -> Result<Self> {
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
            None | Some(Value::Null) => Ok(Self { place, values: Vec::new() }),
            Some(Value::Map(values)) => Ok(Self { place, values: values.clone() }),
            Some(other) => bail!("{place}: expected keys with values, found {}", shown(other)),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        let found = self.values.iter().find(|(name, _)| name == key);
        found.map(|(_, value)| value).filter(|value| !matches!(value, Value::Null))
    }

    pub(super) fn entries(&self) -> &[(String, Value)] {
        &self.values
    }

    pub(super) fn table(&self, key: &str) -> Result<Self> {
        Self::new(format!("{self}: {key}"), self.get(key))
    }

    /// The mappings of a list, or the one mapping, under `key`.
    pub(super) fn tables(&self, key: &str) -> Result<Vec<Self>> {
        let Some(Value::List(items)) = self.get(key) else {
            return self.get(key).iter().map(|_| self.table(key)).collect();
        };
        let table = |(item, number)| Self::new(format!("{self}: {key}: item {number}"), Some(item));
        items.iter().zip(1..).map(table).collect()
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<&str>> {
        let described =
            |value| format!("{self}: {key}: expected one value, found {}", shown(value));
        self.get(key).map(|value| value.text().with_context(|| described(value))).transpose()
    }

    /// A list, or a string that is split at white space.
    pub(super) fn words(&self, key: &str) -> Result<Option<Vec<String>>> {
        let words = |value: &Value| match value {
            Value::List(items) => items.iter().map(|item| item.text().map(str::to_owned)).collect(),
            _ => Some(value.text()?.split_whitespace().map(str::to_owned).collect()),
        };
        let described = |value| {
            format!("{self}: {key}: expected words or a list of them, found {}", shown(value))
        };
        self.get(key).map(|value| words(value).with_context(|| described(value))).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>> {
        let flag = |word: &str| match word.to_lowercase().as_str() {
            "true" | "yes" => Ok(true),
            "false" | "no" => Ok(false),
            _ => {
                bail!("{self}: {key}: expected true or false, found `{}`", text::clipped(word, 40))
            }
        };
        self.text(key)?.map(flag).transpose()
    }

    /// Any value that `convert` takes.
    pub(super) fn parsed<T: FromStr, U>(
        &self,
        key: &str,
        convert: impl Fn(T) -> Result<U>,
    ) -> Result<Option<U>> {
        let parse = |word: &str| {
            convert(word.parse().ok().with_context(|| {
                format!("`{}` is not a number that fits", text::clipped(word, 40))
            })?)
        };
        self.text(key)?
            .map(|word| parse(word).with_context(|| format!("{self}: {key}")))
            .transpose()
    }

    pub(super) fn set(&mut self, key: &str, value: Value) {
        self.values.retain(|(name, _)| name != key);
        self.values.push((key.to_owned(), value));
    }

    /// Its own values, and those of `parent` that it lacks.
    pub(super) fn inheriting(mut self, parent: &Self, except: &[&str]) -> Self {
        let is_lacking = |key: &String| self.get(key).is_none() && !except.contains(&key.as_str());
        let inherited: Vec<_> =
            parent.values.iter().filter(|(key, _)| is_lacking(key)).cloned().collect();
        self.values.retain(|(_, value)| !matches!(value, Value::Null));
        self.values.extend(inherited);
        self
    }

    /// A positive number, turned into what it stands for.
    pub(super) fn number<T>(
        &self,
        key: &str,
        convert: impl Fn(f64) -> Result<T>,
    ) -> Result<Option<T>> {
        let number =
            |value: &Value| {
                let number = value
                    .text()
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

    pub(super) fn warn_of_unknown_keys(&self, known: &str, warnings: &mut Vec<Warning>) {
        for (key, _) in
            self.values.iter().filter(|(key, _)| !known.split(' ').any(|other| other == key))
        {
            warnings.push(Warning::UnknownKey {
                place: self.to_string(),
                key: key.clone(),
                hint: text::suggestion(key, known.split(' ')),
            });
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place)
    }
}
