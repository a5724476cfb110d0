//! The formats in which a row holds its tests. Each module has one benchmark's own rules.

mod apps;
mod code_contests;
mod codeforces;
mod human_eval;
mod live_code_bench;
mod native;
mod tests_of_row;

use anyhow::{Context, Result, ensure};
pub(crate) use tests_of_row::Tests;

use crate::model::json::{Json, Parts};

pub(super) const KNOWN: &str =
    "judge's records, LiveCodeBench, APPS, TACO, CodeContests, open-r1/codeforces or HumanEval";

const FORMATS: [tests_of_row::Format; 6] = [
    native::FORMAT,
    live_code_bench::FORMAT,
    apps::FORMAT,
    codeforces::FORMAT,
    code_contests::FORMAT,
    human_eval::FORMAT,
];

fn format_of(row: &Json) -> Option<&'static tests_of_row::Format> {
    FORMATS.iter().find(|format| row.get(format.mark).is_some())
}

pub(super) fn has_tests(row: &Json) -> bool {
    format_of(row).is_some()
}

pub(super) fn own_keys(row: &Json) -> &'static str {
    format_of(row).map_or("", |format| format.own_keys)
}

pub(crate) fn read_tests(row: &Json) -> Result<Tests> {
    let format =
        format_of(row).with_context(|| format!("there are no tests as {KNOWN} have them"))?;
    let mut tests = Tests::new();
    (format.read)(row, &mut tests)?;
    ensure!(!tests.cases.is_empty(), "the problem has no cases");
    Ok(tests)
}
