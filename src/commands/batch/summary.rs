//! Counts the verdicts of a batch, and works out pass@k.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::outcome::Heading;
use crate::cache::Digest;
use crate::model::Verdict;

const USUAL_K: [u32; 4] = [1, 5, 10, 100];

#[derive(Clone, Copy, Default)]
struct Samples {
    all: u32,
    passed: u32,
}

#[derive(Default)]
pub(super) struct Tally {
    verdicts: BTreeMap<Verdict, usize>,
    kept: usize,
    /// By the start of a hash, since there may be millions.
    problems: HashMap<u64, Samples>,
}

#[derive(Serialize)]
pub(crate) struct Summary {
    pub results: usize,
    /// Of those, how many an earlier run had written.
    pub resumed: usize,
    /// How many more the file has, of records that this run was not given.
    #[serde(skip)]
    pub others: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    pub problems: usize,
    /// For each usual k that every problem has enough samples for.
    pub pass_at: BTreeMap<u32, f64>,
}

impl Samples {
    /// The chance that one of `k`, drawn without putting back, passes.
    fn pass_at(self, k: u32) -> f64 {
        let failed = self.all - self.passed;
        let fails = |drawn| f64::from(failed.saturating_sub(drawn)) / f64::from(self.all - drawn);
        1.0 - (0..k).map(fails).product::<f64>()
    }
}

impl Tally {
    /// A problem without a name is known by its tests.
    pub(super) fn count(&mut self, heading: &Heading, tests: Option<Digest>, verdict: Verdict) {
        *self.verdicts.entry(verdict).or_default() += 1;
        let named = heading.problem.as_ref().map(|name| blake3::hash(name.as_bytes()).into());
        let Some(hash): Option<Digest> = named.or(tests) else { return };
        let samples = self
            .problems
            .entry(u64::from_le_bytes(std::array::from_fn(|at| hash[at])))
            .or_default();
        samples.all += 1;
        samples.passed += u32::from(verdict == Verdict::Ac);
    }

    pub(super) fn count_kept(&mut self, heading: &Heading, tests: Digest, verdict: Verdict) {
        self.kept += 1;
        self.count(heading, Some(tests), verdict);
    }

    pub(super) fn summary(self, others: usize) -> Summary {
        let fewest = self.problems.values().map(|samples| samples.all).min().unwrap_or(0);
        let mean = |k| {
            // In a fixed order, so that the last digit repeats.
            let mut chances: Vec<_> =
                self.problems.values().map(|samples| samples.pass_at(k)).collect();
            chances.sort_by(f64::total_cmp);
            (k, chances.iter().sum::<f64>() / chances.len() as f64)
        };
        Summary {
            results: self.verdicts.values().sum(),
            resumed: self.kept,
            others,
            problems: self.problems.len(),
            pass_at: USUAL_K.into_iter().filter(|&k| k <= fewest).map(mean).collect(),
            verdicts: self.verdicts,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn pass_at_k_is_the_share_of_choices_with_a_pass() {
        for (all, passed, k, expected) in
            [(4, 1, 1, 0.25), (4, 1, 2, 0.5), (5, 2, 2, 0.7), (5, 2, 4, 1.0), (9, 0, 9, 0.0)]
        {
            assert!(
                (super::Samples { all, passed }.pass_at(k) - expected).abs() < 1e-12,
                "{all} {passed} {k}"
            );
        }
    }
}
