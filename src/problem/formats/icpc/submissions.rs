//! Expectations that a package states: in `submissions.yaml`, or in a DOMjudge source comment.

use std::path::Path;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use globset::{GlobBuilder, GlobMatcher};

use super::{Table, yaml};
use crate::files;
use crate::model::Verdict::{self, Ac, Rte, Tle, Wa};
use crate::model::{Bytes, Constants};
use crate::problem::expectation::{self, ANY, Bound, Example, Expectation, matches_or_lies_in};

fn glob(pattern: &str, table: &Table) -> Result<GlobMatcher> {
    let built = GlobBuilder::new(pattern.trim_end_matches('/')).literal_separator(true).build();
    Ok(built.with_context(|| table.to_string())?.compile_matcher())
}

fn verdicts(table: &Table, key: &str) -> Result<Option<Vec<Verdict>>> {
    let verdict = |code: String| {
        let found = ANY.iter().copied().find(|verdict| verdict.code() == code);
        found
            .with_context(|| format!("{table}: {key}: expected AC, WA, TLE or RTE, found `{code}`"))
    };
    table.words(key)?.map(|codes| codes.into_iter().map(verdict).collect()).transpose()
}

/// `base`, with whatever `table` states in place of its parts.
fn stated(table: &Table, base: Expectation) -> Result<Expectation> {
    Ok(Expectation {
        permitted: verdicts(table, "permitted")?.unwrap_or(base.permitted),
        required: verdicts(table, "required")?.unwrap_or(base.required),
        message: table.get("message").and_then(yaml::scalar),
        scope: base.scope,
    })
}

fn states_verdicts(table: &Table) -> bool {
    ["permitted", "required", "message"].iter().any(|key| table.get(key).is_some())
}

fn apply_entry(entry: &Table, example: &mut Example, replaces_default: bool) -> Result<()> {
    if states_verdicts(entry) {
        let default = if replaces_default { example.expectations.pop() } else { None };
        example.expectations.push(stated(entry, default.unwrap_or(Expectation::new(ANY, ANY)))?);
    }
    for (key, value) in entry.entries() {
        match (key.as_str(), yaml::scalar(value).as_deref()) {
            ("language", language) => example.language = language.map(str::to_owned),
            ("entrypoint", name) => example.entry = name.map(str::to_owned),
            ("use_for_time_limit", Some("false")) => example.bound = Some(Bound::None),
            ("use_for_time_limit", Some("lower")) => example.bound = Some(Bound::Lower),
            ("use_for_time_limit", Some("upper")) => example.bound = Some(Bound::Upper),
            ("use_for_time_limit", Some("true")) | ("authors", _) => {}
            ("use_for_time_limit", _) => bail!("{entry}: {key}: expected false, lower or upper"),
            _ if value.is_object() && states_verdicts(&entry.table(key)?) => {
                let base =
                    Expectation { scope: Some(glob(key, entry)?), ..Expectation::new(ANY, ANY) };
                example.expectations.push(stated(&entry.table(key)?, base)?);
            }
            _ => {}
        }
    }
    Ok(())
}

fn expected_results(source: &Path) -> Option<Expectation> {
    let content = files::read(source, Bytes::mib(1)).ok()?.to_ascii_uppercase();
    let list = content.split_once_str("@EXPECTED_RESULTS@:")?.1.lines().next()?;
    let names = [
        ("CORRECT", Ac),
        ("WRONG-ANSWER", Wa),
        ("NO-OUTPUT", Wa),
        ("TIMELIMIT", Tle),
        ("RUN-ERROR", Rte),
    ];
    let listed: Vec<_> = names
        .iter()
        .filter(|(name, _)| list.contains_str(name))
        .map(|&(_, verdict)| verdict)
        .collect();
    (!listed.is_empty()).then(|| Expectation::new(&[&listed[..], &[Ac]].concat(), &listed))
}

pub(super) fn read(directory: &Path, is_legacy: bool) -> Result<Vec<Example>> {
    let root = directory.join("submissions");
    let mut examples = expectation::by_folder(&root, is_legacy)?;
    for example in examples.iter_mut().filter(|example| example.expectations.is_empty()) {
        example.expectations.extend(expected_results(&example.path));
    }
    let file = Table::read(&root.join("submissions.yaml"), &Constants::default())?;
    // Bare folder names come first, while a folder's default is still the only expectation.
    for is_for_folder in [true, false] {
        for (pattern, _) in file.entries() {
            let (entry, matcher) = (file.table(pattern)?, glob(pattern, &file)?);
            for example in
                examples.iter_mut().filter(|example| matches_or_lies_in(&matcher, &example.label))
            {
                if is_for_folder
                    == (example.label.split('/').next() == Some(pattern.trim_end_matches('/')))
                {
                    apply_entry(&entry, example, is_for_folder)?;
                }
            }
        }
    }
    Ok(examples)
}
