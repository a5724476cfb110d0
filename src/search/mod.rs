//! Finds an input that a submission fails, and makes it as small as it can.
//!
//! [`stress`] finds the first failure among generated inputs, and [`shrink_case`] among the problem's
//! cases. Both hand it to `reduce`, and return an [`Outcome`]. The searching and the shrinking are the
//! work of `driver`, and its predicate is a `Tester`, which runs the programs.
//! [`worst`] climbs to the costliest input, and [`harden`] looks for those that the cases lack.

mod case;
mod description;
mod driver;
mod explore;
mod finding;
mod generated;
mod generator;
mod guesses;
mod harden;
mod input_tester;
mod limits;
mod oracle;
mod plan;
mod reduce;
mod shapes;
mod turns;
mod validators;
mod worst;

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, bail};
pub(crate) use case::{shrink_case, suggest_shrinking};
pub(crate) use description::{Basis, Brief, Description, Validity};
pub(crate) use explore::as_stress_would;
pub(crate) use finding::{
    Coverage, Failure, Finding, Origin, Outcome, Reach, Reduction, ReferenceFault,
};
pub(crate) use generated::{Bounds, stress};
pub(crate) use harden::{Effort, Gap, GapKind, Hardening, NewCase, Obstacle, Order, Tally, harden};
pub(crate) use turns::Focus;
pub(crate) use worst::{Costly, Growth, Point, Worst, worst};

use crate::engine::{Assignment, Engine, Prepared, Submission, Suspect};
use crate::execute::{Runner, Trial};
use crate::model::{Diagnosis, Unbuilt};
use crate::problem::{Case, Problem};

/// What `judge stress`, `judge shrink` and `judge worst` are all given.
pub(crate) struct Request<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    submission: &'a Submission,
    brief: &'a Brief,
    seed: u64,
    shrink_time: Duration,
    by_size: OnceLock<Vec<Case>>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        submission: &'a Submission,
        brief: &'a Brief,
        seed: u64,
        shrink_time: Duration,
    ) -> Self {
        Self { engine, problem, submission, brief, seed, shrink_time, by_size: OnceLock::new() }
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
    pub(crate) fn diagnose(&self, finding: &Finding) -> Result<Diagnosis> {
        self.engine.cancel().check()?;
        let Finding { origin, failure, .. } = finding;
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
