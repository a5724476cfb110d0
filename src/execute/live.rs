//! Runs a program once for a person: its input comes as it is typed, and all that it prints is shown.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result};

use super::batch::open_left_file;
use super::{Input, LimitedProgram, Referee, Trial};
use crate::files::unless_closed;
use crate::model::{Bytes, CaseResult, Verdict};
use crate::sandbox::{Outcome, Stop, relay};

/// A person may think for this long between two lines.
const PATIENCE: Duration = Duration::from_secs(86_400);
/// Of what is printed, the end that may hold a trace.
const KEPT: usize = 64 << 10;
/// Of an input that arrives by and by, so that a diagnosis can use it again.
const MOST_RECORDED: Bytes = Bytes::mib(64);
const CANNOT_SHOW: &str = "cannot write the program's output";

pub(crate) struct Streamed {
    /// `AC` means only that it ended well.
    pub result: CaseResult,
    /// What arrived on standard input, if that was used and was not too long to keep.
    pub typed: Option<Vec<u8>>,
    /// It left the last line of the screen open.
    pub ends_mid_line: bool,
}

#[derive(Default)]
struct Shown {
    end: Vec<u8>,
    is_too_long: bool,
    /// Why judge's own stream took no more.
    error: Option<io::Error>,
}

/// Copies a program's stream to one of judge's, up to `most`.
fn show(mut from: File, mut to: impl Write, most: Bytes, stop: &AtomicBool) -> Shown {
    let (mut shown, mut total, mut buffer) = (Shown::default(), 0, vec![0; KEPT]);
    // A terminal whose other side has closed gives an error where a pipe would end.
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let allowed = &buffer[..length.min(most.0.saturating_sub(total) as usize)];
        total += length as u64;
        shown.is_too_long = total > most.0;
        shown.end.extend_from_slice(allowed);
        shown.end.drain(..shown.end.len().saturating_sub(KEPT));
        if shown.error.is_none() {
            shown.error = to.write_all(allowed).and_then(|()| to.flush()).err();
        }
        if shown.error.is_some() || shown.is_too_long {
            stop.store(true, Relaxed);
        }
    }
    shown
}

impl Referee<'_> {
    /// With `is_live`, the input is judge's standard input rather than the trial's.
    pub(crate) fn stream(
        &self,
        submission: &LimitedProgram,
        trial: &Trial,
        is_live: bool,
    ) -> Result<Streamed> {
        let input = Input::prepare(self.spec, trial)?;
        let mut workspace = self.sandbox.workspace(submission.program.confinement())?;
        let mut job = submission.job_for(trial, &workspace)?;
        job.to_mut().deadline = PATIENCE;
        let prepared = submission.supply(&input, &mut job, &workspace)?;
        let (stdin, feed): (OwnedFd, _) = match is_live.then(crate::sandbox::pipe).transpose()? {
            Some((reader, writer)) => (reader.into(), Some(writer)),
            None => (prepared.into(), None),
        };
        let (stdout, stdout_end) = relay::channel_like(io::stdout())?;
        // One channel for one destination, so that debug lines keep their place among the others.
        let errors = (!relay::share_a_destination()).then(|| relay::channel_like(io::stderr()));
        let (stderr, stderr_end) = errors.transpose()?.unzip();
        let stderr_end = stderr_end.map_or_else(|| stdout_end.try_clone(), Ok)?;
        let mut running =
            workspace.start_on(&job, [stdin.as_fd(), stdout_end.as_fd(), stderr_end.as_fd()])?;
        drop((stdin, stdout_end, stderr_end));

        let (must_stop, has_ended, most) =
            (AtomicBool::new(false), AtomicBool::new(false), job.output);
        let (outcome, typed, printed, complained) = std::thread::scope(|scope| {
            let typed =
                feed.map(|feed| scope.spawn(|| relay::feed(feed, MOST_RECORDED, &has_ended)));
            let printed = scope.spawn(|| show(stdout, io::stdout(), most, &must_stop));
            let complained =
                stderr.map(|from| scope.spawn(|| show(from, io::stderr(), most, &must_stop)));
            let wait = || -> Result<Outcome> {
                while running.exit().is_none() {
                    // The launcher is told of a cancellation too, or the streams would stay open.
                    let step = running.step(&mut [0], Duration::from_millis(50));
                    if must_stop.swap(false, Relaxed) || step.is_err() {
                        running.cancel();
                    }
                    step?;
                }
                running.finish()
            };
            let outcome = wait();
            has_ended.store(true, Relaxed);
            let typed = typed.and_then(|thread| thread.join().ok().flatten());
            let complained = complained.and_then(|thread| thread.join().ok());
            (outcome, typed, printed.join().unwrap_or_default(), complained)
        });
        let mut outcome = outcome?;
        unless_closed(printed.error.map_or(Ok(()), Err)).context(CANNOT_SHOW)?;
        if printed.is_too_long || complained.as_ref().is_some_and(|shown| shown.is_too_long) {
            outcome.stop = Some(Stop::Output);
        }
        outcome.stderr = complained.map_or(printed.end, |shown| shown.end);
        let mut ends_mid_line = outcome.stderr.last().is_some_and(|&last| last != b'\n');
        let named = self.spec.build.files.output.as_ref();
        if let Some(mut file) =
            named.and_then(|file| open_left_file(&workspace.scratch().join(&file.name)))
        {
            unless_closed(io::copy(&mut file, &mut io::stdout()).map(drop)).context(CANNOT_SHOW)?;
            ends_mid_line = false;
        }
        Ok(Streamed { result: submission.result_of(&outcome), typed, ends_mid_line })
    }
}

impl LimitedProgram {
    fn result_of(&self, outcome: &Outcome) -> CaseResult {
        // A reader that has left is no fault of the program's.
        let failure =
            self.execution_of(outcome).failure().filter(|_| outcome.stop != Some(Stop::Cancelled));
        let mut result = match (failure, &outcome.excuse) {
            (None, _) => CaseResult::new(Verdict::Ac),
            (Some(_), Some(excuse)) => CaseResult::because(Verdict::Je, excuse.to_string()),
            // The sanitizer's report is on the screen, and the diagnosis follows.
            (Some((verdict, message)), None) if self.program.is_slowed_by_checks() => {
                CaseResult::because(verdict, message)
            }
            (Some((verdict, message)), None) => {
                CaseResult::because(verdict, self.program.explain(verdict, message, outcome))
            }
        };
        result.usage = outcome.usage;
        result.evidence().diagnosis = self.program.diagnose(result.verdict, outcome);
        result
    }
}
