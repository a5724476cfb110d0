//! The variables that a program starts with. They leave nothing to chance that they can fix.

use std::ffi::OsString;
use std::path::Path;

use super::Job;

/// Without these, the order of a set or a hash differs from run to run.
const SEEDS: [&str; 2] = ["PYTHONHASHSEED=0", "PERL_HASH_SEED=0"];
/// The leak checker traces its own process, which no confined program may.
const NO_LEAK_CHECK: &str = "LSAN_OPTIONS=detect_leaks=0";
const PADDING: &str = "JUDGE_PADDING=";
const PAGE: usize = 4096;

fn entry(name: impl Into<OsString>, value: impl Into<OsString>) -> OsString {
    [name.into(), value.into()].join("=".as_ref())
}

fn add_unless_set(all: &mut Vec<OsString>, default: &str) {
    let name = default.split_inclusive('=').next().unwrap_or(default);
    if !all.iter().any(|entry| entry.as_encoded_bytes().starts_with(name.as_bytes())) {
        all.push(default.into());
    }
}

pub(super) fn of(job: &Job, scratch: &Path) -> Vec<OsString> {
    let mut all = match &job.environment {
        Some(given) => given.clone(),
        None => std::env::vars_os().map(|(name, value)| entry(name, value)).collect(),
    };
    for seed in SEEDS {
        add_unless_set(&mut all, seed);
    }
    if job.environment.is_some() {
        add_unless_set(&mut all, NO_LEAK_CHECK);
        all.extend([entry("HOME", scratch), entry("TMPDIR", scratch)]);
        // The stack begins below all these texts. Filling their page keeps its address the same
        // wherever the cache and the scratch directory lie.
        let texts = all.iter().chain(&job.argv).chain(job.argv.first());
        let size = texts.map(|text| text.len() + 1).sum::<usize>() + PADDING.len() + 1;
        all.push(format!("{PADDING}{}", ".".repeat(size.next_multiple_of(PAGE) - size)).into());
    }
    all
}
