//! JSON as Python reads and writes it: with integers of any size, `NaN` and `Infinity`.

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, bail};
use jiter::JsonValue;

use super::text;

pub(crate) type Json = JsonValue<'static>;

pub(crate) fn parse(bytes: &[u8]) -> Result<Json> {
    let parsed = JsonValue::parse(bytes, true).map(JsonValue::into_static);
    parsed.map_err(|error| anyhow!("not JSON: {} at byte {}", error.error_type, error.index + 1))
}

fn write(value: &Json, out: &mut String) -> std::fmt::Result {
    let quoted = |text: &str| serde_json::to_string(text).map_err(|_| std::fmt::Error);
    match value {
        Json::Null => write!(out, "null"),
        Json::Bool(truth) => write!(out, "{truth}"),
        Json::Int(number) => write!(out, "{number}"),
        Json::BigInt(number) => write!(out, "{number}"),
        Json::Float(number) => write!(out, "{}", format!("{number:?}").replace("inf", "Infinity")),
        Json::Str(text) => write!(out, "{}", quoted(text)?),
        Json::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                write(item, out)?;
            }
            write!(out, "]")
        }
        Json::Object(entries) => {
            out.push('{');
            for (index, (key, item)) in entries.iter().enumerate() {
                write!(out, "{}{}: ", if index == 0 { "" } else { ", " }, quoted(key)?)?;
                write(item, out)?;
            }
            write!(out, "}}")
        }
    }
}

/// On one line.
pub(crate) fn to_text(value: &Json) -> String {
    let mut text = String::new();
    write(value, &mut text).expect("a string takes any text");
    text
}

/// The ways to take a value apart. An error says what was expected.
pub(crate) trait Parts {
    /// A table's empty cell, which is `null` or `NaN`, is as good as none.
    fn get(&self, key: &str) -> Option<&Json>;

    fn text(&self) -> Result<&str>;

    fn items(&self) -> Result<&[Json]>;

    fn number(&self) -> Result<f64>;

    /// The value that a string holds as JSON. Any other is taken as it is.
    fn unquoted(&self) -> Result<Json>;

    /// What `read` makes of a key's value, if there is one. An error names the key.
    fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Json) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose().with_context(|| format!("`{key}`"))
    }

    fn required<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Json) -> Result<T>) -> Result<T> {
        self.optional(key, read)?.with_context(|| format!("`{key}` is missing"))
    }
}

pub(crate) fn unexpected<T>(wanted: &str, found: &Json) -> Result<T> {
    bail!("expected {wanted}, found {}", text::clipped(to_text(found), 40))
}

/// The value of a key, even if it is `null`. Of equal keys the last counts.
pub(crate) fn entry<'a>(object: &'a Json, key: &str) -> Option<&'a Json> {
    let Json::Object(entries) = object else { return None };
    entries.iter().rfind(|(own, _)| own == key).map(|(_, value)| value)
}

impl Parts for Json {
    fn get(&self, key: &str) -> Option<&Json> {
        entry(self, key).filter(|value| match value {
            Json::Float(number) => !number.is_nan(),
            _ => **value != Json::Null,
        })
    }

    fn text(&self) -> Result<&str> {
        if let Json::Str(text) = self { Ok(text) } else { unexpected("a string", self) }
    }

    fn items(&self) -> Result<&[Json]> {
        if let Json::Array(items) = self { Ok(items) } else { unexpected("a list", self) }
    }

    fn number(&self) -> Result<f64> {
        match *self {
            Json::Int(number) => Ok(number as f64),
            Json::Float(number) => Ok(number),
            _ => unexpected("a number", self),
        }
    }

    fn unquoted(&self) -> Result<Json> {
        if let Json::Str(text) = self { parse(text.as_bytes()) } else { Ok(self.clone()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_python_writes_is_written_back_alike() {
        let text = r#"[null, true, -3, 123456789012345678901234567890, 2.0, 1e100, -Infinity, NaN, "a\n\"é", {"k": []}]"#;
        assert_eq!(to_text(&parse(text.as_bytes()).unwrap()), text);
    }
}
