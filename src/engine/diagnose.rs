//! Reruns a failure in a checked build, to name its cause. No verdict depends on it.

use anyhow::Result;

use super::stream::Builds;
use super::submission::Submission;
use super::{Engine, Event};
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

/// How a rerun in a checked build went.
enum Rerun {
    Found(Diagnosis),
    /// It found no fault. The diagnosis has the compiler's warnings.
    Clean {
        family: Family,
        diagnosis: Diagnosis,
        passes: bool,
    },
    /// It was stopped before it could reach the failure.
    CutShort {
        family: Family,
        diagnosis: Diagnosis,
        why: &'static str,
    },
    Unbuilt {
        why: String,
        is_compile_error: bool,
    },
    /// The checks of this language say nothing of a program that is too slow.
    Pointless,
}

impl Rerun {
    fn without_build(why: &str) -> Self {
        Self::Unbuilt { why: why.into(), is_compile_error: false }
    }

    fn may_gain_from(&self, checks: Checks) -> bool {
        match (checks, self) {
            (Checks::Light, Self::CutShort { family, .. }) => *family == Family::Cpp,
            (Checks::Light, Self::Unbuilt { is_compile_error, .. }) => *is_compile_error,
            (Checks::Unset, Self::Clean { family, .. } | Self::CutShort { family, .. }) => {
                matches!(family, Family::C | Family::Cpp)
            }
            _ => false,
        }
    }

    /// `unset` is the later rerun that looked for unset variables, if there was one.
    fn conclude(self, unset: Option<Self>) -> Diagnosis {
        let (diagnosis, mut remark) = match self {
            Self::Found(diagnosis) => return diagnosis,
            Self::Clean { diagnosis, passes: false, .. } => (
                diagnosis,
                "the checked build found no fault; look for a mistake in the logic".into(),
            ),
            Self::Clean { diagnosis, passes: true, .. } => {
                let remark = "the checked build found no fault, and gave the right answer; \
                    the result depends on chance or on the compiler";
                (diagnosis, remark.into())
            }
            Self::CutShort { diagnosis, why, .. } => {
                (diagnosis, format!("the checked build {why}, and found nothing"))
            }
            Self::Unbuilt { why, .. } => {
                (Diagnosis::default(), format!("there is no checked build: {why}"))
            }
            Self::Pointless => {
                let remark = "nothing was found: a slow program in this language is not run again";
                (Diagnosis::default(), remark.into())
            }
        };
        match unset {
            Some(Self::Found(found)) => return Diagnosis { warnings: diagnosis.warnings, ..found },
            Some(Self::Unbuilt { .. }) => {
                remark += "\nunset variables were not looked for, which needs GCC 12 or Clang 14";
            }
            _ => {}
        }
        Diagnosis { remark, ..diagnosis }
    }
}

impl Suspect<'_> {
    fn has_run(&self) -> bool {
        self.verdict.blames_submission()
            && self.verdict != Verdict::Ce
            && self.trial.setup.static_arguments.is_none()
    }

    fn diagnose(&self, rerun_with: impl Fn(Checks) -> Rerun) -> Diagnosis {
        if !self.has_run() {
            return Diagnosis::default();
        }
        let mut rerun = rerun_with(Checks::Full);
        if rerun.may_gain_from(Checks::Light) {
            rerun = rerun_with(Checks::Light);
        }
        let unset = rerun.may_gain_from(Checks::Unset).then(|| rerun_with(Checks::Unset));
        rerun.conclude(unset)
    }

    fn source(&self, checks: Checks) -> Option<Source<'_>> {
        Some(Source { checks, ..self.submission.source(self.referee.spec)? })
    }

    fn rerun(&self, program: &Program, checks: Checks) -> Rerun {
        let family = match program.checked_family() {
            None | Some(Family::Executable | Family::Scripts) => {
                return Rerun::without_build(NO_SOURCE);
            }
            Some(family) => family,
        };
        let is_timeout = self.verdict == Verdict::Tle;
        if is_timeout && !program.is_slowed_by_checks() {
            return Rerun::Pointless;
        }
        // A program that was too slow would only use up the room for its checks as well.
        let time = if is_timeout { self.limits.time / SLOWDOWN } else { self.limits.time };
        let limits = Limits { time, ..self.limits };
        let limited = LimitedProgram::new(program.clone(), self.referee.spec, limits);
        let mut result = self.referee.judge(&Runner::Program(limited.into()), &self.trial);
        let diagnosis = result.evidence().diagnosis.take().unwrap_or_default();
        if diagnosis.is_stack_overflow && !matches!(self.verdict, Verdict::Rte | Verdict::Mle) {
            let diagnosis = Diagnosis { warnings: diagnosis.warnings, ..Diagnosis::default() };
            return Rerun::CutShort { family, diagnosis, why: "ran out of stack" };
        }
        if !diagnosis.faults.is_empty() {
            let is_right_despite_unset = checks == Checks::Unset && result.verdict == Verdict::Ac;
            return Rerun::Found(Diagnosis { is_right_despite_unset, ..diagnosis });
        }
        let why = match result.verdict {
            Verdict::Tle if !is_timeout => "ran out of time",
            Verdict::Mle if self.verdict != Verdict::Mle => "ran out of memory",
            Verdict::Je => "could not be judged",
            verdict => {
                let passes =
                    verdict == Verdict::Ac && matches!(self.verdict, Verdict::Wa | Verdict::Rte);
                return Rerun::Clean { family, diagnosis, passes };
            }
        };
        Rerun::CutShort { family, diagnosis, why }
    }

    fn examine(&self, built: &Result<Program, Unbuilt>, checks: Checks) -> Rerun {
        let failure = match built {
            Ok(program) => return self.rerun(program, checks),
            // It is no program, such as a folder of outputs.
            Err(Unbuilt::NoToolchain(_)) => return Rerun::without_build(NO_SOURCE),
            Err(failure) => failure,
        };
        let mut lines = failure.reason().lines();
        let telling =
            lines.clone().find(|line| line.contains("error") || line.contains("cannot find"));
        Rerun::Unbuilt {
            why: text::clipped(telling.or(lines.next()).unwrap_or_default(), 200),
            is_compile_error: matches!(failure, Unbuilt::CompileError(_)),
        }
    }
}

impl Engine {
    /// One for each suspect. It is empty only if the submission did not run.
    pub(crate) fn diagnose(&self, suspects: &[Suspect]) -> Result<Vec<Diagnosis>> {
        self.hide_entries(suspects.iter().filter_map(|suspect| suspect.source(Checks::Full)))?;
        let (builds, _activity) =
            (Builds::default(), self.begin("diagnosing", Some(suspects.len())));
        let diagnoses = self.stream_list(suspects, |suspect, still_to_come| {
            let diagnosis = suspect.diagnose(|checks| {
                let Some(source) = suspect.source(checks) else {
                    return Rerun::without_build(NO_SOURCE);
                };
                let built = self.build_in(&builds, &source, still_to_come);
                self.on_worker(|| suspect.examine(&built, checks))
            });
            self.tell(Event::Stepped);
            diagnosis
        });
        self.cancel().check().map(|()| diagnoses)
    }
}
