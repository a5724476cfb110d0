//! Judges inputs that are no cases, and lets a failure stand only if the input is known to be fair.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use parking_lot::Mutex;

use super::driver::{Miss, Predicate};
use super::{Description, Failure, Request, Validity, validators};
use crate::engine::{Engine, Event, Jury, Prepared};
use crate::execute::{LimitedProgram, Referee, Runner, Trial};
use crate::model::{CaseResult, Crash, Limits, Verdict, text};
use crate::problem::CaseSetup;
use crate::shape::{Shape, simplicity};

/// A reference that takes longer on a case is taken for a brute force, which only small inputs suit.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
/// Of a crash, a slow reference sees only inputs up to this size.
const QUICKLY_ANSWERED: usize = 2 << 10;

pub(super) struct Tester<'a> {
    pub request: &'a Request<'a>,
    pub prepared: &'a Prepared<'a>,
    pub engine: &'a Engine,
    pub referee: &'a Referee<'a>,
    pub jury: Jury<'a>,
    pub runner: Runner,
    pub setup: &'a CaseSetup,
    /// An accepted example that must pass an input too, where no validator can tell.
    pub witness: Option<Runner>,
    /// The checker has shown that it judges without reading an answer.
    pub has_empty_answers: bool,
    pub chosen_reference: Option<PathBuf>,
    pub is_reference_slow: bool,
    /// An input counts even if the reference runs out of time on it.
    pub may_outgrow_reference: bool,
    /// They look for a fault where the plain build does not fail.
    pub checked: Vec<Runner>,
    /// The shortest input on which the answers differ, if both may be right.
    pub ambiguous: Mutex<Option<Failure>>,
    /// While shrinking, only a failure of this kind counts.
    wanted: Option<Kind>,
    /// The submission's own limit. A small input gets less.
    time_limit: Duration,
    validating: MeanTime,
    running: MeanTime,
    /// An input has made a program hang or break, which can cost any time.
    has_stumbled: AtomicBool,
}

/// What a smaller failure must have in common with the first.
#[derive(PartialEq)]
struct Kind {
    verdict: Verdict,
    crash: Option<Crash>,
    /// Of a fault that only a checked build meets.
    place: Option<(String, u32)>,
}

/// What the reference printed, and how long that took.
pub(super) type Answer = (Option<Vec<u8>>, Duration);

impl Kind {
    fn of(Failure { result, is_of_checked_build, .. }: &Failure) -> Self {
        let evidence = result.evidence.as_deref();
        let diagnosis = evidence.and_then(|evidence| evidence.diagnosis.as_ref());
        let place =
            diagnosis.filter(|_| *is_of_checked_build).and_then(|found| found.place.clone());
        Self { verdict: result.verdict, crash: evidence.and_then(|own| own.crash.clone()), place }
    }
}

/// How many of its lines say that there is no solution.
pub(super) fn refusals(output: &[u8]) -> usize {
    let text = String::from_utf8_lossy(output).to_lowercase();
    text.lines().filter(|line| text::is_among("no -1 impossible", line.trim())).count()
}

/// In microseconds, with the latest counting most.
#[derive(Default)]
struct MeanTime(AtomicU64);

impl MeanTime {
    fn of<T>(&self, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.0.store((self.0.load(Relaxed) * 7 + start.elapsed().as_micros() as u64) / 8, Relaxed);
        result
    }
}

impl<'a> Tester<'a> {
    pub(super) fn new(
        request: &'a Request<'a>,
        prepared: &'a Prepared<'a>,
        runner: Runner,
        setup: &'a CaseSetup,
    ) -> anyhow::Result<Self> {
        let referee = &prepared.referee;
        let mut jury = Jury::without_generators(request.engine, referee)?;
        jury.validators = validators::usable(request, referee)?;
        let time_limit = match &runner {
            Runner::Program(limited) => limited.limits.time,
            _ => PATIENCE,
        };
        Ok(Self {
            request,
            prepared,
            engine: request.engine,
            referee,
            jury,
            runner,
            setup,
            witness: None,
            has_empty_answers: false,
            chosen_reference: None,
            is_reference_slow: false,
            may_outgrow_reference: false,
            checked: Vec::new(),
            ambiguous: Mutex::default(),
            wanted: None,
            time_limit,
            validating: MeanTime::default(),
            running: MeanTime::default(),
            has_stumbled: AtomicBool::new(false),
        })
    }

    /// Whether every rule that the problem has for inputs is checked, and there is one.
    pub(super) fn is_validated(&self) -> bool {
        self.jury.can_validate(self.setup)
            && self.jury.validators.len() == self.referee.spec.validators.len()
    }

    /// The narrowest of the shapes that its inputs must fit.
    pub(super) fn stated_shape(&self) -> Option<&'a Shape> {
        self.referee.spec.shapes_of(self.setup).next()
    }

    pub(super) fn trial<'t>(&'t self, input: &'t [u8], answer: Option<&'t [u8]>) -> Trial<'t> {
        let answer = answer.or(self.has_empty_answers.then_some(b""));
        Trial { setup: self.setup, ..Trial::generated(self.referee.spec, input, answer) }
    }

    /// Whether a wrong answer can be told from a right one.
    pub(super) fn can_rule(&self) -> bool {
        self.jury.can_answer() || self.has_empty_answers || !self.referee.spec.needs_answers()
    }

    pub(super) fn with_time(&self, limited: &LimitedProgram, time: Duration) -> LimitedProgram {
        let limits = Limits { time, ..limited.limits };
        LimitedProgram::new(limited.program.clone(), self.referee.spec, limits)
    }

    pub(super) fn limit_reference(&mut self, time: Duration) {
        self.jury.reference =
            self.jury.reference.as_ref().map(|reference| self.with_time(reference, time));
    }

    /// From now on, only a failure like this one counts.
    pub(super) fn insist_on(&mut self, failure: &Failure) {
        self.wanted = Some(Kind::of(failure));
    }

    /// What vouches for an input that it lets pass, if that has the shape of `description`.
    pub(super) fn validity(&self, description: Option<&Description>) -> Validity {
        let spec = self.referee.spec;
        if self.is_validated() && (spec.solver.is_some() || !spec.validators.is_empty()) {
            Validity::Validator
        } else if self.stated_shape().is_some() {
            Validity::Stated
        } else {
            description.map_or(Validity::Samples, Description::validity)
        }
    }

    pub(super) fn validate(&self, input: &[u8]) -> Result<(), Miss> {
        let objection = self.validating.of(|| self.jury.objection(&self.trial(input, None)));
        match objection.map_err(Miss::Trouble)? {
            Some(objection) => Err(Miss::Unusable(anyhow!(objection.message))),
            None => Ok(()),
        }
    }

    /// The answer, if anything gives one, and how long it took.
    pub(super) fn answer(&self, input: &[u8]) -> anyhow::Result<Answer> {
        let start = Instant::now();
        let answer = self.jury.can_answer().then(|| self.jury.answer_to(&self.trial(input, None)));
        match answer.transpose() {
            Err(_) if self.may_outgrow_reference && self.has_run_out(start) => {
                Ok((None, start.elapsed()))
            }
            answer => Ok((answer?, start.elapsed())),
        }
    }

    /// Whether the reference, started then, has had all of its time.
    pub(super) fn has_run_out(&self, start: Instant) -> bool {
        self.jury
            .reference
            .as_ref()
            .is_some_and(|reference| start.elapsed() >= reference.limits.time)
    }

    /// A checker or an interactor that breaks is at fault only if the input is known to be valid.
    fn blame_for(&self, error: anyhow::Error, input: &[u8]) -> Miss {
        match self.validate(input) {
            Err(miss) => miss,
            Ok(()) if self.is_validated() => Miss::Trouble(error),
            Ok(()) => Miss::Unusable(error),
        }
    }

    /// The first fault that a checked build meets. An overflow is meant where the answer is right.
    pub(super) fn fault_in_checked_build(
        &self,
        trial: &Trial,
        is_right: impl Fn() -> bool,
    ) -> Option<CaseResult> {
        self.checked.iter().find_map(|runner| {
            let diagnosis = self.referee.judge(runner, trial).evidence?.diagnosis?;
            let cause = diagnosis.cause().filter(|_| !diagnosis.is_stack_overflow)?;
            if diagnosis.is_arithmetic && is_right() {
                return None;
            }
            let mut result = CaseResult::because(Verdict::Rte, cause);
            result.evidence().diagnosis = Some(diagnosis);
            Some(result)
        })
    }

    /// Whether the submission's answer is right, if the reference gives one in time.
    fn answers_rightly(&self, input: &[u8]) -> bool {
        let Ok((Some(answer), _)) = self.answer(input) else { return false };
        self.referee.judge(&self.runner, &self.trial(input, Some(&answer))).verdict == Verdict::Ac
    }

    /// Two answers that differ may both be right, unless one says that there is none.
    pub(super) fn is_ambiguous(&self, Failure { input, result, answer, .. }: &Failure) -> bool {
        let differs_plainly = || {
            let Runner::Program(program) = &self.runner else { return false };
            let output = self.referee.output_of(program, &self.trial(input, None));
            output
                .is_ok_and(|own| refusals(&own) != refusals(answer.as_deref().unwrap_or_default()))
        };
        self.request.brief.lacks_checker && result.verdict == Verdict::Wa && !differs_plainly()
    }

    /// `given` spares the reference a run.
    fn run(&self, input: Vec<u8>, given: Option<Answer>) -> Result<Failure, Miss> {
        let wanted = self.wanted.as_ref();
        let is_within_reach = !self.is_reference_slow || input.len() <= QUICKLY_ANSWERED;
        // A crash shows without an answer, so most inputs never reach the reference.
        let asks_first = wanted.is_none_or(|kind| {
            kind.verdict == Verdict::Wa || kind.place.is_some() && is_within_reach
        });
        let asks_later = given.is_none() && !asks_first && is_within_reach;
        let ask = |is_asked: bool| {
            if is_asked {
                self.answer(&input).map_err(Miss::Unusable)
            } else {
                Ok(Answer::default())
            }
        };
        let (answer, answer_time) = given.map_or_else(|| ask(asks_first), Ok)?;
        let trial = self.trial(&input, answer.as_deref());
        let plain = self.engine.judge_trial(self.referee, &self.runner, &trial);
        self.has_stumbled.fetch_or(plain.verdict == Verdict::Tle, Relaxed);
        if plain.verdict == Verdict::Je {
            return Err(self.blame_for(anyhow!(plain.message.unwrap_or_default()), &input));
        }
        let is_right = || {
            if answer.is_some() {
                plain.verdict == Verdict::Ac
            } else {
                wanted.is_none() && self.answers_rightly(&input)
            }
        };
        let wants_fault =
            wanted.map_or(!plain.verdict.blames_submission(), |kind| kind.place.is_some());
        let fault = wants_fault.then(|| self.fault_in_checked_build(&trial, is_right)).flatten();
        let (is_of_checked_build, result) = (fault.is_some(), fault.unwrap_or(plain));
        let mut failure =
            Failure { input: Vec::new(), answer, result, is_of_checked_build, answer_time };
        if !failure.result.verdict.blames_submission()
            || wanted.is_some_and(|kind| *kind != Kind::of(&failure))
        {
            return Err(Miss::Passed);
        }
        if asks_later {
            (failure.answer, failure.answer_time) = ask(true)?;
        }
        failure.input = input;
        if self.is_ambiguous(&failure) {
            let mut kept = self.ambiguous.lock();
            if kept.as_ref().is_none_or(|kept| simplicity(&failure.input) < simplicity(&kept.input))
            {
                *kept = Some(failure);
            }
            return Err(Miss::Passed);
        }
        Ok(failure)
    }

    pub(super) fn test_with(
        &self,
        input: Vec<u8>,
        answer: Option<Answer>,
    ) -> Result<Failure, Miss> {
        self.engine.tell(Event::Stepped);
        // Both must agree, so the quicker is asked first. In a search, the order decides which error
        // is met, and must not depend on times.
        let is_quicker = self.validating.0.load(Relaxed) <= self.running.0.load(Relaxed);
        let validates_first =
            self.wanted.is_some() && (is_quicker || self.has_stumbled.load(Relaxed));
        if validates_first {
            self.validate(&input)?;
        }
        let failure = self.running.of(|| self.run(input, answer)).inspect_err(|miss| {
            self.has_stumbled.fetch_or(!matches!(miss, Miss::Passed), Relaxed);
        })?;
        if !validates_first {
            self.validate(&failure.input)?;
        }
        self.confirm(&failure)?;
        Ok(failure)
    }

    /// A checker that rejects the answer itself would reject anything.
    fn confirm(&self, failure: &Failure) -> Result<(), Miss> {
        let trial = self.trial(&failure.input, failure.answer.as_deref());
        let must_pass = |who: &str, result: CaseResult| {
            let (verdict, message) = (result.verdict, result.message.unwrap_or_default());
            match verdict {
                Verdict::Ac | Verdict::Unchecked => Ok(()),
                _ => Err(Miss::Unusable(anyhow!("{who} gets {verdict} too: {message}"))),
            }
        };
        if let Some(answer) = &failure.answer
            && !self.referee.checkers.is_empty()
        {
            let ruling = self.referee.judge_output(&trial, &mut &answer[..]);
            let ruling = ruling.map_err(|error| self.blame_for(error, &failure.input))?;
            must_pass("the reference", ruling)?;
        }
        let Some(witness) = &self.witness else { return Ok(()) };
        must_pass("an accepted submission", self.referee.judge(witness, &trial))
    }
}

impl Predicate for Tester<'_> {
    type Hit = Failure;

    fn test(&self, input: Vec<u8>) -> Result<Failure, Miss> {
        self.test_with(input, None)
    }

    /// An input that sends a program into a loop must not cost a whole time limit.
    fn expect_like(&mut self, failure: Option<&Failure>) {
        let ample = |time: Duration| 4 * time + Duration::from_millis(400);
        // A checked build has more room than it was asked for, and would gain it again.
        if let (Some(failure), Runner::Program(limited)) = (failure, &self.runner)
            && !limited.program.is_checked()
        {
            let time = ample(failure.result.usage.cpu).min(self.time_limit);
            self.runner = Runner::Program(self.with_time(limited, time).into());
        }
        let answered = failure.filter(|one| one.answer.is_some() && !self.is_reference_slow);
        self.limit_reference(answered.map_or(PATIENCE, |failure| ample(failure.answer_time)));
    }
}
