//! One queue of cases for all submissions, with results that do not depend on who finishes first.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{OnceLock, PoisonError};

use anyhow::Result;

use super::{Engine, Event, Prepared, Submission, settle};
use crate::execute::{Referee, Runner, Trial};
use crate::model::{CaseResult, Verdict};
use crate::problem::Case;
use crate::program::Unbuilt;
use crate::sandbox::Job;

type Stops<'a> = Box<dyn Fn(&Case, &CaseResult) -> bool + Sync + 'a>;

/// A submission to judge on some cases.
pub(crate) struct Assignment<'a> {
    pub prepared: &'a Prepared<'a>,
    pub submission: &'a Submission,
    pub cases: &'a [&'a Case],
    /// Whether a result makes the later cases needless.
    pub stops: Stops<'a>,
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
}

impl Queued<'_> {
    fn into_result(self, was_building_cancelled: bool) -> RunResult {
        let language = match self.runner {
            Ok(Runner::Builtin(_)) => None,
            Ok(Runner::Program(limited)) => limited.program.language,
            Err(failure) => {
                return RunResult::unbuilt(
                    failure,
                    self.assignment.cases.len(),
                    was_building_cancelled,
                );
            }
        };
        let stopped_at = Some(self.stopped_at.into_inner()).filter(|&at| at != usize::MAX);
        let kept = |(index, slot): (usize, OnceLock<CaseResult>)| {
            let result = slot.into_inner().filter(|_| settle::counts(index, stopped_at));
            result.unwrap_or(CaseResult::new(Verdict::Skipped))
        };
        let cases: Vec<_> = self.results.into_iter().enumerate().map(kept).collect();
        let allow_missing = self.assignment.prepared.referee.spec.allow_missing;
        let verdict = settle::verdict_of_run(cases.iter().map(|case| case.verdict), allow_missing);
        RunResult { verdict, unbuilt: None, language, cases, stopped_at }
    }
}

impl Engine {
    /// Builds and judges. After a cancellation, the cases that did not finish are `SKIPPED`.
    pub(crate) fn judge(
        &self,
        activity: &str,
        assignments: &[Assignment],
    ) -> Result<Vec<RunResult>> {
        let wanted: Vec<_> = assignments.iter().map(|one| (one.submission, one.prepared)).collect();
        let runners = self.runners(&wanted)?;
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
            });
            total += count;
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
        Ok(queue.into_iter().map(|queued| queued.into_result(was_building_cancelled)).collect())
    }

    fn judge_queued(&self, queued: &Queued, index: usize) {
        let Assignment { prepared: Prepared { referee, objections, .. }, cases, stops, .. } =
            queued.assignment;
        let is_needed = index < queued.stopped_at.load(Relaxed);
        let Some(runner) = queued.runner.as_ref().ok().filter(|_| is_needed) else {
            return self.tell(Event::Stepped);
        };
        let case = cases[index];
        let objection = objections.get(case.name.as_str()).map(String::as_str);
        let result = match case.fault.as_deref().or(objection) {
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
        self.tell(Event::Judged { submission: &queued.name, case: &case.name, result });
    }

    /// Programs that run side by side slow each other, so a narrow miss is tried again alone.
    pub(crate) fn judge_trial(
        &self,
        referee: &Referee,
        runner: &Runner,
        trial: &Trial,
    ) -> CaseResult {
        let Runner::Program(limited) = runner else { return referee.judge(runner, trial) };
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let result = referee.judge(runner, trial);
        drop(shared);
        let is_narrow = result.verdict == Verdict::Tle
            && Job::misses_narrowly(result.usage.cpu, limited.limits.time);
        if !is_narrow || self.pool.current_num_threads() == 1 {
            return result;
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        referee.judge(runner, trial)
    }
}
