//! Settles what tells a right answer from a wrong one: a reference, a solver, an accepted example, or
//! the checker alone. Each must first agree with the problem's own cases.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::input_tester::{PATIENCE, Tester};
use super::shapes::size_of;
use super::{Failure, ReferenceFault};
use crate::engine::{Assignment, SourceCode, Submission, Suspect};
use crate::execute::{Data, LimitedProgram, Runner, Trial};
use crate::files;
use crate::model::{Bytes, CaseResult, Family, Limits, Verdict, text};
use crate::problem::{Case, Example, Problem};

/// So many of the smallest cases try a reference.
const TRIED_CASES: usize = 3;
const SMALL_CASE: Bytes = Bytes::kib(64);
/// A checker is tried without answers on this many cases, of up to this size.
const CHECKED_CASES: usize = 60;
const CHECKED_SIZE: Bytes = Bytes::mib(1);

pub(super) const NO_ORACLE: &str = "nothing gives the right answers: give --reference SOURCE, \
    or put a right program in the problem's submissions/accepted";

/// Times that noise could exchange count as equal, so that a choice by them is repeatable.
pub(super) fn slowness(time: Duration) -> u32 {
    (time.as_millis() / 50 + 1).ilog2()
}

/// The accepted examples, apart from `others`.
pub(super) fn accepted<'a>(problem: &'a Problem, others: &[&PathBuf]) -> Vec<&'a Example> {
    let is_other = |example: &Example| {
        others.iter().any(|other| files::real_path(other) == files::real_path(&example.path))
    };
    let examples = problem.spec.examples().unwrap_or_default().iter();
    examples
        .filter(|example| example.must_pass() && example.skipped.is_none() && !is_other(example))
        .collect()
}

impl Tester<'_> {
    fn small_cases(&self, most: usize, largest: Bytes) -> Vec<Case> {
        let cases = self.request.smallest_cases().iter();
        let small = cases.take_while(|case| size_of(case) <= Some(largest.0));
        let can_be_judged =
            |case: &&Case| case.answer.is_some() || !self.referee.spec.needs_answers();
        small.filter(can_be_judged).take(most).cloned().collect()
    }

    /// A wrong answer is an error. A brute force may refuse a case or be too slow for it, and then this
    /// is false.
    pub(super) fn check_reference(&self, case: &Case) -> Result<bool> {
        let Some(reference) = &self.jury.reference else { return Ok(true) };
        let runner = Runner::Program(self.with_time(reference, PATIENCE).into());
        let result = self.judge_case(&runner, case);
        ensure!(
            result.verdict != Verdict::Wa || self.request.brief.lacks_checker,
            "the reference {} gets WA on {}: {}",
            text::path(&reference.program.path),
            case.name,
            result.message.unwrap_or_default()
        );
        Ok(result.verdict == Verdict::Ac)
    }

    /// Reruns the reference in its checked build, if it gave the failure's answer.
    pub(super) fn fault_of_reference(&self, failure: &Failure) -> Result<Option<ReferenceFault>> {
        let (Some(reference), Some(_)) = (&self.jury.reference, &failure.answer) else {
            return Ok(None);
        };
        let (spec, path) = (self.referee.spec, &reference.program.path);
        let mut examples = spec.examples().unwrap_or_default().iter();
        let submission = match examples.find(|example| example.path == *path) {
            Some(example) if self.chosen_reference.is_some() => Submission::of_example(example),
            _ => Submission::Source(SourceCode { path: path.clone(), ..SourceCode::default() }),
        };
        let time = spec.helper_limits.time.max(spec.limits.time);
        let suspect = Suspect {
            referee: self.referee,
            submission: &submission,
            trial: self.trial(&failure.input, failure.answer.as_deref()),
            // It ended cleanly, and its answer is what is in doubt.
            verdict: Verdict::Wa,
            limits: Limits { time, ..reference.limits },
        };
        let diagnosis = self.engine.diagnose(&[suspect])?.remove(0);
        let is_at_fault = diagnosis.cause().is_some() && !diagnosis.is_right_despite_unset;
        let (reference, input) = (path.clone(), failure.input.clone());
        Ok(is_at_fault.then_some(ReferenceFault { reference, input, diagnosis }))
    }

    /// The CPU time of `runner` on `cases`, if it passes them.
    fn time_on(&self, runner: &Runner, cases: &[Case]) -> Option<Duration> {
        let results = cases.iter().map(|case| self.judge_case(runner, case));
        results.map(|result| (result.verdict == Verdict::Ac).then_some(result.usage.cpu)).sum()
    }

    fn judge_case(&self, runner: &Runner, case: &Case) -> CaseResult {
        self.referee.judge(runner, &Trial::of(self.referee.spec, case))
    }

    /// Those of `examples` that pass the small cases, with their times, the quickest first.
    fn ranked(&self, examples: &[&Example]) -> Result<Vec<(Duration, Runner)>> {
        let Self { engine, prepared, .. } = self;
        let cases = self.small_cases(TRIED_CASES, SMALL_CASE);
        let time = self.referee.spec.helper_limits.time.max(prepared.limits.time);
        let submissions: Vec<_> = examples.iter().copied().map(Submission::of_example).collect();
        let assignments: Vec<_> =
            submissions.iter().map(|one| Assignment::new(prepared, one, &[]).timed(time)).collect();
        let runners: Vec<_> = engine.runners(&assignments)?.into_iter().flatten().collect();
        let times =
            engine.map("choosing a reference", &runners, |own| self.time_on(own, &cases))?;
        let timed = times.into_iter().zip(runners);
        let mut passing: Vec<_> = timed.filter_map(|(time, own)| Some((time?, own))).collect();
        passing.sort_by_key(|(time, _)| slowness(*time));
        Ok(passing)
    }

    /// Up to `wanted` accepted examples that pass `failing` too. Building all of them would take longer
    /// than shrinking, so C and C++ go first, two at a time, until none could be noticeably quicker.
    fn quickest(&self, wanted: usize, failing: &[Case]) -> Result<Vec<LimitedProgram>> {
        let (request, languages) = (self.request, self.engine.languages()?);
        let own =
            if let Submission::Source(code) = request.submission { Some(&code.path) } else { None };
        let taken = Vec::from_iter(own.into_iter().chain(&self.referee.spec.reference));
        let is_native = |example: &&Example| {
            let family = languages.of(&example.path).map(|language| language.family);
            matches!(family, Some(Family::C | Family::Cpp))
        };
        let examples = accepted(request.problem, &taken);
        let (native, others): (Vec<_>, Vec<_>) = examples.into_iter().partition(is_native);
        let with_failing = |(time, runner): (Duration, Runner)| {
            Some((slowness(time + self.time_on(&runner, failing)?), runner))
        };
        let mut chosen = Vec::new();
        for pair in native.chunks(2) {
            if chosen.iter().filter(|(slowness, _)| *slowness == 0).count() < wanted {
                chosen.extend(self.ranked(pair)?.into_iter().filter_map(with_failing));
            }
        }
        if chosen.len() < wanted {
            let passing = self.ranked(&others)?.into_iter();
            chosen.extend(passing.filter_map(with_failing).take(wanted - chosen.len()));
        }
        chosen.sort_by_key(|(slowness, _)| *slowness);
        let programs = chosen.into_iter().filter_map(|(_, runner)| match runner {
            Runner::Program(limited) => Some(*limited),
            _ => None,
        });
        Ok(programs.take(wanted).collect())
    }

    /// Whether the checker rules the same with and without an answer. It must accept each case's
    /// answer as the output. One that only compares would then accept anything, so it also gets an empty
    /// output and the next case's answer.
    fn judges_without_answers(&self) -> Result<bool> {
        let (spec, cases) = (self.referee.spec, self.small_cases(CHECKED_CASES, CHECKED_SIZE));
        if self.referee.checkers.is_empty() || cases.is_empty() {
            return Ok(false);
        }
        let accepts = |trial: &Trial, output: Option<Data>| {
            let Some(Ok(mut output)) = output.map(|data| data.open(spec.raw)) else { return false };
            let ruling = self.referee.judge_output(trial, &mut output);
            ruling.is_ok_and(|ruling| ruling.verdict == Verdict::Ac)
        };
        let needs_no_answer = |&(case, next): &(&Case, &Case)| {
            let (sighted, nothing) = (Trial::of(spec, case), Some(Data::Memory(b"")));
            let blind = Trial { answer: nothing, ..sighted };
            let is_fooled_by = |output| accepts(&blind, output) && !accepts(&sighted, output);
            accepts(&blind, sighted.answer)
                && !is_fooled_by(nothing)
                && !is_fooled_by(Trial::of(spec, next).answer)
        };
        let pairs: Vec<_> = cases.iter().zip(cases.iter().cycle().skip(1)).collect();
        Ok(!self.engine.map("trying the checker", &pairs, needs_no_answer)?.contains(&false))
    }

    /// A new input has no answer file, so an interactor that reads one would reject anything.
    pub(super) fn check_interactor(&self) -> Result<()> {
        let runner = self.witness.as_ref().unwrap_or(&self.runner);
        for case in self.small_cases(TRIED_CASES, SMALL_CASE) {
            let trial = Trial::of(self.referee.spec, &case);
            let passes = |trial: &Trial| self.referee.judge(runner, trial).verdict == Verdict::Ac;
            ensure!(
                trial.answer.is_none()
                    || !passes(&trial)
                    || passes(&Trial { answer: None, ..trial }),
                "{} cannot be judged without its answer file, and nothing can write one for a new input",
                case.name
            );
        }
        Ok(())
    }

    /// `wants_witness` is for inputs that nothing else vouches for.
    pub(super) fn find_oracle(&mut self, failing: &[Case], wants_witness: bool) -> Result<()> {
        let spec = self.referee.spec;
        if !spec.task.has_plain_answers() {
            // The reference gives no answers here, but shows that an input can be passed.
            let reference = self.jury.reference.take();
            let wanted = usize::from(reference.is_none());
            let witness = self.quickest(wanted, failing)?.pop().or(reference);
            self.witness = witness.map(|witness| Runner::Program(witness.into()));
            return self.check_interactor();
        }
        for case in self.small_cases(TRIED_CASES, SMALL_CASE) {
            self.check_reference(&case)?;
        }
        let lacks_reference = !self.jury.can_answer();
        let wanted =
            usize::from(lacks_reference) + usize::from(wants_witness && spec.solver.is_none());
        let mut chosen = self.quickest(wanted, failing)?.into_iter();
        if lacks_reference && let Some(reference) = chosen.next() {
            self.chosen_reference = Some(reference.program.path.clone());
            self.jury.reference = Some(reference);
        }
        self.witness = chosen.next().map(|witness| Runner::Program(witness.into()));
        self.has_empty_answers = !self.can_rule() && self.judges_without_answers()?;
        Ok(())
    }
}
