//! Turns what the engine found into the JSON model.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use super::{
    Case, Evidence, FORMAT, Group, NoScore, Points, ProblemMark, REVISION, Report, Run, Sample,
    ShardMark, WORTH,
};
use crate::engine::{Judged, Outcome, Plan, PlannedRun, SourceCode, Submission};
use crate::files;
use crate::model::{
    Bytes, CaseResult, Diagnosis, HandedIn, Score, Verdict, Warning, run_verdict, score, text,
};
use crate::problem::{self, ChosenBy, Problem};

/// Whether a linker, a C compiler or javac says that it was given only a part of a program.
pub(super) fn says_part_is_missing(said: &str) -> bool {
    const SIGNS: [&str; 5] = [
        "undefined reference",
        "undefined symbol",
        "no such file",
        "file not found",
        "does not exist",
    ];
    let said = said.to_lowercase();
    SIGNS.iter().any(|words| said.contains(words))
}

impl Points {
    pub(super) fn of(score: Score) -> Self {
        let groups = score.groups.into_iter().map(|group| Group {
            name: group.name,
            verdict: group.mark.verdict,
            score: group.mark.score,
            max_score: group.max_score,
            message: group.message,
        });
        Self {
            score: score.total.score,
            max_score: score.max_score,
            minimised: score.is_minimised,
            score_error: score.error,
            groups: groups.collect(),
            ..Self::default()
        }
    }
}

impl Case {
    pub(crate) fn new(name: &str, result: CaseResult) -> Self {
        let milliseconds = |time: Duration| (time.as_nanos() / 100) as f64 / 1e4;
        let mut case = Self {
            name: name.to_owned(),
            verdict: result.verdict,
            cpu_ms: milliseconds(result.usage.cpu),
            wall_ms: milliseconds(result.usage.wall),
            memory_kib: result.usage.memory.map(Bytes::as_kib),
            score: result.score(),
            message: result.message,
            crash: None,
            skipped: None,
            index: None,
            stopped: false,
            lost: false,
            reused: result.is_reused,
            baseline: None,
            evidence: None,
        };
        let Some(found) = result.evidence else { return case };
        // Of a case that passed, only `--debug` keeps anything.
        let has_passed = result.verdict == Verdict::Ac;
        if has_passed && (found.diagnosis.is_none() || found.stderr.is_none()) {
            return case;
        }
        case.crash = found.crash;
        case.evidence = Some(Box::new(Evidence {
            line: found.position.map(|(line, _)| line),
            column: found.position.map(|(_, column)| column),
            input: found.input,
            output: found.output,
            sample_output: found.sample_output,
            output_hash: found.output_hash,
            diff: found.diff,
            stderr: found.stderr,
            dialogue: found.dialogue,
            explanation: found.explanation,
            ..Evidence::default()
        }));
        if !has_passed && let Some(diagnosis) = &found.diagnosis {
            case.add_diagnosis(diagnosis);
        }
        case
    }

    pub(crate) fn add_diagnosis(&mut self, diagnosis: &Diagnosis) {
        let Some(text) = diagnosis.text() else { return };
        let evidence = self.evidence.get_or_insert_default();
        evidence.diagnosis = Some(text);
        evidence.discreet_diagnosis = diagnosis.discreet_text();
        evidence.cause = diagnosis.first_finding().map(str::to_owned);
        (evidence.cause_file, evidence.cause_line) = diagnosis.place.clone().unzip();
    }
}

/// The command `judge VERB` for this submission on this problem.
pub(crate) fn command(
    verb: &str,
    problem: &Problem,
    source: &Submission,
    flags: &[String],
) -> String {
    let mut words = vec!["judge".into(), verb.into()];
    if problem.chosen_by == ChosenBy::Target {
        words.push(files::as_argument(&problem.target));
    }
    match source {
        Submission::Builtin => {}
        Submission::Source(SourceCode { original: Some(original), .. }) => {
            words.extend(["-s".into(), files::as_argument(&original.found_in)]);
            words.extend(original.pattern.iter().map(|pattern| format!("--entries={pattern}")));
        }
        Submission::Source(code) => words.push(files::as_argument(&code.path)),
        Submission::Command(_) => words.extend(["-c".into(), source.name()]),
    }
    shell_words::join(words.iter().chain(flags))
}

fn run(
    plan: &Plan,
    planned: &PlannedRun,
    judged: Judged,
    flags: &[String],
    is_interrupted: bool,
) -> Run {
    let (problem, mut result) = (&plan.problems[planned.problem], judged.result);
    let mut cases = Vec::with_capacity(result.cases.len());
    for ((case, place), found) in plan.share(problem).zip(result.cases) {
        let loss = case.fault.as_deref().filter(|_| result.unbuilt.is_none() && case.is_lost());
        let found = loss.map_or(found, |fault| CaseResult::because(Verdict::Je, fault));
        let mut reported = Case { lost: loss.is_some(), ..Case::new(&case.name, found) };
        reported.index = plan.shard.map(|_| place);
        reported.stopped = result.stopped_at == Some(cases.len());
        // An unpacked copy is gone by the time that anybody looks.
        let is_lasting = problem.unpacked.is_none()
            && problem.unpacked_data.is_none()
            && !case.input.starts_with("/dev")
            && !case.is_lost();
        if reported.verdict.is_failure() && is_lasting {
            let path = case.input.strip_prefix(".").unwrap_or(&case.input);
            reported.evidence.get_or_insert_default().input_file = Some(text::path(path));
        }
        cases.push(reported);
    }
    if cases.iter().any(|case| case.lost) {
        let verdicts = cases.iter().map(|case| case.verdict);
        result.verdict =
            run_verdict::of_built(verdicts, problem.spec.allow_missing, result.score.as_ref());
    }
    let needless = result.score.as_mut().map(|score| std::mem::take(&mut score.needless));
    let mut run = Run {
        problem: problem.name.clone(),
        submission: planned.submission.name(),
        verdict: result.verdict,
        misses_part: result.unbuilt.as_ref().is_some_and(|why| says_part_is_missing(why.reason())),
        message: result.unbuilt.map(|failure| failure.reason().to_owned()),
        contestant: planned.contestant.clone(),
        handed_in: match &planned.submission {
            Submission::Source(code) => HandedIn::clone(&code.handed_in),
            _ => HandedIn::default(),
        },
        language: result.language,
        time_limit_ms: judged.time_limit.map(|limit| limit.as_secs_f64() * 1e3),
        // For a library, a line on each problem would bury the verdicts.
        time_limit_origin: judged.time_origin.filter(|_| problem.chosen_by != ChosenBy::Claim),
        memory_limit_kib: Some(problem.spec.limits.memory.as_kib()),
        allow_missing: problem.spec.allow_missing,
        rerun: Some(command("run", problem, &planned.submission, flags)),
        shrink: None,
        points: result.score.map(Points::of).unwrap_or_default(),
        cases,
    };
    run.explain_skipping(is_interrupted, |case| {
        needless.as_ref().is_some_and(|names| names.contains_key(&case.name))
    });
    run.explain_score(plan.shard.is_some());
    if problem.warnings.iter().any(|warning| matches!(warning, Warning::NoScore { .. })) {
        run.points.no_score = Some(NoScore::CasesLeftOut);
    }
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

impl Problem {
    /// A problem that is refused gets them too, so that the report says why.
    pub(crate) fn gets_runs(&self) -> bool {
        !self.cases.is_empty() || self.refusal.is_some()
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
    let shown = problem.cases.iter().filter(|case| spec.setup_of(case).is_sample(&case.name));
    let of_scoring = |scoring| score::of_compile_error(scoring).max_score;
    ProblemMark {
        name: problem.name.clone(),
        max_points: problem.scoring.as_ref().map_or(Some(WORTH), of_scoring),
        sample_names: Some(shown.clone().map(|case| case.name.clone()).collect()),
        samples: shown.filter(|case| failed.contains(&case.name)).map(sample).collect(),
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
        let scoring = plan.problems.iter().filter_map(|problem| {
            Some((problem.name.clone(), (problem.scoring.clone()?, plan.skipping())))
        });
        let shard = plan.shard.zip(fingerprint).map(|(shard, fingerprint)| ShardMark {
            shard,
            plan: fingerprint,
            scoring: scoring.collect(),
            total_cases: plan.runs.iter().map(|run| plan.problems[run.problem].cases.len()).sum(),
        });
        let runs = plan.runs.iter().zip(outcome.runs);
        let runs: Vec<_> = runs
            .map(|(planned, judged)| run(plan, planned, judged, flags, outcome.is_cancelled))
            .collect();
        let is_class = runs.is_empty() || runs.iter().any(|run| run.contestant.is_some());
        let problems = plan.problems.iter().filter(|problem| is_class && problem.gets_runs());
        let left_out = plan.problems.iter().flat_map(|problem| problem.left_out.clone()).collect();
        let mut report = Self {
            format: FORMAT,
            revision: REVISION,
            incomplete: outcome.is_cancelled,
            shard,
            folder: files::in_repository(Path::new("."))
                .map_or(String::new(), |folder| folder.display().to_string()),
            problems: problems.map(|problem| mark(problem, &runs)).collect(),
            runs,
            left_out,
            ..Self::default()
        };
        for warning in plan.problems.iter().flat_map(|problem| &problem.warnings) {
            report.warn(warning);
        }
        report
    }

    pub(crate) fn warn(&mut self, warning: &Warning) {
        self.warnings.push(warning.to_string());
        self.warning_codes.push(warning.into());
    }
}
