//! A problem in memory or in files, and how a source is judged on either.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Error, Run, as_error};
use crate::engine::{Assignment, Lane, Submission, Testable, only_one};
use crate::model::Cancel;
use crate::model::score::Skipping;
use crate::problem::{self, HeldCase, Selection};
use crate::sandbox::Sandbox;

/// Cases, and the rules by which an output is judged. Clones are cheap.
#[derive(Clone)]
pub struct Problem(Arc<Origin>);

enum Origin {
    Memory { rules: Box<problem::Problem>, cases: Vec<HeldCase> },
    Files { path: PathBuf, ready: Mutex<Option<Ready>> },
}

/// A problem with its cases made and validated, and its time limit known.
struct Ready {
    /// Another engine would have to hide its files, and may have another cache.
    sandbox: Weak<Sandbox>,
    problem: Arc<problem::Problem>,
}

impl Problem {
    /// Cases in memory, each an input and its answer, under the default limits and comparison.
    pub fn new(
        cases: impl IntoIterator<Item = (impl Into<Vec<u8>>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, Error> {
        Self::with_settings(cases, "")
    }

    /// The same, with `settings` written as in a `problem.toml`: `"time-limit = 1\ntolerance = 1e-6"`.
    /// A path in them, such as a checker's, starts from the current directory.
    pub fn with_settings(
        cases: impl IntoIterator<Item = (impl Into<Vec<u8>>, impl Into<Vec<u8>>)>,
        settings: &str,
    ) -> Result<Self, Error> {
        let rules = problem::Problem::without_files(settings).map_err(as_error(Error::Problem))?;
        let mut held = Vec::new();
        for (input, answer) in cases {
            let name = (held.len() + 1).to_string();
            held.push(HeldCase { name, input: input.into(), answer: Some(answer.into()) });
        }
        if held.is_empty() {
            return Err(Error::Problem("a problem needs at least one case".into()));
        }
        Ok(Self(Arc::new(Origin::Memory { rules: rules.into(), cases: held })))
    }

    /// Whatever `judge run` takes as one problem: a folder of pairs, a folder with a `problem.toml`,
    /// another judge's package, or a zip of these.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        problem::load(std::slice::from_ref(&path), &Selection::default(), &Cancel::default())
            .and_then(|problems| only_one(problems, &path))
            .map_err(as_error(Error::Problem))?;
        Ok(Self(Arc::new(Origin::Files { path, ready: Mutex::default() })))
    }

    pub(super) fn judge(&self, lane: &Lane, submission: &Submission) -> Result<Run, Error> {
        let (path, ready) = match &*self.0 {
            Origin::Memory { rules, cases } => return judge_on(lane, submission, rules, cases),
            Origin::Files { path, ready } => (path, ready),
        };
        let (engine, sandbox) = (lane.engine, Arc::downgrade(&lane.engine.sandbox));
        let problem = match &mut *ready.lock() {
            Some(ready) if ready.sandbox.ptr_eq(&sandbox) => Arc::clone(&ready.problem),
            ready => {
                // If the caller is a worker of rayon, it would take other work while it waited here,
                // and that work may need this lock.
                let made = std::thread::scope(|scope| {
                    scope.spawn(|| engine.load_for_many(path, &Selection::default())).join()
                });
                let made = made.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                let problem = Arc::new(made.map_err(as_error(Error::Problem))?);
                Arc::clone(&ready.insert(Ready { sandbox, problem }).problem)
            }
        };
        judge_on(lane, submission, &problem, &problem.cases)
    }
}

fn judge_on(
    lane: &Lane,
    submission: &Submission,
    problem: &problem::Problem,
    cases: &[impl Testable],
) -> Result<Run, Error> {
    let prepared = lane.engine.prepare(problem).map_err(as_error(Error::Problem))?;
    let cases = Vec::from_iter(cases);
    let assignment = Assignment::whole(&prepared, submission, &cases, Skipping::AsFormatSays);
    Run::of(lane.judge(&assignment), cases.iter().map(|case| case.name()))
}
