//! Searches generated inputs for one that a submission fails, and makes it as small as it can.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::execute::{Data, Referee, Runner, Trial};
use crate::model::{CaseResult, Verdict};
use crate::run::{Engine, Event, Jury};
use crate::solvers::{FULL_SIZE, Random};

/// Without a shrinker, this many further inputs are tried in the hope of a smaller failure.
const SECOND_LOOK: u64 = 300;

pub(crate) struct Failure {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    pub result: CaseResult,
}

pub(crate) struct Finding {
    pub failure: Failure,
    /// The size of the first failing input.
    pub first_size: usize,
    /// Whether time ran out, or an interrupt came, while it was being made smaller.
    pub is_cut_short: bool,
}

pub(crate) struct Stress<'a> {
    pub engine: &'a Engine,
    pub referee: &'a Referee<'a>,
    pub jury: &'a Jury<'a>,
    pub runner: &'a Runner,
    /// The first thing that went wrong while a smaller failure was sought.
    pub trouble: OnceLock<String>,
    pub seed: u64,
    pub max_inputs: u64,
    pub max_time: Duration,
    pub shrink_time: Duration,
}

/// The largest size grows with the index. Most inputs stay small, where mistakes show soonest.
fn size_of_input(seed: u64, index: u64) -> u32 {
    let mut random = Random::new(!seed, index);
    let ceiling = (1 + index / 4).min(FULL_SIZE.into()) as usize;
    let size = match random.below(16) {
        0 => ceiling,
        1..4 => 1 + random.below(ceiling),
        _ => ceiling.min(2 + random.below(4) + random.below(2) * random.below(8)),
    };
    size as u32
}

impl Stress<'_> {
    fn attempt(&self, input: Vec<u8>) -> Result<Option<Failure>> {
        self.engine.tell(Event::Stepped);
        let needs_answer = self.jury.needs_answers();
        let answer = needs_answer.then(|| self.jury.answer(Data::Generated(&input))).transpose()?;
        let trial = Trial::generated(self.referee.spec, &input, answer.as_deref());
        let result = self.engine.judge_trial(self.referee, self.runner, &trial);
        match result.verdict {
            Verdict::Ac => return Ok(None),
            verdict if verdict.blames_submission() => {}
            _ => bail!("{}", result.message.unwrap_or_default()),
        }
        self.jury.validate(&input, None)?;
        Ok(Some(Failure { input, answer, result }))
    }

    fn generated(&self, index: u64) -> Result<Vec<u8>> {
        self.jury.input(self.seed, index, size_of_input(self.seed, index), &[])
    }

    fn place(&self, index: u64) -> String {
        match self.jury.has_generator_program() {
            true => format!("on the input of generator seed {}", self.seed.wrapping_add(index)),
            false => format!("on input {} of seed {}", index + 1, self.seed),
        }
    }

    /// How many inputs were tried, and what was found.
    pub(crate) fn run(self) -> Result<(u64, Option<Finding>)> {
        self.jury.check_is_complete()?;
        let _activity = self.engine.begin("trying inputs", None);
        let deadline = Instant::now() + self.max_time;
        let search = self.engine.first_hit(self.max_inputs, deadline, |index| {
            self.attempt(self.generated(index)?).with_context(|| self.place(index))
        })?;
        let Some(failure) = search.hit else { return Ok((search.tried, None)) };
        let first_size = failure.input.len();
        let (failure, is_cut_short) = match self.simpler(&failure.input) {
            Some(_) => self.shrink(failure)?,
            None => self.look_further(failure, search.tried, deadline)?,
        };
        if let Some(trouble) = self.trouble.get() {
            self.engine.warn(&format!(
                "some smaller inputs could not be tried: {}",
                trouble.replace('\n', " | ")
            ));
        }
        Ok((search.tried, Some(Finding { failure, first_size, is_cut_short })))
    }

    /// Once there is a finding, trouble with another input must not lose it.
    fn unless_trouble(&self, attempt: Result<Option<Failure>>) -> Option<Failure> {
        attempt.unwrap_or_else(|error| {
            if !self.engine.cancel().is_requested() {
                self.trouble.get_or_init(|| format!("{error:#}"));
            }
            None
        })
    }

    fn simpler(&self, input: &[u8]) -> Option<Vec<String>> {
        Some(self.referee.spec.inputs.as_ref()?.parse(input).ok()?.simpler())
    }

    /// Takes steps until none keeps the verdict. Each round goes on from where the last one
    /// succeeded and wraps around, so that hopeless steps are not tried again and again.
    fn shrink(&self, mut failure: Failure) -> Result<(Failure, bool)> {
        let deadline = Instant::now() + self.shrink_time;
        let mut start = 0;
        loop {
            let steps = self.simpler(&failure.input).unwrap_or_default();
            let place = |offset: u64| (start + offset as usize) % steps.len();
            let search = self.engine.first_hit(steps.len() as u64, deadline, |offset| {
                let found =
                    self.unless_trouble(self.attempt(steps[place(offset)].clone().into_bytes()));
                Ok(found.filter(|found| found.result.verdict == failure.result.verdict))
            })?;
            let Some(smaller) = search.hit else {
                return Ok((failure, search.tried < steps.len() as u64));
            };
            // A shorter input has other steps altogether.
            start =
                if smaller.input.len() < failure.input.len() { 0 } else { place(search.tried - 1) };
            failure = smaller;
        }
    }

    fn look_further(
        &self,
        mut failure: Failure,
        mut next: u64,
        deadline: Instant,
    ) -> Result<(Failure, bool)> {
        let end = (next + SECOND_LOOK).min(self.max_inputs);
        loop {
            let search = self.engine.first_hit(end - next, deadline, |offset| {
                let attempt = self.generated(next + offset).and_then(|input| {
                    if input.len() < failure.input.len() { self.attempt(input) } else { Ok(None) }
                });
                Ok(self.unless_trouble(attempt.with_context(|| self.place(next + offset))))
            })?;
            next += search.tried;
            let Some(smaller) = search.hit else { return Ok((failure, next < end)) };
            failure = smaller;
        }
    }
}
