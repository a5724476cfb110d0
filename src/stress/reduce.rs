//! Takes steps towards a simpler input, and keeps each one that fails the same way.
//!
//! Each pass takes the first step that works, whichever worker finishes first, so the result does
//! not depend on the number of jobs.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::lab::{Kind, Lab, Miss};
use super::oracle::PATIENCE;
use super::search::size_of_input;
use super::{Failure, Finding, Reduction};
use crate::execute::Runner;
use crate::files::Saving;
use crate::model::Verdict;
use crate::shape::{Effort, Method, SMALL_SIZE, Shape, simplicity};
use crate::solvers::Random;

/// A person takes in an input of this size at sight. Only for a larger one are the dearer ways tried.
pub(super) const READABLE: usize = 200;
/// For a larger one, a validator is asked whether the shape's facts are needed.
const TINY: usize = 24;
/// After each effort that leaves the input large.
const GENERATED_INPUTS: u64 = 200;

pub(super) struct Reducer<'a> {
    pub lab: Lab<'a>,
    pub best: Failure,
    kind: Kind,
    first_size: usize,
    deadline: Instant,
    /// Some step was not tried.
    is_cut_short: bool,
    is_replaced: bool,
    misses: Mutex<HashSet<blake3::Hash>>,
    /// The first thing that went wrong. Once there is a failure, trouble must not lose it.
    trouble: OnceLock<String>,
    /// An interrupt must leave time to show the best so far.
    _saving: Saving,
}

impl<'a> Reducer<'a> {
    pub(super) fn new(lab: Lab<'a>, first: Failure, time: Duration) -> Self {
        Self {
            lab,
            kind: Kind::of(&first.result),
            first_size: first.input.len(),
            best: first,
            deadline: Instant::now() + time,
            is_cut_short: false,
            is_replaced: false,
            misses: Mutex::default(),
            trouble: OnceLock::new(),
            _saving: Saving::begin(),
        }
    }

    pub(super) fn note_trouble(&self, error: &anyhow::Error) {
        if !self.lab.engine.cancel().is_requested() {
            self.trouble.get_or_init(|| format!("{error:#}"));
        }
    }

    /// A guess may well be invalid. What `is_vouched_for` is not, unless something is amiss.
    pub(super) fn try_input(&self, input: Vec<u8>, is_vouched_for: bool) -> Option<Failure> {
        let (hash, misses) =
            (blake3::hash(&input), || self.misses.lock().unwrap_or_else(PoisonError::into_inner));
        let breaks_a_character =
            str::from_utf8(&input).is_err() && str::from_utf8(&self.best.input).is_ok();
        if breaks_a_character || misses().contains(&hash) {
            return None;
        }
        match self.lab.attempt(input, Some(&self.kind)) {
            Ok(failure) => return Some(failure),
            Err(Miss::Trouble(error) | Miss::Invalid(error) | Miss::Unanswered(error))
                if is_vouched_for =>
            {
                self.note_trouble(&error)
            }
            Err(Miss::Trouble(error) | Miss::Invalid(error) | Miss::Unanswered(error)) => {
                log::debug!("not taken: {error:#}")
            }
            Err(Miss::Passed) => {}
        }
        misses().insert(hash);
        None
    }

    pub(super) fn try_if_simpler(&self, input: Vec<u8>, is_vouched_for: bool) -> Option<Failure> {
        let is_simpler = input.len() < self.best.input.len()
            || simplicity(&input) < simplicity(&self.best.input);
        is_simpler.then(|| self.try_input(input, is_vouched_for))?
    }

    /// Keeps the first failure that `attempt` finds for an index below `count`, and returns its index.
    pub(super) fn take_first(
        &mut self,
        count: usize,
        attempt: impl Fn(&Self, usize) -> Option<Failure> + Sync,
    ) -> Result<Option<usize>> {
        let search = self
            .lab
            .engine
            .first_hit(count as u64, self.deadline, |index| Ok(attempt(self, index as usize)))?;
        let Some(failure) = search.hit else {
            self.is_cut_short |= search.tried < count as u64;
            return Ok(None);
        };
        self.best = failure;
        Ok(Some(search.tried as usize - 1))
    }

    pub(super) fn is_over(&mut self) -> bool {
        self.is_cut_short |=
            Instant::now() >= self.deadline || self.lab.engine.cancel().is_requested();
        self.is_cut_short
    }

    /// Each round goes on from where the last one succeeded and wraps around, so that hopeless steps
    /// are not tried again and again.
    pub(super) fn take_built_in_steps(&mut self) -> Result<()> {
        let Some(inputs) = &self.lab.referee.spec.inputs else { return Ok(()) };
        let mut start = 0;
        loop {
            let steps =
                inputs.parse(&self.best.input).map(|parsed| parsed.simpler()).unwrap_or_default();
            let (place, size) =
                (|offset: usize| (start + offset) % steps.len(), self.best.input.len());
            let attempt = |this: &Self, offset| {
                this.try_input(steps[place(offset)].clone().into_bytes(), true)
            };
            let Some(offset) = self.take_first(steps.len(), attempt)? else { return Ok(()) };
            // A shorter input has other steps altogether.
            start = if self.best.input.len() < size { 0 } else { place(offset) };
        }
    }

    /// An input that sends a program into a loop must not cost a whole time limit.
    fn hurry(&mut self, submission_limit: Duration) {
        let ample = |time: Duration| 4 * time + Duration::from_millis(400);
        self.lab.limit_submission(ample(self.best.result.usage.cpu).min(submission_limit));
        let is_answered = self.best.answer.is_some() && !self.lab.is_reference_slow;
        self.lab.limit_reference(if is_answered { ample(self.best.answer_time) } else { PATIENCE });
    }

    /// Returns whether `method` has such a pass. After a step, it goes on from the same place.
    fn take_pass(&mut self, method: Method, pass: usize, effort: Effort) -> Result<bool> {
        let mut start = 0;
        while !self.is_over() {
            let (Some(draft), size) = (method.draft(&self.best.input), self.best.input.len())
            else {
                break;
            };
            let Some(steps) = draft.steps(pass, effort) else { break };
            let steps = steps.get(start..).unwrap_or_default();
            let attempt = |this: &Self, index: usize| this.try_if_simpler(steps[index]()?, false);
            let Some(index) = self.take_first(steps.len(), attempt)? else { return Ok(true) };
            log::debug!(
                "pass {pass}, step {}: {size} to {} bytes",
                start + index,
                self.best.input.len()
            );
            start = if self.best.input.len() * 3 <= size * 2 { 0 } else { start + index };
        }
        Ok(false)
    }

    /// Ends early once the input has halved, since coarse steps may work again.
    fn take_round(&mut self, method: Method, effort: Effort) -> Result<()> {
        let (size, mut pass) = (self.best.input.len(), 0);
        while self.take_pass(method, pass, effort)?
            && (effort == Effort::ALL[0] || self.best.input.len() * 2 > size)
        {
            pass += 1;
        }
        Ok(())
    }

    /// The same mistake often shows in a small input that no step from a large one leads to.
    fn try_generated(&mut self, shape: &Shape, seed: u64, batch: u64) -> Result<()> {
        let attempt = |this: &Self, index: usize| {
            let index = batch * GENERATED_INPUTS + index as u64;
            let input = shape
                .generate(&mut Random::new(seed, index), size_of_input(seed, index, SMALL_SIZE))
                .ok()?;
            (input.len() * 2 <= this.best.input.len()).then(|| this.try_input(input, false))?
        };
        self.is_replaced |= self.take_first(GENERATED_INPUTS as usize, attempt)?.is_some();
        Ok(())
    }

    /// By the shape. With a validator, also by looser ones, and by lines and tokens.
    pub(super) fn take_structural_steps(&mut self, shape: Option<&Shape>, seed: u64) -> Result<()> {
        let (is_guess, has_validator) =
            (self.lab.referee.spec.shape.is_none(), !self.lab.jury.validators.is_empty());
        let looser =
            shape.filter(|_| is_guess && has_validator).map(Shape::loosened).unwrap_or_default();
        let mut methods: Vec<_> = looser.iter().map(|shape| (Method::Shape(shape), TINY)).collect();
        methods.extend(
            (has_validator && is_guess)
                .then_some((Method::LinesAndTokens, shape.map_or(0, |_| READABLE))),
        );
        let limit = if let Runner::Program(limited) = &self.lab.runner {
            limited.limits.time
        } else {
            PATIENCE
        };
        let (mut level, mut batches) = (0, 0..);
        while level < Effort::ALL.len() && !self.is_over() {
            let before = self.best.input.clone();
            let has_gained = |this: &Self| this.best.input.len() * 10 < before.len() * 9;
            self.hurry(limit);
            if let Some(shape) = shape {
                self.take_round(Method::Shape(shape), Effort::ALL[level])?;
                if self.best.input.len() > READABLE && !has_gained(self) {
                    self.lab.limit_reference(PATIENCE);
                    self.try_generated(shape, seed, batches.next().unwrap_or(0))?;
                    self.hurry(limit);
                }
            }
            for &(method, least_size) in &methods {
                if self.best.input.len() > least_size && !has_gained(self) {
                    self.take_round(method, Effort::ALL[level])?;
                }
            }
            let is_last = level + 1 == Effort::ALL.len();
            level = match self.best.input.len() * 2 <= before.len() {
                true => 0,
                false if has_gained(self) || is_last && self.best.input != before => level,
                false => level + 1,
            };
        }
        Ok(())
    }

    pub(super) fn finish(mut self, inferred_shape: Option<&Shape>) -> Finding {
        let engine = self.lab.engine;
        if let Some(trouble) = self.trouble.get() {
            engine.warn(&format!(
                "some smaller inputs could not be tried: {}",
                trouble.replace('\n', " | ")
            ));
        }
        let is_smaller = self.best.input.len() < self.first_size;
        if is_smaller && self.best.result.verdict != Verdict::Tle && !engine.cancel().is_requested()
        {
            let again = self.lab.attempt(self.best.input.clone(), Some(&self.kind));
            if matches!(again, Err(Miss::Passed)) && !engine.cancel().is_requested() {
                engine.warn("it does not fail on this input every time: look for a variable without a value, or for chance");
            }
        }
        let reduction = match self.best.result.verdict {
            _ if self.is_cut_short => Reduction::CutShort,
            Verdict::Tle if self.lab.referee.spec.inputs.is_none() => Reduction::DoesNotApply,
            _ if self.is_replaced => Reduction::Replaced,
            _ => Reduction::Finished,
        };
        Finding {
            is_partly_validated: !self.lab.is_validated() && !self.lab.jury.validators.is_empty(),
            first_size: self.first_size,
            reduction,
            inferred_shape: inferred_shape.map(Shape::to_string),
            chosen_reference: self.lab.chosen_reference.take(),
            failure: self.best,
        }
    }
}
