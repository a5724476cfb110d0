//! One queue of cases for all submissions, with results that do not depend on who finishes first.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{OnceLock, PoisonError, RwLock};

use super::Prepared;
use crate::console::Progress;
use crate::execute::{Contestant, Referee, Trial};
use crate::model::{CaseResult, RunResult, Verdict};
use crate::problem::Case;
use crate::sandbox::Job;

type Stops<'a> = Box<dyn Fn(&Case, &CaseResult) -> bool + Sync + 'a>;

pub(crate) struct Assignment<'a> {
    pub prepared: &'a Prepared<'a>,
    pub contestant: &'a Contestant,
    pub cases: &'a [&'a Case],
    /// Whether a result makes the later cases needless.
    pub stops: Stops<'a>,
}

/// Lets a case have the machine to itself.
#[derive(Default)]
pub(crate) struct Gate(RwLock<()>);

impl Gate {
    /// Programs that run side by side slow each other, so a narrow miss is tried again alone.
    pub(crate) fn judge(
        &self,
        referee: &Referee,
        contestant: &Contestant,
        trial: &Trial,
    ) -> CaseResult {
        let Contestant::Program(entrant) = contestant else {
            return referee.judge(contestant, trial);
        };
        let shared = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let result = referee.judge(contestant, trial);
        drop(shared);
        let limit = entrant.limits.time;
        let is_narrow =
            result.verdict == Verdict::Tle && Job::misses_narrowly(result.usage.cpu, limit);
        if !is_narrow || rayon::current_num_threads() == 1 {
            return result;
        }
        let _alone = self.0.write().unwrap_or_else(PoisonError::into_inner);
        referee.judge(contestant, trial)
    }
}

struct Slots {
    /// Its place in the queue.
    first: usize,
    results: Vec<OnceLock<CaseResult>>,
    stopped_at: AtomicUsize,
}

impl Assignment<'_> {
    fn judge(&self, case: &Case, gate: &Gate) -> CaseResult {
        let Prepared { referee, objections, .. } = self.prepared;
        match case.fault.as_deref().or(objections.get(case.name.as_str()).map(String::as_str)) {
            Some(fault) => CaseResult::because(Verdict::Je, fault),
            None => gate.judge(referee, self.contestant, &Trial::of(referee.problem, case)),
        }
    }
}

/// After an interrupt, the cases that did not finish are `SKIPPED`.
pub(crate) fn judge_all(assignments: &[Assignment]) -> Vec<RunResult> {
    let mut total = 0;
    let slots_for = |assignment: &Assignment| {
        total += assignment.cases.len();
        let results = assignment.cases.iter().map(|_| OnceLock::new()).collect();
        Slots {
            first: total - assignment.cases.len(),
            results,
            stopped_at: AtomicUsize::new(usize::MAX),
        }
    };
    let all: Vec<_> = assignments.iter().map(slots_for).collect();
    let (next, gate, progress) =
        (AtomicUsize::new(0), Gate::default(), Progress::new("judging", total));
    // Cases start in order, which a parallel iterator's splitting would not do.
    rayon::broadcast(|_| {
        while let place = next.fetch_add(1, Relaxed)
            && place < total
            && !crate::CANCEL.is_requested()
        {
            let at = all.partition_point(|slots| slots.first <= place) - 1;
            let (assignment, slots) = (&assignments[at], &all[at]);
            let index = place - slots.first;
            if index < slots.stopped_at.load(Relaxed) {
                let result = assignment.judge(assignment.cases[index], &gate);
                if crate::CANCEL.is_requested() {
                    break;
                }
                if (assignment.stops)(assignment.cases[index], &result) {
                    slots.stopped_at.fetch_min(index, Relaxed);
                }
                slots.results[index].get_or_init(|| result);
            }
            progress.advance();
        }
    });
    let finish = |slots: Slots| {
        let last = slots.stopped_at.into_inner();
        let kept = |(index, slot): (usize, OnceLock<CaseResult>)| {
            slot.into_inner().filter(|_| index <= last).unwrap_or(CaseResult::new(Verdict::Skipped))
        };
        RunResult {
            cases: slots.results.into_iter().enumerate().map(kept).collect(),
            stopped_at: (last != usize::MAX).then_some(last),
        }
    };
    all.into_iter().map(finish).collect()
}
