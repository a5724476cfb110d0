//! One line of a batch: what it is called, its problem and its settings.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use super::formats;
use crate::model::json::{self, Json, Parts};
use crate::model::text;
use crate::problem::Settings;

/// The first that a record has names its problem.
const PROBLEM_KEYS: [&str; 4] = ["problem", "question_id", "task_id", "problem_id"];
/// The keys of `problem.toml` that say how a program is judged. A row's other columns may be anything.
const SETTINGS: &str = "allow_missing checker checker_time_limit compare files_optional ignore_case \
    ignore_prompts input_file interactor languages memory_limit no_answers output_file output_limit \
    protocol raw signature solver time_limit tolerance validator";
/// Each may be a path, or `{"language": …, "source": …}`.
const PROGRAMS: [&str; 2] = ["checker", "interactor"];
/// What other graders call a key.
const OTHER_WORDS: [(&str, &str); 2] = [("timeout", "time_limit"), ("lang", "language")];
const OWN_KEYS: &str = "cases fail_fast function language";

pub(crate) struct Record(pub Json);

/// A string, or an integer as one.
pub(super) fn name_in(row: &Json, key: &str) -> Option<String> {
    match row.get(key)? {
        Json::Str(name) => Some(name.to_string()),
        number @ (Json::Int(_) | Json::BigInt(_)) => Some(json::to_text(number)),
        // A column with gaps holds integers so.
        Json::Float(number) if number.fract() == 0.0 => Some(format!("{number:.0}")),
        _ => None,
    }
}

fn to_toml(value: &Json) -> Result<toml::Value> {
    Ok(match value {
        &Json::Bool(truth) => truth.into(),
        &Json::Int(number) => number.into(),
        &Json::Float(number) if number.fract() == 0.0 => (number as i64).into(),
        &Json::Float(number) => number.into(),
        Json::Str(text) => (**text).into(),
        Json::Array(items) => items.iter().map(to_toml).collect::<Result<Vec<_>>>()?.into(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, item)| Ok((key.to_string(), to_toml(item)?)));
            entries.collect::<Result<toml::Table>>()?.into()
        }
        _ => return json::unexpected("a setting", value),
    })
}

impl Record {
    pub(crate) fn has_tests(&self) -> bool {
        formats::has_tests(&self.0)
    }

    /// Beside tests, a column called `problem` may be a whole statement.
    pub(crate) fn problem(&self) -> Option<String> {
        let mut names = PROBLEM_KEYS.iter().filter_map(|key| name_in(&self.0, key));
        names.find(|name| !name.contains('\n') && name.len() <= 4096)
    }

    /// For its results to repeat.
    pub(crate) fn id(&self) -> serde_json::Value {
        let mut keys = ["id"].iter().chain(&PROBLEM_KEYS[1..]);
        let id = keys.find_map(|key| self.0.get(key)).map(json::to_text);
        id.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }

    pub(crate) fn id_as_name(&self) -> Option<String> {
        name_in(&self.0, "id")
    }

    pub(crate) fn fails_fast(&self) -> Result<Option<bool>> {
        self.0.optional("fail_fast", |value| match *value {
            Json::Bool(truth) => Ok(truth),
            _ => json::unexpected("true or false", value),
        })
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        let entries = if let Json::Object(entries) = &self.0 { &entries[..] } else { &[] };
        entries.iter().map(|(key, _)| &**key)
    }

    /// Fails for a key that is all but a known one, since judging without it would mislead.
    pub(crate) fn check_spelling(&self) -> Result<()> {
        let known = || SETTINGS.split(' ').chain(OWN_KEYS.split(' '));
        for key in self.keys().filter(|key| !text::is_among(OWN_KEYS, key)) {
            let (plain, lower) = (key.replace('-', "_"), key.to_lowercase());
            if let Some((_, meant)) = OTHER_WORDS.iter().find(|(word, meant)| {
                key == *word && self.0.get(key).is_some() && self.0.get(meant).is_none()
            }) {
                bail!("`{key}` is no key; did you mean `{meant}`?");
            }
            // A longer key that differs by its last letter is another word.
            let is_meant = |known: &&str| {
                lower == *known
                    || known.len() > 8
                        && lower.len().abs_diff(known.len()) <= 1
                        && !lower.starts_with(known)
                        && strsim::osa_distance(&lower, known) == 1
            };
            if let Some(meant) =
                known().find(is_meant).filter(|_| !text::is_among(SETTINGS, &plain))
            {
                bail!("`{}` is no key; did you mean `{meant}`?", text::visible(key));
            }
        }
        Ok(())
    }

    /// The part of it that is settings. Of a data set's row, the format reads some of these itself.
    pub(crate) fn stated(&self) -> Json {
        let taken = formats::own_keys(&self.0);
        let is_setting = |key: &&str| {
            text::is_among(SETTINGS, &key.replace('-', "_")) && !text::is_among(taken, key)
        };
        let entry = |key: &str| Some((key.replace('-', "_").into(), self.0.get(key)?.clone()));
        Json::Object(self.keys().filter(is_setting).filter_map(entry).collect::<Vec<_>>().into())
    }

    /// `write` gives a file to a program that the record holds, by its role, language and text.
    pub(crate) fn settings(
        &self,
        mut write: impl FnMut(&str, &str, &str) -> Result<PathBuf>,
    ) -> Result<Settings> {
        let Json::Object(stated) = self.stated() else { return Ok(Settings::default()) };
        let mut table = toml::Table::new();
        for (key, value) in stated.iter() {
            let mut read = || {
                let value = match value {
                    Json::Object(_) if PROGRAMS.contains(&&**key) => {
                        let language = value.optional("language", Json::text)?.unwrap_or("python3");
                        toml::Value::try_from(write(
                            key,
                            language,
                            value.required("source", Json::text)?,
                        )?)?
                    }
                    _ => to_toml(value)?,
                };
                // Alone first, so that an error is known to be this key's.
                let alone = toml::Table::from_iter([(key.replace('_', "-"), value)]);
                Settings::deserialize(alone.clone())
                    .map_err(|error| anyhow!("{}", error.message()))?;
                anyhow::Ok(alone)
            };
            table.extend(read().with_context(|| format!("`{key}`"))?);
        }
        Settings::deserialize(table)?.within_sandbox()
    }
}
