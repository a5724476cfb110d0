//! Gets a problem ready, and submissions ready for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Engine;
use super::assignment::{Assignment, Prepared};
use super::stream::Builds;
use super::submission::Submission;
use crate::build::program::Program;
use crate::execute::{LimitedProgram, Outputs, Referee, Runner, Trial};
use crate::model::{Limits, Protocol, Unbuilt};
use crate::problem::{self, Case, Problem, Spec, Task, TimeLimit};
use crate::source::{Role, Source};
use crate::{files, sandbox};

impl Engine {
    /// Builds programs of the problem's own, any failure of which is an error.
    pub(super) fn build_own(
        &self,
        spec: &Spec,
        what: &str,
        role: Role,
        paths: &[PathBuf],
    ) -> Result<Vec<Program>> {
        let sources: Vec<_> =
            paths.iter().map(|path| Source::new(path, &spec.build, role)).collect();
        let mut programs = Vec::new();
        for (built, path) in self.build(&sources)?.into_iter().zip(paths) {
            programs.push(built.map_err(|failure| {
                anyhow!("cannot build the {what} {}:\n{}", path.display(), failure.reason())
            })?);
        }
        Ok(programs)
    }

    pub(super) fn build_one(
        &self,
        spec: &Spec,
        what: &str,
        role: Role,
        path: &Path,
    ) -> Result<Program> {
        self.build_own(spec, what, role, &[path.to_owned()])?.pop().context("nothing was built")
    }

    pub(crate) fn referee<'a>(&'a self, problem: &'a Problem) -> Result<Referee<'a>> {
        let spec = &problem.spec;
        if let Some(refusal) = &problem.refusal {
            bail!("{refusal}");
        }
        ensure!(
            !spec.policy.needs_checker
                || !spec.checkers.is_empty()
                || spec.task.interactor().is_some(),
            "{} calls for a custom output validator, but the package has none; --checker or --interactor can supply it",
            problem.name
        );
        let has_checker = !spec.checkers.is_empty();
        ensure!(
            !spec.no_answers || has_checker || spec.task.interactor().is_some(),
            "{}: without answers, only a checker can judge; give --checker",
            problem.name
        );
        ensure!(
            !has_checker || spec.task.interactor().is_none() || spec.protocol != Protocol::Icpc,
            "{}: under the ICPC protocol the interactor decides alone, so a checker would never run",
            problem.name
        );
        let helper = |what, path: Option<&PathBuf>| {
            path.map(|path| self.build_one(spec, what, Role::Helper, path)).transpose()
        };
        Ok(Referee {
            sandbox: &self.sandbox,
            spec,
            checkers: self.build_own(spec, "checker", Role::Helper, &spec.checkers)?,
            task: spec.task.with_interactor(helper("interactor", spec.task.interactor())?),
            static_validator: helper("static validator", spec.static_validator.as_ref())?,
            aggregator: helper("grader", spec.aggregator.as_ref())?,
        })
    }

    fn prepare_under<'a>(&'a self, problem: &'a Problem, limits: Limits) -> Result<Prepared<'a>> {
        let referee = self.referee(problem)?;
        Ok(Prepared { problem, referee, limits, time_origin: None, objections: HashMap::new() })
    }

    /// Deriving a time limit can take minutes, so a generous one stands in until a verdict depends on it.
    pub(crate) fn prepare_loosely<'a>(&'a self, problem: &'a Problem) -> Result<Prepared<'a>> {
        let TimeLimit::Derived { .. } = problem.spec.time_limit else {
            return self.prepare(problem);
        };
        self.prepare_under(problem, Limits { time: Limits::HELPER.time, ..problem.spec.limits })
    }

    pub(crate) fn prepare<'a>(&'a self, problem: &'a Problem) -> Result<Prepared<'a>> {
        let mut prepared = self.prepare_under(problem, problem.spec.limits)?;
        match problem.spec.time_limit {
            TimeLimit::Plain => {}
            TimeLimit::StatedIn(place) => prepared.time_origin = Some(format!("stated in {place}")),
            TimeLimit::Derived { multiplier, step } => {
                self.derive_time_limit(&mut prepared, multiplier, step)?
            }
        }
        Ok(prepared)
    }

    /// The validators that every input must pass before a submission sees it.
    pub(crate) fn gatekeepers(&self, spec: &Spec) -> Result<Vec<Program>> {
        let validators = if spec.policy.trusts_inputs { &[] } else { &spec.validators[..] };
        self.build_own(spec, "validator", Role::Helper, validators)
    }

    pub(crate) fn validate_inputs<'a>(
        &self,
        prepared: &mut Prepared<'a>,
        cases: &[&'a Case],
    ) -> Result<()> {
        let referee = &prepared.referee;
        for validator in self.gatekeepers(referee.spec)? {
            let validate = |&case: &&'a Case| {
                if case.fault.is_some() || case.is_static() {
                    return Ok(());
                }
                match referee.objection(&validator, &Trial::of(referee.spec, case), false) {
                    Ok(objection) => objection.map_or(Ok(()), |found| Err(found.message)),
                    Err(error) => Err(format!("{error:#}")),
                }
            };
            let checkers = (&*prepared, &[&validator][..]);
            let checked = self.check_each(
                "validating inputs",
                checkers,
                cases,
                |&case| case.into(),
                validate,
            )?;
            for (case, checked) in cases.iter().zip(checked) {
                prepared.objections.extend(checked.err().map(|why| (case.name.as_str(), why)));
            }
        }
        Ok(())
    }

    /// Whether a submission to an output-only problem is its outputs, rather than a program.
    fn is_outputs(&self, code: &Source, spec: &Spec) -> bool {
        if !matches!(spec.task, Task::OutputOnly) {
            return false;
        }
        let Ok(builder) = self.builder() else { return true };
        let below = if code.path.is_dir() {
            files::files_below(code.path).unwrap_or_default()
        } else {
            vec![code.path.to_owned()]
        };
        let is_source = |path: &PathBuf| builder.languages.of(path).is_some();
        let has_outputs = below.iter().any(|path| problem::is_test_file_name(path));
        code.language.is_none()
            && (has_outputs || !below.iter().any(is_source) && !files::is_prebuilt(code.path))
    }

    /// Keeps the folders of entries from all these sources, before any of them is built.
    pub(super) fn hide_entries<'a>(&self, sources: impl Iterator<Item = Source<'a>>) -> Result<()> {
        let sources: Vec<_> = sources.collect();
        if !sources.is_empty() {
            self.builder()?.hide_rivals(&sources);
        }
        Ok(())
    }

    pub(super) fn build_in<'e>(
        &'e self,
        builds: &Builds<'e>,
        source: &Source,
        still_to_come: usize,
    ) -> Result<Program, Unbuilt> {
        let batch = builds.batch(self)?;
        self.on_worker(|| batch.program(source, still_to_come))
    }

    /// The submission of an assignment, ready to run.
    pub(super) fn runner<'e, C>(
        &'e self,
        assignment: &Assignment<C>,
        builds: &Builds<'e>,
        still_to_come: usize,
    ) -> Result<Runner, Unbuilt> {
        let Assignment { prepared, submission, limits, .. } = assignment;
        let spec = prepared.referee.spec;
        let program = match (submission, assignment.source()) {
            (Submission::Command(program), _) => Program::clone(program),
            (_, Some(source)) if self.is_outputs(&source, spec) => {
                let cases = spec.listed.as_ref().unwrap_or(&prepared.problem.cases);
                return Ok(Runner::Outputs(Outputs::open(source.path, cases)?));
            }
            (_, Some(source)) => self.build_in(builds, &source, still_to_come)?,
            (_, None) => return prepared.builtin(),
        };
        for line in sandbox::inherited_shortfalls(*limits) {
            self.warn(&line);
        }
        Ok(Runner::Program(Box::new(LimitedProgram::new(program, spec, *limits))))
    }

    /// Builds the submission of each assignment. One result for each, in order.
    pub(crate) fn runners(
        &self,
        assignments: &[Assignment],
    ) -> Result<Vec<Result<Runner, Unbuilt>>> {
        self.hide_entries(assignments.iter().filter_map(Assignment::source))?;
        let (builds, _activity) = (Builds::default(), self.begin("building", None));
        Ok(self.stream_list(assignments, |one, left| self.runner(one, &builds, left)))
    }
}
