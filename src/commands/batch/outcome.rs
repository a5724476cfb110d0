//! The result of one program, as it is written.

use serde::{Deserialize, Serialize};

use crate::engine::RunResult;
use crate::model::{CaseResult, Verdict, text};

/// Says whose result it is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Heading {
    pub id: serde_json::Value,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// Its place in the record's list of programs, and the length of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    pub verdict: Verdict,
    passed: usize,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    cases: Vec<Case>,
    /// A hash of all that the result depends on.
    #[serde(skip_serializing_if = "String::is_empty")]
    key: String,
}

#[derive(Serialize)]
struct Case {
    name: String,
    verdict: Verdict,
    cpu_ms: f64,
    memory_kib: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    /// Only of the first case that fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<String>,
}

impl Heading {
    /// What a rerun and a shard know the record by.
    pub(super) fn name(&self) -> String {
        if self.id.is_null() { format!("line {}", self.line) } else { self.id.to_string() }
    }
}

impl Outcome {
    /// Nothing could be judged.
    pub(super) fn fault(heading: &Heading, why: &anyhow::Error) -> Self {
        let message = Some(text::visible_lines(&format!("line {}: {why:#}", heading.line)));
        let (cases, key) = Default::default();
        Self { verdict: Verdict::Je, passed: 0, total: 0, score: None, message, cases, key }
    }

    pub(super) fn of<'a>(run: RunResult, names: impl Iterator<Item = &'a str>, key: &str) -> Self {
        let first_failure = run.cases.iter().position(|case| case.verdict.is_failure());
        let case = |(place, (result, name)): (usize, (CaseResult, &str))| Case {
            name: name.to_owned(),
            verdict: result.verdict,
            cpu_ms: (result.usage.cpu.as_secs_f64() * 1e4).round() / 10.0,
            memory_kib: result.usage.memory.unwrap_or_default().as_kib(),
            message: result.message,
            stderr: result
                .evidence
                .filter(|_| Some(place) == first_failure)
                .and_then(|it| it.stderr),
        };
        let cases: Vec<_> = run.cases.into_iter().zip(names).enumerate().map(case).collect();
        let of_case =
            first_failure.filter(|_| run.verdict != Verdict::Ac).map(|place| &cases[place]);
        let of_case = of_case
            .map(|case| format!("case {}{}", case.name, text::after(": ", case.message.as_ref())));
        Self {
            verdict: run.verdict,
            passed: cases.iter().filter(|case| case.verdict == Verdict::Ac).count(),
            total: cases.len(),
            score: run.score.and_then(|score| score.total.score),
            message: run.unbuilt.map(|failure| failure.reason().to_owned()).or(of_case),
            cases,
            key: key.to_owned(),
        }
    }

    /// About the memory that it takes.
    pub(super) fn size(&self) -> usize {
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let of_case =
            |case: &Case| size_of::<Case>() + 32 + length(&case.message) + length(&case.stderr);
        size_of::<Self>() + length(&self.message) + self.cases.iter().map(of_case).sum::<usize>()
    }
}
