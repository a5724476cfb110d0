//! Judges inputs that are no cases, and lets a failure stand only if the input is known to be fair.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Error, anyhow};

use super::{Failure, Request, validators};
use crate::execute::{Data, LimitedProgram, Referee, Runner, Trial};
use crate::model::{CaseResult, Crash, Limits, Verdict};
use crate::problem::CaseSetup;
use crate::run::{Engine, Event, Jury};

/// Of a crash, a slow reference sees only inputs up to this size.
const QUICKLY_ANSWERED: usize = 2 << 10;

pub(super) struct Lab<'a> {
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
    validating: MeanTime,
    running: MeanTime,
    /// An input has made a program hang or break, which can cost any time.
    has_stumbled: AtomicBool,
}

/// Why an input shows nothing.
pub(super) enum Miss {
    /// Or it fails in another way than is wanted.
    Passed,
    /// A validator or the witness is against it.
    Invalid(Error),
    /// The reference did not end cleanly.
    Unanswered(Error),
    /// Judge could not do its job.
    Trouble(Error),
}

/// What a smaller failure must have in common with the first.
#[derive(PartialEq)]
pub(super) struct Kind {
    verdict: Verdict,
    crash: Option<Crash>,
}

impl Kind {
    pub(super) fn of(result: &CaseResult) -> Self {
        let crash = result.evidence.as_ref().and_then(|evidence| evidence.crash.clone());
        Self { verdict: result.verdict, crash }
    }

    pub(super) fn needs_answers(&self) -> bool {
        self.verdict == Verdict::Wa
    }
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

impl<'a> Lab<'a> {
    pub(super) fn new(
        request: &Request<'a>,
        referee: &'a Referee<'a>,
        mut jury: Jury<'a>,
        runner: Runner,
    ) -> anyhow::Result<Self> {
        jury.validators = validators::usable(request, referee)?;
        Ok(Self {
            engine: request.engine,
            referee,
            jury,
            runner,
            setup: Trial::generated(referee.spec, b"", None).setup,
            witness: None,
            has_empty_answers: false,
            chosen_reference: None,
            is_reference_slow: false,
            validating: MeanTime::default(),
            running: MeanTime::default(),
            has_stumbled: AtomicBool::new(false),
        })
    }

    /// Whether every rule that the problem has for inputs is checked, and there is one.
    pub(super) fn is_validated(&self) -> bool {
        self.jury.can_validate() && self.jury.validators.len() == self.referee.spec.validators.len()
    }

    pub(super) fn trial<'t>(&'t self, input: &'t [u8], answer: Option<&'t [u8]>) -> Trial<'t> {
        let answer = answer.or(self.has_empty_answers.then_some(b""));
        Trial {
            name: "",
            input: Data::Generated(input),
            answer: answer.map(Data::Generated),
            setup: self.setup,
        }
    }

    /// Whether a wrong answer can be told from a right one.
    pub(super) fn can_rule(&self) -> bool {
        self.jury.can_answer() || self.has_empty_answers || !self.referee.spec.needs_answers()
    }

    pub(super) fn with_time(&self, limited: &LimitedProgram, time: Duration) -> LimitedProgram {
        LimitedProgram::new(
            limited.program.clone(),
            self.referee.spec,
            Limits { time, ..limited.limits },
        )
    }

    pub(super) fn limit_reference(&mut self, time: Duration) {
        self.jury.reference =
            self.jury.reference.as_ref().map(|reference| self.with_time(reference, time));
    }

    pub(super) fn limit_submission(&mut self, time: Duration) {
        // A checked build has more room than it was asked for, and would gain it again.
        if let Runner::Program(limited) = &self.runner
            && !limited.program.is_checked()
        {
            self.runner = Runner::Program(self.with_time(limited, time).into());
        }
    }

    fn validate(&self, input: &[u8]) -> Result<(), Miss> {
        match self.validating.of(|| self.jury.objection(&self.trial(input, None))) {
            Ok(None) => Ok(()),
            Ok(Some(objection)) if objection.is_refusal => {
                Err(Miss::Invalid(anyhow!(objection.message)))
            }
            Ok(Some(objection)) => Err(Miss::Trouble(anyhow!(objection.message))),
            Err(error) => Err(Miss::Trouble(error)),
        }
    }

    pub(super) fn answer(&self, input: &[u8]) -> Result<(Option<Vec<u8>>, Duration), Miss> {
        let start = Instant::now();
        let answer = self.jury.can_answer().then(|| self.jury.answer_to(&self.trial(input, None)));
        Ok((answer.transpose().map_err(Miss::Unanswered)?, start.elapsed()))
    }

    fn run(&self, input: Vec<u8>, wanted: Option<&Kind>) -> Result<Failure, Miss> {
        // A crash shows without an answer, so most inputs never reach the reference.
        let is_crash = wanted.is_some_and(|kind| !kind.needs_answers());
        let (mut answer, mut answer_time) =
            if is_crash { Default::default() } else { self.answer(&input)? };
        let result = self.engine.judge_trial(
            self.referee,
            &self.runner,
            &self.trial(&input, answer.as_deref()),
        );
        self.has_stumbled.fetch_or(result.verdict == Verdict::Tle, Relaxed);
        if result.verdict == Verdict::Je {
            return Err(Miss::Trouble(anyhow!(result.message.unwrap_or_default())));
        }
        if !result.verdict.blames_submission()
            || wanted.is_some_and(|kind| *kind != Kind::of(&result))
        {
            return Err(Miss::Passed);
        }
        if is_crash && (!self.is_reference_slow || input.len() <= QUICKLY_ANSWERED) {
            (answer, answer_time) = self.answer(&input)?;
        }
        Ok(Failure { input, answer, result, answer_time })
    }

    /// A checker that rejects the answer itself would reject anything.
    fn confirm(&self, failure: &Failure) -> Result<(), Miss> {
        let trial = self.trial(&failure.input, failure.answer.as_deref());
        let must_pass = |who: &str, result: CaseResult| match result.verdict {
            Verdict::Ac | Verdict::Unchecked => Ok(()),
            verdict => Err(Miss::Invalid(anyhow!(
                "{who} gets {verdict} too: {}",
                result.message.unwrap_or_default()
            ))),
        };
        if let Some(answer) = failure.answer.as_ref().filter(|_| !self.referee.checkers.is_empty())
        {
            must_pass(
                "the reference",
                self.referee.judge_output(&trial, &mut &answer[..]).map_err(Miss::Trouble)?,
            )?;
        }
        let witnessed = self.witness.as_ref().map(|witness| self.referee.judge(witness, &trial));
        witnessed.map_or(Ok(()), |result| must_pass("an accepted submission", result))
    }

    /// The failure on `input`, which is of the `wanted` kind if one is given.
    pub(super) fn attempt(&self, input: Vec<u8>, wanted: Option<&Kind>) -> Result<Failure, Miss> {
        self.engine.tell(Event::Stepped);
        // Both must agree, so the quicker is asked first. In a search, the order decides which error
        // is met, and must not depend on times.
        let is_quicker = self.validating.0.load(Relaxed) <= self.running.0.load(Relaxed);
        let validates_first = wanted.is_some() && (is_quicker || self.has_stumbled.load(Relaxed));
        if validates_first {
            self.validate(&input)?;
        }
        let failure = self.running.of(|| self.run(input, wanted)).inspect_err(|miss| {
            self.has_stumbled.fetch_or(!matches!(miss, Miss::Passed), Relaxed);
        })?;
        if !validates_first {
            self.validate(&failure.input)?;
        }
        self.confirm(&failure).map(|()| failure)
    }
}
