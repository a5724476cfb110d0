//! Turns what the engine found into the JSON model.

use super::model::{Case, FORMAT, Points, Report, Run, ShardMark};
use crate::files;
use crate::model::{LeftOut, text};
use crate::problem::Problem;
use crate::run::{Judged, Outcome, Plan, PlannedRun, Submission};

fn rerun_command(problem: &Problem, submission: &Submission, flags: &[String]) -> String {
    let mut words = vec!["judge".into(), "run".into(), files::as_argument(&problem.target)];
    match submission {
        Submission::Builtin => {}
        Submission::Source(code) => words.push(files::as_argument(&code.path)),
        Submission::Command(_) => words.extend(["-c".into(), submission.name()]),
    }
    shell_words::join(words.iter().chain(flags))
}

fn run(plan: &Plan, planned: &PlannedRun, judged: Judged, flags: &[String]) -> Run {
    let (problem, result) = (&plan.problems[planned.problem], judged.result);
    let mut cases = Vec::with_capacity(result.cases.len());
    for ((case, place), found) in plan.share(problem).zip(result.cases) {
        let mut reported = Case::new(&case.name, found);
        reported.index = plan.shard.map(|_| place);
        reported.stopped = result.stopped_at == Some(cases.len());
        // An unpacked copy is gone by the time that anybody looks.
        let is_lasting = problem.unpacked.is_none()
            && problem.spec.unpacked.is_none()
            && !case.input.starts_with("/dev");
        if reported.verdict.is_failure() && is_lasting {
            let path = case.input.strip_prefix(".").unwrap_or(&case.input);
            reported.evidence.get_or_insert_default().input_file = Some(text::path(path));
        }
        cases.push(reported);
    }
    Run {
        problem: problem.name.clone(),
        submission: planned.submission.name(),
        verdict: result.verdict,
        message: result.unbuilt.map(|failure| failure.reason().to_owned()),
        contestant: planned.contestant.clone(),
        language: result.language,
        time_limit_ms: judged.time_limit.map(|limit| limit.as_secs_f64() * 1e3),
        time_limit_origin: judged.time_origin,
        memory_limit_kib: Some(problem.spec.limits.memory.as_kib()),
        allow_missing: problem.spec.allow_missing,
        rerun: Some(rerun_command(problem, &planned.submission, flags)),
        points: result.score.map(Points::of).unwrap_or_default(),
        cases,
    }
}

impl Report {
    /// `flags` are those that a rerun needs. A shard has a `fingerprint`.
    pub(crate) fn of(
        plan: &Plan,
        outcome: Outcome,
        flags: &[String],
        fingerprint: Option<String>,
    ) -> Self {
        let shard = plan.shard.zip(fingerprint).map(|(shard, fingerprint)| ShardMark {
            index: shard.index,
            count: shard.count,
            plan: fingerprint,
            scoring: (plan.problems.iter())
                .filter_map(|problem| {
                    Some((problem.name.clone(), (problem.scoring.clone()?, plan.skipping())))
                })
                .collect(),
            total_cases: plan.runs.iter().map(|run| plan.problems[run.problem].cases.len()).sum(),
        });
        let runs = plan.runs.iter().zip(outcome.runs);
        let runs = runs.map(|(planned, judged)| run(plan, planned, judged, flags)).collect();
        let warnings = plan.problems.iter().flat_map(|problem| problem.warnings.clone()).collect();
        let left_out = plan.problems.iter().flat_map(|problem| problem.left_out.clone()).collect();
        Self {
            format: FORMAT,
            incomplete: outcome.is_cancelled,
            shard,
            runs,
            warnings,
            left_out,
            ..Self::default()
        }
    }

    /// Notes the files among the submissions that were not judged.
    pub(crate) fn leave_out(&mut self, files: Vec<LeftOut>) {
        for file in &files {
            let paths = if file.reason == LeftOut::NO_PROBLEM {
                &mut self.unmatched
            } else {
                &mut self.ignored
            };
            paths.push(file.path.clone());
        }
        self.left_out.extend(files);
    }
}
