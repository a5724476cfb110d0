//! What `judge run` asks for, and what comes of it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Engine;
use super::run::{Assignment, RunResult};
use super::submission::Submission;
use crate::files;
use crate::model::score::Skipping;
use crate::model::{CaseResult, Shard, Unbuilt};
use crate::problem::{Case, Problem};
use crate::source::{Reach, Role, Source};

pub(crate) struct PlannedRun {
    /// Its place among the plan's problems.
    pub problem: usize,
    pub submission: Submission,
    pub contestant: Option<String>,
}

/// Given the names of a problem, a submission and a case.
pub(crate) type IsKnownFailure<'a> = &'a (dyn Fn(&str, &str, &str) -> bool + Sync);

#[derive(Clone, Copy)]
pub(crate) struct FailFast<'a> {
    /// A failure that a baseline knows must not hide a new one behind it.
    pub unless: Option<IsKnownFailure<'a>>,
}

pub(crate) struct Plan<'a> {
    pub problems: &'a [Problem],
    pub runs: Vec<PlannedRun>,
    pub shard: Option<Shard>,
    pub fail_fast: Option<FailFast<'a>>,
}

pub(crate) struct Outcome {
    /// One for each planned run.
    pub runs: Vec<Judged>,
    pub is_cancelled: bool,
}

pub(crate) struct Judged {
    /// With one case for each of [`Plan::share`].
    pub result: RunResult,
    /// Unknown if the problem could not be prepared.
    pub time_limit: Option<Duration>,
    pub time_origin: Option<String>,
}

impl Plan<'_> {
    /// The cases of a problem that are judged here, each with its place among all its cases.
    pub(crate) fn share<'p>(&self, problem: &'p Problem) -> impl Iterator<Item = (&'p Case, u32)> {
        let shard = self.shard;
        let all = problem.cases.iter().zip(0..);
        all.filter(move |(case, _)| {
            shard.is_none_or(|shard| shard.holds(&problem.name, &case.name))
        })
    }

    pub(crate) fn source_of<'p>(&'p self, run: &'p PlannedRun) -> Option<Source<'p>> {
        run.submission.source(&self.problems[run.problem].spec)
    }

    pub(crate) fn skipping(&self) -> Skipping {
        if self.fail_fast.is_some() { Skipping::AllItCan } else { Skipping::AsFormatSays }
    }

    /// Of the submissions, the sources that a command names, and the problems' own programs.
    pub(crate) fn reach(&self, engine: &Engine) -> Result<Reach> {
        let languages = engine.languages()?;
        let mut in_commands: Vec<(PathBuf, _)> = Vec::new();
        let mut sources = Vec::new();
        for run in &self.runs {
            let spec = &self.problems[run.problem].spec;
            sources.extend(run.submission.source(spec));
            if matches!(run.submission, Submission::Command(_)) {
                let named = files::named_in_command(&run.submission.name()).into_iter();
                let named = named.filter(|path| languages.of(path).is_some());
                in_commands.extend(named.map(|path| (path, &spec.build)));
            }
        }
        for (path, rules) in &in_commands {
            sources.push(Source::new(path, rules, Role::Submission));
        }
        for spec in self.problems.iter().map(|problem| &problem.spec) {
            let own = spec.helpers().chain(spec.generators()).chain(&spec.reference);
            sources.extend(own.map(|path| Source::new(path, &spec.build, Role::Helper)));
        }
        Ok(Reach::of(&sources, languages))
    }

    fn stops(&self, run: &PlannedRun, case: &Case, result: &CaseResult) -> bool {
        let Some(FailFast { unless }) = self.fail_fast else { return false };
        let problem = &self.problems[run.problem].name;
        result.verdict.is_failure()
            && !unless.is_some_and(|is_known| is_known(problem, &run.submission.name(), &case.name))
    }
}

impl Engine {
    /// A problem that cannot be prepared costs only its own runs.
    pub(crate) fn run(&self, plan: &Plan) -> Result<Outcome> {
        if plan.runs.iter().any(|run| matches!(run.submission, Submission::Source(_))) {
            self.builder()?;
        }
        let mut parts = Vec::new();
        for runs in plan.runs.chunk_by(|one, other| one.problem == other.problem) {
            let problem = &plan.problems[runs[0].problem];
            let cases: Vec<_> = plan.share(problem).map(|(case, _)| case).collect();
            let prepared = self.prepare(problem).and_then(|mut prepared| {
                self.validate_inputs(&mut prepared, &cases).map(|()| prepared)
            });
            parts.push((runs, cases, prepared));
        }

        let mut assignments = Vec::new();
        for (runs, cases, prepared) in &parts {
            let Ok(prepared) = prepared else { continue };
            for run in *runs {
                let mut assignment =
                    Assignment::whole(prepared, &run.submission, cases, plan.skipping());
                // A stop would lose the score, so a scored problem skips by its groups alone.
                if assignment.scoring.is_none() {
                    assignment.stops = Box::new(|case, result| plan.stops(run, case, result));
                }
                assignments.push(assignment);
            }
        }
        let mut results = self.judge_assignments("judging", &assignments)?.into_iter();

        let mut outcome = Outcome { runs: Vec::new(), is_cancelled: self.cancel().is_requested() };
        for (runs, cases, prepared) in &parts {
            for _ in *runs {
                outcome.runs.push(match prepared {
                    Ok(prepared) => Judged {
                        result: results.next().context("a run has no result")?,
                        time_limit: Some(prepared.limits.time),
                        time_origin: prepared.time_origin.clone(),
                    },
                    Err(error) => {
                        let failure = Unbuilt::Trouble(format!("{error:#}"));
                        let result = RunResult::unbuilt(failure, cases.len(), outcome.is_cancelled);
                        Judged { result, time_limit: None, time_origin: None }
                    }
                });
            }
        }
        Ok(outcome)
    }
}
