//! The evidence of one case, as titled sections.

use crate::console::{self, BAD, FAINT, GOOD, paint};
use crate::record::Case;

pub(super) const DIFF: &str = "expected (-) and got (+)";

impl Case {
    pub(super) fn sections(&self) -> Vec<(&'static str, &str)> {
        let Some(found) = &self.evidence else { return Vec::new() };
        let all = [
            ("input", &found.input),
            (DIFF, &found.diff),
            ("output", &found.output),
            ("end of the dialogue", &found.dialogue),
            ("end of standard error", &found.stderr),
            ("why", &found.explanation),
            ("diagnosis", &found.diagnosis),
        ];
        all.into_iter()
            .filter_map(|(title, content)| {
                Some((title, content.as_deref().filter(|text| !text.is_empty())?))
            })
            .collect()
    }

    pub(super) fn input_file(&self) -> Option<&str> {
        self.evidence.as_ref()?.input_file.as_deref()
    }

    /// The message and the sections, without colour.
    pub(super) fn plain_details(&self) -> String {
        let sections = anstream::adapter::strip_str(&terminal_sections(self)).to_string();
        format!("{}\n{sections}", self.message.as_deref().unwrap_or(self.verdict.code()))
    }
}

fn coloured_diff(diff: &str) -> String {
    let row = |row: &str| match row.chars().next() {
        Some('-') => paint(GOOD, row),
        Some('+') => paint(BAD, row),
        _ => paint(FAINT, row),
    };
    diff.lines().map(|line| format!("    {}\n", row(line))).collect()
}

pub(crate) fn terminal_sections(case: &Case) -> String {
    let mut shown = String::new();
    let sections = case.sections();
    if let Some(file) =
        case.input_file().filter(|_| sections.first().is_none_or(|(title, _)| *title != "input"))
    {
        shown += &format!("  input: {file}\n");
    }
    for (title, content) in sections {
        let file = case
            .input_file()
            .filter(|_| title == "input")
            .map(|file| format!(" {file}"))
            .unwrap_or_default();
        shown += &format!("  {title}:{file}\n");
        shown += &if title == DIFF { coloured_diff(content) } else { console::quoted(content) };
    }
    shown
}
