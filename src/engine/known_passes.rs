//! Makes the published cases of a problem only if something is to run on them.

use std::collections::HashSet;

use anyhow::Result;

use super::plan::Plan;
use super::reuse::Recall;
use super::{Assignment, Engine, PlannedRun};
use crate::model::Shard;
use crate::problem::{Case, Problem};

impl Engine {
    /// The problems on which some run has a case without a kept `AC`.
    fn problems_with_work(&self, plan: &Plan) -> Result<HashSet<usize>> {
        let lacking = plan.runs.iter().filter(|run| plan.problems[run.problem].lacks_data);
        let mut with_work: HashSet<_> = lacking.map(|run| run.problem).collect();
        if self.cache_of_results().is_none() {
            return Ok(with_work);
        }
        let mut parts = Vec::new();
        for (at, problem) in
            plan.problems.iter().enumerate().filter(|(at, _)| with_work.contains(at))
        {
            let cases: Vec<&Case> = plan.share(problem).map(|(case, _)| case).collect();
            let is_plain = problem.spec.policy.trusts_inputs;
            parts.extend(
                self.prepare(problem).ok().filter(|_| is_plain).map(|ready| (at, cases, ready)),
            );
        }
        let (mut places, mut assignments) = (Vec::new(), Vec::new());
        for (at, cases, prepared) in &parts {
            with_work.remove(at);
            for run in plan.runs.iter().filter(|run| run.problem == *at) {
                places.push(*at);
                assignments.push(Assignment::new(prepared, &run.submission, cases));
            }
        }
        let (recall, runners) = (Recall::of(self, &assignments), self.runners(&assignments)?);
        for ((at, assignment), runner) in places.into_iter().zip(&assignments).zip(runners) {
            let has_passed =
                |runner| recall.as_ref().is_some_and(|it| it.has_passed(assignment, runner));
            let is_settled = match &runner {
                Ok(runner) => has_passed(runner),
                Err(why) => matches!(why, crate::model::Unbuilt::CompileError(_)),
            };
            if !is_settled {
                with_work.insert(at);
            }
        }
        Ok(with_work)
    }

    /// Completes the problems that were loaded without their data, where `runs` need it. It gives the runs back.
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
        let (with_work, runs) = (self.problems_with_work(&plan)?, plan.runs);
        for (_, problem) in problems.iter_mut().enumerate().filter(|(at, _)| with_work.contains(at))
        {
            self.make_missing_data(problem)?;
        }
        Ok(runs)
    }
}
