//! What `stress` and `shrink` come to.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::{Description, Validity};
use crate::model::{CaseResult, Diagnosis};
use crate::shape::Portrait;

pub(crate) enum Outcome {
    CompileError(String),
    Passed(Box<Coverage>),
    Failed(Box<Finding>),
    /// It fails only inputs that may be invalid.
    Doubtful {
        passed: Box<Coverage>,
        finding: Box<Finding>,
        /// The doubtful fact that rules the input out. Without one, an unread constraint may.
        broken_fact: Option<String>,
    },
    /// The answers differ, and the statement allows several.
    NeedsChecker(Box<Failure>),
    /// The reference's answer proves nothing, so nobody is accused.
    ReferenceAtFault(Box<ReferenceFault>),
}

/// What a search without a failure has tried.
#[derive(Default)]
pub(crate) struct Coverage {
    pub tried: u64,
    /// Of the inputs, unless the user has stated it or given a generator.
    pub description: Option<Description>,
    pub reach: Reach,
    /// Nothing gave answers, so only crashes and limits were looked for.
    pub lacks_answers: bool,
}

/// How large its inputs were.
#[derive(Default)]
pub(crate) enum Reach {
    /// As the cases or the generator have them.
    #[default]
    Given,
    /// The limits are not known.
    Small,
    /// They are, but no input at them could be tried.
    Missed,
    Limits {
        inputs: u64,
        /// Such as `n = 200,000`.
        sizes: String,
        /// The same for the largest input that was compared, if the reference fell short of the limits.
        compared_up_to: Option<String>,
    },
}

pub(crate) struct Finding {
    pub failure: Failure,
    pub origin: Origin,
    /// The group that `stress` was making inputs for.
    pub group: Option<String>,
    /// The size of the first failing input.
    pub first_size: usize,
    pub reduction: Reduction,
    pub validity: Validity,
    /// The shape that it was kept to, if only samples or the statement vouch for it.
    pub description: Option<Description>,
    /// What it is like, if it is too large to show.
    pub portrait: Option<Portrait>,
    /// Some of the validators have seen it, and others could not be used.
    pub is_partly_validated: bool,
    /// The example that gave the answers, if judge chose one.
    pub chosen_reference: Option<PathBuf>,
}

pub(crate) struct Failure {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    pub result: CaseResult,
    /// Its plain build does not crash, and a checked build has met a fault.
    pub is_of_checked_build: bool,
    /// How long the answer took.
    pub(super) answer_time: Duration,
}

impl AsRef<[u8]> for Failure {
    fn as_ref(&self) -> &[u8] {
        &self.input
    }
}

/// Where the first failure was found.
pub(crate) enum Origin {
    /// After so many generated inputs.
    Inputs(u64),
    Case(String),
}

/// How a failure came to its size.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reduction {
    Finished,
    /// A generated input fails the same way, and became smaller than the first.
    Replaced,
    /// Time ran out, or an interrupt came.
    CutShort,
    /// A smaller input would only hide a slow method.
    DoesNotApply,
    /// It is a case, and nothing would vouch for a smaller input or its answer.
    NotTried,
}

/// What the checked build of the reference met on an input.
pub(crate) struct ReferenceFault {
    pub reference: PathBuf,
    pub input: Vec<u8>,
    pub diagnosis: Diagnosis,
}

impl Outcome {
    /// The failure that the submission is accused of.
    pub(crate) fn finding(&self) -> Option<&Finding> {
        if let Self::Failed(finding) = self { Some(finding) } else { None }
    }
}
