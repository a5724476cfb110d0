//! Reruns a failure in a checked build, to name its cause. No verdict depends on it.

use anyhow::Result;

use super::stream::Lane;
use super::submission::Submission;
use super::{Engine, Event};
use crate::build::Check;
use crate::build::SLOWDOWN;
use crate::build::program::Program;
use crate::execute::{LimitedProgram, Referee, Runner, Trial};
use crate::model::{Checks, Diagnosis, Family, Limits, Unbuilt, Verdict, text};
use crate::source::Source;

const NO_SOURCE: &str = "that needs a source";

/// A submission, and a case on which it got `verdict` under `limits`.
pub(crate) struct Suspect<'a> {
    pub referee: &'a Referee<'a>,
    pub submission: &'a Submission,
    pub trial: Trial<'a>,
    pub verdict: Verdict,
    pub limits: Limits,
}

/// How a rerun in a checked build went. Unless it found a fault, its diagnosis has a remark on that.
enum Rerun {
    Found,
    Clean(Family),
    /// It was stopped before it could reach the failure.
    CutShort(Family),
    Unbuilt {
        is_compile_error: bool,
    },
    /// The checks of this language say nothing of a program that is too slow.
    Pointless,
}

fn without_build(why: &str, is_compile_error: bool) -> (Rerun, Diagnosis) {
    let remark = format!("there is no checked build: {why}");
    (Rerun::Unbuilt { is_compile_error }, Diagnosis { remark, ..Diagnosis::default() })
}

impl Suspect<'_> {
    fn source(&self, checks: Checks) -> Option<Source<'_>> {
        Some(Source { checks, ..self.submission.source(self.referee.spec)? })
    }

    fn diagnose(&self, lane: &Lane) -> Diagnosis {
        let has_run = self.verdict != Verdict::Ce && self.trial.setup.static_arguments.is_none();
        if !has_run || !self.verdict.blames_submission() {
            return Diagnosis::default();
        }
        let (mut rerun, mut diagnosis) = self.rerun_with(Checks::Full, lane);
        if matches!(rerun, Rerun::CutShort(Family::Cpp) | Rerun::Unbuilt { is_compile_error: true })
        {
            (rerun, diagnosis) = self.rerun_with(Checks::Light, lane);
        }
        if !matches!(rerun, Rerun::Clean(family) | Rerun::CutShort(family) if family.is_c()) {
            return diagnosis;
        }
        match self.rerun_with(Checks::Unset, lane) {
            (Rerun::Found, found) => Diagnosis { warnings: diagnosis.warnings, ..found },
            (Rerun::Unbuilt { .. }, _) => {
                let lack = "\nunset variables were not looked for, which needs GCC 12 or Clang 14";
                Diagnosis { remark: diagnosis.remark + lack, ..diagnosis }
            }
            _ => diagnosis,
        }
    }

    fn rerun_with(&self, checks: Checks, lane: &Lane) -> (Rerun, Diagnosis) {
        let is_source = |family| !matches!(family, Family::Executable | Family::Scripts);
        match self.source(checks).map(|source| lane.build(&source, Check::First)) {
            Some(Ok(program)) if is_source(program.family()) => {
                lane.engine.on_worker(|| self.rerun(program, checks))
            }
            // Without a toolchain it is no program, such as a folder of outputs.
            None | Some(Ok(_) | Err(Unbuilt::NoToolchain(_))) => without_build(NO_SOURCE, false),
            Some(Err(failure)) => {
                let mut lines = failure.reason().lines();
                let is_telling =
                    |line: &&str| line.contains("error") || line.contains("cannot find");
                let why = lines.clone().find(is_telling).or(lines.next()).unwrap_or_default();
                without_build(&text::clipped(why, 200), matches!(failure, Unbuilt::CompileError(_)))
            }
        }
    }

    fn rerun(&self, program: Program, checks: Checks) -> (Rerun, Diagnosis) {
        let (family, is_timeout) = (program.family(), self.verdict == Verdict::Tle);
        if is_timeout && !program.is_slowed_by_checks() {
            let remark = "nothing was found: a slow program in this language is not run again";
            return (Rerun::Pointless, Diagnosis { remark: remark.into(), ..Diagnosis::default() });
        }
        // A program that was too slow would only use up the room for its checks as well.
        let time = if is_timeout { self.limits.time / SLOWDOWN } else { self.limits.time };
        let limited =
            LimitedProgram::new(program, self.referee.spec, Limits { time, ..self.limits });
        let mut result = self.referee.judge(&Runner::Program(limited.into()), &self.trial);
        let mut diagnosis = result.evidence().diagnosis.take().unwrap_or_default();
        let cut_short = |why| (Rerun::CutShort(family), format!("{why}, and found nothing"));
        let clean = |rest| (Rerun::Clean(family), format!("found no fault{rest}"));
        let (rerun, how) = match result.verdict {
            _ if diagnosis.is_stack_overflow
                && !matches!(self.verdict, Verdict::Rte | Verdict::Mle) =>
            {
                diagnosis = Diagnosis { warnings: diagnosis.warnings, ..Diagnosis::default() };
                cut_short("ran out of stack")
            }
            verdict if !diagnosis.faults.is_empty() => {
                let is_right_despite_unset = checks == Checks::Unset && verdict == Verdict::Ac;
                return (Rerun::Found, Diagnosis { is_right_despite_unset, ..diagnosis });
            }
            Verdict::Tle if !is_timeout => cut_short("ran out of time"),
            Verdict::Mle if self.verdict != Verdict::Mle => cut_short("ran out of memory"),
            Verdict::Je => cut_short("could not be judged"),
            Verdict::Ac if matches!(self.verdict, Verdict::Wa | Verdict::Rte) => clean(
                ", and gave the right answer; the result depends on chance or on the compiler",
            ),
            _ => clean("; look for a mistake in the logic"),
        };
        (rerun, Diagnosis { remark: format!("the checked build {how}"), ..diagnosis })
    }
}

impl Engine {
    /// One for each suspect. It is empty only if the submission did not run.
    pub(crate) fn diagnose(&self, suspects: &[Suspect]) -> Result<Vec<Diagnosis>> {
        self.hide_entries(suspects.iter().filter_map(|suspect| suspect.source(Checks::Full)))?;
        let _activity = self.begin("diagnosing", Some(suspects.len()));
        let diagnoses = self.stream_list(suspects, |suspect, lane| {
            let diagnosis = suspect.diagnose(&lane);
            self.tell(Event::Stepped);
            diagnosis
        });
        self.cancel().check().map(|()| diagnoses)
    }
}
