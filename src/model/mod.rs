//! The values that every layer shares, and the rules on them that need no I/O.
//!
//! Judging a case gives a [`CaseResult`] with a [`Verdict`]. `scoring` describes groups of cases,
//! `score` makes a [`Score`] of their results, and `run_verdict` gives that of the run.

mod build_rules;
mod cancel;
mod comparison;
mod constants;
mod crash;
mod diagnosis;
mod handed_in;
pub(crate) mod json;
mod language_table;
mod left_out;
mod limits;
mod once_per_key;
mod order;
mod random;
mod result;
pub(crate) mod run_verdict;
pub(crate) mod score;
pub(crate) mod scoring;
mod signature;
pub(crate) mod text;
mod verdict;
mod warning;

pub(crate) use build_rules::{BuildRules, NamedFile, NamedFiles, OwnPrograms};
pub(crate) use cancel::Cancel;
pub(crate) use comparison::{
    Bridge, Comparison, Layout, Protocol, TestlibPoints, Tolerance, WholeCheck,
};
pub(crate) use constants::Constants;
pub(crate) use crash::{Crash, CrashKind};
pub(crate) use diagnosis::{Checks, Diagnosis};
pub(crate) use handed_in::{HandedIn, Platform, Sender, SourceText};
pub(crate) use language_table::{Failures, Family, Language, LanguageChanges};
pub(crate) use left_out::{LeftOut, Reason, ReasonCode};
pub(crate) use limits::{Bytes, Limits, seconds};
pub(crate) use once_per_key::{Memo, SizedMemo};
pub(crate) use order::{Shard, natural_key};
pub(crate) use random::Random;
pub(crate) use result::{CaseResult, Evidence, Unbuilt, Usage};
pub(crate) use score::{Grader, Mark, Score, Skipping};
pub(crate) use signature::{Scalar, Signature, Type};
pub(crate) use verdict::Status;
pub use verdict::Verdict;
pub(crate) use warning::{Warning, WarningCode};

/// The file that describes a problem in judge's own format.
pub(crate) const MANIFEST: &str = "problem.toml";

/// A change against a baseline that fails the build only if the user says so.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumMessage, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Gate {
    /// A case of the baseline is no longer judged
    Gone,
    /// A case takes 1.5 times as long, and 100 ms more
    Slower,
}
