//! Judges one submission on one case, for every kind of task.

mod batch;
mod checker;
mod communication;
mod compare;
mod dialogue;
mod helper;
mod interactive;
mod live;
mod outputs;
mod passes;
mod trial;
mod verdict;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
pub(crate) use batch::LimitedProgram;
use communication::Communication;
pub(crate) use helper::{Objection, PRINTED_ANSWER, PRINTED_INPUT};
pub(crate) use live::Streamed;
pub(crate) use outputs::Outputs;
use trial::Input;
pub(crate) use trial::{Data, Trial};
use verdict::{Facts, Order, Terms};

use crate::build::program::Program;
use crate::model::{Bytes, CaseResult, Diagnosis, Usage, Verdict, text};
use crate::problem::{Spec, Task};
use crate::sandbox::{Excuse, Outcome, Sandbox};
use crate::solvers::Solver;

/// An input or a drawing is shown only up to this many lines.
const SHORT_LINES: usize = 16;
const SHORT_SIZE: Bytes = Bytes::kib(1);

/// A submission that is ready to run.
pub(crate) enum Runner {
    Builtin(&'static dyn Solver),
    Program(Box<LimitedProgram>),
    Outputs(Outputs),
}

/// A problem with its own programs built.
pub(crate) struct Referee<'a> {
    pub sandbox: &'a Sandbox,
    pub spec: &'a Spec,
    pub checkers: Vec<Program>,
    pub task: Task<Program>,
    pub static_validator: Option<Program>,
    pub aggregator: Option<Program>,
}

/// What was seen of a program on one case.
struct Observed {
    outcome: Outcome,
    ruling: Option<CaseResult>,
    order: Order,
    dialogue: Option<String>,
    /// The likely cause, should it have failed.
    hint: Option<&'static str>,
    /// The last one, of a task that may have several.
    pass: Option<u32>,
}

impl Observed {
    fn new(outcome: Outcome, ruling: Option<CaseResult>) -> Self {
        Self {
            outcome,
            ruling,
            order: Order::OutputAfterEnd,
            dialogue: None,
            hint: None,
            pass: None,
        }
    }
}

impl Referee<'_> {
    /// Whatever goes wrong on our side, a panic included, costs this case alone.
    pub(crate) fn judge(&self, runner: &Runner, trial: &Trial) -> CaseResult {
        let attempt =
            catch_unwind(AssertUnwindSafe(|| match runner {
                Runner::Builtin(solver) => self.judge_builtin(*solver, trial),
                Runner::Program(submission) => match &trial.setup.static_arguments {
                    Some(arguments) => Ok(self
                        .awarded(self.check_source(&submission.program, trial, arguments)?, trial)),
                    None => submission.cold_if_near(|| self.judge_program(submission, trial)),
                },
                Runner::Outputs(outputs) => self.judge_handed_in(outputs, trial),
            }));
        attempt
            .unwrap_or_else(|_| Err(anyhow!("judge itself failed on this case; please report it")))
            .unwrap_or_else(|error| CaseResult::because(Verdict::Je, format!("{error:#}")))
    }

    /// Judges an output that is already known.
    pub(crate) fn judge_output(&self, trial: &Trial, output: &mut dyn Read) -> Result<CaseResult> {
        Ok(self.awarded(self.rule_on(trial, output, None)?, trial))
    }

    fn terms(&self, trial: &Trial) -> Terms {
        let policy = self.spec.policy;
        Terms {
            worth: trial.setup.worth,
            accepts_part_credit: policy.accepts_part_credit,
            is_strict: policy.is_strict_about_scores,
        }
    }

    fn awarded(&self, ruling: CaseResult, trial: &Trial) -> CaseResult {
        verdict::award(ruling, self.terms(trial))
    }

    fn judge_handed_in(&self, outputs: &Outputs, trial: &Trial) -> Result<CaseResult> {
        let limit = self.spec.limits.output;
        let failure = match outputs.for_case(trial.name) {
            Some(path) if path.metadata()?.len() <= limit.0 => {
                return self.judge_output(trial, &mut Data::File(&path).open(self.spec.raw)?);
            }
            Some(_) => {
                CaseResult::because(Verdict::Ole, format!("its output is larger than {limit}"))
            }
            None => CaseResult::because(Verdict::Wa, "no output was handed in for this case"),
        };
        Ok(self.awarded(failure, trial))
    }

    fn judge_builtin(&self, solver: &dyn Solver, trial: &Trial) -> Result<CaseResult> {
        if trial.setup.static_arguments.is_some() {
            bail!("the static validator needs a source, rather than a built-in solver");
        }
        let input = trial.input.read_for(solver, self.spec.raw)?;
        let started = Instant::now();
        let answer = solver.answer(&input).with_context(|| trial.input.name())?;
        let time = started.elapsed();
        let mut result =
            self.awarded(self.rule_on(trial, &mut answer.as_bytes(), Some(&input))?, trial);
        result.usage = Usage { cpu: time, wall: time, memory: None };
        if result.verdict == Verdict::Wa {
            result.evidence().input = whole_if_short(&input);
        }
        Ok(result)
    }

    fn judge_program(&self, submission: &LimitedProgram, trial: &Trial) -> Result<CaseResult> {
        let input = Input::prepare(self.spec, trial)?;
        let result = self.judge_on(submission, &input, trial)?;
        // Judge ends an input's last line, which must not fail a program that is right on the file itself.
        if matches!(result.verdict, Verdict::Wa | Verdict::Rte)
            && self.task.has_plain_answers()
            && let Some(as_saved) = input.unended(self.spec, trial)?
            && let second = self.judge_on(submission, &as_saved, trial)?
            && second.verdict == Verdict::Ac
        {
            return Ok(second);
        }
        Ok(result)
    }

    fn judge_on(
        &self,
        submission: &LimitedProgram,
        input: &Input,
        trial: &Trial,
    ) -> Result<CaseResult> {
        let Observed { outcome, ruling, order, dialogue, hint, pass } = match &self.task {
            Task::Batch | Task::OutputOnly => self.run_batch(submission, input, trial)?,
            Task::Interactive { interactor } => {
                self.run_interactive(interactor, submission, trial)?
            }
            Task::MultiPass { most_passes, interactor } => {
                self.run_passes((*most_passes, interactor.as_ref()), submission, input, trial)?
            }
            &Task::Communication { ref manager, processes, uses_fifos } => {
                Communication { manager, processes, uses_fifos, submission, trial }.run(self)?
            }
        };
        let excuse = outcome.excuse.as_ref().map(Excuse::to_string);
        let (execution, excuse) = (submission.execution_of(&outcome), excuse.as_deref());
        let facts = Facts { execution, ruling, order, excuse, terms: self.terms(trial) };
        let mut result =
            verdict::decide(facts, |verdict| self.fault_in_data(input, trial, verdict));
        let verdict = result.verdict;
        let diagnosis = submission.program.diagnose(verdict, &outcome);
        if verdict == Verdict::Ac && diagnosis.is_none() {
            return Ok(result);
        }
        if let Some(message) = result.message.take_if(|_| verdict.blames_submission()) {
            let message = match diagnosis.as_ref().and_then(Diagnosis::cause) {
                Some(cause) if verdict == Verdict::Rte => cause.to_owned(),
                _ => submission.program.explain(verdict, message, &outcome),
            };
            let pass = pass.map(|pass| format!("pass {pass}: ")).unwrap_or_default();
            let hint = hint
                .filter(|_| verdict == Verdict::Tle)
                .map(|hint| format!(" ({hint})"))
                .unwrap_or_default();
            result.message = Some(format!("{pass}{message}{hint}"));
        }
        let evidence = result.evidence();
        evidence.dialogue = dialogue.filter(|_| verdict != Verdict::Ac);
        evidence.crash = (verdict == Verdict::Rte)
            .then(|| submission.program.crash(&outcome, diagnosis.as_ref()));
        evidence.diagnosis = diagnosis;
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
        self.compare(trial, *answer, output, input)
    }
}

fn whole_if_short(content: &[u8]) -> Option<String> {
    let is_short = content.len() as u64 <= SHORT_SIZE.0
        && memchr::memchr_iter(b'\n', content).count() <= SHORT_LINES;
    is_short.then(|| text::head(content, SHORT_LINES + 1)).flatten()
}
