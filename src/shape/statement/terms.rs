//! What a statement says of how programs are judged: limits, tolerance, and several right answers.

use std::time::Duration;

use super::formula::Term;
use super::sentences::Sentence;
use crate::model::Bytes;
use crate::shape::expr::Operator;

const SEVERAL: &[&str] = &[
    "multiple|several|many ~ solutions|answers|ways ~ any",
    "more than one ~ any",
    "any one? of them|these|those",
    "print|output|find|give any valid|one|such|possible|correct|optimal|solution|answer",
    "any valid|correct|such ~ accepted",
    "print|output|list|printed|listed ~ in any|arbitrary order",
    "any|arbitrary order ~ accepted|correct",
];
const DISTINCT: &str = "distinct different permutation subset once twice";
const ANY_CASE: &[&str] = &["in any case|register", "caseinsensitive", "case insensitive"];
/// The error that is allowed where a statement allows one, and its amount cannot be read.
const USUAL_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
pub(crate) struct Terms {
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<Bytes>,
    pub tolerance: Option<f64>,
    pub ignores_case: bool,
    pub has_several_answers: bool,
    /// No item may be printed twice.
    pub wants_distinct_items: bool,
}

fn value(term: &Term) -> Option<f64> {
    match term {
        Term::Number(digits, decimals) => Some(*digits as f64 / 10_f64.powi(*decimals as i32)),
        Term::Operation(Operator::Raise, both) => Some(value(&both.0)?.powf(value(&both.1)?)),
        Term::Operation(Operator::Multiply, both) => Some(value(&both.0)? * value(&both.1)?),
        _ => None,
    }
}

impl Terms {
    /// `answers` are the sentences that may describe the output.
    pub(super) fn of(all: &[&Sentence], answers: &[&Sentence]) -> Self {
        let amount =
            |phrase: &str| all.iter().find_map(|sentence| value(sentence.find(phrase)?.1.first()?));
        let seconds = amount("time limit ~ # second|seconds|sec|secs")
            .or(amount("time limit ~ # ms|milliseconds").map(|ms| ms / 1000.0));
        let mebibytes = amount("memory limit ~ # mb|mib|megabytes|mebibytes")
            .filter(|size| (1.0..1e6).contains(size));
        let of_error = answers.iter().find(|sentence| {
            sentence.says(&[
                "absolute|relative ~ error|precision|accuracy|tolerance",
                "absolute or relative",
                "error|tolerance of? at|less|up|no most|than|to|more",
                "absolute|relative difference ~ correct|true|jury|judge|answer",
            ])
        });
        let tolerance = of_error.map(|sentence| {
            let amounts = (0..sentence.tokens.len())
                .filter_map(|at| value(&super::formula::amount(&sentence.tokens, at)?.0));
            amounts
                .into_iter()
                .find(|amount| (1e-18..0.1).contains(amount))
                .unwrap_or(USUAL_TOLERANCE)
        });
        Self {
            time_limit: seconds
                .filter(|seconds| (0.01..=600.0).contains(seconds))
                .map(Duration::from_secs_f64),
            memory_limit: mebibytes.map(|size| Bytes::mib(size as u64)),
            tolerance,
            ignores_case: answers.iter().any(|sentence| sentence.says(ANY_CASE)),
            has_several_answers: answers.iter().any(|sentence| sentence.says(SEVERAL)),
            wants_distinct_items: answers.iter().any(|sentence| sentence.has(DISTINCT)),
        }
    }
}
