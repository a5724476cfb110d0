//! Finds an input that a submission fails, among generated ones or the problem's cases, and makes it
//! as small as it can.
//!
//! A [`Lab`] judges inputs that have no answer file, and vouches for each failure. `search` and `case`
//! find the first failure, and `reduce` shrinks it.

mod case;
mod lab;
mod oracle;
mod reduce;
mod search;
mod shapes;
mod validators;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, bail};
pub(crate) use case::{can_shrink, shrink_case};
pub(crate) use search::{Bounds, stress};
pub(crate) use shapes::shape_of_all;

use crate::execute::{Runner, Trial};
use crate::model::{CaseResult, Diagnosis};
use crate::problem::{Case, Problem};
use crate::program::Unbuilt;
use crate::run::{Assignment, Engine, Prepared, Submission, Suspect};

/// What `judge stress` and `judge shrink` are both given.
pub(crate) struct Request<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    submission: &'a Submission,
    seed: u64,
    shrink_time: Duration,
    by_size: OnceLock<Vec<Case>>,
}

pub(crate) struct Failure {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    pub result: CaseResult,
    /// How long the answer took.
    answer_time: Duration,
}

/// How a failure came to its size.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reduction {
    Finished,
    /// A generated input fails the same way, and became smaller than the first.
    Replaced,
    /// Time ran out, or an interrupt came.
    CutShort,
    /// A smaller input would only hide a slow method.
    DoesNotApply,
}

pub(crate) struct Finding {
    pub failure: Failure,
    /// The size of the first failing input.
    pub first_size: usize,
    pub reduction: Reduction,
    /// The shape that it was kept to, if that is a guess and the validators cannot vouch for it.
    pub inferred_shape: Option<String>,
    /// Some of the validators have seen it, and others could not be used.
    pub is_partly_validated: bool,
    /// The example that gave the answers, if judge chose one.
    pub chosen_reference: Option<PathBuf>,
}

/// What a search or a run of the cases came to.
pub(crate) enum Outcome {
    CompileError(String),
    /// On so many inputs, which had this shape if it is a guess.
    Passed(u64, Option<String>),
    /// The inputs tried until then, or the case that failed.
    Failed(Origin, Box<Finding>),
    /// It passes so many inputs, and fails one that only a doubtful fact rules out.
    Doubtful {
        passed: u64,
        finding: Box<Finding>,
        broken_fact: String,
    },
}

pub(crate) enum Origin {
    Inputs(u64),
    Case(String),
}

impl<'a> Request<'a> {
    pub(crate) fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        submission: &'a Submission,
        seed: u64,
        shrink_time: Duration,
    ) -> Self {
        Self { engine, problem, submission, seed, shrink_time, by_size: OnceLock::new() }
    }

    /// The problem's readable cases, selected or not, the smallest first.
    fn smallest_cases(&self) -> &[Case] {
        self.by_size.get_or_init(|| shapes::smallest_cases(self.problem))
    }

    /// The inner error is the compiler's.
    fn runner(&self, prepared: &Prepared) -> Result<Result<Runner, String>> {
        let assignment = Assignment::new(prepared, self.submission, &[]);
        match self.engine.runners(&[assignment])?.remove(0) {
            Ok(runner) => Ok(Ok(runner)),
            Err(Unbuilt::CompileError(message)) => Ok(Err(message)),
            Err(failure) => bail!("{}", failure.reason()),
        }
    }

    /// Reruns a failure in a checked build.
    pub(crate) fn diagnose(&self, origin: &Origin, failure: &Failure) -> Result<Diagnosis> {
        let (prepared, spec) = (self.engine.prepare_loosely(self.problem)?, &self.problem.spec);
        let mut trial = Trial::generated(spec, &failure.input, failure.answer.as_deref());
        if let Origin::Case(name) = origin
            && let Some(case) = self.problem.cases.iter().find(|case| case.name == *name)
        {
            trial.setup = spec.setup_of(case);
        }
        let suspect = Suspect {
            referee: &prepared.referee,
            submission: self.submission,
            trial,
            verdict: failure.result.verdict,
            limits: prepared.limits,
        };
        Ok(self.engine.diagnose(&[suspect])?.remove(0))
    }
}
