//! The engine: it gets problems and submissions ready, runs their cases, and settles the results.
//!
//! [`Engine`] holds what all commands share: workers, a sandbox, a builder, a way to cancel, and a
//! listener for its [`Event`]s.

mod diagnose;
mod fingerprint;
mod first_match;
mod jury;
mod missing_cases;
mod plan;
mod prepare;
mod reuse;
mod schedule;
mod time_limit;
mod watched_files;

use std::collections::HashSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use anyhow::{Result, anyhow};
pub(crate) use diagnose::Suspect;
pub(crate) use jury::Jury;
pub(crate) use plan::{
    FailFast, Judged, Original, Outcome, Plan, PlannedRun, SourceCode, Submission,
};
pub(crate) use prepare::Prepared;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub(crate) use reuse::{Reuse, Subject};
pub(crate) use schedule::{Assignment, RunResult};

use crate::build::Builder;
use crate::build::program::Program;
use crate::model::{Cancel, CaseResult, Unbuilt};
use crate::problem::{self, Problem, Selection};
use crate::sandbox::{Mode, Sandbox};
use crate::source::Source;

/// News of the work in progress. Workers send it as it happens, in no fixed order.
#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    /// Work of `steps` steps, if that is known, which lasts until the next `Ended`.
    Began {
        activity: &'a str,
        steps: Option<usize>,
    },
    Stepped,
    /// A step too. Stopping at an earlier case may still turn it into `SKIPPED`.
    Judged {
        submission: &'a str,
        case: &'a str,
        result: &'a CaseResult,
    },
    Ended,
    Warning(&'a str),
}

/// It can do any number of things, one after another. After a cancellation has been
/// [taken](Cancel::take) back, it works again.
pub(crate) struct Engine {
    pub(super) pool: ThreadPool,
    pub(super) mode: Mode,
    pub(super) sandbox: Arc<Sandbox>,
    /// Written by a case that needs the machine to itself, and read by all others.
    pub(super) machine: RwLock<()>,
    pub(super) reuse: OnceLock<Reuse>,
    pub(super) reused: AtomicUsize,
    /// Made on first use: the built-in solvers need neither a cache nor a sandbox.
    builder: OnceLock<Result<Builder, String>>,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    warned: Mutex<HashSet<String>>,
}

/// Sends `Ended` when it is dropped.
pub(crate) struct Activity<'a>(&'a Engine);

impl Drop for Activity<'_> {
    fn drop(&mut self) {
        self.0.tell(Event::Ended);
    }
}

impl Engine {
    /// Without `jobs`, there is a worker for each core.
    pub(crate) fn new(
        jobs: Option<usize>,
        mode: Mode,
        cancel: Cancel,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self {
            pool: ThreadPoolBuilder::new().num_threads(jobs.unwrap_or_else(cores)).build()?,
            sandbox: Arc::new(Sandbox::new(mode, cancel)),
            mode,
            machine: RwLock::default(),
            reuse: OnceLock::new(),
            reused: AtomicUsize::new(0),
            builder: OnceLock::new(),
            listener: Box::new(listener),
            warned: Mutex::default(),
        })
    }

    /// Every run of a Python program gets an interpreter of its own.
    pub(crate) fn start_cold(&self) {
        self.sandbox.start_cold();
    }

    pub(crate) fn admit_entries(&self) -> Result<()> {
        self.sandbox.admit_entries()
    }

    pub(crate) fn cancel(&self) -> &Cancel {
        &self.sandbox.cancel
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    /// Each warning is sent once.
    pub(crate) fn warn(&self, warning: &str) {
        if self.warned.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.to_owned()) {
            self.tell(Event::Warning(warning));
        }
    }

    pub(crate) fn begin(&self, activity: &str, steps: Option<usize>) -> Activity<'_> {
        self.tell(Event::Began { activity, steps });
        Activity(self)
    }

    /// Opens the targets, keeps their files from every program, and makes the cases that they lack.
    pub(crate) fn load(&self, targets: &[PathBuf], selection: &Selection) -> Result<Vec<Problem>> {
        let mut problems =
            self.pool.install(|| problem::load(targets, selection, self.cancel()))?;
        for problem in &problems {
            for warning in &problem.warnings {
                self.warn(&warning.to_string());
            }
            self.sandbox.hide(problem.spec.secrets());
        }
        for problem in problems
            .iter_mut()
            .filter(|problem| problem.refusal.is_none() && !selection.allows_no_cases)
        {
            self.make_missing_data(problem)?;
        }
        Ok(problems)
    }

    /// `work` on each item, in parallel. A cancellation is an error.
    pub(crate) fn map<'a, T: Sync, R: Send>(
        &self,
        activity: &str,
        items: &'a [T],
        work: impl Fn(&'a T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let _activity = self.begin(activity, Some(items.len()));
        let step = |item| {
            self.cancel().check()?;
            let result = work(item);
            self.tell(Event::Stepped);
            self.cancel().check().map(|()| result)
        };
        self.pool.install(|| items.par_iter().map(step).collect())
    }

    pub(super) fn builder(&self) -> Result<&Builder> {
        let open = || -> Result<Builder> {
            self.sandbox.shortfall()?.inspect(|line| self.warn(line));
            let languages = crate::language::Languages::of_user()?;
            Builder::new(
                Arc::clone(&self.sandbox),
                languages,
                crate::build::BuildSettings::of_user(),
            )
        };
        let builder = self.builder.get_or_init(|| open().map_err(|error| format!("{error:#}")));
        builder.as_ref().map_err(|why| anyhow!("{why}"))
    }

    /// The builder, if anything has needed it.
    pub(super) fn builder_in_use(&self) -> Option<&Builder> {
        self.builder.get()?.as_ref().ok()
    }

    /// One result for each source, in order.
    pub(crate) fn build(&self, sources: &[Source]) -> Result<Vec<Result<Program, Unbuilt>>> {
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let builder = self.builder()?;
        let _activity = self.begin("building", Some(sources.len()));
        Ok(self.pool.install(|| builder.build_all(sources, || self.tell(Event::Stepped))))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;
    use crate::engine::plan::{Plan, PlannedRun, Submission};
    use crate::model::Verdict;

    #[test]
    fn an_engine_sends_each_result_and_works_again_after_a_cancellation() {
        let (cancel, judged) = (Cancel::default(), Arc::new(AtomicUsize::new(0)));
        let (flag, count) = (cancel.flag(), Arc::clone(&judged));
        let listener = move |event: Event| {
            if matches!(event, Event::Judged { .. }) && count.fetch_add(1, Relaxed) == 4 {
                flag.store(true, Relaxed);
            }
        };
        let engine = Engine::new(Some(1), Mode::Auto, cancel, listener).unwrap();
        let problems = engine.load(&["triangles".into()], &Selection::default()).unwrap();
        let run = PlannedRun { problem: 0, submission: Submission::Builtin, contestant: None };
        let plan = Plan { problems: &problems, runs: vec![run], shard: None, fail_fast: None };

        let first = engine.run(&plan).unwrap();
        assert!(first.is_cancelled && engine.cancel().take());
        assert_eq!((first.runs[0].result.verdict, judged.load(Relaxed)), (Verdict::Skipped, 5));
        for round in 1..=2 {
            let again = engine.run(&plan).unwrap();
            assert_eq!((again.is_cancelled, again.runs[0].result.verdict), (false, Verdict::Ac));
            assert_eq!(judged.load(Relaxed), 5 + round * problems[0].cases.len());
        }
    }
}
