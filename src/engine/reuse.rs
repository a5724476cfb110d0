//! `--reuse`: takes from the cache what a case gave before, if nothing that counts has changed.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::Engine;
use super::fingerprint::{self, CasePrint};
use super::prepare::Prepared;
use super::schedule::Assignment;
use crate::build::Builder;
use crate::build::program::Program;
use crate::cache::{Digest, FileHashes, Ledger, digest};
use crate::execute::Runner;
use crate::model::{CaseResult, Diagnosis, Evidence, Limits, Unbuilt, Verdict};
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
        folders.iter().for_each(|folder| *text = text.replace(folder, ""));
    }
    result
}

/// The results that the cache has for some assignments, and the place for those that it lacks.
#[derive(Default)]
pub(super) struct Recall<'a> {
    /// One for each assignment, if anything is reused at all.
    ledgers: Vec<Option<(Digest, Ledger<'a>)>>,
    prints: HashMap<*const Case, CasePrint>,
}

impl Recall<'_> {
    /// The result of a case of the assignment at `place`.
    pub(super) fn result(&mut self, place: usize, case: &Case) -> Option<CaseResult> {
        let (_, ledger) = self.ledgers.get_mut(place)?.as_mut()?;
        let result = ledger.get(&self.prints.get(&std::ptr::from_ref(case))?.digest)?;
        Some(CaseResult { is_reused: true, ..result })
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

    fn cache_of_results(&self) -> Option<&Builder> {
        if self.reuse() != Reuse::Results {
            return None;
        }
        if self.mode == Mode::Off {
            self.warn(
                "nothing is reused with --sandbox off, since a program may then read any file",
            );
            return None;
        }
        self.builder().ok()
    }

    fn save(&self, ledger: Ledger) {
        if !ledger.save() {
            self.warn("the cache cannot be written, so these results will not be reused");
        }
    }

    /// The key of each assignment that has a runner and can have a key.
    fn keys(&self, runs: &[(&Assignment, &Result<Runner, Unbuilt>)]) -> Vec<Option<Digest>> {
        let built = runs.iter().filter_map(|&(one, runner)| Some((one, runner.as_ref().ok()?)));
        let mut keys = self.keys_of_runs(&built.collect::<Vec<_>>()).into_iter();
        runs.iter().map(|(_, runner)| runner.as_ref().ok().and_then(|_| keys.next()?)).collect()
    }

    pub(super) fn recall(&self, runs: &[(&Assignment, &Result<Runner, Unbuilt>)]) -> Recall<'_> {
        let Some(builder) = self.cache_of_results() else { return Recall::default() };
        let (mut recall, mut cases) = (Recall::default(), HashMap::new());
        for (key, (assignment, runner)) in self.keys(runs).into_iter().zip(runs) {
            match runner {
                _ if key.is_some() => cases.extend(assignment.cases.iter().map(|&case| (std::ptr::from_ref(case), case))),
                Ok(Runner::Program(limited)) if limited.program.is_command => {
                    self.warn("a command's results are not reused, since it may read any file; give its source instead")
                }
                Ok(_) => self.warn("some results are not reused, since a library is too large to check, or is changing"),
                Err(_) => {}
            }
            recall.ledgers.push(key.map(|key| (key, Ledger::open(&builder.cache, key))));
        }
        let (cases, hashes) =
            (Vec::from_iter(cases.into_values()), FileHashes::cached_by(&builder.cache));
        let prints =
            self.map("hashing the test data", &cases, |case| fingerprint::of_case(case, &hashes));
        for (case, print) in cases.into_iter().zip(prints.unwrap_or_default()) {
            let whole = print.ok().filter(|print| print.is_whole);
            recall.prints.extend(whole.map(|print| (std::ptr::from_ref(case), print)));
        }
        recall
    }

    /// Keeps the new results that `result_of` gives, by an assignment's place and a case's. Those
    /// whose files or libraries changed meanwhile may belong to either state, and are not kept.
    pub(super) fn keep<'r>(
        &self,
        Recall { ledgers, prints }: Recall,
        runs: &[(&Assignment, &Result<Runner, Unbuilt>)],
        result_of: impl Fn(usize, usize) -> Option<&'r CaseResult>,
    ) {
        let mut keys_now = None;
        for (place, (ledger, (assignment, runner))) in ledgers.into_iter().zip(runs).enumerate() {
            let Some((key, mut ledger)) = ledger else { continue };
            let limits = match runner {
                Ok(Runner::Program(limited)) => {
                    // A runtime may be allowed more than the limit.
                    let memory = limited.program.job(limited.limits).memory;
                    Some(Limits { memory, ..limited.limits })
                }
                _ => None,
            };
            let copies = assignment.submission.folders_of_copies();
            for (index, &case) in assignment.cases.iter().enumerate() {
                if let Some(result) = result_of(place, index).filter(|result| !result.is_reused)
                    && is_lasting(result, limits)
                    && let Some(print) = prints.get(&std::ptr::from_ref(case))
                    && print.stamps == fingerprint::stamps_of(case)
                    && keys_now.get_or_insert_with(|| self.keys(runs))[place] == Some(key)
                {
                    ledger.put(print.digest, &without_folders(result, &copies));
                }
            }
            self.save(ledger);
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
        let key_now = || self.key_of_check(activity, prepared, programs);
        let builder = self.cache_of_results().filter(|_| !items.is_empty());
        let Some((builder, key)) = builder.and_then(|builder| Some((builder, key_now()?))) else {
            return self.map(activity, items, work);
        };
        let (ledger, hashes) =
            (Mutex::new(Ledger::open(&builder.cache, key)), FileHashes::cached_by(&builder.cache));
        let passed = || ledger.lock().unwrap_or_else(PoisonError::into_inner);
        let print_of = |item| {
            let Subject { case, file, terms } = subject_of(item);
            let print = fingerprint::of_case(case, &hashes).ok().filter(|print| print.is_whole)?;
            let file = file.map(|path| hashes.of_file(path).ok_or(())).transpose().ok()?;
            Some((digest(&(print.digest, file, terms)).ok()?, print.stamps))
        };
        let checked = self.map(activity, items, |item| {
            let Some(print @ (digest, _)) = print_of(item) else { return work(item) };
            if passed().get::<()>(&digest).is_some() {
                self.reused.fetch_add(1, Relaxed);
                return Ok(());
            }
            work(item)?;
            if print_of(item) == Some(print) && !self.cancel().is_requested() {
                passed().put(digest, &());
            }
            Ok(())
        });
        if key_now() == Some(key) {
            self.save(ledger.into_inner().unwrap_or_else(PoisonError::into_inner));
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
