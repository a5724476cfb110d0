//! A package's examples, with the expectations that `submissions.yaml` and their comments state.

use std::path::Path;

use anyhow::{Context, Result, bail};
use globset::{GlobBuilder, GlobMatcher};

use super::domjudge;
use crate::model::{Constants, Verdict, text};
use crate::problem::Spec;
use crate::problem::examples::{
    self, ANY, Bound, Example, Expectation, ExpectedScore, matches_or_lies_in,
};
use crate::problem::formats::yaml::{Table, Value};

/// For a submission, and for a group of its cases.
const RULE_KEYS: [&str; 5] = ["permitted", "required", "message", "score", "use_for_time_limit"];
const SUBMISSION_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];
/// DOMjudge lets no comment widen these.
const CLASSIC_FOLDERS: [&str; 4] =
    ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];

/// White space around the alternatives of `{a, b}` means nothing.
fn glob(pattern: &str, table: &Table) -> Result<GlobMatcher> {
    let (mut tight, mut depth) = (String::new(), 0_u32);
    for piece in pattern.trim_end_matches('/').split_inclusive(['{', ',', '}']) {
        let (text, mark) = piece.split_at(piece.trim_end_matches(['{', ',', '}']).len());
        tight.extend([if depth > 0 { text.trim() } else { text }, mark]);
        depth = (depth + u32::from(mark == "{")).saturating_sub(u32::from(mark == "}"));
    }
    let built = GlobBuilder::new(&tight).literal_separator(true).empty_alternates(true).build();
    examples::matcher(built).with_context(|| table.to_string())
}

fn verdicts(table: &Table, key: &str) -> Result<Option<Vec<Verdict>>> {
    let verdict = |code: String| {
        let found = ANY.iter().copied().find(|verdict| verdict.code() == code);
        found
            .with_context(|| format!("{table}: {key}: expected AC, WA, TLE or RTE, found `{code}`"))
    };
    table.words(key)?.map(|codes| codes.into_iter().map(verdict).collect()).transpose()
}

/// Adds what `table` states for the cases in `scope`. It may replace the folder's default.
fn apply_rule(
    table: &Table,
    scope: Option<GlobMatcher>,
    example: &mut Example,
    replaces: bool,
) -> Result<()> {
    if ["permitted", "required", "message"].iter().any(|key| table.get(key).is_some()) {
        let default = example.expectations.pop_if(|_| replaces);
        let base = default.unwrap_or(Expectation::new(ANY, ANY));
        example.expectations.push(Expectation {
            permitted: verdicts(table, "permitted")?.unwrap_or(base.permitted),
            required: verdicts(table, "required")?.unwrap_or(base.required),
            message: table.text("message")?.map(str::to_owned),
            scope: scope.clone(),
        });
    }
    if let Some(stated) = table.words("score")? {
        let numbers: Vec<_> = stated.iter().map(|word| word.parse().unwrap_or(f64::NAN)).collect();
        let score = ExpectedScore::new(scope.clone(), &numbers);
        example.scores.push(score.with_context(|| format!("{table}: score"))?);
    }
    let bound = match table.text("use_for_time_limit")? {
        None | Some("true") => return Ok(()),
        Some("false") => Bound::None,
        Some("lower") => Bound::Lower,
        Some("upper") => Bound::Upper,
        Some(_) => bail!("{table}: use_for_time_limit: expected false, lower or upper"),
    };
    example.bounds.push((scope, bound));
    Ok(())
}

/// The tables of an entry that are for some of the cases.
fn scoped_rules(entry: &Table) -> Result<Vec<(GlobMatcher, Table)>> {
    let mut rules = Vec::new();
    for (key, value) in entry.entries() {
        if matches!(value, Value::Map(_)) && !SUBMISSION_KEYS.contains(&key.as_str()) {
            rules.push((glob(key, entry)?, entry.table(key)?));
        }
    }
    Ok(rules)
}

fn apply_entry(entry: &Table, example: &mut Example, replaces_default: bool) -> Result<()> {
    apply_rule(entry, None, example, replaces_default)?;
    example.language = entry.text("language")?.map(str::to_owned).or(example.language.take());
    example.entry = entry.text("entrypoint")?.map(str::to_owned).or(example.entry.take());
    for (scope, rule) in scoped_rules(entry)? {
        apply_rule(&rule, Some(scope), example, false)?;
    }
    Ok(())
}

/// A misspelt key or glob would otherwise check nothing, in silence.
fn find_faults(entry: &Table, spec: &mut Spec) -> Result<()> {
    let unknown = |table: &Table, key: &str| {
        let hint = text::suggestion(key, RULE_KEYS.into_iter().chain(SUBMISSION_KEYS));
        format!("{table}: unknown key `{key}`{hint}")
    };
    for (key, value) in entry.entries() {
        let is_known = RULE_KEYS.iter().chain(&SUBMISSION_KEYS).any(|known| known == key);
        if !is_known && !matches!(value, Value::Map(_)) {
            spec.faults.push(unknown(entry, key));
        }
    }
    for (scope, rule) in scoped_rules(entry)? {
        let keys = rule.entries().iter().filter(|(key, _)| !RULE_KEYS.contains(&key.as_str()));
        spec.faults.extend(keys.map(|(key, _)| unknown(&rule, key)));
        if !spec.listed.iter().flatten().any(|case| matches_or_lies_in(&scope, &case.name)) {
            spec.faults.push(format!("{rule} matches no case"));
        }
    }
    Ok(())
}

pub(super) fn read(directory: &Path, is_legacy: bool, spec: &mut Spec) -> Result<Vec<Example>> {
    let root = directory.join("submissions");
    let mut examples = examples::by_folder(&root, is_legacy)?;
    for example in &mut examples {
        if !CLASSIC_FOLDERS.contains(&example.folder())
            && let Some(listed) = domjudge::expected_results(&example.path)
        {
            example.expectations.clear();
            example.overall = listed;
        }
        let stated = domjudge::expected_score(&example.path);
        example.scores.extend(stated.and_then(|score| ExpectedScore::new(None, &[score]).ok()));
    }
    let file = Table::read(&root.join("submissions.yaml"), &Constants::default())?;
    let mut entries = Vec::new();
    for (pattern, _) in file.entries() {
        let (entry, matcher) = (file.table(pattern)?, glob(pattern, &file)?);
        find_faults(&entry, spec)?;
        let is_used = examples.iter().any(|example| matches_or_lies_in(&matcher, &example.label));
        if !is_used && Expectation::of_folder(pattern, false).is_none() {
            spec.faults.push(format!("{entry} matches no submission"));
        }
        entries.push((pattern.trim_end_matches('/'), matcher, entry));
    }
    for example in &mut examples {
        // A bare folder name comes first, while the folder's default is the only expectation.
        let mut ordered: Vec<_> = entries.iter().collect();
        ordered.sort_by_key(|(pattern, ..)| *pattern != example.folder());
        for (pattern, matcher, entry) in ordered {
            if matches_or_lies_in(matcher, &example.label) {
                apply_entry(entry, example, *pattern == example.folder())?;
            }
        }
    }
    // The format skips such names, but they are still listed.
    for example in examples.iter_mut().filter(|example| !super::is_allowed_name(&example.path)) {
        *example = Example {
            skipped: Some(super::NAME_RULE),
            ..Example::new(example.path.clone(), example.label.clone())
        };
    }
    Ok(examples)
}
