//! Judges a dialogue so that the verdict does not depend on which side is scheduled first.
//!
//! When a submission fails, the interactor is first left to finish with what it was already told.
//! If it rejects that, the submission was wrong before it failed. Only an interactor that asks for
//! more is shown the end of its input.

use std::fs::File;
use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::batch::open_left_file;
use super::checker::{CheckerFiles, CheckerSetup};
use super::dialogue::{Channel, Transcript};
use super::verdict::Order;
use super::{LimitedProgram, Observed, Referee, Trial};
use crate::build::program::Program;
use crate::compare::protocol::{self, Ruling, Said};
use crate::model::scoring::Credit;
use crate::model::{CaseResult, Protocol, Verdict};
use crate::sandbox::{self, Ending, Exit, Running, Stop};

const SUBMISSION: &str = "submission";
const POLL: Duration = Duration::from_millis(50);
const QUICK_POLL: Duration = Duration::from_millis(1);
/// An interactor that does nothing for this long is taken to be waiting for input.
pub(super) const SILENCE: Duration = Duration::from_secs(1);

struct Conversation<'r, 'c, 'a> {
    submission: &'r mut Running<'c, 'a>,
    interactor: &'r mut Running<'c, 'a>,
    questions: Channel,
    replies: Channel,
    transcript: Transcript,
}

impl Conversation<'_, '_, '_> {
    /// Runs until both have ended. Returns whether the interactor ended before it could see that
    /// the submission had.
    fn hold(
        &mut self,
        submission: &LimitedProgram,
        accepts: impl Fn(Exit) -> bool,
    ) -> Result<bool> {
        let mut buffer = vec![0; 64 << 10];
        let (mut saw_end, mut is_cancelled) = (false, false);
        let mut last_activity = Instant::now();
        loop {
            let asked = self.questions.carry(self.submission, &mut buffer, &mut self.transcript)?;
            let replied = self.replies.carry(self.interactor, &mut buffer, &mut self.transcript)?;
            let mut patience = POLL;
            match (self.submission.exit(), self.interactor.exit()) {
                (Some(_), Some(_)) => return Ok(!saw_end),
                (None, Some(exit)) => {
                    self.questions.close();
                    if !accepts(exit) && !std::mem::replace(&mut is_cancelled, true) {
                        self.submission.cancel();
                    } else if self.replies.is_drained() {
                        self.replies.close();
                    }
                }
                (Some(exit), None) if !saw_end => {
                    self.replies.close();
                    let is_clean = submission.execution(exit).is_clean();
                    if self.questions.is_drained() && !asked && !replied {
                        let blocked = if is_clean {
                            Some(true)
                        } else {
                            self.interactor.is_blocked_on_input()
                        };
                        if blocked.is_none() {
                            last_activity = Instant::now();
                        }
                        if blocked == Some(true) || last_activity.elapsed() > SILENCE {
                            saw_end = true;
                            self.questions.close();
                        }
                    }
                    patience = QUICK_POLL;
                }
                (None, None) => {
                    if self.interactor.has_hung_up() && self.replies.is_drained() {
                        self.replies.close();
                    }
                    // A crash closes the output too. Only a submission that now waits has meant to.
                    if !saw_end && self.submission.has_hung_up() && self.questions.is_drained() {
                        if self.submission.is_blocked_on_input() == Some(true) {
                            saw_end = true;
                            self.questions.close();
                        }
                        patience = QUICK_POLL;
                    }
                }
                _ => {}
            }
            let is_draining = |side: &Running| side.has_ended() && side.exit().is_none();
            if asked || replied {
                last_activity = Instant::now();
            }
            if !is_draining(self.submission) && !is_draining(self.interactor) {
                let sides = [
                    (&*self.submission, self.questions.has_room()),
                    (&*self.interactor, self.replies.has_room()),
                ];
                let pipes =
                    [&self.questions, &self.replies].into_iter().filter_map(Channel::blocked_pipe);
                Running::wait_for_any(sides, pipes, patience)?;
            }
        }
    }
}

impl Referee<'_> {
    /// The ruling is the interactor's own.
    pub(super) fn converse<'s>(
        &'s self,
        interactor: &Program,
        submission: &LimitedProgram,
        trial: &Trial,
        CheckerSetup { workspace: jury_workspace, checker_files }: &mut CheckerSetup<'s>,
    ) -> Result<Observed> {
        let protocol = self.spec.protocol;
        let mut own_workspace = self.sandbox.workspace(submission.program.confinement())?;
        let (own_id, jury_id) = (own_workspace.id(), jury_workspace.id());
        let own_job = submission.job_for(trial, &own_workspace)?;
        let mut jury_job =
            self.helper_job(interactor, checker_files.arguments(protocol, trial), jury_workspace)?;
        // In a deadlock the submission runs out of time first.
        jury_job.deadline += own_job.deadline * 2;

        let ((own_stdin, to_submission), (jury_stdin, to_interactor)) =
            (sandbox::pipe()?, sandbox::pipe()?);
        let mut jury = jury_workspace.start_beside(Some(own_id), &jury_job, jury_stdin)?;
        let mut own = own_workspace.start_beside(Some(jury_id), &own_job, own_stdin)?;
        let mut conversation = Conversation {
            submission: &mut own,
            interactor: &mut jury,
            questions: Channel::new(SUBMISSION, to_interactor),
            replies: Channel::new("interactor", to_submission),
            transcript: Transcript::default(),
        };
        let by_status = |ending: Ending| match ending {
            Ending::Status(status) => protocol::of_checker(
                protocol,
                Said { status, ..Said::default() },
                Default::default(),
            ),
            Ending::Signal(_) => Ruling::Fails(String::new()),
        };
        let ruled_first = conversation
            .hold(submission, |exit| matches!(by_status(exit.ending), Ruling::Accepts(_)))?;
        let (dialogue, has_spoken) =
            (conversation.transcript.shown(), conversation.transcript.has_heard(SUBMISSION));
        let (own, jury) = (own.finish()?, jury.finish()?);
        let order = match ruled_first {
            true => Order::InteractorFirst,
            false => Order::SubmissionFirst {
                has_rejecting_status: matches!(by_status(jury.ending), Ruling::Rejects(_)),
            },
        };
        let hint = (own.stop == Some(Stop::Idle)).then_some(match has_spoken {
            true => "both sides were waiting; flush the output after each line",
            false => "nothing that it printed arrived; flush the output after each line",
        });
        let ruling = self.ruling("interactor", interactor, (&jury, b""), checker_files);
        Ok(Observed { order, dialogue, hint, ..Observed::new(own, Some(ruling)) })
    }

    pub(super) fn run_interactive(
        &self,
        interactor: &Program,
        submission: &LimitedProgram,
        trial: &Trial,
    ) -> Result<Observed> {
        let mut checker_setup = self.set_up_checker(trial)?;
        let mut observed = self.converse(interactor, submission, trial, &mut checker_setup)?;
        let has_notes = self.spec.protocol == Protocol::Testlib
            && submission.execution_of(&observed.outcome).is_clean();
        if let Some(ruling) =
            observed.ruling.as_mut().filter(|ruling| has_notes && ruling.verdict == Verdict::Ac)
            && let Some(checked) = self.check_notes(
                &checker_setup.checker_files,
                trial,
                ruling.message.as_deref().unwrap_or_default(),
            )?
        {
            // Points that the interactor gave stand, unless the checker gives its own.
            let keeps_credit = checked.verdict == Verdict::Ac && checked.credit == Credit::Unstated;
            *ruling = CaseResult {
                credit: if keeps_credit { ruling.credit } else { checked.credit },
                ..checked
            };
        }
        Ok(observed)
    }

    /// What the interactor writes down of its talk with a right program. That is the case's answer.
    pub(super) fn notes_of(
        &self,
        interactor: &Program,
        reference: &LimitedProgram,
        trial: &Trial,
    ) -> Result<Vec<u8>> {
        let mut checker_setup = self.set_up_checker(trial)?;
        let observed = self.converse(interactor, reference, trial, &mut checker_setup)?;
        let objection = observed
            .ruling
            .filter(|ruling| ruling.verdict != Verdict::Ac)
            .and_then(|ruling| ruling.message);
        if let Some(cause) = reference
            .execution_of(&observed.outcome)
            .failure()
            .map(|(_, message)| message)
            .or(objection)
        {
            bail!("{} failed on {}: {cause}", reference.program.path.display(), trial.input.name());
        }
        let mut notes = Vec::new();
        open_left_file(&checker_setup.checker_files.output)
            .map(|mut file| file.read_to_end(&mut notes))
            .transpose()?;
        Ok(notes)
    }

    /// A testlib interactor may leave the verdict to whatever judges its output file.
    fn check_notes(
        &self,
        checker_files: &CheckerFiles,
        trial: &Trial,
        said: &str,
    ) -> Result<Option<CaseResult>> {
        let notes = open_left_file(&checker_files.output);
        if !self.checkers.is_empty() {
            let mut notes = notes.map_or_else(|| File::open("/dev/null"), Ok)?;
            return self.run_checkers(trial, &mut notes).map(Some);
        }
        let Some(mut notes) = notes else { return Ok(None) };
        let has_answer = checker_files.answer.metadata()?.len() > 0;
        let is_needed = match notes.metadata()?.len() {
            // testlib makes the file even for an interactor that has no use for it.
            0 => {
                has_answer
                    && !said
                        .split(" | ")
                        .any(|line| line.starts_with("ok ") || line.starts_with("points "))
            }
            _ => has_answer || trial.answer.is_none(),
        };
        is_needed.then(|| self.rule_on(trial, &mut notes, None)).transpose()
    }
}
