//! Cases that `init.yml` does not list, but tells by patterns for the names in its archive.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex_lite::{Regex, RegexBuilder};

use crate::files;
use crate::problem::cases::naming;
use crate::problem::formats::yaml::{Table, Value};

/// The last number of a name is the case, and one just before it is the batch.
const USUAL: &str = r".*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";

/// Words come before numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    Word(String),
    Number(u64),
}

#[derive(Default)]
struct Item {
    is_batch: bool,
    /// Each with its `in` and its `out`.
    cases: BTreeMap<Position, Vec<(String, Value)>>,
}

fn pattern(patterns: &Table, key: &str) -> Result<Regex> {
    let stated = format!("^(?:{})", patterns.text(key)?.unwrap_or(USUAL));
    RegexBuilder::new(&stated)
        .case_insensitive(true)
        .build()
        .with_context(|| format!("{patterns}: {key}"))
}

/// Every case needs its input. A checker may need no answers, but then no case has one.
fn check_partners(items: &BTreeMap<Position, Item>) -> Result<()> {
    let cases = || items.values().flat_map(|item| item.cases.values());
    let has_answers = cases().flatten().any(|(role, _)| role == "out");
    for files in cases() {
        if let [(role, name)] = &files[..] {
            let name = name.text().unwrap_or_default();
            ensure!(role == "in", "{name} has no input in the archive");
            ensure!(!has_answers, "{name} has no answer in the archive");
        }
    }
    Ok(())
}

/// The list that `test_cases` would be, had it been written out.
pub(super) fn items(manifest: &Table, archive: &Path) -> Result<Value> {
    let patterns = manifest.table("test_cases")?;
    let names = files::files_below(archive)?;
    let mut items: BTreeMap<Position, Item> = BTreeMap::new();
    for (role, key) in [("in", "input_format"), ("out", "output_format")] {
        let pattern = pattern(&patterns, key)?;
        for name in names.iter().map(|name| name.to_string_lossy()) {
            let lower = name.to_lowercase();
            let has_role = patterns.get(key).is_some()
                || lower.starts_with(role)
                || lower.contains(&format!(".{role}"));
            let Some(parts) = pattern.captures(&name).filter(|_| has_role) else { continue };
            ensure!(!naming::is_compressed(Path::new(&*name)), "{patterns}: {name} is compressed");
            let position = |group| {
                let word = parts.name(group)?.as_str();
                Some(word.parse().map_or(Position::Word(word.into()), Position::Number))
            };
            let case = position("case")
                .with_context(|| format!("{patterns}: {key} gives {name} no `case`"))?;
            let item = items.entry(position("batch").unwrap_or(case.clone())).or_default();
            item.is_batch |= position("batch").is_some();
            let files = item.cases.entry(case).or_default();
            ensure!(
                files.iter().all(|(known, _)| known != role),
                "{patterns}: {name} and another file are the same case"
            );
            files.push((role.into(), Value::Scalar(name.into())));
        }
    }
    if manifest.get("generator").is_none() {
        check_partners(&items).with_context(|| patterns.to_string())?;
    }
    let points = patterns.words("case_points")?;
    ensure!(
        points.as_ref().is_none_or(|points| points.len() >= items.len()),
        "{patterns}: case_points: expected {} of them",
        items.len()
    );
    let mut points = points.into_iter().flatten();
    let written = items.into_values().map(|item| {
        let mut keys = match item.is_batch {
            true => vec![(
                "batched".into(),
                Value::List(item.cases.into_values().map(Value::Map).collect()),
            )],
            false => item.cases.into_values().flatten().collect(),
        };
        keys.extend(points.next().map(|points| ("points".into(), Value::Scalar(points))));
        Value::Map(keys)
    });
    Ok(Value::List(written.collect()))
}
