//! Judges a dialogue so that the verdict does not depend on which side is scheduled first.
//!
//! When a submission fails, the interactor is first left to finish with what it was already told.
//! If it rejects that, the submission was wrong before it failed. Only an interactor that asks for
//! more is shown the end of its input.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::ByteSlice;

use super::batch::open_left_file;
use super::dialogue::{Channel, Transcript};
use super::helper::Papers;
use super::verdict::Order;
use super::{LimitedProgram, Observed, Referee, Trial};
use crate::check::protocol::{self, Ruling};
use crate::model::{CaseResult, Protocol, Verdict};
use crate::program::Program;
use crate::sandbox::{self, Ending, Exit, Running};

const POLL: Duration = Duration::from_millis(50);
const QUICK_POLL: Duration = Duration::from_millis(1);
/// An interactor that does nothing for this long is taken to be waiting for input.
const SILENCE: Duration = Duration::from_secs(1);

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
    /// What was seen, and the end of the dialogue.
    pub(super) fn converse(
        &self,
        interactor: &Program,
        submission: &LimitedProgram,
        trial: &Trial,
    ) -> Result<(Observed, Option<String>)> {
        let protocol = self.spec.protocol;
        let mut own_cell = self.sandbox.cell(submission.program.confinement())?;
        let mut jury_cell = self.sandbox.cell(interactor.confinement())?;
        let (own_id, jury_id) = (own_cell.id(), jury_cell.id());
        let papers = self.lay_out(&jury_cell, trial)?;
        let own_job = submission.job_for(trial, &own_cell)?;
        let mut jury_job = self.helper_job(interactor, papers.arguments(protocol, trial));
        // In a deadlock the submission runs out of time first.
        jury_job.deadline += own_job.deadline * 2;

        let ((own_stdin, to_submission), (jury_stdin, to_interactor)) =
            (sandbox::pipe()?, sandbox::pipe()?);
        let mut jury = jury_cell.start_beside(Some(own_id), &jury_job, jury_stdin)?;
        let mut own = own_cell.start_beside(Some(jury_id), &own_job, own_stdin)?;
        let mut conversation = Conversation {
            submission: &mut own,
            interactor: &mut jury,
            questions: Channel::new("submission", to_interactor),
            replies: Channel::new("interactor", to_submission),
            transcript: Transcript::default(),
        };
        let by_status = |ending: Ending| match ending {
            Ending::Status(status) => protocol::of_checker(protocol, status, b""),
            Ending::Signal(_) => Ruling::Fails,
        };
        let ruled_first =
            conversation.hold(submission, |exit| by_status(exit.ending) == Ruling::Accepts)?;
        let dialogue = conversation.transcript.shown();
        let (own, jury) = (own.finish()?, jury.finish()?);

        let mut ruling = self.ruling("interactor", interactor, &jury, &papers);
        if ruling.verdict == Verdict::Ac
            && protocol == Protocol::Testlib
            && submission.execution_of(&own).is_clean()
        {
            ruling = self.check_notes(&papers, trial, &jury.stderr)?.unwrap_or(ruling);
        }
        let order = match ruled_first {
            true => Order::InteractorFirst,
            false => Order::SubmissionFirst {
                has_rejecting_status: by_status(jury.ending) == Ruling::Rejects,
            },
        };
        Ok((Observed { outcome: own, ruling: Some(ruling), order }, dialogue))
    }

    /// A testlib interactor may leave the verdict to whatever judges its output file.
    fn check_notes(
        &self,
        papers: &Papers,
        trial: &Trial,
        said: &[u8],
    ) -> Result<Option<CaseResult>> {
        let notes = open_left_file(&papers.output);
        if !self.checkers.is_empty() {
            let mut notes = notes.map_or_else(|| File::open("/dev/null"), Ok)?;
            return self.run_checkers(trial, &mut notes).map(Some);
        }
        let Some(mut notes) = notes else { return Ok(None) };
        let has_answer = papers.answer.metadata()?.len() > 0;
        let is_needed = match notes.metadata()?.len() {
            // testlib makes the file even for an interactor that has no use for it.
            0 => has_answer && !said.lines().any(|line| line.starts_with(b"ok ")),
            _ => has_answer || trial.answer.is_none(),
        };
        is_needed.then(|| self.judge_output(trial, &mut notes)).transpose()
    }
}
