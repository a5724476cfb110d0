//! The JSON report. These fields are promised to users, and are only ever added to.

pub(crate) mod baseline;
mod convert;
pub(crate) mod json;
mod merge;
mod texts;

use std::collections::BTreeMap;

pub(crate) use json::read;
pub(crate) use merge::merge;
use serde::{Deserialize, Serialize};

use crate::model::score::{Score, Skipping};
use crate::model::scoring::Scoring;
use crate::model::settle::{self, Change, RunFacts};
use crate::model::{Bytes, CaseResult, Diagnosis, HandedIn, LeftOut, Status, Verdict};

pub(crate) const FORMAT: u64 = 1;

fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Report {
    pub format: u64,
    /// Judging was interrupted.
    #[serde(default)]
    pub incomplete: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elapsed_ms: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineMark>,
    /// Sources that name no problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// Files among the submissions that are not sources, or are only parts of another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
    /// Those files again, and test files that are in no case, each with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// What the user should know of how the problems were read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// If there are contestants: every problem, also one that nobody tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<ProblemMark>,
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ProblemMark {
    pub name: String,
    /// Those that somebody failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Sample>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub name: String,
    pub input: Option<String>,
    pub answer: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShardMark {
    pub index: u32,
    pub count: u32,
    /// Equal for the shards of one run.
    pub plan: String,
    /// In all shards together.
    pub total_cases: usize,
    /// By problem, what merging needs to give the score. Only judge reads it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scoring: BTreeMap<String, (Scoring, Skipping)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BaselineMark {
    pub path: String,
    /// Cases of the baseline that this report lacks: problem, submission and name.
    pub gone: Vec<[String; 3]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub problem: String,
    pub submission: String,
    pub verdict: Verdict,
    /// Why there was nothing to run. The verdict is then `CE` or `JE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contestant: Option<String>,
    #[serde(flatten)]
    pub handed_in: HandedIn,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit_ms: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_limit_origin: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_limit_kib: Option<u64>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub allow_missing: bool,
    /// The command that repeats this run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// The command that shrinks its first failure, where that is likely to work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shrink: Option<String>,
    #[serde(flatten)]
    pub points: Points,
    pub cases: Vec<Case>,
}

/// The fields of a run on a problem that gives a score.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Points {
    /// Missing if it cannot be known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    /// A lower score is better.
    #[serde(skip_serializing_if = "is_false")]
    pub minimised: bool,
    /// What was wrong with the problem's grader, or with a group's score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_score: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Group {
    pub name: String,
    pub verdict: Verdict,
    pub score: Option<f64>,
    pub max_score: Option<f64>,
    /// Why it was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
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
            baseline_score: None,
            groups: groups.collect(),
        }
    }

    pub(super) fn is_scored(&self) -> bool {
        self.score.is_some()
            || self.max_score.is_some()
            || self.score_error.is_some()
            || !self.groups.is_empty()
    }

    pub(super) fn is_worse_than_baseline(&self) -> bool {
        settle::is_worse(self.score, self.baseline_score, self.minimised)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Case {
    pub name: String,
    pub verdict: Verdict,
    #[serde(default)]
    pub cpu_ms: f64,
    #[serde(default)]
    pub wall_ms: f64,
    pub memory_kib: Option<u64>,
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// Its place in the whole run. Only shards have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
    /// `--fail-fast` skipped the cases after this one.
    #[serde(default, skip_serializing_if = "is_false")]
    pub stopped: bool,
    /// It did not run: `--reuse` took its result from the cache.
    #[serde(default, skip_serializing_if = "is_false")]
    pub reused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Before>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Before {
    pub verdict: Verdict,
    pub cpu_ms: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Evidence {
    pub input_file: Option<String>,
    pub line: Option<u64>,
    pub column: Option<u64>,
    pub input: Option<String>,
    pub output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample_output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_hash: Option<String>,
    pub diff: Option<String>,
    pub stderr: Option<String>,
    pub dialogue: Option<String>,
    pub explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    /// The same, without any value that the program printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discreet_diagnosis: Option<String>,
}

impl Case {
    pub(crate) fn new(name: &str, result: CaseResult) -> Self {
        let milliseconds = |time: std::time::Duration| (time.as_nanos() / 100) as f64 / 1e4;
        let score = result.score();
        // Of a case that passed, only `--debug` keeps anything.
        let has_passed = result.verdict == Verdict::Ac;
        let is_debugged = result
            .evidence
            .as_ref()
            .is_some_and(|found| found.diagnosis.is_some() && found.stderr.is_some());
        let evidence =
            result.evidence.filter(|_| !has_passed || is_debugged).map(|found| Evidence {
                input_file: None,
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
                diagnosis: found
                    .diagnosis
                    .as_ref()
                    .filter(|_| !has_passed)
                    .and_then(Diagnosis::text),
                discreet_diagnosis: found
                    .diagnosis
                    .filter(|_| !has_passed)
                    .and_then(|found| found.discreet_text()),
            });
        Self {
            name: name.to_owned(),
            verdict: result.verdict,
            cpu_ms: milliseconds(result.usage.cpu),
            wall_ms: milliseconds(result.usage.wall),
            memory_kib: result.usage.memory.map(Bytes::as_kib),
            message: result.message,
            score,
            index: None,
            stopped: false,
            reused: result.is_reused,
            baseline: None,
            evidence: evidence.map(Box::new),
        }
    }

    pub(super) fn change(&self, now: Verdict) -> Change {
        Change { now, before: self.baseline.map(|before| before.verdict) }
    }

    /// Its groups had no need of it.
    pub(super) fn is_needless(&self) -> bool {
        self.verdict == Verdict::Skipped && self.message.is_some()
    }

    pub(super) fn skip(&mut self, reason: Option<String>) {
        *self = Self {
            baseline: self.baseline,
            message: reason,
            ..Self::new(&self.name, CaseResult::new(Verdict::Skipped))
        };
    }
}

impl Run {
    /// Whether the submission never ran.
    pub(crate) fn is_unbuilt(&self) -> bool {
        matches!(self.verdict, Verdict::Ce | Verdict::Je)
            && self.cases.iter().all(|case| case.verdict == Verdict::Skipped)
    }

    /// Each case with its verdict. A failure to build counts against every case.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (&Case, Verdict)> {
        let for_all = self.is_unbuilt().then_some(self.verdict);
        self.cases.iter().map(move |case| (case, for_all.unwrap_or(case.verdict)))
    }

    /// A failure that no case has: its groups or their grader gave it.
    pub(super) fn verdict_of_groups(&self) -> Option<Verdict> {
        let is_own =
            !self.is_unbuilt() && self.cases.iter().all(|case| case.verdict != self.verdict);
        Some(self.verdict).filter(|verdict| verdict.is_failure() && is_own)
    }

    pub(super) fn is_spoiled_by(&self, verdict: Verdict) -> bool {
        settle::spoils(verdict, self.allow_missing)
    }
}

impl Report {
    pub(super) fn facts(&self) -> impl Iterator<Item = RunFacts> {
        self.runs.iter().map(|run| RunFacts {
            unbuilt: run.is_unbuilt().then_some(run.verdict),
            allow_missing: run.allow_missing,
            is_baseline_elsewhere: self.shard.is_some() && self.baseline.is_some(),
            of_groups: run.verdict_of_groups().map(|now| {
                // Its score is all that a baseline has of it.
                Change { now, before: run.points.baseline_score.map(|_| now) }
            }),
            has_worse_score: run.points.is_worse_than_baseline(),
            cases: run
                .outcomes()
                .filter(|(case, _)| !case.is_needless())
                .map(|(case, verdict)| case.change(verdict))
                .collect(),
        })
    }

    pub(super) fn has_unjudged(&self) -> bool {
        !self.unmatched.is_empty() || self.left_out.iter().any(|file| file.needs_attention)
    }

    pub(crate) fn status(&self) -> Status {
        settle::status(self.incomplete, self.has_unjudged(), self.facts())
    }
}
