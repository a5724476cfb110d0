//! Gets problems and submissions ready, and shares their cases out among the workers.

pub(crate) mod entries;
mod jury;
mod schedule;
mod time_limit;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};
pub(crate) use jury::Jury;
use rayon::prelude::*;
pub(crate) use schedule::{Assignment, Gate, judge_all};

use crate::console::{self, Progress};
use crate::execute::{Contestant, Entrant, Referee, Trial};
use crate::model::{Limits, text};
use crate::problem::{Case, Problem, TimeLimit};
use crate::program::{Builder, Program, Role, Source, Unbuilt};
use crate::sandbox::{self, Sandbox};

/// What one command's builds and runs share.
pub(crate) struct Session<'a> {
    pub sandbox: &'a std::sync::Arc<Sandbox>,
    /// Made on first use: the built-in solvers need neither a cache nor a sandbox.
    builder: OnceLock<Result<Builder, String>>,
    stack_warning: std::sync::Once,
}

/// A problem that is ready to be judged.
pub(crate) struct Prepared<'a> {
    pub referee: Referee<'a>,
    pub limits: Limits,
    /// Where a package's time limit came from.
    pub time_origin: Option<String>,
    /// By case name: why a validator refused the input.
    pub objections: HashMap<&'a str, String>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(sandbox: &'a std::sync::Arc<Sandbox>) -> Self {
        Self { sandbox, builder: OnceLock::new(), stack_warning: std::sync::Once::new() }
    }

    pub(crate) fn builder(&self) -> Result<&Builder> {
        let open = || -> Result<Builder> {
            self.sandbox.shortfall()?.as_deref().map(console::warn);
            Builder::new(self.sandbox.clone())
        };
        self.builder
            .get_or_init(|| open().map_err(|error| format!("{error:#}")))
            .as_ref()
            .map_err(|why| anyhow!("{why}"))
    }

    pub(crate) fn build(&self, sources: &[Source]) -> Result<Vec<Result<Program, Unbuilt>>> {
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let (builder, progress) = (self.builder()?, Progress::new("building", sources.len()));
        Ok(builder.build_all(sources, || progress.advance()))
    }

    /// Builds programs of the problem's own, any failure of which is an error.
    pub(crate) fn build_own(
        &self,
        problem: &Problem,
        paths: &[(&str, &PathBuf, Role)],
    ) -> Result<Vec<Program>> {
        let sources: Vec<_> =
            paths.iter().map(|(_, path, role)| Source::new(path, &problem.build, *role)).collect();
        let named =
            |(built, (what, path, _)): (Result<Program, Unbuilt>, &(&str, &PathBuf, Role))| {
                built.map_err(|failure| {
                    anyhow!("cannot build the {what} {}:\n{}", path.display(), failure.reason())
                })
            };
        self.build(&sources)?.into_iter().zip(paths).map(named).collect()
    }

    pub(crate) fn referee(&self, problem: &'a Problem) -> Result<Referee<'a>> {
        if let Some(refusal) = &problem.refusal {
            bail!("{refusal}");
        }
        if problem.package.as_ref().is_some_and(|package| package.needs_checker)
            && problem.checkers.is_empty()
            && problem.interactor.is_none()
        {
            bail!(
                "{} calls for a custom output validator, but the package has none; --checker or --interactor can supply it",
                problem.name
            );
        }
        let checkers = problem.checkers.iter().map(|path| ("checker", path, Role::Helper));
        let paths: Vec<_> = checkers
            .chain(problem.interactor.iter().map(|path| ("interactor", path, Role::Helper)))
            .collect();
        let mut checkers = self.build_own(problem, &paths)?;
        let interactor = checkers.pop_if(|_| problem.interactor.is_some());
        Ok(Referee { sandbox: self.sandbox, problem, checkers, interactor })
    }

    pub(crate) fn prepare(&self, problem: &'a Problem) -> Result<Prepared<'a>> {
        let referee = self.referee(problem)?;
        let mut prepared = Prepared {
            referee,
            limits: problem.limits,
            time_origin: None,
            objections: HashMap::new(),
        };
        prepared.time_origin = match problem.time_limit {
            TimeLimit::Plain => None,
            TimeLimit::StatedIn(place) => Some(format!("stated in {place}")),
            TimeLimit::Derived { multiplier, step } => {
                let (limit, origin) = time_limit::derive(self, &prepared, multiplier, step)?;
                prepared.limits.time = limit;
                Some(origin)
            }
        };
        Ok(prepared)
    }

    /// The validators that every input must pass before a submission sees it. A package's are left
    /// to `judge verify`, as on a contest's judge.
    pub(crate) fn gatekeepers(&self, problem: &Problem) -> Result<Vec<Program>> {
        let validators = problem.validators.iter().filter(|path| {
            problem.package.is_none()
                || problem.directory.as_ref().is_some_and(|root| !path.starts_with(root))
        });
        self.build_own(
            problem,
            &validators.map(|path| ("validator", path, Role::Helper)).collect::<Vec<_>>(),
        )
    }

    pub(crate) fn validate_inputs(
        &self,
        prepared: &mut Prepared<'a>,
        cases: &[&'a Case],
    ) -> Result<()> {
        let referee = &prepared.referee;
        for validator in self.gatekeepers(referee.problem)? {
            let objection = |&case: &&'a Case| {
                crate::CANCEL.check().ok().filter(|()| case.fault.is_none())?;
                let found = referee.objection(&validator, &Trial::of(referee.problem, case), false);
                Some((
                    case.name.as_str(),
                    found.unwrap_or_else(|error| Some(format!("{error:#}")))?,
                ))
            };
            prepared.objections.par_extend(cases.par_iter().filter_map(objection));
        }
        Ok(())
    }

    pub(crate) fn enter(&self, program: Program, prepared: &Prepared) -> Contestant {
        self.stack_warning.call_once(|| {
            sandbox::inherited_shortfalls(prepared.limits)
                .iter()
                .for_each(|line| console::warn(line));
        });
        Contestant::Program(Box::new(Entrant::new(
            program,
            prepared.referee.problem,
            prepared.limits,
        )))
    }
}

impl Prepared<'_> {
    /// Such as `time limit 2.00 s (stated in .timelimit)`.
    pub(crate) fn time_limit_line(&self) -> String {
        let origin =
            self.time_origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
        format!("time limit {}{origin}", text::duration(self.limits.time))
    }
}

pub(crate) fn source_of<'a>(
    example: &'a crate::problem::Example,
    problem: &'a Problem,
) -> Source<'a> {
    let (language, entry) = (example.language.as_deref(), example.entry.as_deref());
    Source { language, entry, ..Source::new(&example.path, &problem.build, Role::Submission) }
}
