//! Reruns a failure in a checked build, to name its cause. No verdict depends on it.

use std::collections::HashMap;

use anyhow::Result;

use super::{Engine, Submission};
use crate::execute::{LimitedProgram, Referee, Runner, Trial};
use crate::model::{Checks, Diagnosis, Limits, Verdict, text};
use crate::program::{Program, SLOWDOWN, Source, Unbuilt};

/// A submission, and a case on which it got `verdict` under `limits`.
pub(crate) struct Suspect<'a> {
    pub referee: &'a Referee<'a>,
    pub submission: &'a Submission,
    pub trial: Trial<'a>,
    pub verdict: Verdict,
    pub limits: Limits,
}

#[derive(Default)]
struct Rerun {
    diagnosis: Diagnosis,
    /// Lighter checks might find more.
    is_worth_repeating: bool,
}

impl Suspect<'_> {
    fn source(&self, checks: Checks) -> Option<Source<'_>> {
        let has_run = self.verdict.blames_submission() && self.verdict != Verdict::Ce;
        let source = self.submission.source(self.referee.spec).filter(|_| has_run)?;
        self.trial.setup.static_arguments.is_none().then_some(Source { checks, ..source })
    }

    fn rerun(&self, program: &Program) -> Rerun {
        let is_timeout = self.verdict == Verdict::Tle;
        if is_timeout && !program.is_slowed_by_checks() {
            return Rerun::default();
        }
        // A program that was too slow would only use up the room for its checks as well.
        let time = if is_timeout { self.limits.time / SLOWDOWN } else { self.limits.time };
        let limits = Limits { time, ..self.limits };
        let limited = LimitedProgram::new(program.clone(), self.referee.spec, limits);
        let mut result = self.referee.judge(&Runner::Program(limited.into()), &self.trial);
        let mut diagnosis = result.evidence().diagnosis.take().unwrap_or_default();
        let is_too_deep =
            diagnosis.is_stack_overflow && !matches!(self.verdict, Verdict::Rte | Verdict::Mle);
        if is_too_deep {
            diagnosis = Diagnosis { warnings: diagnosis.warnings, ..Diagnosis::default() };
        }
        let is_open = diagnosis.faults.is_empty();
        let shortfall = match result.verdict {
            _ if is_too_deep => Some("ran out of stack"),
            verdict if !is_open || verdict == self.verdict => None,
            Verdict::Tle => Some("ran out of time"),
            Verdict::Mle => Some("ran out of memory"),
            Verdict::Je => Some("could not be judged"),
            _ => None,
        };
        let shortfall = shortfall.map(|why| format!("the checked build {why}, and found nothing"));
        let passes = is_open
            && result.verdict == Verdict::Ac
            && matches!(self.verdict, Verdict::Wa | Verdict::Rte);
        let remark =
            "it passes in a checked build: look for a variable without a value, or for chance";
        let is_worth_repeating = shortfall.is_some() && program.has_lighter_checks();
        diagnosis.remark = shortfall.or(passes.then(|| remark.into())).unwrap_or_default();
        Rerun { diagnosis, is_worth_repeating }
    }

    fn examine(&self, built: &Result<Program, Unbuilt>) -> Rerun {
        let failure = match built {
            Ok(program) => return self.rerun(program),
            // It is no program, such as a folder of outputs.
            Err(Unbuilt::NoToolchain(_)) => return Rerun::default(),
            Err(failure) => failure,
        };
        let mut lines = failure.reason().lines();
        let telling =
            lines.clone().find(|line| line.contains("error") || line.contains("cannot find"));
        let why = text::clipped(telling.or(lines.next()).unwrap_or_default(), 200);
        Rerun {
            diagnosis: Diagnosis {
                remark: format!("there is no checked build: {why}"),
                ..Diagnosis::default()
            },
            is_worth_repeating: matches!(failure, Unbuilt::CompileError(_)),
        }
    }
}

impl Engine {
    /// One for each suspect. It is empty if nothing is found, or if the submission is no source.
    pub(crate) fn diagnose(&self, suspects: &[Suspect]) -> Result<Vec<Diagnosis>> {
        let mut found = HashMap::new();
        let mut open: Vec<_> = (0..suspects.len()).collect();
        for checks in [Checks::Full, Checks::Light] {
            let (places, sources): (Vec<_>, Vec<_>) =
                open.iter().filter_map(|&at| Some((at, suspects[at].source(checks)?))).unzip();
            let built: Vec<_> = places.into_iter().zip(self.build(&sources)?).collect();
            let examine = |(at, built): &(usize, _)| (*at, suspects[*at].examine(built));
            let reruns = self.map("diagnosing", &built, examine)?;
            open = reruns
                .iter()
                .filter(|(_, rerun)| rerun.is_worth_repeating)
                .map(|(at, _)| *at)
                .collect();
            found.extend(reruns);
        }
        Ok((0..suspects.len()).map(|at| found.remove(&at).unwrap_or_default().diagnosis).collect())
    }
}
