//! Gets a problem ready, and submissions ready for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Engine;
use super::plan::Submission;
use super::schedule::Assignment;
use crate::build::program::Program;
use crate::execute::{LimitedProgram, Outputs, Referee, Runner, Trial};
use crate::model::{Limits, Protocol, Unbuilt, text};
use crate::problem::{self, Case, Problem, Spec, Task, TimeLimit};
use crate::source::{Role, Source};
use crate::{files, sandbox};

/// A problem that is ready to be judged.
pub(crate) struct Prepared<'a> {
    pub problem: &'a Problem,
    pub referee: Referee<'a>,
    pub limits: Limits,
    /// Where a package's time limit came from.
    pub time_origin: Option<String>,
    /// By case name: why a validator refused the input.
    pub objections: HashMap<&'a str, String>,
}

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

    pub(super) fn validate_inputs<'a>(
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
    fn is_outputs(&self, submission: &Submission, spec: &Spec) -> bool {
        let (Submission::Source(code), Task::OutputOnly) = (submission, &spec.task) else {
            return false;
        };
        let Ok(builder) = self.builder() else { return true };
        let below = if code.path.is_dir() {
            files::files_below(&code.path).unwrap_or_default()
        } else {
            vec![code.path.clone()]
        };
        let is_source = |path: &PathBuf| builder.languages.of(path).is_some();
        let has_outputs = below.iter().any(|path| problem::is_test_file_name(path));
        code.language.is_none()
            && (has_outputs || !below.iter().any(is_source) && !files::is_prebuilt(&code.path))
    }

    /// Builds the submission of each assignment. One result for each, in order.
    pub(crate) fn runners(
        &self,
        assignments: &[Assignment],
    ) -> Result<Vec<Result<Runner, Unbuilt>>> {
        let are_outputs: Vec<_> = assignments
            .iter()
            .map(|one| self.is_outputs(one.submission, one.prepared.referee.spec))
            .collect();
        let programs = assignments.iter().zip(&are_outputs).filter(|(_, is_outputs)| !**is_outputs);
        let sources: Vec<_> = programs
            .filter_map(|(one, _)| one.submission.source(one.prepared.referee.spec))
            .collect();
        let mut built = self.build(&sources)?.into_iter();
        let mut runners = Vec::new();
        for (one, is_outputs) in assignments.iter().zip(are_outputs) {
            runners.push(match one.submission {
                Submission::Builtin => one.prepared.builtin(),
                Submission::Command(program) => Ok(self.limited(Program::clone(program), one)),
                Submission::Source(code) if is_outputs => {
                    let cases = one
                        .prepared
                        .referee
                        .spec
                        .listed
                        .as_ref()
                        .unwrap_or(&one.prepared.problem.cases);
                    Outputs::open(&code.path, cases).map(Runner::Outputs).map_err(Unbuilt::from)
                }
                Submission::Source(_) => {
                    let program = built.next().context("a source was not built")?;
                    program.map(|program| self.limited(program, one))
                }
            });
        }
        Ok(runners)
    }

    fn limited(&self, program: Program, assignment: &Assignment) -> Runner {
        let Assignment { prepared, limits, .. } = assignment;
        sandbox::inherited_shortfalls(*limits).iter().for_each(|line| self.warn(line));
        Runner::Program(Box::new(LimitedProgram::new(program, prepared.referee.spec, *limits)))
    }
}

impl Prepared<'_> {
    fn builtin(&self) -> Result<Runner, Unbuilt> {
        let solver = self.referee.spec.solver.filter(|_| self.referee.task.has_plain_answers());
        let why = "no built-in solver can run on this problem: give a source file";
        solver.map(Runner::Builtin).ok_or_else(|| Unbuilt::Trouble(why.into()))
    }

    /// Such as `time limit 2.00 s (stated in .timelimit)`.
    pub(crate) fn time_limit_line(&self) -> String {
        let origin =
            self.time_origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default();
        format!("time limit {}{origin}", text::duration(self.limits.time))
    }
}
