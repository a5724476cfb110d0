//! Searches inputs at the limits, for what no small one shows: time, memory, overflow and bad indices.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use itertools::Itertools;
use parking_lot::Mutex;

use super::driver::{Miss, Predicate};
use super::input_tester::{Answer, PATIENCE, Tester};
use super::{Description, Failure, Reach, Validity};
use crate::engine::{Assignment, SourceCode, Submission};
use crate::execute::Runner;
use crate::model::{Checks, Random, Verdict};
use crate::shape::{Design, Drawer, Scale};

/// So many sizes lead up to the limits, to see how far the reference reaches.
const RUNGS: u64 = 8;
const MOST_INPUTS: u64 = 10_000;
/// Each large input needs many times its size in memory.
const MOST_WORKERS: usize = 8;
const FIRST_EXTREMES: usize = 12;
const BISECTIONS: usize = 10;

pub(super) struct Probe<'a, 'b> {
    tester: &'b mut Tester<'a>,
    drawer: &'b Drawer,
    /// Otherwise a crash of the reference may mean that the input is not valid.
    is_vouched_for: bool,
    /// The largest part of the limits that the reference has answered in good time.
    answered: Option<f64>,
    tried: AtomicU64,
    at_the_limits: AtomicU64,
    /// Why the first input that could not be used was not.
    unusable: Mutex<Option<Error>>,
}

/// What a search at the limits came to.
pub(super) struct Probed {
    /// The failure, or how far it got without one.
    pub end: Result<Reach, Failure>,
    pub tried: u64,
}

impl Tester<'_> {
    /// A build that cannot be had is left out with a warning, since its faults then go unseen.
    pub(super) fn build_checked(&mut self, kinds: &[Checks]) -> Result<()> {
        let (Submission::Source(code), Runner::Program(plain)) =
            (self.request.submission, &self.runner)
        else {
            return Ok(());
        };
        if !plain.program.has_checks() || plain.program.is_checked() {
            return Ok(());
        }
        let is_possible =
            |checks: &&Checks| **checks != Checks::Narrowing || plain.program.family().is_c();
        let kinds = kinds.iter().filter(is_possible).collect_vec();
        let submissions = kinds
            .iter()
            .map(|&&checks| Submission::Source(SourceCode { checks, ..code.clone() }))
            .collect_vec();
        let assignments =
            submissions.iter().map(|own| Assignment::new(self.prepared, own, &[])).collect_vec();
        for (built, checks) in self.engine.runners(&assignments)?.into_iter().zip(kinds) {
            let warning = match checks {
                Checks::Narrowing => {
                    "a long long that is narrowed to an int is not looked for: that needs a source that Clang builds with its sanitizers"
                }
                _ => "overflow and bad indices are not looked for: there is no checked build",
            };
            match built {
                Ok(runner) => self.checked.push(runner),
                Err(_) => self.engine.warn(warning),
            }
        }
        Ok(())
    }
}

impl<'a, 'b> Probe<'a, 'b> {
    pub(super) fn new(
        tester: &'b mut Tester<'a>,
        drawer: &'b Drawer,
        description: &Description,
    ) -> Result<Self> {
        tester.build_checked(&[Checks::Light, Checks::Narrowing])?;
        tester.limit_reference(PATIENCE / 2);
        tester.may_outgrow_reference = true;
        let is_vouched_for = tester.validity(Some(description)) != Validity::Samples;
        let (tried, at_the_limits, unusable) = Default::default();
        Ok(Self { tester, drawer, is_vouched_for, answered: None, tried, at_the_limits, unusable })
    }

    /// Also returns how long the reference took, if it answered.
    fn test(&self, design: &Design, asks: bool) -> (Result<Failure, Miss>, Option<Duration>) {
        let mut answer_time = None;
        let result = self.drawer.draw(design).map_err(Miss::Unusable).and_then(|input| {
            let answer = match asks.then(|| self.tester.answer(&input)) {
                Some(Err(error)) if !self.is_vouched_for => return Err(Miss::Unusable(error)),
                Some(Ok(answer)) => answer,
                // A brute force need not cope with the limits.
                _ => Answer::default(),
            };
            answer_time = answer.0.as_ref().map(|_| answer.1);
            self.tester.test_with(input, Some(answer))
        });
        (result, answer_time)
    }

    /// Counts an input, and keeps only a failure or trouble.
    fn note(
        &self,
        design: &Design,
        result: Result<Failure, Miss>,
    ) -> Option<Result<(Design, Failure)>> {
        if let Err(Miss::Unusable(cause)) = result {
            log::debug!("not used: {cause:#}");
            self.unusable.lock().get_or_insert(cause);
            return None;
        }
        self.tried.fetch_add(1, Relaxed);
        self.at_the_limits.fetch_add((design.scale == Scale::Part(1.0)).into(), Relaxed);
        match result {
            Ok(failure) => Some(Ok((design.clone(), failure))),
            Err(Miss::Trouble(error)) => Some(Err(error)),
            Err(_) => None,
        }
    }

    /// The part of the limits at which sizes are small.
    fn least_part(&self) -> f64 {
        self.drawer.measure().map_or(1.0, |(_, limit)| (8.0 / limit as f64).min(0.25))
    }

    /// Tries ever larger inputs for as long as the reference answers them quickly.
    fn climb(&mut self, plain: &Design, most: u64) -> Option<Result<(Design, Failure)>> {
        let count = RUNGS.min(most / 2);
        let rungs = (0..count)
            .rev()
            .map(|rung| self.least_part().powf(rung as f64 / (count as f64 - 1.0).max(1.0)));
        for part in rungs.filter(|_| self.tester.jury.can_answer()).collect_vec() {
            let design = plain.at(Scale::Part(part));
            let (result, time) = self.test(&design, true);
            let is_unusable = matches!(result, Err(Miss::Unusable(_)));
            self.answered = time.map(|_| part).or(self.answered);
            if let Some(end) = self.note(&design, result) {
                return Some(end);
            }
            if time.map_or(!is_unusable, |time| time > PATIENCE / 4)
                || self.tester.engine.cancel().is_requested()
            {
                break;
            }
        }
        None
    }

    /// Each extreme at the limits. The later ones are followed by something smaller that the reference can answer.
    fn designs(&self) -> impl Iterator<Item = (Design, bool)> {
        let (seed, least) = (self.tester.request.seed, self.least_part());
        self.drawer.extremes(seed).enumerate().flat_map(move |(place, design)| {
            let mut random = Random::new(seed, !(place as u64));
            let smaller = self.answered.into_iter().flat_map(|top| {
                let part = top * (least / top).min(1.0).powf(random.below(100) as f64 / 100.0);
                let size = self
                    .drawer
                    .measure()
                    .map_or(0.0, |(_, limit)| limit as f64 * part)
                    .clamp(25.0, 300.0);
                let at_the_top = (top < 1.0).then(|| design.at(Scale::Part(top)));
                [design.at(Scale::Part(part)), self.drawer.small(&mut random, size as u32)]
                    .into_iter()
                    .chain(at_the_top)
            });
            let smaller =
                smaller.filter(|_| place >= FIRST_EXTREMES).map(|own| (own, true)).collect_vec();
            [(design, self.answered == Some(1.0))].into_iter().chain(smaller)
        })
    }

    /// The same design at nearly the smallest size at which it fails in the same way.
    fn bisect(&mut self, design: &Design, mut failure: Failure) -> Failure {
        let Scale::Part(mut high) = design.scale else { return failure };
        let mut low = self.least_part() / 8.0;
        self.tester.insist_on(&failure);
        for _ in 0..BISECTIONS {
            let middle = (low * high).sqrt();
            match self
                .drawer
                .draw(&design.at(Scale::Part(middle)))
                .map(|input| self.tester.test(input))
            {
                Ok(Ok(smaller)) => (failure, high) = (smaller, middle),
                _ => low = middle,
            }
        }
        failure
    }

    fn reach(&self, plain: &Design) -> Reach {
        let sizes = |part: f64| {
            let input = self.drawer.draw(&plain.at(Scale::Part(part))).ok()?;
            Some(self.drawer.shape().portrait(&input)?.sizes.join(", "))
        };
        match (self.at_the_limits.load(Relaxed), self.unusable.lock().take()) {
            (0, cause) => {
                let cause = cause.map(|cause| format!("{cause:#}"));
                cause.iter().flat_map(|cause| cause.lines().next()).for_each(|cause| {
                    self.tester
                        .engine
                        .warn(&format!("no input at the limits could be used. The first: {cause}"));
                });
                Reach::Missed
            }
            (inputs, _) => {
                let short = (self.tester.jury.can_answer() && self.answered < Some(1.0))
                    .then_some(self.answered);
                let compared_up_to =
                    short.map(|part| part.and_then(sizes).unwrap_or("small inputs".into()));
                Reach::Limits { inputs, sizes: sizes(1.0).unwrap_or_default(), compared_up_to }
            }
        }
    }

    pub(super) fn search(mut self, most: u64, time: Duration) -> Result<Probed> {
        let (engine, deadline) = (self.tester.engine, Instant::now() + time);
        let _activity = engine.begin("trying the limits", None);
        let Some(plain) = self.drawer.extremes(self.tester.request.seed).next() else {
            return Ok(Probed { end: Ok(Reach::Missed), tried: 0 });
        };
        let mut end = self.climb(&plain, most);
        if end.is_none() {
            let left = most.saturating_sub(self.tried.load(Relaxed)).min(MOST_INPUTS);
            let designs = self.designs().take(left as usize).collect_vec();
            // However long the reference took, the limits themselves get their turn.
            let (deadline, before) =
                (deadline.max(Instant::now() + time / 2), self.tried.load(Relaxed));
            let attempt = |index: u64| {
                let (design, asks) = &designs[index as usize];
                self.note(design, self.test(design, *asks).0)
            };
            let (found, tried) =
                engine.first_hit(0..designs.len() as u64, MOST_WORKERS, deadline, attempt);
            // Other workers may have gone beyond the failure.
            self.tried.fetch_min(before + tried, Relaxed);
            end = found;
        }
        engine.cancel().check()?;
        let tried = self.tried.load(Relaxed);
        let Some((design, failure)) = end.transpose()? else {
            return Ok(Probed { end: Ok(self.reach(&plain)), tried });
        };
        self.tester.is_reference_slow = self.answered < Some(1.0);
        let failure = if failure.result.verdict == Verdict::Tle {
            failure
        } else {
            self.bisect(&design, failure)
        };
        Ok(Probed { end: Err(failure), tried })
    }
}
