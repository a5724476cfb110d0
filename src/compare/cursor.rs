//! A position in a stream, with a bounded view of what lies before and after it.

use std::io::{self, Read};

use bstr::ByteSlice;

use super::spacing::{Gap, is_space};

/// Longer tokens are compared as text, even under a tolerance.
pub(super) const LONGEST_NUMBER: usize = 8 << 10;
const FIRST_SIZE: usize = 1 << 10;
const FULL_SIZE: usize = 256 << 10;

/// Counted from 0, in characters.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub line: u64,
    pub column: u64,
}

impl Place {
    pub(super) fn after(self, bytes: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&b| b & 0xC0 != 0x80).count() as u64;
        match bytes.rfind_byte(b'\n') {
            None => Self { column: self.column + characters(bytes), ..self },
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u64,
                column: characters(&bytes[last + 1..]),
            },
        }
    }
}

pub(super) struct Cursor<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    is_exhausted: bool,
    /// The place of the buffer's first byte.
    origin: Place,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a mut dyn Read) -> Self {
        let (buffer, origin) = (vec![0; FIRST_SIZE], Place::default());
        Self { source, buffer, at: 0, end: 0, is_exhausted: false, origin }
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.end == FULL_SIZE {
            let forgotten = self.at - LONGEST_NUMBER;
            self.origin = self.origin.after(&self.buffer[..forgotten]);
            self.buffer.copy_within(forgotten.., 0);
            self.at -= forgotten;
            self.end -= forgotten;
        } else if self.end == self.buffer.len() {
            self.buffer.resize(4 * self.end, 0);
        }
        let length = self.source.read(&mut self.buffer[self.end..])?;
        self.is_exhausted = length == 0;
        self.end += length;
        Ok(())
    }

    /// At least `least` bytes from the cursor on, unless the stream ends first.
    pub(super) fn ahead(&mut self, least: usize) -> io::Result<&[u8]> {
        while self.end - self.at < least && !self.is_exhausted {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..self.end])
    }

    pub(super) fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
    }

    /// Returns all of the gap, given the part that is behind the cursor.
    pub(super) fn pass_spaces(&mut self, mut gap: Gap) -> io::Result<Gap> {
        while let Some(byte) = self.peek()?.filter(|&byte| is_space(byte)) {
            gap.push(byte);
            self.advance(1);
        }
        Ok(gap)
    }

    /// The token that began `behind` bytes ago, if it is short enough to be a number.
    pub(super) fn short_token(&mut self, behind: usize) -> io::Result<Option<&[u8]>> {
        let ahead = self.ahead(LONGEST_NUMBER + 1)?.iter().take(LONGEST_NUMBER + 1);
        let length = ahead.take_while(|&&byte| !is_space(byte)).count();
        Ok((behind + length <= LONGEST_NUMBER)
            .then(|| &self.buffer[self.at - behind..self.at + length]))
    }

    /// Keeps what is near the cursor, and reads the rest only to count its lines.
    pub(super) fn into_surroundings(mut self) -> io::Result<Surroundings> {
        let after = self.ahead(LONGEST_NUMBER)?.len().min(LONGEST_NUMBER);
        let start = self.at.saturating_sub(LONGEST_NUMBER);
        let text = self.buffer[start..self.at + after].to_vec();
        let (origin, at) = (self.origin.after(&self.buffer[..start]), self.at - start);
        self.advance(after);
        let is_whole = self.peek()?.is_none();
        while let length @ 1.. = self.ahead(1)?.len() {
            self.advance(length);
        }
        let end = self.origin.after(&self.buffer[..self.end]);
        Ok(Surroundings { text, at, origin, is_whole, lines: end.line + u64::from(end.column > 0) })
    }
}

/// The text around a mismatch.
pub(super) struct Surroundings {
    pub text: Vec<u8>,
    pub at: usize,
    pub origin: Place,
    /// Whether `text` reaches the end of the stream.
    pub is_whole: bool,
    /// In the whole stream.
    pub lines: u64,
}

impl Surroundings {
    pub(super) fn place(&self, offset: usize) -> Place {
        self.origin.after(&self.text[..offset])
    }
}
