//! `--reuse`: takes from the cache what a case gave before, if nothing that counts has changed.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use anyhow::Result;
use itertools::Itertools;
use parking_lot::Mutex;

use super::Engine;
use super::fingerprint::{self, CasePrint};
use super::prepare::Prepared;
use super::run::{Assignment, Run, Testable};
use super::submission::Submission;
use crate::build::program::Program;
use crate::cache::{Cache, FileHashes, Ledger, digest};
use crate::execute::Runner;
use crate::model::{CaseResult, Diagnosis, Evidence, Limits, Verdict};
use crate::problem::Case;
use crate::sandbox::{Job, Mode};

/// What is taken from the cache, beside builds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Reuse {
    Nothing,
    #[default]
    TimeLimits,
    Results,
}

/// What a check looks at.
pub(crate) struct Subject<'a> {
    pub case: &'a Case,
    /// A file that is not the case's own, such as an output.
    pub file: Option<&'a Path>,
    /// Whatever else tells this check from another of the same case.
    pub terms: String,
}

impl<'a> From<&'a Case> for Subject<'a> {
    fn from(case: &'a Case) -> Self {
        Self { case, file: None, terms: String::new() }
    }
}

/// Whether the same run would give this verdict again, however the machine's speed varies.
fn is_lasting(result: &CaseResult, limits: Option<Limits>) -> bool {
    if matches!(result.verdict, Verdict::Je | Verdict::Skipped) {
        return false;
    }
    let (Some(limits), usage) = (limits, result.usage) else { return true };
    if result.verdict == Verdict::Tle {
        // One that was stopped for waiting may only have been kept waiting.
        return usage.cpu > limits.time && !Job::misses_narrowly(usage.cpu, limits.time);
    }
    let is_near_memory =
        usage.memory.is_some_and(|peak| peak.0.abs_diff(limits.memory.0) < limits.memory.0 / 10);
    usage.cpu < limits.time / 2 && usage.wall < Job::deadline(limits.time) / 2 && !is_near_memory
}

/// A later run could not tell the temporary folders of this one in a message.
fn without_folders(result: &CaseResult, folders: &[String]) -> CaseResult {
    let mut result = result.clone();
    let mut texts = Vec::from_iter(&mut result.message);
    if let Some(Evidence { stderr, diagnosis, .. }) = result.evidence.as_deref_mut() {
        texts.extend(stderr);
        if let Some(Diagnosis { faults, warnings, discreet_faults, place, .. }) = diagnosis {
            texts.extend(place.as_mut().map(|(file, _)| file));
            texts.extend([faults, warnings, discreet_faults]);
        }
    }
    for text in texts {
        for folder in folders {
            *text = text.replace(folder, "");
        }
    }
    result
}

/// Tells one problem's case from an equal one of another.
fn address<C>(case: &C) -> usize {
    std::ptr::from_ref(case).addr()
}

/// The cases of some assignments, as they were before any of them ran.
pub(super) struct Recall<'e> {
    engine: &'e Engine,
    cache: &'e Cache,
    prints: HashMap<usize, (&'e Case, CasePrint)>,
}

impl<'e> Recall<'e> {
    /// `None` if no results are reused.
    pub(super) fn of(engine: &'e Engine, assignments: &[Assignment<'e>]) -> Option<Self> {
        let cache = engine.cache_of_results()?;
        let reusable =
            assignments.iter().filter(|one| !matches!(one.submission, Submission::Command(_)));
        let lists = reusable.map(|one| one.cases).unique_by(|cases| cases.as_ptr_range());
        let cases: Vec<_> = lists.flatten().copied().unique_by(|&case| address(case)).collect();
        let hashes = FileHashes::cached_by(cache);
        let print_of = |&case: &&'e Case| {
            let print = fingerprint::of_case(case, &hashes).ok()?;
            print.is_whole.then(|| (address(case), (case, print)))
        };
        let prints = engine.map("hashing the test data", &cases, print_of).ok()?;
        Some(Self { engine, cache, prints: prints.into_iter().flatten().collect() })
    }

    /// The cases for which the cache has no `AC`.
    pub(super) fn not_passed<'a>(
        &self,
        assignment: &Assignment<'a>,
        runner: &Runner,
    ) -> Vec<&'a Case> {
        let key = fingerprint::key_of_run(self.engine, assignment, runner, SystemTime::now());
        let mut ledger = key.map(|key| Ledger::open(self.cache, key));
        let mut verdict = |case: &Case| {
            let (_, print) = self.prints.get(&address(case))?;
            Some(ledger.as_mut()?.get::<CaseResult>(&print.digest)?.verdict)
        };
        assignment.cases.iter().copied().filter(|case| verdict(case) != Some(Verdict::Ac)).collect()
    }

    /// Judges the cases whose results the cache lacks, and keeps those results.
    pub(super) fn judge_cases<C: Testable>(&self, run: &Run<C>) {
        let (Run { assignment, .. }, Ok(runner)) = (run, &run.runner) else {
            return run.judge_cases();
        };
        let started = SystemTime::now();
        let key_now = || fingerprint::key_of_run(self.engine, assignment, runner, started);
        let Some(key) = key_now() else {
            self.engine.warn(match assignment.submission {
                Submission::Command(_) => "a command's results are not reused, since it may read any file; give its source instead",
                _ => "some results are not reused, since a library is too large to check, or is changing",
            });
            return run.judge_cases();
        };
        let mut ledger = Ledger::open(self.cache, key);
        run.take_known(|case| {
            let (_, print) = self.prints.get(&address(case))?;
            Some(CaseResult { is_reused: true, ..ledger.get(&print.digest)? })
        });
        run.judge_cases();

        let limits = match runner {
            // A runtime may be allowed more memory than the limit.
            Runner::Program(it) => Some(Limits { memory: it.job.memory, ..it.limits }),
            _ => None,
        };
        // A result whose files or libraries changed meanwhile may belong to either state.
        let is_unchanged = LazyCell::new(|| key_now() == Some(key));
        let copies = assignment.submission.folders_of_copies();
        for (index, &case) in assignment.cases.iter().enumerate() {
            if let Some(result) = run.result(index).filter(|result| !result.is_reused)
                && is_lasting(result, limits)
                && let Some((case, print)) = self.prints.get(&address(case))
                && print.stamps == fingerprint::stamps_of(case)
                && *is_unchanged
            {
                ledger.put(print.digest, &without_folders(result, &copies));
            }
        }
        self.engine.save(ledger);
    }
}

impl Engine {
    pub(crate) fn set_reuse(&self, reuse: Reuse) {
        let _ = self.reuse.set(reuse);
    }

    pub(super) fn reuse(&self) -> Reuse {
        self.reuse.get().copied().unwrap_or_default()
    }

    /// How many results and checks have come from the cache so far.
    pub(crate) fn reused(&self) -> usize {
        self.reused.load(Relaxed)
    }

    pub(super) fn cache_of_results(&self) -> Option<&Cache> {
        if self.reuse() != Reuse::Results {
            return None;
        }
        if self.config.sandbox == Mode::Off {
            self.warn(
                "nothing is reused with --sandbox off, since a program may then read any file",
            );
            return None;
        }
        Some(&self.builder().ok()?.cache)
    }

    fn save(&self, ledger: Ledger) {
        if !ledger.save() {
            self.warn("the cache cannot be written, so these results will not be reused");
        }
    }

    /// [`map`](Self::map) for a check by `programs` and the referee's own. With `--reuse`, an item
    /// that has passed passes again without `work`.
    pub(crate) fn check_each<'a, T: Sync, E: Send>(
        &self,
        activity: &str,
        (prepared, programs): (&Prepared, &[&Program]),
        items: &'a [T],
        subject_of: impl Fn(&'a T) -> Subject<'a> + Sync,
        work: impl Fn(&'a T) -> Result<(), E> + Sync,
    ) -> Result<Vec<Result<(), E>>> {
        let started = SystemTime::now();
        let key_now = || fingerprint::key_of_check(self, activity, prepared, programs, started);
        let cache = self.cache_of_results().filter(|_| !items.is_empty());
        let Some((cache, key)) = cache.and_then(|cache| Some((cache, key_now()?))) else {
            return self.map(activity, items, work);
        };
        let (ledger, hashes) = (Mutex::new(Ledger::open(cache, key)), FileHashes::cached_by(cache));
        let print_of = |item| {
            let Subject { case, file, terms } = subject_of(item);
            let print = fingerprint::of_case(case, &hashes).ok().filter(|print| print.is_whole)?;
            let file = file.map(|path| hashes.of_file(path).ok_or(())).transpose().ok()?;
            Some((digest(&(print.digest, file, terms)).ok()?, print.stamps))
        };
        let checked = self.map(activity, items, |item| {
            let Some(print @ (digest, _)) = print_of(item) else { return work(item) };
            if ledger.lock().get::<()>(&digest).is_some() {
                self.reused.fetch_add(1, Relaxed);
                return Ok(());
            }
            work(item)?;
            if print_of(item) == Some(print) && !self.cancel().is_requested() {
                ledger.lock().put(digest, &());
            }
            Ok(())
        });
        if key_now() == Some(key) {
            self.save(ledger.into_inner());
        }
        checked
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::{Bytes, Usage};

    #[test]
    fn only_results_far_from_every_limit_last() {
        let limits =
            Limits { time: Duration::from_secs(2), memory: Bytes::mib(100), ..Limits::SUBMISSION };
        for (verdict, cpu, wall, memory, lasts) in [
            (Verdict::Ac, 999, 2499, 89, true),
            (Verdict::Wa, 1, 1, 1, true),
            (Verdict::Rte, 1, 1, 1, true),
            (Verdict::Je, 1, 1, 1, false),
            (Verdict::Ac, 1000, 1000, 1, false),
            (Verdict::Wa, 1900, 1900, 1, false),
            (Verdict::Ac, 1, 2500, 1, false),
            (Verdict::Ac, 1, 1, 91, false),
            (Verdict::Mle, 1, 1, 109, false),
            (Verdict::Mle, 1, 1, 111, true),
            (Verdict::Tle, 2001, 2001, 1, false),
            (Verdict::Tle, 2999, 2999, 1, false),
            (Verdict::Tle, 3001, 3001, 1, true),
            (Verdict::Tle, 1, 5000, 1, false),
        ] {
            let [cpu, wall] = [cpu, wall].map(Duration::from_millis);
            let usage = Usage { cpu, wall, memory: Some(Bytes::mib(memory)) };
            let result = CaseResult { usage, ..CaseResult::new(verdict) };
            assert_eq!(is_lasting(&result, Some(limits)), lasts, "{verdict} {usage:?}");
        }
    }
}
