//! A run: what is asked, how its cases are judged, and a result that does not depend on which of
//! them finishes first.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use super::prepare::Prepared;
use super::submission::Submission;
use super::{Engine, Event};
use crate::execute::{Data, Referee, Runner, Trial};
use crate::model::scoring::{Group, Scoring};
use crate::model::{
    CaseResult, Grader, Limits, Mark, Score, Skipping, Unbuilt, Verdict, run_verdict, score, text,
};
use crate::problem::{Case, HeldCase, Spec};
use crate::source::Source;

/// Skipping early only saves time, and working it out for each of thousands of failures would cost more.
const MOST_REVIEWS: usize = 200;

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

impl Testable for HeldCase {
    fn name(&self) -> &str {
        &self.name
    }

    fn fault(&self) -> Option<&str> {
        None
    }

    fn trial<'a>(&'a self, spec: &'a Spec) -> Trial<'a> {
        let (input, answer) = (Data::Memory(&self.input), self.answer.as_deref().map(Data::Memory));
        Trial { name: &self.name, input, answer, setup: &spec.setup }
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
        let stops = Box::new(|_: &C, _: &CaseResult| false);
        Self { prepared, submission, cases, limits: prepared.limits, stops, scoring: None }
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
        let verdict = run_verdict::of_unbuilt(&failure, is_cancelled);
        let unbuilt = Some(failure).filter(|_| verdict != Verdict::Skipped);
        let cases = vec![CaseResult::new(Verdict::Skipped); cases];
        Self { verdict, unbuilt, language: None, cases, stopped_at: None, score: None }
    }
}

pub(super) struct Run<'a, C> {
    engine: &'a Engine,
    pub assignment: &'a Assignment<'a, C>,
    name: String,
    pub runner: Result<Runner, Unbuilt>,
    was_building_cancelled: bool,
    results: Vec<OnceLock<CaseResult>>,
    skips: Mutex<Skips>,
    /// The case to start next, and how many workers take them.
    next: AtomicUsize,
    workers: AtomicUsize,
}

/// What the failures so far have made needless.
#[derive(Default)]
struct Skips {
    /// All the cases after this one.
    stopped_at: Option<usize>,
    /// The cases that this score's groups no longer need.
    score: Option<Score>,
    /// How often that score has been worked out.
    reviews: usize,
}

/// What the problem's own grader makes of a group. It is not asked after a cancellation.
fn ask_grader(
    referee: &Referee,
    group: &Group,
    arguments: &[String],
    marks: &[Mark],
) -> Option<Result<Mark, String>> {
    let lines: String = marks.iter().copied().map(score::grader_line).collect();
    let printed = referee.aggregate(arguments, &lines, &group.name);
    referee.sandbox.cancel.check().ok()?;
    Some(match printed {
        Ok(printed) => score::graded(&printed).ok_or_else(|| {
            let printed = text::message(printed.as_bytes());
            format!("the grader printed `{printed}`, rather than a verdict and a score")
        }),
        Err(error) => Err(format!("{error:#}")),
    })
}

impl<'a, C: Testable> Run<'a, C> {
    pub(super) fn new(
        engine: &'a Engine,
        assignment: &'a Assignment<'a, C>,
        runner: Result<Runner, Unbuilt>,
    ) -> Self {
        let (name, skips) = (assignment.submission.name(), Mutex::default());
        let was_building_cancelled = engine.cancel().is_requested();
        let results = vec![OnceLock::new(); assignment.cases.len()];
        let (next, workers) = Default::default();
        Self {
            engine,
            assignment,
            name,
            runner,
            was_building_cancelled,
            results,
            skips,
            next,
            workers,
        }
    }

    pub(super) fn result(&self, index: usize) -> Option<&CaseResult> {
        self.results[index].get()
    }

    /// Why a case cannot be judged.
    fn fault_in<'c>(&'c self, case: &'c C) -> Option<&'c str> {
        let objection = self.assignment.prepared.objections.get(case.name());
        case.fault().or(objection.map(String::as_str))
    }

    /// Fills in the results that are known before any case runs, so that none runs needlessly.
    pub(super) fn take_known(&self, mut known: impl FnMut(&C) -> Option<CaseResult>) {
        for (index, &case) in self.assignment.cases.iter().enumerate() {
            if let Some(result) = known(case).filter(|_| self.fault_in(case).is_none())
                && (self.assignment.stops)(case, self.results[index].get_or_init(|| result))
            {
                self.skips.lock().stopped_at = Some(index);
                break;
            }
        }
        self.review();
    }

    fn is_needed(&self, index: usize) -> bool {
        let (skips, name) = (self.skips.lock(), self.assignment.cases[index].name());
        let is_needless =
            skips.score.as_ref().is_some_and(|score| score.needless.contains_key(name));
        run_verdict::counts(index, skips.stopped_at) && !is_needless
    }

    pub(super) fn judge_cases(&self) {
        if !self.results.is_empty() {
            self.workers.store(1, Relaxed);
            self.engine.pool.in_place_scope(|scope| scope.spawn(|scope| self.work(scope)));
        }
    }

    /// Takes cases in order, which a parallel iterator's splitting would not do. A run keeps to its
    /// share of the workers, so that it starts no case that an earlier one may make needless while
    /// other runs have work.
    fn work<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let (engine, count) = (self.engine, self.results.len());
        while !engine.cancel().is_requested() {
            let share = engine.share_of_workers();
            let leave = |workers| (workers > share).then(|| workers - 1);
            if self.workers.fetch_update(Relaxed, Relaxed, leave).is_ok() {
                return;
            }
            let index = self.next.fetch_add(1, Relaxed);
            if index >= count {
                return;
            }
            let join = |workers| (workers < share.min(count - index)).then_some(workers + 1);
            while self.workers.fetch_update(Relaxed, Relaxed, join).is_ok() {
                scope.spawn(|scope| self.work(scope));
            }
            self.judge_case(index);
        }
    }

    fn judge_case(&self, index: usize) {
        let (engine, case) = (self.engine, self.assignment.cases[index]);
        let referee = &self.assignment.prepared.referee;
        let result = match (self.result(index), &self.runner) {
            (Some(reused), _) => {
                engine.reused.fetch_add(1, Relaxed);
                reused
            }
            (None, Ok(runner)) if self.is_needed(index) => {
                let result = match self.fault_in(case) {
                    Some(fault) => CaseResult::because(Verdict::Je, fault),
                    None => engine.judge_trial(referee, runner, &case.trial(referee.spec)),
                };
                if engine.cancel().is_requested() {
                    return;
                }
                self.record(index, result)
            }
            _ => return engine.tell(Event::Stepped),
        };
        engine.tell(Event::Judged { submission: &self.name, case: case.name(), result });
    }

    fn record(&self, index: usize, result: CaseResult) -> &CaseResult {
        if (self.assignment.stops)(self.assignment.cases[index], &result) {
            let mut skips = self.skips.lock();
            skips.stopped_at = Some(skips.stopped_at.map_or(index, |earlier| earlier.min(index)));
        }
        let result = self.results[index].get_or_init(|| result);
        if result.verdict.is_failure() {
            self.review();
        }
        result
    }

    fn review(&self) {
        let mut skips = self.skips.lock();
        if skips.reviews < MOST_REVIEWS {
            skips.score = self.score(None, &|_, _, _| None);
            skips.reviews += 1;
        }
    }

    /// Of the results so far, up to the case `last`.
    fn score(&self, last: Option<usize>, grader: Grader) -> Option<Score> {
        let (scoring, skipping) = self.assignment.scoring?;
        let mut marks = HashMap::new();
        for (index, case) in self.assignment.cases.iter().enumerate() {
            if let Some(result) = self.result(index).filter(|_| run_verdict::counts(index, last)) {
                marks.insert(case.name(), result.mark());
            }
        }
        Some(score::evaluate(scoring, skipping, &|name| marks.get(name).copied(), grader))
    }

    pub(super) fn into_result(self) -> RunResult {
        let Assignment { prepared, cases, scoring, .. } = self.assignment;
        let language = match &self.runner {
            Ok(Runner::Program(limited)) => limited.program.language.clone(),
            Ok(_) => None,
            Err(failure) => {
                let mut result =
                    RunResult::unbuilt(failure.clone(), cases.len(), self.was_building_cancelled);
                if result.verdict == Verdict::Ce {
                    result.score = scoring.map(|(scoring, _)| score::of_compile_error(scoring));
                }
                return result;
            }
        };
        let (referee, stopped_at) = (&prepared.referee, self.skips.lock().stopped_at);
        let score = self.score(stopped_at, &|group, arguments, marks| {
            ask_grader(referee, group, arguments, marks)
        });
        let mut results = Vec::with_capacity(cases.len());
        for (index, result) in self.results.into_iter().enumerate() {
            let needless = score.as_ref().and_then(|score| score.needless.get(cases[index].name()));
            results.push(match (needless, result.into_inner()) {
                (Some(reason), _) => CaseResult::because(Verdict::Skipped, reason),
                (None, Some(result)) if run_verdict::counts(index, stopped_at) => result,
                (None, _) => CaseResult::new(Verdict::Skipped),
            });
        }
        let verdicts = results.iter().map(|result| result.verdict);
        let verdict = run_verdict::of_built(verdicts, referee.spec.allow_missing, score.as_ref());
        RunResult { verdict, unbuilt: None, language, cases: results, stopped_at, score }
    }
}
