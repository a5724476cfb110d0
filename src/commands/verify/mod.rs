//! Tells a problem setter whether a problem is sound: its data first, then its submissions.

mod data;
mod examples;
mod margins;
mod probes;

use crate::console::{self, BAD, DOUBTFUL, GOOD, paint};
use crate::engine::Engine;
use crate::model::{Status, text};
use crate::problem::Problem;

/// Lines of one kind that are shown without `-v`.
const LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grade {
    Ok,
    Warning,
    /// Not checked here. Never counted as passed.
    Skipped,
    Fault,
    /// Judge could not find out.
    Error,
}

pub(crate) struct Options {
    pub all_cases: bool,
    pub is_verbose: bool,
}

/// What was found of one problem, ready to print.
#[derive(Default)]
pub(crate) struct Findings {
    pub text: String,
    pub grades: Vec<Grade>,
}

impl Grade {
    fn label(self) -> String {
        let (style, word) = match self {
            Self::Ok => (GOOD, "ok"),
            Self::Warning => (DOUBTFUL, "warning"),
            Self::Skipped => (DOUBTFUL, "skipped"),
            Self::Fault => (BAD.bold(), "FAULT"),
            Self::Error => (BAD.bold(), "ERROR"),
        };
        format!("  {}", paint(style, format!("{word:7}")))
    }

    pub(crate) fn status(self) -> Status {
        match self {
            Self::Fault => Status::Failed,
            Self::Error => Status::Trouble,
            _ => Status::Passed,
        }
    }
}

impl Findings {
    pub(crate) fn add(&mut self, grade: Grade, message: &str) {
        let message = text::visible_lines(message);
        let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
        self.text += &format!("{}  {first}\n{}", grade.label(), console::quoted(rest));
        self.grades.push(grade);
    }

    fn add_all(&mut self, grade: Grade, messages: &[String], options: &Options) {
        let shown = if options.is_verbose { messages.len() } else { messages.len().min(LISTED) };
        messages[..shown].iter().for_each(|message| self.add(grade, message));
        if shown < messages.len() {
            self.text += &format!(
                "{}  and {} more (-v lists them)\n",
                grade.label(),
                messages.len() - shown
            );
            self.grades.extend(messages[shown..].iter().map(|_| grade));
        }
    }
}

pub(crate) fn check_problem(engine: &Engine, problem: &Problem, options: &Options) -> Findings {
    let mut findings = Findings::default();
    let checked = engine.prepare(problem).and_then(|prepared| {
        let sound_cases = data::check_data(engine, &prepared, options, &mut findings)?;
        examples::check_examples(engine, &prepared, &sound_cases, options, &mut findings)
    });
    if let Some(error) = checked.err().filter(|_| !engine.cancel().is_requested()) {
        findings.add(Grade::Error, &format!("{error:#}"));
    }
    findings
}
