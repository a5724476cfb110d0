//! Work as a stream: each run is built, judged, reported and dropped, several at once.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use parking_lot::Mutex;

use super::reuse::Recall;
use super::run::{Assignment, Run, RunResult, Testable};
use super::submission::{Submission, is_outputs};
use super::{Engine, Event};
use crate::build::program::Program;
use crate::build::{Batch, Check};
use crate::execute::{LimitedProgram, Outputs, Referee, Runner};
use crate::model::Unbuilt;
use crate::problem::Task;
use crate::sandbox;
use crate::source::Source;

/// With more, a syntax error would waste more time than checking for one does.
const MOST_UNCHECKED_CASES: usize = 100;

/// Builds and judges for one item of a stream.
pub(crate) struct Lane<'s, 'e> {
    pub engine: &'e Engine,
    /// The whole stream's. The engine opens its builder only if a source needs it.
    batch: &'s OnceLock<Batch<'e>>,
    /// How many items are known to follow this one.
    to_come: usize,
    recall: Option<&'s Recall<'s>>,
}

impl Lane<'_, '_> {
    pub(super) fn build(&self, source: &Source, check: Check) -> Result<Program, Unbuilt> {
        let builder = self.engine.builder()?;
        // A batch is made on a worker, where it can count them.
        let batch = || self.batch.get_or_init(|| builder.batch());
        self.engine.on_worker(|| batch().program(source, self.to_come, check))
    }

    /// The submission of an assignment, ready to run.
    fn runner<C>(&self, assignment: &Assignment<C>, check: Check) -> Result<Runner, Unbuilt> {
        let Assignment { prepared, submission, limits, .. } = assignment;
        let spec = prepared.referee.spec;
        let takes_outputs = matches!(spec.task, Task::OutputOnly);
        let program = match (submission, assignment.source()) {
            (Submission::Command(program), _) => Program::clone(program),
            (_, Some(source)) if takes_outputs && is_outputs(&source, self.engine.languages()?) => {
                let cases = spec.listed.as_ref().unwrap_or(&prepared.problem.cases);
                return Ok(Runner::Outputs(Outputs::open(source.path, cases)?));
            }
            (_, Some(source)) => self.build(&source, check)?,
            (_, None) => return prepared.builtin(),
        };
        for line in sandbox::inherited_shortfalls(*limits) {
            self.engine.warn(&line);
        }
        Ok(Runner::Program(Box::new(LimitedProgram::new(program, spec, *limits))))
    }

    /// Builds and judges. After a cancellation, the cases that did not finish are `SKIPPED`.
    pub(crate) fn judge<C: Testable>(&self, assignment: &Assignment<C>) -> RunResult {
        let Referee { task, static_validator, .. } = &assignment.prepared.referee;
        // A kept result is known by its build.
        let is_plain =
            matches!(task, Task::Batch) && static_validator.is_none() && self.recall.is_none();
        let check = if is_plain { Check::IfNeeded } else { Check::First };
        let run = Run::new(self.engine, assignment, self.runner(assignment, check));
        let unbuilt = || {
            let is_unchecked =
                matches!(&run.runner, Ok(Runner::Program(it)) if it.program.is_unchecked());
            let failure = is_unchecked.then(|| self.runner(assignment, Check::First).err())??;
            Some(Run::new(self.engine, assignment, Err(failure)).into_result())
        };
        if let Some(result) =
            (assignment.cases.len() > MOST_UNCHECKED_CASES).then(unbuilt).flatten()
        {
            return result;
        }
        match self.recall {
            Some(recall) => recall.judge_cases(&run),
            None => run.judge_cases(),
        }
        unbuilt().unwrap_or_else(|| run.into_result())
    }
}

impl Engine {
    /// Gives each item to `work`. As many are in progress as there are workers, and the next is
    /// taken only when one of them is done.
    ///
    /// `work` has a thread of its own, which only waits while the workers build and judge. So a
    /// run that has the machine to itself uses every worker, and `items` may block.
    pub(crate) fn stream<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T, Lane) + Sync,
    ) {
        let lanes = self.config.jobs.min(items.size_hint().1.unwrap_or(usize::MAX));
        let (items, batch) = (Mutex::new(items.fuse()), &OnceLock::new());
        let next = || {
            let mut items = items.lock();
            Some((items.next()?, items.size_hint().0))
        };
        let lane = || {
            while let Some((item, to_come)) = next() {
                self.busy_lanes.fetch_add(1, Relaxed);
                work(item, Lane { engine: self, batch, to_come, recall: None });
                self.busy_lanes.fetch_sub(1, Relaxed);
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
    pub(crate) fn stream_list<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, Lane) -> R + Sync,
    ) -> Vec<R> {
        let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
        self.stream(items.iter().zip(&results), |(item, result), lane| {
            *result.lock() = Some(work(item, lane));
        });
        results.into_iter().filter_map(Mutex::into_inner).collect()
    }

    /// Keeps the folders of entries from all these sources, before any of them is built.
    pub(super) fn hide_entries<'a>(&self, sources: impl Iterator<Item = Source<'a>>) -> Result<()> {
        let sources: Vec<_> = sources.collect();
        if !sources.is_empty() {
            self.builder()?.hide_rivals(&sources);
        }
        Ok(())
    }

    pub(crate) fn build(&self, sources: &[Source]) -> Result<Vec<Result<Program, Unbuilt>>> {
        self.hide_entries(sources.iter().copied())?;
        let _activity = self.begin("building", None);
        Ok(self.stream_list(sources, |source, lane| lane.build(source, Check::First)))
    }

    /// Builds the submission of each assignment.
    pub(crate) fn runners(&self, all: &[Assignment]) -> Result<Vec<Result<Runner, Unbuilt>>> {
        self.hide_entries(all.iter().filter_map(Assignment::source))?;
        let _activity = self.begin("building", None);
        Ok(self.stream_list(all, |assignment, lane| lane.runner(assignment, Check::First)))
    }

    /// Gives `work` each runner as soon as it is built. Nothing is begun once `is_over` says so.
    pub(crate) fn with_runners<R: Send>(
        &self,
        all: &[Assignment],
        is_over: impl Fn() -> bool + Sync,
        work: impl Fn(Runner) -> R + Sync,
    ) -> Result<Vec<Option<Result<R, Unbuilt>>>> {
        self.hide_entries(all.iter().filter_map(Assignment::source))?;
        let results = self.stream_list(all, |assignment, lane| {
            let result = (!is_over()).then(|| lane.runner(assignment, Check::First).map(&work));
            self.tell(Event::Stepped);
            result
        });
        self.cancel().check().map(|()| results)
    }

    /// [`Lane::judge`] for each, with progress, and with the results that `--reuse` has kept.
    pub(crate) fn judge_assignments(
        &self,
        activity: &str,
        all: &[Assignment],
    ) -> Result<Vec<RunResult>> {
        self.hide_entries(all.iter().filter_map(Assignment::source))?;
        let recall = Recall::of(self, all);
        let _activity = self.begin(activity, Some(all.iter().map(|one| one.cases.len()).sum()));
        Ok(self.stream_list(all, |one, lane| Lane { recall: recall.as_ref(), ..lane }.judge(one)))
    }
}
