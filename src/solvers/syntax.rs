//! What the parsers share: numbered lines, and an error that says where and why.

use bstr::ByteSlice;

use crate::model::text;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: expected {expected}, found {found}")]
pub(crate) struct Malformed {
    line: usize,
    expected: String,
    found: String,
}

impl Malformed {
    pub(super) fn new(line: usize, expected: impl Into<String>, found: impl Into<String>) -> Self {
        Self { line, expected: expected.into(), found: found.into() }
    }

    pub(super) fn at_end(text: &[u8], expected: impl Into<String>) -> Self {
        Self::new(text.trim_ascii_end().lines().count() + 1, expected, "the end of the input")
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a [u8],
}

impl Line<'_> {
    pub(super) fn is_not(self, expected: impl Into<String>) -> Malformed {
        Malformed::new(self.number, expected, format!("`{}`", text::clipped(self.text, 40)))
    }

    /// Checks that the line is `width` characters, each of them allowed.
    pub(super) fn check_cells(
        self,
        width: usize,
        is_cell: impl Fn(u8) -> bool,
        cells: &str,
        describe: impl Fn() -> String,
    ) -> Result<(), Malformed> {
        // A fold has no early exit, so the compiler can vectorise it.
        if !self.text.iter().fold(true, |valid, &byte| valid & is_cell(byte)) {
            let at = self.text.iter().take_while(|&&byte| is_cell(byte)).count();
            let end = self.text[at..].char_indices().next().map_or(0, |(_, end, _)| end);
            let found =
                format!("`{}` at position {}", text::visible(&self.text[at..at + end]), at + 1);
            return Err(Malformed::new(self.number, format!("{cells} in {}", describe()), found));
        }
        if self.text.len() != width {
            let expected = format!("{} in {}", text::count(width, "cell"), describe());
            let found = format!("{}: `{}`", self.text.len(), text::clipped(self.text, 40));
            return Err(Malformed::new(self.number, expected, found));
        }
        Ok(())
    }
}

/// The lines that are not blank, without the white space around them.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    (1..)
        .zip(text.lines())
        .map(|(number, line)| Line { number, text: line.trim_ascii() })
        .filter(|line| !line.text.is_empty())
}
