//! Carries bytes between a submission and an interactor, and remembers the last lines.

use std::collections::VecDeque;
use std::io::{self, PipeWriter, Write};
use std::time::Duration;

use bstr::ByteSlice;

use crate::model::text;
use crate::sandbox::Running;

const KEPT_LINES: usize = 12;
const KEPT_WIDTH: usize = 400;
/// A side that is this far ahead of its listener is made to wait, as by a pipe.
const BACKLOG: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Transcript {
    /// Each with its speaker.
    lines: VecDeque<(&'static str, Vec<u8>)>,
    is_line_open: bool,
    is_cut: bool,
}

impl Transcript {
    fn record(&mut self, speaker: &'static str, bytes: &[u8]) {
        for piece in bytes.lines_with_terminator() {
            if !self.is_line_open || self.lines.back().is_none_or(|(last, _)| *last != speaker) {
                self.lines.push_back((speaker, Vec::new()));
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(piece.iter().take(KEPT_WIDTH - line.len()));
            }
            self.is_line_open = !piece.ends_with(b"\n");
            if self.lines.len() > KEPT_LINES {
                self.lines.pop_front();
                self.is_cut = true;
            }
        }
    }

    pub(crate) fn has_heard(&self, speaker: &str) -> bool {
        self.is_cut || self.lines.iter().any(|(other, _)| *other == speaker)
    }

    pub(crate) fn shown(&self) -> Option<String> {
        let lines = self.lines.iter().map(|(speaker, line)| {
            format!("{speaker:>10}: {}", text::clipped(line.trim_ascii_end(), 100))
        });
        let all: Vec<_> =
            self.is_cut.then(|| "(cut) …".to_owned()).into_iter().chain(lines).collect();
        (!all.is_empty()).then(|| all.join("\n"))
    }
}

/// One direction of the dialogue.
pub(crate) struct Channel {
    speaker: &'static str,
    /// The listener's standard input. The speaker never sees it close, so it gets no `SIGPIPE`.
    pipe: Option<PipeWriter>,
    pending: Vec<u8>,
}

impl Channel {
    pub(crate) fn new(speaker: &'static str, pipe: PipeWriter) -> Self {
        Self { speaker, pipe: Some(pipe), pending: Vec::new() }
    }

    pub(crate) fn has_room(&self) -> bool {
        self.pending.len() < BACKLOG
    }

    pub(crate) fn is_drained(&self) -> bool {
        self.pending.is_empty()
    }

    /// The pipe, while something waits to go into it.
    pub(crate) fn blocked_pipe(&self) -> Option<&PipeWriter> {
        self.pipe.as_ref().filter(|_| !self.is_drained())
    }

    /// The listener sees the end of its input. Whatever is said from now on is dropped.
    pub(crate) fn close(&mut self) {
        self.pipe = None;
        self.pending.clear();
    }

    /// Moves what is ready, without waiting. Returns whether anything moved.
    pub(crate) fn carry(
        &mut self,
        from: &mut Running,
        buffer: &mut [u8],
        transcript: &mut Transcript,
    ) -> io::Result<bool> {
        let room = if self.has_room() || from.has_ended() { buffer.len() } else { 0 };
        let length = from.step(&mut buffer[..room], Duration::ZERO)?;
        transcript.record(self.speaker, &buffer[..length]);
        let Some(pipe) = &mut self.pipe else { return Ok(length > 0) };
        self.pending.extend(&buffer[..length]);
        if self.pending.is_empty() {
            return Ok(false);
        }
        match pipe.write(&self.pending) {
            Ok(written) => drop(self.pending.drain(..written)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(length > 0),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.close(),
            Err(error) => return Err(error),
        }
        Ok(true)
    }
}
