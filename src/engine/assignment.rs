//! A submission to judge on some cases of a prepared problem, and what comes of that.

use std::collections::HashMap;
use std::time::Duration;

use super::submission::Submission;
use crate::execute::{Referee, Runner, Trial};
use crate::model::scoring::Scoring;
use crate::model::{CaseResult, Limits, Score, Skipping, Unbuilt, Verdict, settle, text};
use crate::problem::{Case, Problem, Spec};
use crate::source::Source;

/// A problem that is ready to be judged.
pub(crate) struct Prepared<'a> {
    pub problem: &'a Problem,
    pub referee: Referee<'a>,
    pub limits: Limits,
    /// Where a package's time limit came from.
    pub time_origin: Option<String>,
    /// By case name: why a validator refused the input.
    pub objections: HashMap<&'a str, String>,
}

impl Prepared<'_> {
    pub(super) fn builtin(&self) -> Result<Runner, Unbuilt> {
        let solver = self.referee.spec.solver.filter(|_| self.referee.task.has_plain_answers());
        let why = "no built-in solver can run on this problem: give a source file";
        solver.map(Runner::Builtin).ok_or_else(|| Unbuilt::Trouble(why.into()))
    }

    /// Such as `time limit 2.00 s (stated in .timelimit)`.
    pub(crate) fn time_limit_line(&self) -> String {
        let origin =
            self.time_origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
        format!("time limit {}{origin}", text::duration(self.limits.time))
    }
}

/// A case, whether it lies in files or in memory.
pub(crate) trait Testable: Sync {
    fn name(&self) -> &str;

    /// Why it cannot be judged.
    fn fault(&self) -> Option<&str>;

    fn trial<'a>(&'a self, spec: &'a Spec) -> Trial<'a>;
}

impl Testable for Case {
    fn name(&self) -> &str {
        &self.name
    }

    fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    fn trial<'a>(&'a self, spec: &'a Spec) -> Trial<'a> {
        Trial::of(spec, self)
    }
}

type Stops<'a, C> = Box<dyn Fn(&C, &CaseResult) -> bool + Sync + 'a>;

/// A submission to judge on some cases.
pub(crate) struct Assignment<'a, C = Case> {
    pub prepared: &'a Prepared<'a>,
    pub submission: &'a Submission,
    pub cases: &'a [&'a C],
    /// Whether a result makes the later cases needless.
    pub stops: Stops<'a, C>,
    pub limits: Limits,
    pub scoring: Option<(&'a Scoring, Skipping)>,
}

pub(crate) struct RunResult {
    pub verdict: Verdict,
    /// Why there was nothing to run.
    pub unbuilt: Option<Unbuilt>,
    pub language: Option<String>,
    /// One for each case that was asked for.
    pub cases: Vec<CaseResult>,
    /// The case after which the rest were skipped.
    pub stopped_at: Option<usize>,
    pub score: Option<Score>,
}

impl<'a, C> Assignment<'a, C> {
    /// Every case, under the problem's limits, without a score.
    pub(crate) fn new(
        prepared: &'a Prepared<'a>,
        submission: &'a Submission,
        cases: &'a [&'a C],
    ) -> Self {
        Self {
            prepared,
            submission,
            cases,
            limits: prepared.limits,
            stops: Box::new(|_, _| false),
            scoring: None,
        }
    }

    /// The same, with the problem's score if it gives one.
    pub(crate) fn whole(
        prepared: &'a Prepared<'a>,
        submission: &'a Submission,
        cases: &'a [&'a C],
        skipping: Skipping,
    ) -> Self {
        let scoring = prepared.problem.scoring.as_ref().map(|scoring| (scoring, skipping));
        Self { scoring, ..Self::new(prepared, submission, cases) }
    }

    pub(super) fn source(&self) -> Option<Source<'a>> {
        self.submission.source(self.prepared.referee.spec)
    }

    /// Stops at the first case that takes longer than `time`.
    pub(crate) fn timed(self, time: Duration) -> Self {
        let stops = Box::new(|_: &C, result: &CaseResult| result.verdict == Verdict::Tle);
        Self { limits: Limits { time, ..self.limits }, stops, ..self }
    }
}

impl RunResult {
    pub(super) fn unbuilt(failure: Unbuilt, cases: usize, is_cancelled: bool) -> Self {
        let verdict = settle::verdict_of_unbuilt(&failure, is_cancelled);
        Self {
            verdict,
            unbuilt: Some(failure).filter(|_| verdict != Verdict::Skipped),
            language: None,
            cases: vec![CaseResult::new(Verdict::Skipped); cases],
            stopped_at: None,
            score: None,
        }
    }
}
