//! Gets a problem ready: its own programs, its time limit and its inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::Engine;
use crate::build::program::Program;
use crate::execute::{Referee, Runner, Trial};
use crate::model::{Limits, Protocol, Unbuilt, text};
use crate::problem::{Case, Problem, Selection, Spec, TimeLimit};
use crate::source::{Role, Source};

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

impl Prepared<'_> {
    pub(super) fn builtin(&self) -> Result<Runner, Unbuilt> {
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

pub(crate) fn only_one(mut problems: Vec<Problem>, path: &Path) -> Result<Problem> {
    ensure!(problems.len() == 1, "{} holds {} problems; name one", path.display(), problems.len());
    Ok(problems.remove(0))
}

impl Engine {
    /// Loads one problem, and does once what would otherwise be done for every source.
    pub(crate) fn load_for_many(&self, path: &Path, selection: &Selection) -> Result<Problem> {
        let mut problem = only_one(self.load(&[path.to_owned()], selection)?, path)?;
        let mut prepared = self.prepare(&problem)?;
        self.validate_inputs(&mut prepared, &Vec::from_iter(&problem.cases))?;
        let objection = |case: &Case| prepared.objections.get(&*case.name).cloned();
        let objections: Vec<_> = problem.cases.iter().map(objection).collect();
        let limits = prepared.limits;
        for (case, objection) in problem.cases.iter_mut().zip(objections) {
            if let Some(objection) = objection {
                case.fault = Some(objection.into());
            }
        }
        problem.spec.limits = limits;
        problem.spec.time_limit = TimeLimit::Plain;
        Ok(problem)
    }

    /// Builds programs of the problem's own, any failure of which is an error.
    fn build_own(&self, what: &str, sources: &[Source]) -> Result<Vec<Program>> {
        let checked = |(built, source): (Result<_, Unbuilt>, &Source)| {
            let path = source.path.display();
            built.map_err(|why| anyhow!("cannot build the {what} {path}:\n{}", why.reason()))
        };
        self.build(sources)?.into_iter().zip(sources).map(checked).collect()
    }

    pub(super) fn build_helpers(
        &self,
        spec: &Spec,
        what: &str,
        paths: &[PathBuf],
    ) -> Result<Vec<Program>> {
        let sources = paths.iter().map(|path| Source::new(path, &spec.build, Role::Helper));
        self.build_own(what, &Vec::from_iter(sources))
    }

    pub(super) fn build_one(
        &self,
        spec: &Spec,
        what: &str,
        role: Role,
        path: &Path,
    ) -> Result<Program> {
        Ok(self.build_own(what, &[Source::new(path, &spec.build, role)])?.remove(0))
    }

    pub(crate) fn referee<'a>(&'a self, problem: &'a Problem) -> Result<Referee<'a>> {
        let spec = &problem.spec;
        if let Some(refusal) = &problem.refusal {
            bail!("{refusal}");
        }
        let (has_checker, has_interactor) =
            (!spec.checkers.is_empty(), spec.task.interactor().is_some());
        let (name, can_judge) = (&problem.name, has_checker || has_interactor);
        ensure!(
            can_judge || !spec.policy.needs_checker,
            "{name} calls for a custom output validator, but the package has none; --checker or --interactor can supply it"
        );
        ensure!(
            can_judge || !spec.no_answers,
            "{name}: without answers, only a checker can judge; give --checker"
        );
        ensure!(
            !(has_checker && has_interactor && spec.protocol == Protocol::Icpc),
            "{name}: under the ICPC protocol the interactor decides alone, so a checker would never run"
        );
        let helper = |what, path: Option<&PathBuf>| {
            path.map(|path| self.build_one(spec, what, Role::Helper, path)).transpose()
        };
        Ok(Referee {
            sandbox: &self.sandbox,
            spec,
            checkers: self.build_helpers(spec, "checker", &spec.checkers)?,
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
        self.build_helpers(spec, "validator", validators)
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
            let (activity, programs) = ("validating inputs", (&*prepared, &[&validator][..]));
            let checked = self.check_each(activity, programs, cases, |&it| it.into(), validate)?;
            for (case, checked) in cases.iter().zip(checked) {
                prepared.objections.extend(checked.err().map(|why| (case.name.as_str(), why)));
            }
        }
        Ok(())
    }
}
