//! A run in progress. Its result does not depend on which of its cases finishes first.

use std::collections::HashMap;
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::Engine;
use super::assignment::{Assignment, RunResult, Testable};
use crate::execute::{Referee, Runner};
use crate::model::scoring::Group;
use crate::model::{CaseResult, Grader, Mark, Score, Unbuilt, Verdict, score, settle, text};

/// Skipping early only saves time, and working it out for each of thousands of failures would cost more.
const MOST_REVIEWS: usize = 200;

pub(super) struct Run<'a, C> {
    pub assignment: &'a Assignment<'a, C>,
    pub name: String,
    runner: Result<Runner, Unbuilt>,
    was_building_cancelled: bool,
    results: Vec<OnceLock<CaseResult>>,
    skips: Mutex<Skips>,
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
        assignment: &'a Assignment<'a, C>,
        runner: Result<Runner, Unbuilt>,
        engine: &Engine,
    ) -> Self {
        Self {
            assignment,
            name: assignment.submission.name(),
            runner,
            was_building_cancelled: engine.cancel().is_requested(),
            results: vec![OnceLock::new(); assignment.cases.len()],
            skips: Mutex::default(),
        }
    }

    pub(super) fn runner(&self) -> Option<&Runner> {
        self.runner.as_ref().ok()
    }

    pub(super) fn result(&self, index: usize) -> Option<&CaseResult> {
        self.results[index].get()
    }

    /// Why a case cannot be judged.
    pub(super) fn fault_in<'c>(&'c self, case: &'c C) -> Option<&'c str> {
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

    pub(super) fn is_needed(&self, index: usize) -> bool {
        let (skips, name) = (self.skips.lock(), self.assignment.cases[index].name());
        let is_needless =
            skips.score.as_ref().is_some_and(|score| score.needless.contains_key(name));
        settle::counts(index, skips.stopped_at) && !is_needless
    }

    pub(super) fn record(&self, index: usize, result: CaseResult) -> &CaseResult {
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
            if let Some(result) = self.result(index).filter(|_| settle::counts(index, last)) {
                marks.insert(case.name(), Mark { verdict: result.verdict, score: result.score() });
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
                (None, Some(result)) if settle::counts(index, stopped_at) => result,
                (None, _) => CaseResult::new(Verdict::Skipped),
            });
        }
        let verdicts = results.iter().map(|result| result.verdict);
        let mut verdict = settle::verdict_of_run(verdicts, referee.spec.allow_missing);
        if let Some(score) = &score {
            verdict = settle::verdict_with_score(verdict, score);
        }
        RunResult { verdict, unbuilt: None, language, cases: results, stopped_at, score }
    }
}
