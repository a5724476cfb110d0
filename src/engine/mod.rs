//! The engine: it gets problems and submissions ready, runs their cases, and settles the results.
//!
//! [`Engine`] holds what all commands share: workers, a sandbox, a builder, a way to cancel, and a
//! listener for its [`Event`]s. A problem becomes [`Prepared`], an [`Assignment`] gives it a
//! submission, and a [`Lane`] of a stream builds and judges that.

mod config;
mod diagnose;
mod fingerprint;
mod jury;
mod known_passes;
mod missing_cases;
mod plan;
mod prepare;
mod reuse;
mod run;
mod stream;
mod submission;
mod throttle;
mod time_limit;
mod workers;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};
pub use config::Config;
pub(crate) use diagnose::Suspect;
pub(crate) use fingerprint::of_problem as fingerprint_of;
pub(crate) use jury::Jury;
use parking_lot::Mutex;
pub(crate) use plan::{FailFast, Judged, Outcome, Plan, PlannedRun};
pub(crate) use prepare::{Prepared, only_one};
use rayon::{ThreadPool, ThreadPoolBuilder};
pub(crate) use reuse::{Reuse, Subject};
pub(crate) use run::{Assignment, RunResult, Testable};
pub(crate) use stream::Lane;
pub(crate) use submission::{Original, SourceCode, Submission};
use throttle::Throttle;

use crate::build::Builder;
use crate::cache::Cache;
use crate::language::Languages;
use crate::model::{Bytes, Cancel, CaseResult};
use crate::problem::{self, Problem, Selection};
use crate::sandbox::Sandbox;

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

pub(crate) fn log_warnings(event: Event) {
    if let Event::Warning(warning) = event {
        log::warn!("{warning}");
    }
}

/// Builds and judges programs. Make one and keep it: its workers, launchers and toolchains are used
/// again, and several threads may share it.
pub struct Engine {
    config: Config,
    pool: ThreadPool,
    throttle: Throttle,
    pub(crate) sandbox: Arc<Sandbox>,
    reuse: OnceLock<Reuse>,
    reused: AtomicUsize,
    /// How many items of streams are in progress.
    busy_lanes: AtomicUsize,
    /// These two are made on first use, since the built-in solvers need neither.
    languages: OnceLock<Result<Languages>>,
    builder: OnceLock<Result<Builder>>,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    warned: Mutex<HashSet<String>>,
}

/// The value in `slot`, or the error that `make` gave when it was first needed.
fn once<T>(slot: &OnceLock<Result<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    slot.get_or_init(make).as_ref().map_err(|why| anyhow!("{why:#}"))
}

/// Sends `Ended` when it is dropped.
pub(crate) struct Activity<'a>(&'a Engine);

impl Drop for Activity<'_> {
    fn drop(&mut self) {
        self.0.tell(Event::Ended);
    }
}

impl Engine {
    /// After a cancellation has been [taken](Cancel::take) back, the engine works again.
    pub(crate) fn with_listener(
        config: Config,
        cancel: Cancel,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self> {
        ensure!(config.jobs > 0, "there must be at least one job");
        let mut sandbox = Sandbox::new(config.sandbox, cancel);
        sandbox.starts_warm &= config.starts_warm;
        Ok(Self {
            pool: ThreadPoolBuilder::new().num_threads(config.jobs).build()?,
            config,
            throttle: Throttle::default(),
            sandbox: Arc::new(sandbox),
            reuse: OnceLock::new(),
            reused: AtomicUsize::new(0),
            busy_lanes: AtomicUsize::new(0),
            languages: OnceLock::new(),
            builder: OnceLock::new(),
            listener: Box::new(listener),
            warned: Mutex::default(),
        })
    }

    pub(crate) fn languages(&self) -> Result<&Languages> {
        once(&self.languages, || Languages::load(self.config.languages.as_deref()))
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
        if self.warned.lock().insert(warning.to_owned()) {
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
            self.sandbox.secrets.hide(problem.spec.secrets());
        }
        for problem in &mut problems {
            problem.lacks_data = problem.refusal.is_none() && !selection.allows_no_cases;
            let is_published = problem.cases.iter().any(|case| case.published().is_some());
            if !(selection.defers_data && is_published) {
                self.make_missing_data(problem)?;
            }
        }
        Ok(problems)
    }

    pub(crate) fn builder(&self) -> Result<&Builder> {
        once(&self.builder, || {
            if let Some(line) = self.sandbox.shortfall()? {
                self.warn(&line);
            }
            let languages = self.languages()?.clone();
            let cache = Cache::open(self.config.cache.as_deref(), Bytes(self.config.cache_bytes))?;
            let mut builder = Builder::new(Arc::clone(&self.sandbox), languages, cache);
            builder.precompiles_in_background = self.config.precompiles_in_background;
            Ok(builder)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;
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
        let engine =
            Engine::with_listener(Config { jobs: 1, ..Config::default() }, cancel, listener)
                .unwrap();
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
