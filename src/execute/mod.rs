//! Judges one contestant on one case: built in, batch or interactive.

mod batch;
mod data;
mod dialogue;
mod helper;
mod interactive;
mod verdict;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
pub(crate) use batch::Entrant;
use data::Input;
pub(crate) use data::{Data, Trial};

use crate::check::{self, Mismatch};
use crate::model::{Bytes, CaseResult, Usage, Verdict, text};
use crate::problem::Problem;
use crate::program::Program;
use crate::sandbox::Sandbox;
use crate::solvers::{Instance, Solver};

/// An input or a drawing is shown only up to this many lines.
const SHORT_LINES: usize = 16;
const SHORT_SIZE: Bytes = Bytes::kib(1);

pub(crate) enum Contestant {
    Builtin(&'static dyn Solver),
    Program(Box<Entrant>),
}

/// A problem with its own programs built.
pub(crate) struct Referee<'a> {
    pub sandbox: &'a Sandbox,
    pub problem: &'a Problem,
    pub checkers: Vec<Program>,
    pub interactor: Option<Program>,
}

/// What came of looking at an output.
enum Examined {
    Compared(Option<Mismatch>),
    /// A checker's ruling, or the start of an output that has no answer.
    Settled(CaseResult),
}

impl Referee<'_> {
    /// Whatever goes wrong on our side, a panic included, costs this case alone.
    pub(crate) fn judge(&self, contestant: &Contestant, trial: &Trial) -> CaseResult {
        let attempt = catch_unwind(AssertUnwindSafe(|| match contestant {
            Contestant::Builtin(solver) => self.judge_builtin(*solver, trial),
            Contestant::Program(entrant) => self.judge_program(entrant, trial),
        }));
        attempt
            .unwrap_or_else(|_| Err(anyhow!("judge itself failed on this case; please report it")))
            .unwrap_or_else(|error| CaseResult::because(Verdict::Je, format!("{error:#}")))
    }

    /// Judges an output that is already known.
    pub(crate) fn judge_output(&self, trial: &Trial, output: &mut dyn Read) -> Result<CaseResult> {
        Ok(self.examine(trial, output)?.conclude(None))
    }

    fn judge_builtin(&self, solver: &dyn Solver, trial: &Trial) -> Result<CaseResult> {
        let source = trial.input.read_for(solver, self.problem.raw)?;
        let started = Instant::now();
        let instance = solver.parse(&source).with_context(|| trial.input.name())?;
        let answer = instance.answer();
        let time = started.elapsed();
        let examined = self.examine(trial, &mut answer.as_bytes())?;
        let mut result = examined.conclude(Some(&*instance));
        result.usage = Usage { cpu: time, wall: time, memory: None };
        if result.verdict == Verdict::Wa {
            show_input(&mut result, &source);
        }
        Ok(result)
    }

    fn judge_program(&self, entrant: &Entrant, trial: &Trial) -> Result<CaseResult> {
        let input = Input::prepare(self.problem, trial)?;
        let mut result = match &self.interactor {
            Some(interactor) => self.converse(interactor, entrant, trial)?,
            None => self.run_batch(entrant, &input, trial)?,
        };
        if result.verdict.blames_submission() {
            if let Some(fault) = input
                .instance()
                .and_then(|instance| self.fault_in_data(instance, trial, result.verdict))
            {
                let message =
                    format!("{fault}, so the submission's {} does not count", result.verdict);
                result =
                    CaseResult { usage: result.usage, ..CaseResult::because(Verdict::Je, message) };
            }
            show_input(&mut result, input.in_memory().unwrap_or_default());
        }
        Ok(result)
    }

    /// Before a submission is blamed, the built-in solver checks the case itself.
    fn fault_in_data(
        &self,
        instance: &dyn Instance,
        trial: &Trial,
        verdict: Verdict,
    ) -> Option<String> {
        if let Some(unfairness) = instance.unfairness() {
            return Some(format!("{} is unfair: {unfairness}", trial.input.name()));
        }
        let answer = trial.answer.as_ref().filter(|_| verdict == Verdict::Wa)?;
        let mismatch = self.examine(trial, &mut instance.answer().as_bytes()).ok()?;
        matches!(mismatch, Examined::Compared(Some(_)))
            .then(|| format!("{} disagrees with the built-in solver", answer.name()))
    }

    fn examine(&self, trial: &Trial, output: &mut dyn Read) -> Result<Examined> {
        let Some(answer) = &trial.answer else {
            let mut start = Vec::new();
            output.take(SHORT_SIZE.0).read_to_end(&mut start)?;
            let mut result = CaseResult::because(
                Verdict::Unchecked,
                format!("{} has no answer file", trial.input.name()),
            );
            result.evidence().output = text::head(&start, SHORT_LINES);
            return Ok(Examined::Settled(result));
        };
        if !self.checkers.is_empty() {
            return Ok(Examined::Settled(self.run_checkers(trial, output)?));
        }
        let mut expected = answer.open(self.problem.raw)?;
        let mismatch = check::compare(&mut expected, output, trial.comparison);
        Ok(Examined::Compared(
            mismatch
                .with_context(|| format!("cannot check an output against {}", answer.name()))?,
        ))
    }
}

impl Examined {
    fn conclude(self, instance: Option<&dyn Instance>) -> CaseResult {
        let mismatch = match self {
            Examined::Settled(result) => return result,
            Examined::Compared(None) => return CaseResult::new(Verdict::Ac),
            Examined::Compared(Some(mismatch)) => mismatch,
        };
        let mut result = CaseResult::because(Verdict::Wa, mismatch.message);
        let drawing = instance.map(|instance| instance.explain(Some(mismatch.answer_line)));
        let evidence = result.evidence();
        evidence.explanation = drawing.and_then(|drawing| whole_if_short(drawing.as_bytes()));
        evidence.position = Some(mismatch.position);
        evidence.diff = Some(mismatch.diff);
        result
    }
}

fn whole_if_short(content: &[u8]) -> Option<String> {
    let is_short = content.len() as u64 <= SHORT_SIZE.0
        && memchr::memchr_iter(b'\n', content).count() <= SHORT_LINES;
    is_short.then(|| text::head(content, SHORT_LINES + 1)).flatten()
}

fn show_input(result: &mut CaseResult, input: &[u8]) {
    result.evidence().input = whole_if_short(input);
}
