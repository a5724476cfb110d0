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
mod sources;
mod trial;
mod verdict;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
pub(crate) use batch::LimitedProgram;
use batch::open_left_file;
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
use crate::sandbox::{Excuse, Outcome, Sandbox, WarmStart};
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

/// A program on one case. Each kind of task has its way to run it.
#[derive(Clone, Copy)]
struct Judging<'a> {
    referee: &'a Referee<'a>,
    submission: &'a LimitedProgram,
    trial: &'a Trial<'a>,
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
        let order = Order::OutputAfterEnd;
        Self { outcome, ruling, order, dialogue: None, hint: None, pass: None }
    }
}

impl Referee<'_> {
    /// Whatever goes wrong on our side, a panic included, costs this case alone.
    pub(crate) fn judge(&self, runner: &Runner, trial: &Trial) -> CaseResult {
        let judge = || match (runner, &trial.setup.static_arguments) {
            (Runner::Outputs(outputs), _) => self.judge_handed_in(outputs, trial),
            (Runner::Builtin(solver), None) => self.judge_builtin(*solver, trial),
            (Runner::Builtin(_), Some(_)) => {
                bail!("the static validator needs a source, rather than a built-in solver")
            }
            (Runner::Program(submission), None) => {
                Judging { referee: self, submission, trial }.cold_if_near(Judging::judge)
            }
            (Runner::Program(submission), Some(arguments)) => {
                Ok(self.awarded(self.check_source(&submission.program, trial, arguments)?, trial))
            }
        };
        catch_unwind(AssertUnwindSafe(judge))
            .unwrap_or_else(|_| Err(anyhow!("judge itself failed on this case; please report it")))
            .unwrap_or_else(|error| CaseResult::because(Verdict::Je, format!("{error:#}")))
    }

    /// What `submission` prints for an input. Any failure of it is an error.
    pub(crate) fn output_of(&self, submission: &LimitedProgram, trial: &Trial) -> Result<Vec<u8>> {
        Judging { referee: self, submission, trial }.cold_if_near(Judging::output)
    }

    /// Judges an output that is already known.
    pub(crate) fn judge_output(&self, trial: &Trial, output: &mut dyn Read) -> Result<CaseResult> {
        Ok(self.awarded(self.rule_on(trial, output, None)?, trial))
    }

    fn terms(&self, trial: &Trial) -> Terms {
        let (policy, worth) = (self.spec.policy, trial.setup.worth);
        let is_strict = policy.is_strict_about_scores;
        Terms { worth, accepts_part_credit: policy.accepts_part_credit, is_strict }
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
}

impl Judging<'_> {
    /// What `run` gives. If a warm start has come near a limit, a cold one decides.
    fn cold_if_near<T>(self, run: impl Fn(Self) -> T) -> T {
        let warm_start = self.submission.job.warm_start.as_ref().filter(|start| !start.is_lost());
        let first = run(self);
        if warm_start.is_some_and(WarmStart::is_lost) { run(self) } else { first }
    }

    fn judge(self) -> Result<CaseResult> {
        let input = Input::prepare(self.referee.spec, self.trial)?;
        let result = self.judge_on(&input)?;
        // Judge ends an input's last line, which must not fail a program that is right on the file itself.
        if matches!(result.verdict, Verdict::Wa | Verdict::Rte)
            && self.referee.task.has_plain_answers()
            && !self.referee.spec.policy.ends_last_lines
            && let Some(as_saved) = input.unended()
            && let second = self.judge_on(&as_saved)?
            && second.verdict == Verdict::Ac
        {
            return Ok(second);
        }
        Ok(result)
    }

    fn judge_on(self, input: &Input) -> Result<CaseResult> {
        let Self { referee, submission, trial } = self;
        let Observed { outcome, ruling, order, dialogue, hint, pass } = match &referee.task {
            Task::Batch | Task::OutputOnly => self.run_batch(input)?,
            Task::Interactive { interactor } => self.run_interactive(interactor)?,
            Task::MultiPass { most_passes, interactor } => {
                self.run_passes(*most_passes, interactor.as_ref(), input)?
            }
            &Task::Communication { ref manager, processes, uses_fifos } => {
                Communication { manager, processes, uses_fifos, submission, trial }.run(referee)?
            }
        };
        submission.program.note_run(&outcome);
        let excuse = outcome.excuse.as_ref().map(Excuse::to_string);
        let (execution, excuse) = (submission.execution_of(&outcome), excuse.as_deref());
        let facts = Facts { execution, ruling, order, excuse, terms: referee.terms(trial) };
        let mut result = verdict::decide(facts, |verdict| self.fault_in_data(input, verdict));
        let (verdict, program) = (result.verdict, &submission.program);
        let diagnosis = program.diagnose(verdict, &outcome);
        if verdict == Verdict::Ac && diagnosis.is_none() {
            return Ok(result);
        }
        if let Some(message) = result.message.take_if(|_| verdict.blames_submission()) {
            let message = match diagnosis.as_ref().and_then(Diagnosis::cause) {
                Some(cause) if verdict == Verdict::Rte => cause.to_owned(),
                _ => program.explain(verdict, message, &outcome),
            };
            let pass = pass.map(|pass| format!("pass {pass}: ")).unwrap_or_default();
            let hint = hint.filter(|_| verdict == Verdict::Tle).map(|hint| format!(" ({hint})"));
            result.message = Some(format!("{pass}{message}{}", hint.unwrap_or_default()));
        }
        let evidence = result.evidence();
        evidence.dialogue = dialogue.filter(|_| verdict != Verdict::Ac);
        evidence.crash =
            (verdict == Verdict::Rte).then(|| program.crash(&outcome, diagnosis.as_ref()));
        evidence.diagnosis = diagnosis;
        evidence.stderr = evidence.stderr.take().or_else(|| submission.stderr_excerpt(&outcome));
        if verdict.is_failure() {
            evidence.input = input.in_memory().and_then(whole_if_short);
        }
        Ok(result)
    }

    /// Before a submission is blamed, what is built in checks the case itself.
    fn fault_in_data(self, input: &Input, verdict: Verdict) -> Option<String> {
        let (Self { referee, trial, .. }, instance) = (self, input.instance.as_ref()?);
        if let Some(unfairness) = instance.unfairness() {
            return Some(format!("{} is unfair: {unfairness}", trial.input.name()));
        }
        let is_doubtful = verdict == Verdict::Wa && referee.task.has_plain_answers();
        let answer = trial.answer.filter(|_| is_doubtful)?;
        let own = referee.spec.solver?.answer(instance.canonical().as_bytes()).ok()?;
        let ruling = referee.judge_output(trial, &mut own.as_bytes()).ok()?;
        (ruling.verdict == Verdict::Wa)
            .then(|| format!("{} disagrees with the built-in solver", answer.name()))
    }

    /// Of an interactive task, it is what the interactor writes down of its talk.
    fn output(self) -> Result<Vec<u8>> {
        let (Self { referee, submission, trial }, mut output) = (self, Vec::new());
        let mut keep =
            |printed: &mut dyn Read| Ok(printed.read_to_end(&mut output).map(|_| None)?);
        let Observed { outcome, ruling, .. } = match &referee.task {
            Task::Interactive { interactor } => {
                let mut setup = referee.set_up_checker(trial)?;
                let observed = self.converse(interactor, &mut setup)?;
                if let Some(mut notes) = open_left_file(&setup.checker_files.output) {
                    keep(&mut notes)?;
                }
                observed
            }
            _ => self.run_program(&Input::prepare(referee.spec, trial)?, keep)?,
        };
        let objection = ruling.filter(|ruling| ruling.verdict != Verdict::Ac);
        let message = match (submission.execution_of(&outcome).failure(), objection) {
            (None, None) => return Ok(output),
            (Some((verdict, message)), _) => submission.program.explain(verdict, message, &outcome),
            (None, Some(objection)) => objection.message.unwrap_or_default(),
        };
        let stderr = submission.stderr_excerpt(&outcome).map(|text| format!("\n{text}"));
        let path = submission.program.path.display();
        bail!("{path} failed on {}: {message}{}", trial.input.name(), stderr.unwrap_or_default())
    }
}

fn whole_if_short(content: &[u8]) -> Option<String> {
    let is_short = content.len() as u64 <= SHORT_SIZE.0
        && memchr::memchr_iter(b'\n', content).count() <= SHORT_LINES;
    is_short.then(|| text::head(content, SHORT_LINES + 1)).flatten()
}
