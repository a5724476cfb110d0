//! An outcome as `--json` gives it.

use serde::Serialize;

use super::Ending;
use crate::model::{Diagnosis, Verdict, text};
use crate::search::{Description, Finding, Origin, Outcome, Reach, Reduction, Validity};
use crate::shape::Shape;

/// A longer input or answer is only in the saved files.
const LONGEST_TEXT: usize = 64 << 10;

/// Every field is always written, as `null` where it does not apply.
#[derive(Default, Serialize)]
pub(super) struct Summary<'a> {
    found: bool,
    verdict: Option<Verdict>,
    message: Option<&'a str>,
    validity: Option<Validity>,
    input: Option<&'a str>,
    answer: Option<&'a str>,
    input_file: Option<String>,
    answer_file: Option<String>,
    input_bytes: Option<usize>,
    first_input_bytes: Option<usize>,
    reduction: Option<Reduction>,
    case: Option<&'a str>,
    group: Option<&'a str>,
    tried: Option<u64>,
    inferred_shape: Option<&'a Shape>,
    unread: &'a [String],
    description: Option<String>,
    reached_limits: Option<bool>,
    needs_checker: bool,
    broken_fact: Option<&'a str>,
    faulty_reference: Option<String>,
    diagnosis: Option<String>,
    seed: u64,
    repeat: &'a str,
}

pub(super) fn if_short(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| text.len() <= LONGEST_TEXT)
}

impl<'a> Summary<'a> {
    fn of_description(description: Option<&'a Description>) -> Self {
        let unread = description.map(Description::unread).unwrap_or_default();
        Self { inferred_shape: description.map(|own| &own.shape), unread, ..Self::default() }
    }

    fn of_finding(finding: &'a Finding) -> Self {
        let failure = &finding.failure;
        let (case, tried) = match &finding.origin {
            Origin::Case(name) => (Some(name.as_str()), None),
            Origin::Inputs(tried) => (None, Some(*tried)),
        };
        Self {
            verdict: Some(failure.result.verdict),
            message: failure.result.message.as_deref(),
            validity: Some(finding.validity),
            input: if_short(&failure.input),
            answer: failure.answer.as_deref().and_then(if_short),
            input_bytes: Some(failure.input.len()),
            first_input_bytes: Some(finding.first_size),
            reduction: Some(finding.reduction),
            case,
            group: finding.group.as_deref(),
            tried,
            description: finding.portrait.as_ref().map(ToString::to_string),
            ..Self::of_description(finding.description.as_ref())
        }
    }

    fn of_outcome(outcome: &'a Outcome) -> Self {
        match outcome {
            Outcome::CompileError(message) => {
                Self { verdict: Some(Verdict::Ce), message: Some(message), ..Self::default() }
            }
            Outcome::Passed(coverage) => Self {
                tried: Some(coverage.tried),
                reached_limits: Some(matches!(coverage.reach, Reach::Limits { .. })),
                ..Self::of_description(coverage.description.as_ref())
            },
            Outcome::NeedsChecker(failure) => Self {
                needs_checker: true,
                input: if_short(&failure.input),
                answer: failure.answer.as_deref().and_then(if_short),
                input_bytes: Some(failure.input.len()),
                ..Self::default()
            },
            Outcome::Failed(finding) => Self { found: true, ..Self::of_finding(finding) },
            Outcome::Doubtful { passed, finding, broken_fact } => Self {
                verdict: None,
                validity: None,
                tried: Some(passed.tried),
                broken_fact: broken_fact.as_deref(),
                ..Self::of_finding(finding)
            },
            Outcome::ReferenceAtFault(fault) => Self {
                input: if_short(&fault.input),
                input_bytes: Some(fault.input.len()),
                faulty_reference: Some(text::path(&fault.reference)),
                diagnosis: fault.diagnosis.text(),
                ..Self::default()
            },
        }
    }

    /// `diagnosis` is the submission's.
    pub(super) fn new(ending: &'a Ending, diagnosis: Option<&Diagnosis>, seed: u64) -> Self {
        let Ending { outcome, saved, repeat, .. } = ending;
        let summary = Self::of_outcome(outcome);
        Self {
            input_file: saved.map(|saved| text::path(&saved.input)),
            answer_file: saved.and_then(|saved| saved.answer.as_ref()).map(text::path),
            diagnosis: diagnosis.and_then(Diagnosis::text).or(summary.diagnosis),
            seed,
            repeat,
            ..summary
        }
    }
}
