//! How work is given to the workers.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::config::cores;
use super::{Engine, Event};
use crate::execute::{Referee, Runner, Trial};
use crate::model::{CaseResult, Verdict};
use crate::sandbox::Job;

impl Engine {
    pub(crate) fn jobs(&self) -> usize {
        self.config.jobs
    }

    /// How many one run may take just now.
    pub(super) fn share_of_workers(&self) -> usize {
        self.config.jobs.div_ceil(self.busy_lanes.load(Relaxed).max(1))
    }

    /// Runs `work` on a worker, once the machine has room for it.
    pub(super) fn on_worker<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.pool.install(|| {
            let _place = self.throttle.join();
            work()
        })
    }

    /// `work` on each item, in parallel. A cancellation is an error.
    pub(crate) fn map<'a, T: Sync, R: Send>(
        &self,
        activity: &str,
        items: &'a [T],
        work: impl Fn(&'a T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let _activity = self.begin(activity, Some(items.len()));
        self.each(items, |item| {
            let result = work(item);
            self.tell(Event::Stepped);
            result
        })
    }

    /// The same within a longer activity, whose progress it leaves alone.
    pub(crate) fn each<'a, T: Sync, R: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&'a T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let step = |item| {
            self.cancel().check()?;
            let result = work(item);
            self.cancel().check().map(|()| result)
        };
        self.pool.install(|| items.par_iter().map(step).collect())
    }

    /// The hit with the lowest index, and how many indices were tried up to and including it.
    /// Indices start in order, and each one that starts is finished, so no lower hit can be missed.
    pub(crate) fn first_hit<T: Send>(
        &self,
        indices: Range<u64>,
        most_workers: usize,
        deadline: Instant,
        attempt: impl Fn(u64) -> Option<T> + Sync,
    ) -> (Option<T>, u64) {
        let (next, end) = (AtomicU64::new(indices.start), AtomicU64::new(indices.end));
        let missed = AtomicU64::new(0);
        let found = self.pool.broadcast(|worker| {
            if worker.index() >= most_workers {
                return None;
            }
            while Instant::now() < deadline && !self.cancel().is_requested() {
                let index = next.fetch_add(1, Relaxed);
                if index >= end.load(Relaxed) {
                    break;
                }
                let hit = attempt(index);
                if self.cancel().is_requested() {
                    break;
                }
                if let Some(hit) = hit {
                    end.fetch_min(index, Relaxed);
                    return Some((index, hit));
                }
                missed.fetch_add(1, Relaxed);
            }
            None
        });
        match found.into_iter().flatten().min_by_key(|(index, _)| *index) {
            Some((index, hit)) => (Some(hit), index - indices.start + 1),
            None => (None, missed.into_inner()),
        }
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
        let builder = self.builder.get().and_then(|builder| builder.as_ref().ok());
        let is_precompiling = || builder.is_some_and(|builder| builder.is_precompiling());
        let had_company = self.config.jobs > 1 || is_precompiling();
        let earlier_kills = self.sandbox.memory_kills();
        let place = self.throttle.join();
        let result = referee.judge(runner, trial);
        drop(place);
        let is_narrow = Job::misses_narrowly(result.usage.cpu, limited.limits.time);
        let bound = match result.verdict {
            Verdict::Je if self.sandbox.memory_kills() > earlier_kills => 1,
            Verdict::Tle if is_narrow && had_company => (self.config.jobs.min(cores()) / 2).max(1),
            _ => return result,
        };
        let _place = self.throttle.join_among(bound);
        if let Some(builder) = builder {
            builder.wait_for_precompiling();
        }
        referee.judge(runner, trial)
    }
}
