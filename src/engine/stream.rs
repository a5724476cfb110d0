//! Work as a stream: each run is built, judged, reported and dropped, several at once.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use parking_lot::Mutex;

use super::assignment::{Assignment, RunResult, Testable};
use super::config::cores;
use super::reuse::Recall;
use super::run::Run;
use super::{Engine, Event};
use crate::build::Batch;
use crate::execute::{Referee, Runner, Trial};
use crate::model::{CaseResult, Verdict};
use crate::sandbox::Job;

/// What the builds of one stream share. The engine opens its builder only if a source needs it.
#[derive(Default)]
pub(crate) struct Builds<'e>(OnceLock<Batch<'e>>);

impl<'e> Builds<'e> {
    pub(super) fn batch(&self, engine: &'e Engine) -> Result<&Batch<'e>> {
        let builder = engine.builder()?;
        Ok(self.0.get_or_init(|| builder.batch()))
    }
}

impl Engine {
    /// Gives each item to `work`, with the number that are known to follow it. As many are in
    /// progress as there are workers, and the next is taken only when one of them is done.
    ///
    /// `work` has a thread of its own, which only waits while the workers build and judge. So a
    /// run that has the machine to itself uses every worker, and `items` may block.
    pub(crate) fn stream<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T, usize) + Sync,
    ) {
        let lanes = self.config.jobs.min(items.size_hint().1.unwrap_or(usize::MAX));
        let items = Mutex::new(items.fuse());
        let next = || {
            let mut items = items.lock();
            Some((items.next()?, items.size_hint().0))
        };
        let lane = || {
            while let Some((item, still_to_come)) = next() {
                work(item, still_to_come);
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..lanes {
                // With fewer threads the work only takes longer.
                let _ = std::thread::Builder::new().spawn_scoped(scope, lane);
            }
            lane();
        });
    }

    /// [`stream`](Self::stream) for a list, with one result for each item, in order.
    pub(super) fn stream_list<'a, T: Sync, R: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&'a T, usize) -> R + Sync,
    ) -> Vec<R> {
        let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
        self.stream(items.iter().zip(&results), |(item, result), still_to_come| {
            *result.lock() = Some(work(item, still_to_come));
        });
        results.into_iter().filter_map(Mutex::into_inner).collect()
    }

    /// Runs `work` on a worker, once the machine has room for it.
    pub(super) fn on_worker<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.pool.install(|| {
            let _place = self.crowd.join();
            work()
        })
    }

    /// Builds and judges. After a cancellation, the cases that did not finish are `SKIPPED`.
    pub(crate) fn judge_assignments(
        &self,
        activity: &str,
        assignments: &[Assignment],
    ) -> Result<Vec<RunResult>> {
        self.hide_entries(assignments.iter().filter_map(Assignment::source))?;
        let (builds, recall) = (Builds::default(), Recall::of(self, assignments));
        let total = assignments.iter().map(|assignment| assignment.cases.len()).sum();
        let _activity = self.begin(activity, Some(total));
        Ok(self.stream_list(assignments, |assignment, still_to_come| {
            let run = Run::new(assignment, self.runner(assignment, &builds, still_to_come), self);
            let mut kept =
                recall.as_ref().and_then(|recall| recall.open(assignment, run.runner()?));
            if let Some(kept) = &mut kept {
                run.take_known(|case| kept.result_of(case));
            }
            self.judge_cases(&run);
            if let Some(kept) = kept {
                kept.save(|index| run.result(index));
            }
            run.into_result()
        }))
    }

    /// One run of a stream whose results are not reused.
    pub(crate) fn judge_assignment<'e, C: Testable>(
        &'e self,
        assignment: &Assignment<C>,
        builds: &Builds<'e>,
        still_to_come: usize,
    ) -> RunResult {
        let run = Run::new(assignment, self.runner(assignment, builds, still_to_come), self);
        self.judge_cases(&run);
        run.into_result()
    }

    fn judge_cases<C: Testable>(&self, run: &Run<C>) {
        let (next, count) = (AtomicUsize::new(0), run.assignment.cases.len());
        // Cases start in order, which a parallel iterator's splitting would not do.
        let work = || {
            while let index = next.fetch_add(1, Relaxed)
                && index < count
                && !self.cancel().is_requested()
            {
                self.judge_case(run, index);
            }
        };
        self.pool.in_place_scope(|scope| {
            for _ in 0..count.min(self.config.jobs) {
                scope.spawn(|_| work());
            }
        });
    }

    fn judge_case<C: Testable>(&self, run: &Run<C>, index: usize) {
        let (case, referee) = (run.assignment.cases[index], &run.assignment.prepared.referee);
        let result = if let Some(reused) = run.result(index) {
            self.reused.fetch_add(1, Relaxed);
            reused
        } else {
            let Some(runner) = run.runner().filter(|_| run.is_needed(index)) else {
                return self.tell(Event::Stepped);
            };
            let result = match run.fault_in(case) {
                Some(fault) => CaseResult::because(Verdict::Je, fault),
                None => self.judge_trial(referee, runner, &case.trial(referee.spec)),
            };
            if self.cancel().is_requested() {
                return;
            }
            run.record(index, result)
        };
        self.tell(Event::Judged { submission: &run.name, case: case.name(), result });
    }

    /// Programs that run side by side take time and memory from each other. So a narrow miss of the
    /// time limit is tried again while half of the cores are idle, and a case that the machine had
    /// no memory for is tried again alone.
    pub(crate) fn judge_trial(
        &self,
        referee: &Referee,
        runner: &Runner,
        trial: &Trial,
    ) -> CaseResult {
        let Runner::Program(limited) = runner else { return referee.judge(runner, trial) };
        let builder = self.builder_in_use();
        let is_precompiling = || builder.is_some_and(|builder| builder.is_precompiling());
        let had_company = self.config.jobs > 1 || is_precompiling();
        let earlier_kills = self.sandbox.memory_kills();
        let place = self.crowd.join();
        let result = referee.judge(runner, trial);
        drop(place);
        let is_narrow = Job::misses_narrowly(result.usage.cpu, limited.limits.time);
        let bound = match result.verdict {
            Verdict::Je if self.sandbox.memory_kills() > earlier_kills => 1,
            Verdict::Tle if is_narrow && had_company => (self.config.jobs.min(cores()) / 2).max(1),
            _ => return result,
        };
        let _place = self.crowd.join_among(bound);
        if let Some(builder) = builder {
            builder.wait_for_precompiling();
        }
        referee.judge(runner, trial)
    }
}
