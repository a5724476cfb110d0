//! Tries the inputs of a pool on the programs that pass today's cases.
//!
//! An input that breaks one, or reaches something new, is settled at once: it is tried on all. So
//! whatever has been found can be saved at any time, without another run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use anyhow::{Error, Result};
use itertools::Itertools;

use super::clock::Phase;
use super::examiner::{Candidate, Examiner, Mark, Standing};
use super::programs::{Contender, Role};
use crate::engine::{Engine, Event};
use crate::model::{CaseResult, Verdict, text};
use crate::problem::TimeLimit;

/// Every program gets so many inputs before any gets more, at first and at most.
const TURNS: Range<usize> = 4..64;
/// After so many inputs with a mark that could not be used, no more are tried.
const MOST_SETBACKS: usize = 3;
/// A program that takes long to start gets one in so many of the small inputs.
const STEP_OF_SLOW_STARTS: usize = 8;

pub(super) struct Hunt<'a> {
    pub engine: &'a Engine,
    pub examiner: &'a Examiner<'a>,
    pub pool: Vec<Candidate>,
    pub contenders: Vec<Contender>,
    /// Its place among them, if it is an accepted program.
    pub reference: Option<usize>,
    /// By today's cases.
    pub reached: BTreeSet<Mark>,
    /// How many inputs were invalid, and why the first was.
    pub invalid: (usize, Option<Error>),
    /// How many the reference was too slow for.
    pub unanswered: usize,
    /// The user says that its answers are right, whatever other programs print.
    pub trusts_reference: bool,
    /// The places of the inputs that need no more shrinking.
    pub shrunk: BTreeSet<usize>,
}

impl Hunt<'_> {
    /// The inputs that it is known to fail and that stand so, by their places.
    pub(super) fn failures<'h>(
        &'h self,
        own: &'h Contender,
        standing: &'h Standing,
    ) -> impl Iterator<Item = usize> {
        own.failures.keys().copied().filter(move |&place| self.pool[place].standing == *standing)
    }

    /// The shortest input that shows it to be wrong. One that can become a case comes first.
    pub(super) fn evidence(&self, own: &Contender) -> Option<usize> {
        let shortest = |standing| {
            self.failures(own, standing).min_by_key(|&place| self.pool[place].input.len())
        };
        shortest(&Standing::Agreed)
            .or_else(|| shortest(&Standing::Vetoed).filter(|_| !own.is_mutant()))
    }

    fn is_caught(&self, own: &Contender) -> bool {
        let standing = if own.is_accepted() { Standing::Vetoed } else { Standing::Agreed };
        self.failures(own, &standing).next().is_some()
    }

    /// A failure counts only if it comes twice, since an unset variable may give anything.
    pub(super) fn failure_of(&self, own: &Contender, input: &Candidate) -> Option<CaseResult> {
        let fails = || {
            Some(self.examiner.judge(&own.runner, input))
                .filter(|result| result.verdict.blames_submission())
        };
        fails().filter(|first| match first.verdict {
            Verdict::Tle => !input.raises_limit,
            _ => fails().is_some(),
        })
    }

    /// Who may not have the input become a case, or why its answer is in doubt.
    fn standing(&self, place: usize) -> Standing {
        let voters =
            self.contenders.iter().filter(|own| matches!(own.role, Role::Accepted | Role::Entry));
        let disagrees = |own: &&Contender| {
            own.failures
                .get(&place)
                .is_some_and(|result| matches!(result.verdict, Verdict::Wa | Verdict::Rte))
        };
        let others = voters.clone().count() - usize::from(self.reference.is_some());
        match voters.clone().filter(disagrees).count() {
            against if 2 * against > others + 1 && !self.trusts_reference => {
                Standing::Suspect(format!(
                    "{against} of {} disagree with the reference",
                    text::count(others, "other program")
                ))
            }
            _ if voters
                .filter(|own| own.is_accepted())
                .any(|own| own.failures.contains_key(&place)) =>
            {
                Standing::Vetoed
            }
            _ => Standing::Agreed,
        }
    }

    /// Tries an input on every program but the mutants.
    pub(super) fn settle(&mut self, place: usize) -> Result<()> {
        let input = &self.pool[place];
        if input.standing != Standing::Untried {
            return Ok(());
        }
        let is_due = |own: &Contender| {
            !own.is_mutant() && (own.is_accepted() || !own.tried.contains(&place))
        };
        let due = self.contenders.iter().positions(is_due).collect_vec();
        let results = self.engine.each(&due, |&at| {
            let own = &self.contenders[at];
            match own
                .failures
                .get(&place)
                .cloned()
                .unwrap_or_else(|| self.examiner.judge(&own.runner, input))
            {
                result if result.verdict == Verdict::Tle || !result.verdict.blames_submission() => {
                    Some(result)
                }
                _ => self.failure_of(own, input),
            }
        })?;
        let doubt = self.examiner.doubt_of_answer(input);
        self.engine.cancel().check()?;
        let mut slowest = Duration::ZERO;
        for (at, result) in due.into_iter().zip(results) {
            let own = &mut self.contenders[at];
            own.tried.insert(place);
            slowest = result
                .iter()
                .filter(|_| own.is_accepted())
                .fold(slowest, |most, own| most.max(own.usage.cpu));
            own.failures.extend(
                result.filter(|own| own.verdict.blames_submission()).map(|own| (place, own)),
            );
        }
        let prepared = self.examiner.tester.prepared;
        if let TimeLimit::Derived { multiplier, .. } = prepared.referee.spec.time_limit
            && slowest.mul_f64(multiplier) > prepared.limits.time
        {
            self.pool[place].raises_limit = true;
            for own in self.contenders.iter_mut().filter(|own| !own.is_accepted()) {
                own.failures.retain(|at, result| *at != place || result.verdict != Verdict::Tle);
            }
        }
        self.pool[place].standing = doubt.map_or_else(|| self.standing(place), Standing::Suspect);
        Ok(())
    }

    /// The marks that neither a case nor a settled input has, as far as they are still worth a try.
    pub(super) fn lacks(&self) -> impl Fn(&Mark) -> bool {
        let mut setbacks = BTreeMap::<&Mark, usize>::new();
        for own in self.pool.iter().filter(|own| own.standing != Standing::Untried) {
            let weight = if own.standing == Standing::Agreed { MOST_SETBACKS } else { 1 };
            own.marks.iter().for_each(|mark| *setbacks.entry(mark).or_default() += weight);
        }
        move |mark| {
            !self.reached.contains(mark)
                && setbacks.get(mark).is_none_or(|count| *count < MOST_SETBACKS)
        }
    }

    /// Settles inputs that reach something new, the richest first.
    pub(super) fn settle_marks(&mut self, phase: &Phase) -> Result<()> {
        loop {
            let lacks = self.lacks();
            let untried =
                self.pool.iter().enumerate().filter(|(_, own)| own.standing == Standing::Untried);
            let gains = untried.map(|(place, own)| {
                (own.marks.iter().filter(|mark| lacks(mark)).count(), own.input.len(), place)
            });
            let best = gains
                .filter(|(gain, ..)| *gain > 0)
                .min_by_key(|&(gain, size, _)| (usize::MAX - gain, size));
            drop(lacks);
            match best {
                Some((.., place)) if !phase.is_over() => self.settle(place)?,
                _ => return Ok(()),
            }
        }
    }

    /// Tries each of `who` on those of `places` that are new to it. Returns the inputs that some failed.
    pub(super) fn try_on(
        &mut self,
        who: &[usize],
        places: &[usize],
        stops: bool,
        phase: &Phase,
    ) -> Result<BTreeSet<usize>> {
        let results = self.engine.each(who, |&at| {
            let (own, mut results) = (&self.contenders[at], Vec::new());
            let step = if own.starts_slowly() && !matches!(own.role, Role::Entry) {
                STEP_OF_SLOW_STARTS
            } else {
                1
            };
            let is_due = |&&place: &&usize| {
                let input = &self.pool[place];
                let is_its_turn =
                    place % step == 0 || input.standing == Standing::Agreed || !input.is_cheap();
                input.may_be_agreed() && is_its_turn && !own.tried.contains(&place)
            };
            for &place in places.iter().filter(is_due).take_while(|_| !phase.is_over()) {
                let failure = self.failure_of(own, &self.pool[place]);
                let is_last =
                    failure.as_ref().is_some_and(|own| stops || own.verdict == Verdict::Tle);
                results.push((place, failure));
                if is_last {
                    break;
                }
            }
            results
        })?;
        let mut failed = BTreeSet::new();
        for (&at, results) in who.iter().zip(results) {
            for (place, failure) in results {
                let own = &mut self.contenders[at];
                own.tried.insert(place);
                failed.extend(failure.is_some().then_some(place));
                own.failures.extend(failure.map(|result| (place, result)));
            }
        }
        Ok(failed)
    }

    /// Looks for an input that breaks each program for which `is_wanted` holds.
    pub(super) fn chase(
        &mut self,
        activity: &str,
        is_wanted: fn(&Contender) -> bool,
        phase: &Phase,
    ) -> Result<()> {
        let engine = self.engine;
        // What is settled already costs nothing more, and gives fewer cases.
        let order = (0..self.pool.len()).sorted_by_key(|&place| {
            (!self.pool[place].is_cheap(), self.pool[place].standing != Standing::Agreed)
        });
        let order = order.collect_vec();
        let (_activity, mut rest) = (engine.begin(activity, Some(order.len())), &order[..]);
        while let Some(&first) = rest.first() {
            let length = if self.pool[first].is_cheap() {
                (order.len() - rest.len()).clamp(TURNS.start, TURNS.end)
            } else {
                1
            };
            let cheap = rest.iter().take(length).take_while(|&&place| self.pool[place].is_cheap());
            let (turn, later) = rest.split_at(cheap.count().max(1));
            let who = self
                .contenders
                .iter()
                .positions(|own| is_wanted(own) && !self.is_caught(own))
                .collect_vec();
            if who.is_empty() || phase.is_over() {
                break;
            }
            let failed = self.try_on(&who, turn, true, phase)?;
            if failed.is_empty() {
                turn.iter().for_each(|_| engine.tell(Event::Stepped));
                rest = later;
            }
            failed.into_iter().try_for_each(|place| self.settle(place))?;
        }
        Ok(())
    }
}
