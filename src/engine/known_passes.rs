//! Makes a published case only if something is to run on it.

use std::collections::HashSet;

use anyhow::Result;

use super::plan::Plan;
use super::reuse::Recall;
use super::{Assignment, Engine, PlannedRun};
use crate::model::{Shard, Unbuilt};
use crate::problem::{Case, Problem};

/// The place of a problem, and the name of one of its cases.
type Wanted = HashSet<(usize, String)>;

fn named<'a>(at: usize, cases: &'a [&Case]) -> impl Iterator<Item = (usize, String)> + 'a {
    cases.iter().map(move |case| (at, case.name.clone()))
}

impl Engine {
    /// The cases still to be made that some run has no kept `AC` on.
    fn wanted_cases(&self, plan: &Plan) -> Result<Wanted> {
        let (mut wanted, mut parts) = (Wanted::new(), Vec::new());
        for runs in plan.runs.chunk_by(|one, other| one.problem == other.problem) {
            let (at, problem) = (runs[0].problem, &plan.problems[runs[0].problem]);
            let cases = plan.share(problem).map(|(case, _)| case).filter(|_| problem.lacks_data);
            let cases: Vec<_> = cases.collect();
            // A validator looks at every case.
            let may_skip = !cases.is_empty()
                && problem.spec.policy.trusts_inputs
                && self.cache_of_results().is_some();
            match may_skip.then(|| self.prepare(problem)) {
                Some(Ok(prepared)) => parts.push((runs, cases, prepared)),
                _ => wanted.extend(named(at, &cases)),
            }
        }
        let (mut places, mut assignments) = (Vec::new(), Vec::new());
        for (runs, cases, prepared) in &parts {
            places.extend(runs.iter().map(|run| run.problem));
            assignments
                .extend(runs.iter().map(|run| Assignment::new(prepared, &run.submission, cases)));
        }
        let (recall, runners) = (Recall::of(self, &assignments), self.runners(&assignments)?);
        for ((at, assignment), runner) in places.into_iter().zip(&assignments).zip(runners) {
            match (runner, &recall) {
                (Err(Unbuilt::CompileError(_)), _) => {}
                (Ok(runner), Some(recall)) => {
                    wanted.extend(named(at, &recall.not_passed(assignment, &runner)))
                }
                _ => wanted.extend(named(at, assignment.cases)),
            }
        }
        Ok(wanted)
    }

    /// Completes the problems that were loaded without their data, as far as `runs` need it. It gives the runs back.
    pub(crate) fn make_data_for(
        &self,
        problems: &mut [Problem],
        runs: Vec<PlannedRun>,
        shard: Option<Shard>,
    ) -> Result<Vec<PlannedRun>> {
        if !problems.iter().any(|problem| problem.lacks_data) {
            return Ok(runs);
        }
        let plan = Plan { problems, runs, shard, fail_fast: None };
        let (wanted, runs) = (self.wanted_cases(&plan)?, plan.runs);
        for (at, problem) in problems.iter_mut().enumerate().filter(|(_, one)| one.lacks_data) {
            let is_wanted = |case: &Case| wanted.contains(&(at, case.name.clone()));
            let mut all = problem.cases.clone();
            problem.cases.retain(is_wanted);
            self.make_missing_data(problem)?;
            let places = all.iter_mut().filter(|case| is_wanted(case));
            places.zip(problem.cases.drain(..)).for_each(|(place, made)| *place = made);
            problem.cases = all;
        }
        Ok(runs)
    }
}
