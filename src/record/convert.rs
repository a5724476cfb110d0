//! Turns what the engine found into the JSON model.

use std::collections::HashSet;
use std::path::Path;

use super::{Case, FORMAT, Points, ProblemMark, Report, Run, Sample, ShardMark};
use crate::engine::{Judged, Outcome, Plan, PlannedRun, SourceCode, Submission};
use crate::files;
use crate::model::{Bytes, HandedIn, LeftOut, ReasonCode, Warning, text};
use crate::problem::{self, Problem};

fn rerun_command(problem: &Problem, submission: &Submission, flags: &[String]) -> String {
    let mut words = vec!["judge".into(), "run".into(), files::as_argument(&problem.target)];
    // Without a target, the source finds its own cases.
    words.retain(|word| !word.is_empty());
    match submission {
        Submission::Builtin => {}
        Submission::Source(SourceCode { original: Some(original), .. }) => {
            words.extend(["-s".into(), files::as_argument(&original.found_in)])
        }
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
            && !case.input.starts_with("/dev")
            && !case.is_lost();
        if reported.verdict.is_failure() && is_lasting {
            let path = case.input.strip_prefix(".").unwrap_or(&case.input);
            reported.evidence.get_or_insert_default().input_file = Some(text::path(path));
        }
        cases.push(reported);
    }
    let mut run = Run {
        problem: problem.name.clone(),
        submission: planned.submission.name(),
        verdict: result.verdict,
        message: result.unbuilt.map(|failure| failure.reason().to_owned()),
        contestant: planned.contestant.clone(),
        handed_in: match &planned.submission {
            Submission::Source(code) => code.handed_in.clone(),
            _ => HandedIn::default(),
        },
        language: result.language,
        time_limit_ms: judged.time_limit.map(|limit| limit.as_secs_f64() * 1e3),
        time_limit_origin: judged.time_origin,
        memory_limit_kib: Some(problem.spec.limits.memory.as_kib()),
        allow_missing: problem.spec.allow_missing,
        rerun: Some(rerun_command(problem, &planned.submission, flags)),
        shrink: None,
        points: result.score.map(Points::of).unwrap_or_default(),
        cases,
    };
    run.forget_copies(&planned.submission);
    run
}

impl Run {
    /// Takes out of its messages the temporary folders that a download was opened in.
    pub(crate) fn forget_copies(&mut self, submission: &Submission) {
        let mut folders = submission.folders_of_copies();
        // A diagnosis gives a path from the current folder, if it can.
        let here = std::env::current_dir().unwrap_or_default();
        let from_here = |folder: &String| {
            let below = Path::new(folder).strip_prefix(&here).ok()?;
            Some(format!("{}/", below.display()))
        };
        folders.extend(folders.iter().filter_map(from_here).collect::<Vec<_>>());
        self.edit_messages(&|message, _| {
            for folder in &folders {
                if message.contains(folder) {
                    *message = message.replace(folder, "");
                }
            }
        });
    }
}

/// A saved report must have all that a contestant's page shows.
fn mark(problem: &Problem, runs: &[Run]) -> ProblemMark {
    let spec = &problem.spec;
    let failures = runs.iter().filter(|run| run.problem == problem.name).flat_map(Run::failures);
    let failed: HashSet<_> = failures.map(|case| &case.name).collect();
    let whole = |path: &Path| {
        let start =
            files::clean_bytes(files::start_of(path, Bytes(4 * text::LARGEST_WHOLE as u64)));
        path.is_file().then(|| text::whole(&start, text::LARGEST_WHOLE))
    };
    let shows_answers = spec.task.has_plain_answers()
        && (spec.checkers.is_empty() || !spec.policy.has_opaque_answers);
    let sample = |case: &problem::Case| Sample {
        name: case.name.clone(),
        input: whole(&case.input),
        answer: case.answer.as_deref().filter(|_| shows_answers).and_then(whole),
    };
    let samples = (problem.cases.iter())
        .filter(|case| failed.contains(&case.name) && spec.setup_of(case).is_sample(&case.name));
    ProblemMark { name: problem.name.clone(), samples: samples.map(sample).collect() }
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
        let runs: Vec<_> =
            runs.map(|(planned, judged)| run(plan, planned, judged, flags)).collect();
        let is_class = runs.is_empty() || runs.iter().any(|run| run.contestant.is_some());
        let problems = plan
            .problems
            .iter()
            .filter(|problem| is_class && (!problem.cases.is_empty() || problem.refusal.is_some()));
        let warnings = plan
            .problems
            .iter()
            .flat_map(|problem| &problem.warnings)
            .map(Warning::to_string)
            .collect();
        let left_out = plan.problems.iter().flat_map(|problem| problem.left_out.clone()).collect();
        Self {
            format: FORMAT,
            incomplete: outcome.is_cancelled,
            shard,
            problems: problems.map(|problem| mark(problem, &runs)).collect(),
            runs,
            warnings,
            left_out,
            ..Self::default()
        }
    }

    pub(crate) fn warn(&mut self, warning: &Warning) {
        self.warnings.push(warning.to_string());
    }

    /// Notes the files among the submissions that were not judged.
    pub(crate) fn leave_out(&mut self, files: Vec<LeftOut>) {
        for file in &files {
            let paths = if file.code == ReasonCode::NoProblem {
                &mut self.unmatched
            } else {
                &mut self.ignored
            };
            paths.push(file.path.clone());
        }
        self.left_out.extend(files);
    }
}
