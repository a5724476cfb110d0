//! The result of judging a source.

use std::time::Duration;

use super::Error;
use crate::engine::RunResult;
use crate::model::{CaseResult, Unbuilt, Verdict};

/// One source on all the cases of a problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// That of the first failing case, if there is one.
    pub verdict: Verdict,
    /// What the compiler said, if the verdict is [`Verdict::Ce`].
    pub compile_error: Option<String>,
    /// The points, if the problem gives any and they are known.
    pub score: Option<f64>,
    /// In the problem's order.
    pub cases: Vec<CaseRun>,
}

/// One source on one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseRun {
    /// Cases in memory are numbered from 1.
    pub name: String,
    /// [`Verdict::Je`] means that the case or the machine is at fault, rather than the source.
    pub verdict: Verdict,
    /// What went wrong, in one line for people.
    pub message: Option<String>,
    /// The CPU time of all its threads.
    pub cpu: Duration,
    /// Its peak of resident memory. It is 0 if the case did not run.
    pub memory_bytes: u64,
}

impl Run {
    pub(super) fn of<'a>(
        result: RunResult,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let compile_error = match result.unbuilt {
            None => None,
            Some(Unbuilt::CompileError(message)) => Some(message),
            Some(Unbuilt::NoToolchain(why)) => return Err(Error::Toolchain(why)),
            Some(Unbuilt::Trouble(why)) => return Err(Error::Build(why)),
        };
        let of_case = |(name, case): (&str, CaseResult)| CaseRun {
            name: name.to_owned(),
            verdict: case.verdict,
            message: case.message,
            cpu: case.usage.cpu,
            memory_bytes: case.usage.memory.unwrap_or_default().0,
        };
        Ok(Self {
            verdict: result.verdict,
            compile_error,
            score: result.score.and_then(|score| score.total.score),
            cases: names.zip(result.cases).map(of_case).collect(),
        })
    }
}
