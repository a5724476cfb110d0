//! One queue of cases for all submissions, with results that do not depend on who finishes first.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::plan::Submission;
use super::prepare::Prepared;
use super::{Engine, Event};
use crate::build::Builder;
use crate::execute::{Referee, Runner, Trial};
use crate::model::scoring::Scoring;
use crate::model::{
    CaseResult, Grader, Limits, Mark, Score, Skipping, Unbuilt, Verdict, score, settle, text,
};
use crate::problem::Case;
use crate::sandbox::Job;

/// Skipping early only saves time, and working it out for each of thousands of failures would cost more.
const MOST_REVIEWS: usize = 200;

type Stops<'a> = Box<dyn Fn(&Case, &CaseResult) -> bool + Sync + 'a>;

/// A submission to judge on some cases.
pub(crate) struct Assignment<'a> {
    pub prepared: &'a Prepared<'a>,
    pub submission: &'a Submission,
    pub cases: &'a [&'a Case],
    /// Whether a result makes the later cases needless.
    pub stops: Stops<'a>,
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

impl<'a> Assignment<'a> {
    /// Every case, under the problem's limits, without a score.
    pub(crate) fn new(
        prepared: &'a Prepared<'a>,
        submission: &'a Submission,
        cases: &'a [&'a Case],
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

    /// Stops at the first case that takes longer than `time`.
    pub(crate) fn timed(self, time: Duration) -> Self {
        let stops = Box::new(|_: &Case, result: &CaseResult| result.verdict == Verdict::Tle);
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

/// An assignment in the queue.
struct Queued<'a> {
    assignment: &'a Assignment<'a>,
    name: String,
    runner: Result<Runner, Unbuilt>,
    /// The place of its first case.
    first: usize,
    /// Empty if it has no runner.
    results: Vec<OnceLock<CaseResult>>,
    stopped_at: AtomicUsize,
    /// The cases that its groups no longer need, and how often that has been worked out.
    needless: Mutex<(HashMap<String, String>, usize)>,
}

impl Queued<'_> {
    fn score(&self, last: Option<usize>, grader: Grader) -> Option<Score> {
        let (scoring, skipping) = self.assignment.scoring?;
        let mut marks = HashMap::new();
        for (index, (case, slot)) in self.assignment.cases.iter().zip(&self.results).enumerate() {
            let result = slot.get().filter(|_| settle::counts(index, last));
            marks.extend(result.map(|result| {
                (case.name.as_str(), Mark { verdict: result.verdict, score: result.score() })
            }));
        }
        Some(score::evaluate(scoring, skipping, &|name| marks.get(name).copied(), grader))
    }

    /// Why a case cannot be judged.
    fn fault_in<'c>(&'c self, case: &'c Case) -> Option<&'c str> {
        let objection = self.assignment.prepared.objections.get(case.name.as_str());
        case.fault.as_deref().or(objection.map(String::as_str))
    }

    /// Fills in the results that are known before any case runs, so that none runs needlessly.
    fn take_known(&self, mut known: impl FnMut(&Case) -> Option<CaseResult>) {
        let mut has_failure = false;
        for (index, (case, slot)) in self.assignment.cases.iter().zip(&self.results).enumerate() {
            let Some(result) = known(case).filter(|_| self.fault_in(case).is_none()) else {
                continue;
            };
            let result = slot.get_or_init(|| result);
            has_failure |= result.verdict.is_failure();
            if (self.assignment.stops)(case, result) {
                self.stopped_at.store(index, Relaxed);
                break;
            }
        }
        if has_failure {
            self.note_failure();
        }
    }

    fn is_needed(&self, index: usize) -> bool {
        let is_needless = || {
            let needless = self.needless.lock().unwrap_or_else(PoisonError::into_inner);
            needless.0.contains_key(&self.assignment.cases[index].name)
        };
        index < self.stopped_at.load(Relaxed)
            && !(self.assignment.scoring.is_some() && is_needless())
    }

    fn note_failure(&self) {
        let mut needless = self.needless.lock().unwrap_or_else(PoisonError::into_inner);
        if needless.1 < MOST_REVIEWS
            && let Some(score) = self.score(None, &|_, _, _| None)
        {
            *needless = (score.needless, needless.1 + 1);
        }
    }

    fn into_result(self, was_building_cancelled: bool) -> RunResult {
        let Assignment { prepared: Prepared { referee, .. }, cases, scoring, .. } = self.assignment;
        let language = match &self.runner {
            Ok(Runner::Program(limited)) => limited.program.language.clone(),
            Ok(_) => None,
            Err(failure) => {
                let result =
                    RunResult::unbuilt(failure.clone(), cases.len(), was_building_cancelled);
                let scoring = scoring.filter(|_| result.verdict == Verdict::Ce);
                return RunResult {
                    score: scoring.map(|(scoring, _)| score::of_compile_error(scoring)),
                    ..result
                };
            }
        };
        let stopped_at = Some(self.stopped_at.load(Relaxed)).filter(|&at| at != usize::MAX);
        let score = self.score(stopped_at, &|group, arguments, marks| {
            let lines: String = marks.iter().copied().map(score::grader_line).collect();
            let printed = referee
                .aggregate(arguments, &lines, &group.name)
                .map_err(|error| format!("{error:#}"));
            referee.sandbox.cancel.check().ok()?;
            Some(printed.and_then(|printed| {
                let found = || {
                    format!(
                        "the grader printed `{}`, rather than a verdict and a score",
                        text::message(printed.as_bytes())
                    )
                };
                score::graded(&printed).ok_or_else(found)
            }))
        });
        let kept = |(index, slot): (usize, OnceLock<CaseResult>)| match score
            .as_ref()
            .and_then(|score| score.needless.get(&cases[index].name))
        {
            Some(reason) => CaseResult::because(Verdict::Skipped, reason),
            None => slot
                .into_inner()
                .filter(|_| settle::counts(index, stopped_at))
                .unwrap_or(CaseResult::new(Verdict::Skipped)),
        };
        let cases: Vec<_> = self.results.into_iter().enumerate().map(kept).collect();
        let verdict = settle::verdict_of_run(
            cases.iter().map(|case| case.verdict),
            referee.spec.allow_missing,
        );
        let verdict =
            score.as_ref().map_or(verdict, |score| settle::verdict_with_score(verdict, score));
        RunResult { verdict, unbuilt: None, language, cases, stopped_at, score }
    }
}

impl Engine {
    /// Builds and judges. After a cancellation, the cases that did not finish are `SKIPPED`.
    pub(crate) fn judge(
        &self,
        activity: &str,
        assignments: &[Assignment],
    ) -> Result<Vec<RunResult>> {
        let runners = self.runners(assignments)?;
        let was_building_cancelled = self.cancel().is_requested();

        let (mut queue, mut total) = (Vec::new(), 0);
        for (assignment, runner) in assignments.iter().zip(runners) {
            let count = if runner.is_ok() { assignment.cases.len() } else { 0 };
            queue.push(Queued {
                assignment,
                name: assignment.submission.name(),
                runner,
                first: total,
                results: vec![OnceLock::new(); count],
                stopped_at: AtomicUsize::new(usize::MAX),
                needless: Mutex::default(),
            });
            total += count;
        }
        let runs: Vec<_> = queue.iter().map(|queued| (queued.assignment, &queued.runner)).collect();
        let mut recall = self.recall(&runs);
        for (place, queued) in queue.iter().enumerate() {
            queued.take_known(|case| recall.result(place, case));
        }
        let (_activity, next) = (self.begin(activity, Some(total)), AtomicUsize::new(0));
        // Cases start in order, which a parallel iterator's splitting would not do.
        self.pool.broadcast(|_| {
            while let place = next.fetch_add(1, Relaxed)
                && place < total
                && !self.cancel().is_requested()
            {
                let queued = &queue[queue.partition_point(|queued| queued.first <= place) - 1];
                self.judge_queued(queued, place - queued.first);
            }
        });
        self.keep(recall, &runs, |place, index| queue[place].results[index].get());
        Ok(queue.into_iter().map(|queued| queued.into_result(was_building_cancelled)).collect())
    }

    fn judge_queued(&self, queued: &Queued, index: usize) {
        let Assignment { prepared: Prepared { referee, .. }, cases, stops, .. } = queued.assignment;
        if let Some(result) = queued.results[index].get() {
            self.reused.fetch_add(1, Relaxed);
            let case = &cases[index].name;
            return self.tell(Event::Judged { submission: &queued.name, case, result });
        }
        let Some(runner) = queued.runner.as_ref().ok().filter(|_| queued.is_needed(index)) else {
            return self.tell(Event::Stepped);
        };
        let case = cases[index];
        let result = match queued.fault_in(case) {
            Some(fault) => CaseResult::because(Verdict::Je, fault),
            None => self.judge_trial(referee, runner, &Trial::of(referee.spec, case)),
        };
        if self.cancel().is_requested() {
            return;
        }
        if stops(case, &result) {
            queued.stopped_at.fetch_min(index, Relaxed);
        }
        let result = queued.results[index].get_or_init(|| result);
        if result.verdict.is_failure() {
            queued.note_failure();
        }
        self.tell(Event::Judged { submission: &queued.name, case: &case.name, result });
    }

    /// Programs that run side by side take time and memory from each other. So a narrow miss of the
    /// time limit is tried again alone, and so is a case that the machine had no memory for.
    pub(crate) fn judge_trial(
        &self,
        referee: &Referee,
        runner: &Runner,
        trial: &Trial,
    ) -> CaseResult {
        let Runner::Program(limited) = runner else { return referee.judge(runner, trial) };
        let has_company = self.pool.current_num_threads() > 1
            || self.builder_in_use().is_some_and(Builder::is_precompiling);
        let earlier_kills = self.sandbox.memory_kills();
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let result = referee.judge(runner, trial);
        drop(shared);
        let is_narrow = result.verdict == Verdict::Tle
            && Job::misses_narrowly(result.usage.cpu, limited.limits.time);
        let lacked_memory =
            result.verdict == Verdict::Je && self.sandbox.memory_kills() > earlier_kills;
        if !(is_narrow && has_company || lacked_memory) {
            return result;
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        self.builder_in_use().inspect(|builder| builder.wait_for_precompiling());
        referee.judge(runner, trial)
    }
}
