//! What a run leaves behind: a [`Report`] of [`Run`]s and their [`Case`]s, as it is stored in JSON.
//!
//! Its fields and the names of its enums' variants are promised to users. Words in it are for people;
//! code reads only the codes beside them. This room also makes, reads, merges and compares reports.

pub(crate) mod baseline;
mod convert;
mod exit_status;
pub(crate) mod json;
mod merge;
mod migration;
mod queries;
mod texts;

use std::collections::BTreeMap;
use std::ops::Not;

pub(crate) use convert::command;
pub(crate) use merge::merge;
use serde::{Deserialize, Serialize};

use crate::model::scoring::Scoring;
use crate::model::{Crash, Gate, HandedIn, LeftOut, Shard, Skipping, Verdict, WarningCode};

/// Of a problem that has no points of its own.
pub(crate) const WORTH: f64 = 100.0;
const FORMAT: u64 = 1;
/// A report with a lower one lacks codes, and gets them when it is read.
const REVISION: u64 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Report {
    pub format: u64,
    #[serde(default)]
    pub revision: u64,
    /// Judging was interrupted.
    #[serde(default)]
    pub incomplete: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elapsed_ms: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineMark>,
    /// Submissions that were not judged, and test files that are in no case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// What the user should know of how the problems were read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// One for each warning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warning_codes: Vec<WarningCode>,
    /// If there are contestants: every problem, also one that nobody tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<ProblemMark>,
    /// Where in its repository the command was given, unless at the root. Paths start from there.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
    /// For a library: each header, and the tests that were built from it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub coverage: BTreeMap<String, Vec<String>>,
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ProblemMark {
    pub name: String,
    /// What it is worth in a gradebook, if that has a bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_points: Option<f64>,
    /// The names of all the cases that contestants may see. Earlier reports lack them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample_names: Option<Vec<String>>,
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
    #[serde(flatten)]
    pub shard: Shard,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fails_on: Vec<Gate>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub problem: String,
    pub submission: String,
    pub verdict: Verdict,
    /// Why there was nothing to run. The verdict is then `CE` or `JE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The build missed a file or a function, as it does for one part of a program.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub misses_part: bool,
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
    #[serde(default, skip_serializing_if = "Not::not")]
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
    pub no_score: Option<NoScore>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_score: Option<f64>,
    /// A lower score is better.
    #[serde(skip_serializing_if = "Not::not")]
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

/// Why a run has no score, although its problem gives one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoScore {
    /// A filter or a narrower target chose only some of the problem's cases.
    CasesLeftOut,
    Shard,
    /// It was not built, or a checker or the grader failed.
    NotJudged,
    NoAnswer,
    CasesSkipped,
    /// Only the problem's own grader can give it, which merging does not run.
    NeedsGrader,
}

/// Why a case did not run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Skip {
    /// Its groups had no need of it.
    Needless,
    FailFast,
    NotBuilt,
    Interrupted,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash: Option<Crash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Skip>,
    /// Its place in the whole run. Only shards have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
    /// `--fail-fast` skipped the cases after this one.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stopped: bool,
    /// Its input is gone. It is `JE` even where it would have been skipped.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub lost: bool,
    /// It did not run: `--reuse` took its result from the cache.
    #[serde(default, skip_serializing_if = "Not::not")]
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
    /// The first thing that the diagnosis found, in one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause_line: Option<u32>,
}
