//! Judges one submission on one case: built in, batch or interactive.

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
pub(crate) use batch::LimitedProgram;
use data::Input;
pub(crate) use data::{Data, Trial};

use verdict::{Facts, Order};

use crate::check;
use crate::model::{Bytes, CaseResult, Usage, Verdict, text};
use crate::problem::{Spec, Task};
use crate::program::Program;
use crate::sandbox::{Outcome, Sandbox};
use crate::solvers::Solver;

/// An input or a drawing is shown only up to this many lines.
const SHORT_LINES: usize = 16;
const SHORT_SIZE: Bytes = Bytes::kib(1);

/// A submission that is ready to run.
pub(crate) enum Runner {
    Builtin(&'static dyn Solver),
    Program(Box<LimitedProgram>),
}

/// A problem with its own programs built.
pub(crate) struct Referee<'a> {
    pub sandbox: &'a Sandbox,
    pub spec: &'a Spec,
    pub checkers: Vec<Program>,
    pub task: Task<Program>,
}

/// What was seen of a program on one case.
struct Observed {
    outcome: Outcome,
    ruling: Option<CaseResult>,
    order: Order,
}

impl Referee<'_> {
    /// Whatever goes wrong on our side, a panic included, costs this case alone.
    pub(crate) fn judge(&self, runner: &Runner, trial: &Trial) -> CaseResult {
        let attempt = catch_unwind(AssertUnwindSafe(|| match runner {
            Runner::Builtin(solver) => self.judge_builtin(*solver, trial),
            Runner::Program(submission) => self.judge_program(submission, trial),
        }));
        attempt
            .unwrap_or_else(|_| Err(anyhow!("judge itself failed on this case; please report it")))
            .unwrap_or_else(|error| CaseResult::because(Verdict::Je, format!("{error:#}")))
    }

    /// Judges an output that is already known.
    pub(crate) fn judge_output(&self, trial: &Trial, output: &mut dyn Read) -> Result<CaseResult> {
        self.rule_on(trial, output, None)
    }

    fn judge_builtin(&self, solver: &dyn Solver, trial: &Trial) -> Result<CaseResult> {
        let input = trial.input.read_for(&*solver.inputs(), self.spec.raw)?;
        let started = Instant::now();
        let answer = solver.answer(&input).with_context(|| trial.input.name())?;
        let time = started.elapsed();
        let mut result = self.rule_on(trial, &mut answer.as_bytes(), Some(&input))?;
        result.usage = Usage { cpu: time, wall: time, memory: None };
        if result.verdict == Verdict::Wa {
            result.evidence().input = whole_if_short(&input);
        }
        Ok(result)
    }

    fn judge_program(&self, submission: &LimitedProgram, trial: &Trial) -> Result<CaseResult> {
        let input = Input::prepare(self.spec, trial)?;
        let (Observed { outcome, ruling, order }, dialogue) = match &self.task {
            Task::Batch => (self.run_batch(submission, &input, trial)?, None),
            Task::Interactive { interactor } => self.converse(interactor, submission, trial)?,
        };
        let (execution, excuse) = (submission.execution_of(&outcome), outcome.excuse.as_deref());
        let facts = Facts { execution, ruling, order, excuse };
        let mut result =
            verdict::decide(facts, |verdict| self.fault_in_data(&input, trial, verdict));
        if result.verdict == Verdict::Ac {
            return Ok(result);
        }
        let verdict = result.verdict;
        if let Some(message) = result.message.take_if(|_| verdict.blames_submission()) {
            result.message = Some(submission.program.explain(verdict, message, &outcome));
        }
        let evidence = result.evidence();
        evidence.dialogue = dialogue;
        evidence.stderr = evidence.stderr.take().or_else(|| submission.stderr_excerpt(&outcome));
        if verdict.is_failure() {
            evidence.input = input.in_memory().and_then(whole_if_short);
        }
        Ok(result)
    }

    /// Before a submission is blamed, what is built in checks the case itself.
    fn fault_in_data(&self, input: &Input, trial: &Trial, verdict: Verdict) -> Option<String> {
        let instance = input.instance()?;
        if let Some(unfairness) = instance.unfairness() {
            return Some(format!("{} is unfair: {unfairness}", trial.input.name()));
        }
        let answer = trial
            .answer
            .as_ref()
            .filter(|_| verdict == Verdict::Wa && self.task.has_plain_answers())?;
        let own = self.spec.solver?.answer(instance.canonical().as_bytes()).ok()?;
        let ruling = self.judge_output(trial, &mut own.as_bytes()).ok()?;
        (ruling.verdict == Verdict::Wa)
            .then(|| format!("{} disagrees with the built-in solver", answer.name()))
    }

    /// What the checkers or the comparison say of an output. With `input`, a solver explains it.
    fn rule_on(
        &self,
        trial: &Trial,
        output: &mut dyn Read,
        input: Option<&[u8]>,
    ) -> Result<CaseResult> {
        if !self.checkers.is_empty() && (trial.answer.is_some() || self.spec.no_answers) {
            return self.run_checkers(trial, output);
        }
        let Some(answer) = &trial.answer else {
            let hint = if self.checkers.is_empty() {
                ""
            } else {
                ", so the checker did not run; give --no-answers if it needs none"
            };
            let mut start = Vec::new();
            output.take(SHORT_SIZE.0).read_to_end(&mut start)?;
            let mut result = CaseResult::because(
                Verdict::Unchecked,
                format!("{} has no answer file{hint}", trial.input.name()),
            );
            result.evidence().output = text::head(&start, SHORT_LINES);
            return Ok(result);
        };
        let mismatch =
            check::compare(&mut answer.open(self.spec.raw)?, output, trial.setup.comparison)
                .with_context(|| format!("cannot check an output against {}", answer.name()))?;
        let Some(mismatch) = mismatch else { return Ok(CaseResult::new(Verdict::Ac)) };
        let mut result = CaseResult::because(Verdict::Wa, mismatch.message);
        let drawing = (self.spec.solver.zip(input))
            .and_then(|(solver, input)| solver.explain(input, Some(mismatch.answer_line)).ok());
        let evidence = result.evidence();
        evidence.explanation = drawing.and_then(|drawing| whole_if_short(drawing.as_bytes()));
        evidence.position = Some(mismatch.position);
        evidence.diff = Some(mismatch.diff);
        Ok(result)
    }
}

fn whole_if_short(content: &[u8]) -> Option<String> {
    let is_short = content.len() as u64 <= SHORT_SIZE.0
        && memchr::memchr_iter(b'\n', content).count() <= SHORT_LINES;
    is_short.then(|| text::head(content, SHORT_LINES + 1)).flatten()
}
