//! Compares an output with an answer as two streams, and describes the first mismatch.

mod cursor;
mod diff;
mod mismatch;
mod number;
pub(crate) mod protocol;
#[cfg(test)]
mod tests;
pub(crate) mod whole;

use std::io::{self, Read};

use cursor::{Cursor, LONGEST_NUMBER, is_line_break, is_space};
pub(crate) use mismatch::Mismatch;

use crate::model::{Comparison, Layout};

/// Reads both streams to their ends. Memory use does not depend on their length.
pub(crate) fn compare(
    expected: &mut dyn Read,
    actual: &mut dyn Read,
    rules: Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut walk = Walk::new(expected, actual, rules);
    let difference = walk.first_difference()?;
    difference.map(|kind| Mismatch::describe(kind, walk.expected, walk.actual, rules)).transpose()
}

pub(crate) fn matches(mut expected: &[u8], mut actual: &[u8], rules: Comparison) -> bool {
    matches!(Walk::new(&mut expected, &mut actual, rules).first_difference(), Ok(None))
}

#[derive(Clone, Copy, PartialEq)]
enum Difference {
    /// The cursors are at different tokens, white space or ends.
    Text,
    /// The output has a line break before this token, and the answer has none.
    EarlyBreak,
    MissingBreak,
}

/// Two cursors that have matched so far.
struct Walk<'a> {
    expected: Cursor<'a>,
    actual: Cursor<'a>,
    rules: Comparison,
    has_seen_token: bool,
    /// Whether the white space since the last token has a line break.
    has_break: bool,
    /// How much of the current token is behind the cursors.
    token_length: usize,
}

fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    const BLOCK: usize = 512;
    let blocks = one.chunks_exact(BLOCK).zip(other.chunks_exact(BLOCK));
    let start = BLOCK * blocks.take_while(|(one, other)| one == other).count();
    start + one[start..].iter().zip(&other[start..]).take_while(|(one, other)| one == other).count()
}

fn is_in_token(byte: Option<u8>) -> bool {
    byte.is_some_and(|byte| !is_space(byte))
}

impl<'a> Walk<'a> {
    fn new(expected: &'a mut dyn Read, actual: &'a mut dyn Read, rules: Comparison) -> Self {
        let (expected, actual) = (Cursor::new(expected), Cursor::new(actual));
        Self { expected, actual, rules, has_seen_token: false, has_break: false, token_length: 0 }
    }

    fn first_difference(&mut self) -> io::Result<Option<Difference>> {
        loop {
            self.pass_equal_bytes()?;
            let next = [self.expected.peek()?, self.actual.peek()?];
            if next == [None, None] {
                return Ok(None);
            }
            if self.token_length == 0 || !next.into_iter().any(is_in_token) {
                if self.rules.layout == Layout::Exact && !next.into_iter().all(is_in_token) {
                    return Ok(Some(Difference::Text));
                }
                self.token_length = 0;
                let wants_break = self.expected.pass_spaces()? || self.has_break;
                let has_break = self.actual.pass_spaces()? || self.has_break;
                let counts_lines = self.rules.layout == Layout::Lines && self.has_seen_token;
                match (self.expected.peek()?, self.actual.peek()?) {
                    (None, None) => return Ok(None),
                    (None, _) | (_, None) => return Ok(Some(Difference::Text)),
                    _ if !counts_lines || wants_break == has_break => {}
                    _ if has_break => return Ok(Some(Difference::EarlyBreak)),
                    _ => return Ok(Some(Difference::MissingBreak)),
                }
            }
            if !self.pass_token()? {
                return Ok(Some(Difference::Text));
            }
            (self.has_seen_token, self.has_break, self.token_length) = (true, false, 0);
        }
    }

    fn pass_equal_bytes(&mut self) -> io::Result<()> {
        loop {
            let (expected, actual) = (self.expected.ahead(1)?, self.actual.ahead(1)?);
            let equal = &expected[..common_prefix(expected, actual)];
            if equal.is_empty() {
                return Ok(());
            }
            let spaces = equal.iter().rev().take_while(|&&byte| is_space(byte)).count();
            let (text, gap) = equal.split_at(equal.len() - spaces);
            self.has_seen_token |= !text.is_empty();
            self.has_break =
                gap.iter().any(|&byte| is_line_break(byte)) || (text.is_empty() && self.has_break);
            let last = equal.iter().rev().take(LONGEST_NUMBER + 1);
            let partial = last.take_while(|&&byte| !is_space(byte)).count();
            self.token_length =
                partial + if partial == equal.len() { self.token_length } else { 0 };
            let length = equal.len();
            self.expected.advance(length);
            self.actual.advance(length);
        }
    }

    /// Moves past the current tokens if they match, and otherwise to their first different byte.
    fn pass_token(&mut self) -> io::Result<bool> {
        let behind = self.token_length;
        if let Some(tolerance) = self.rules.tolerance
            && let Some(expected) = self.expected.short_token(behind)?
            && let Some(actual) = self.actual.short_token(behind)?
            && number::is_close(expected, actual, tolerance)
        {
            let lengths = (expected.len() - behind, actual.len() - behind);
            self.expected.advance(lengths.0);
            self.actual.advance(lengths.1);
            return Ok(true);
        }
        let folds = self.rules.ignore_case;
        loop {
            match (self.expected.peek()?, self.actual.peek()?) {
                (Some(one), Some(other))
                    if !is_space(one)
                        && (one == other || folds && one.eq_ignore_ascii_case(&other)) =>
                {
                    self.expected.advance(1);
                    self.actual.advance(1);
                }
                (one, other) => return Ok(!is_in_token(one) && !is_in_token(other)),
            }
        }
    }
}
