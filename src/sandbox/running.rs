//! A program that has been started: its output as a stream, then the facts of its end.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::outcome::Clues;
use super::{Ending, Excuse, Exit, Job, Outcome, Stop, Workspace, os};

/// Of standard error, this much of the start and this much of the end are kept.
const STDERR_KEPT: usize = 16 << 10;
/// Most programs end within this time. Ignoring their output until then saves waking up for it.
const HEAD_START: Duration = Duration::from_millis(5);
/// How soon an interrupt is noticed.
const PATIENCE: Duration = Duration::from_millis(50);
const PIPE_SIZE: u64 = 64 << 10;

/// A pipe to a program. Writing to it never blocks.
pub(crate) fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    Ok((reader, writer))
}

pub(crate) struct Running<'c, 'a> {
    workspace: &'c mut Workspace<'a>,
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    kept_stderr: Vec<u8>,
    written: u64,
    clues: Clues,
    has_waited: bool,
    exit: Option<Exit>,
}

fn wait_for(watched: &mut [PollFd], most: Duration, workspace: &Workspace) -> io::Result<()> {
    let timeout = Timespec::try_from(most).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(watched, Some(&timeout)))?;
    workspace.sandbox.cancel.check().map_err(io::Error::other)
}

/// Reads what `events` announced, and closes the pipe at its end.
fn take(pipe: &mut Option<PipeReader>, events: PollFlags, buffer: &mut [u8]) -> io::Result<usize> {
    let length = match pipe {
        Some(pipe) if events.contains(PollFlags::IN) => pipe.read(buffer)?,
        _ => 0,
    };
    // A short read empties a pipe, and one that has hung up stays empty.
    if length < buffer.len() && events.contains(PollFlags::HUP) {
        *pipe = None;
    }
    Ok(length)
}

impl<'a> Workspace<'a> {
    /// Runs `job` to its end, and keeps the first `most` bytes that it prints.
    pub(crate) fn run(&mut self, job: &Job, stdin: File, most: u64) -> Result<(Outcome, Vec<u8>)> {
        let (mut running, mut printed) = (self.start_beside(None, job, stdin)?, Vec::new());
        running.by_ref().take(most).read_to_end(&mut printed)?;
        Ok((running.finish()?, printed))
    }

    /// Time spent waiting for the program in the workspace `partner` is not idle time.
    pub(crate) fn start_beside(
        &mut self,
        partner: Option<u32>,
        job: &Job,
        stdin: impl AsFd,
    ) -> Result<Running<'_, 'a>> {
        let ((stdout, stdout_end), (stderr, stderr_end)) = (io::pipe()?, io::pipe()?);
        self.send(partner, job, [stdin.as_fd(), stdout_end.as_fd(), stderr_end.as_fd()])?;
        Ok(Running { stdout: Some(stdout), stderr: Some(stderr), ..Running::new(self) })
    }

    /// With all three streams given. What the program prints is the caller's to read and to bound.
    pub(crate) fn start_on(&mut self, job: &Job, ends: [BorrowedFd; 3]) -> Result<Running<'_, 'a>> {
        self.send(None, job, ends)?;
        Ok(Running::new(self))
    }
}

impl<'c, 'a> Running<'c, 'a> {
    fn new(workspace: &'c mut Workspace<'a>) -> Self {
        Self {
            workspace,
            stdout: None,
            stderr: None,
            kept_stderr: Vec::new(),
            written: 0,
            clues: Clues::default(),
            has_waited: false,
            exit: None,
        }
    }

    /// How the program ended, once it has and all its output is read.
    pub(crate) fn exit(&self) -> Option<Exit> {
        let mut exit = self.exit.filter(|_| self.stdout.is_none() && self.stderr.is_none())?;
        if self.written > self.workspace.job().output.0 {
            exit.stop = Some(Stop::Output);
        } else if exit.ending == Ending::Signal(libc::SIGXFSZ) {
            exit.stop = Some(Stop::Scratch);
        } else if exit.ending == Ending::Signal(libc::SIGXCPU) {
            exit.stop = Some(Stop::Cpu);
        }
        Some(exit)
    }

    /// Whether its standard output is closed and all read.
    pub(crate) fn has_hung_up(&self) -> bool {
        self.stdout.is_none()
    }

    /// Whether the program has ended, even if some of its output is still unread.
    pub(crate) fn has_ended(&self) -> bool {
        self.exit.is_some()
    }

    pub(crate) fn cancel(&self) {
        if self.exit.is_none() {
            self.workspace.cancel();
        }
    }

    /// `None` while the program works; otherwise whether it is known to wait for input.
    pub(crate) fn is_blocked_on_input(&self) -> Option<bool> {
        os::is_blocked_on_input(self.workspace.id())
    }

    fn sources(&self, wants_output: bool) -> [Option<BorrowedFd<'_>>; 3] {
        [
            self.exit.is_none().then(|| self.workspace.socket()),
            self.stdout.as_ref().filter(|_| wants_output).map(AsFd::as_fd),
            self.stderr.as_ref().map(AsFd::as_fd),
        ]
    }

    /// Waits until a program has news, or a pipe has room. The flag says if output is wanted.
    pub(crate) fn wait_for_any<'p>(
        programs: [(&Running, bool); 2],
        pipes: impl Iterator<Item = &'p PipeWriter>,
        most: Duration,
    ) -> io::Result<()> {
        let sources = programs.iter().flat_map(|(program, wants)| program.sources(*wants));
        let mut watched: Vec<_> =
            sources.flatten().map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        watched.extend(pipes.map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        wait_for(&mut watched, most, programs[0].0.workspace)
    }

    /// Handles whatever is ready within `patience`. Returns the length of the output read.
    pub(crate) fn step(&mut self, buffer: &mut [u8], patience: Duration) -> io::Result<usize> {
        let had_ended = self.exit.is_some();
        let sources = self.sources(!buffer.is_empty());
        let mut watched: Vec<_> =
            sources.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
        wait_for(&mut watched, if had_ended { Duration::ZERO } else { patience }, self.workspace)?;
        let mut events = watched.iter().map(PollFd::revents);
        let [ended, output, errors] =
            sources.map(|source| source.and_then(|_| events.next()).unwrap_or(PollFlags::empty()));
        if !ended.is_empty() {
            let (exit, clues) = self.workspace.receive_exit()?;
            (self.exit, self.clues) = (Some(exit), clues);
        }
        let stderr_length = self.take_stderr(errors)?;
        let length = take(&mut self.stdout, output, buffer)?;
        // The run ends with the process, even if something that escaped still holds a pipe.
        if had_ended && length == 0 && !buffer.is_empty() {
            self.stdout = None;
        }
        if had_ended && stderr_length == 0 {
            self.stderr = None;
        }
        self.count(length + if self.workspace.job().bounds_stderr { stderr_length } else { 0 });
        Ok(length)
    }

    fn take_stderr(&mut self, events: PollFlags) -> io::Result<usize> {
        let start = self.kept_stderr.len();
        let room = if events.contains(PollFlags::IN) { PIPE_SIZE as usize } else { 1 };
        self.kept_stderr.resize(start + room, 0);
        let length = take(&mut self.stderr, events, &mut self.kept_stderr[start..])?;
        self.kept_stderr.truncate(start + length);
        if start + length > 2 * STDERR_KEPT {
            self.kept_stderr.drain(STDERR_KEPT..start + length - STDERR_KEPT);
            self.kept_stderr[STDERR_KEPT - 5..STDERR_KEPT].copy_from_slice("\n…\n".as_bytes());
        }
        Ok(length)
    }

    fn count(&mut self, length: usize) {
        let before = self.written;
        self.written += length as u64;
        let passes = |mark: u64| before <= mark && mark < self.written;
        if passes(self.workspace.job().output.0) {
            self.cancel();
        }
        if let Some(stdout) = self.stdout.as_ref().filter(|_| passes(PIPE_SIZE)) {
            os::enlarge_pipe(stdout);
        }
    }

    /// Waits for the end, discarding the output that nobody read.
    pub(crate) fn finish(mut self) -> Result<Outcome> {
        let mut discarded = Vec::new();
        let Exit { ending, stop, usage } = loop {
            if let Some(exit) = self.exit() {
                break exit;
            }
            discarded.resize(PIPE_SIZE as usize, 0);
            let _discarded = self.read(&mut discarded)?;
        };
        let Self { workspace, mut clues, kept_stderr, .. } = self;
        let stderr = workspace.without_own_paths(kept_stderr);
        if self.written == 0 {
            clues.files_instead = workspace.left_files();
        }
        let mut outcome = Outcome { ending, stop, usage, stderr, excuse: None, clues };
        outcome.excuse = workspace.job().excuse(&outcome, b"", workspace.location());
        if matches!(outcome.excuse, Some(Excuse::OutOfMemory)) {
            workspace.sandbox.memory_kills.fetch_add(1, Relaxed);
        }
        Ok(outcome)
    }
}

impl Read for Running<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !std::mem::replace(&mut self.has_waited, true) && self.exit.is_none() {
            let end = PollFd::from_borrowed_fd(self.workspace.socket(), PollFlags::IN);
            wait_for(&mut [end], HEAD_START, self.workspace)?;
        }
        while self.exit().is_none() && !buffer.is_empty() {
            let length = self.step(buffer, PATIENCE)?;
            if length > 0 {
                return Ok(length);
            }
        }
        Ok(0)
    }
}
