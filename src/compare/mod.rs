//! Compares an output with an answer as two streams, and describes the first [`Mismatch`].
//!
//! `whole` has the comparisons of other judges that need all of an output at once, and `protocol`
//! reads what a problem's own checker says.

mod cursor;
mod diff;
mod mismatch;
mod number;
pub(crate) mod protocol;
mod spacing;
#[cfg(test)]
mod tests;
pub(crate) mod value;
pub(crate) mod whole;

use std::io::{self, Read};

use anyhow::Result;
use cursor::{Cursor, LONGEST_NUMBER};
pub(crate) use mismatch::Mismatch;
use spacing::{Gap, is_space};

use crate::model::{Comparison, Layout};

/// Reads both streams to their ends. Memory use does not depend on their length. The answer is
/// opened a second time only if the spacing differs, and may count.
pub(crate) fn compare<R: Read>(
    open_answer: impl Fn() -> Result<R>,
    actual: &mut dyn Read,
    rules: Comparison,
) -> Result<Option<Mismatch>> {
    let mut expected = open_answer()?;
    let mut walk = Walk::new(&mut expected, actual, rules);
    let is_drawing = || Ok(spacing::is_drawing(open_answer()?)?);
    let Some(difference) = walk.first_difference(&is_drawing)? else { return Ok(None) };
    Ok(Some(Mismatch::describe(difference, walk.expected, walk.actual, walk.rules)?))
}

pub(crate) fn matches(expected: &[u8], mut actual: &[u8], rules: Comparison) -> bool {
    let (mut unread, is_drawing) = (expected, || Ok(spacing::is_drawing(expected)?));
    matches!(Walk::new(&mut unread, &mut actual, rules).first_difference(&is_drawing), Ok(None))
}

#[derive(Clone, Copy, PartialEq)]
enum Difference {
    /// The cursors are at different tokens, white space or ends.
    Text,
    /// The output has a line break before this token, and the answer has none.
    EarlyBreak,
    MissingBreak,
    /// The cursors are at tokens with different numbers of blank lines before them.
    BlankLines,
    /// The cursors are at tokens with different white space before them on their lines.
    Indent,
}

/// Two cursors that have matched so far.
struct Walk<'a> {
    expected: Cursor<'a>,
    actual: Cursor<'a>,
    rules: Comparison,
    has_seen_token: bool,
    /// The white space since the last token.
    gap: Gap,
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
    fn new(expected: &'a mut dyn Read, actual: &'a mut dyn Read, mut rules: Comparison) -> Self {
        // Numbers that are only close may have any width, and so any padding.
        if rules.layout == Layout::Unstated && rules.tolerance.is_some() {
            rules.layout = Layout::Lines;
        }
        let (expected, actual, gap) = (Cursor::new(expected), Cursor::new(actual), Gap::default());
        Self { expected, actual, rules, has_seen_token: false, gap, token_length: 0 }
    }

    fn first_difference(
        &mut self,
        is_drawing: &dyn Fn() -> Result<bool>,
    ) -> Result<Option<Difference>> {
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
                let wanted = self.expected.pass_spaces(self.gap)?;
                let got = self.actual.pass_spaces(self.gap)?;
                match (self.expected.peek()?, self.actual.peek()?) {
                    (None, None) => return Ok(None),
                    (None, _) | (_, None) => return Ok(Some(Difference::Text)),
                    _ => {}
                }
                if self.rules.layout == Layout::Unstated && wanted.indent != got.indent {
                    self.rules.layout = if is_drawing()? { Layout::Columns } else { Layout::Lines };
                }
                if let Some(difference) = self.difference_of_gaps(wanted, got) {
                    return Ok(Some(difference));
                }
            }
            if !self.pass_token()? {
                return Ok(Some(Difference::Text));
            }
            self.has_seen_token = true;
            self.gap = Gap::default();
            self.token_length = 0;
        }
    }

    /// Of two gaps that are followed by tokens.
    fn difference_of_gaps(&self, wanted: Gap, got: Gap) -> Option<Difference> {
        let layout = self.rules.layout;
        if layout == Layout::Tokens {
            None
        } else if self.has_seen_token && wanted.has_break != got.has_break {
            Some(if got.has_break { Difference::EarlyBreak } else { Difference::MissingBreak })
        } else if layout == Layout::Trimmed && wanted.line_feeds != got.line_feeds {
            Some(Difference::BlankLines)
        } else if matches!(layout, Layout::Trimmed | Layout::Columns) {
            (wanted.indent != got.indent).then_some(Difference::Indent)
        } else {
            None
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
            if !text.is_empty() {
                self.has_seen_token = true;
                self.gap = Gap::default();
            }
            gap.iter().for_each(|&byte| self.gap.push(byte));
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
