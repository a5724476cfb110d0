//! Which case of a run is diagnosed, and how its diagnosis follows a verdict that is already shown.

use std::path::Path;

use crate::console::{self, FAINT, STRONG, paint};
use crate::model::{Diagnosis, Verdict, text};
use crate::record::{Case, Report, Run};

impl Case {
    pub(crate) fn add_diagnosis(&mut self, diagnosis: &Diagnosis) {
        if let Some(text) = diagnosis.text() {
            let evidence = self.evidence.get_or_insert_default();
            (evidence.diagnosis, evidence.discreet_diagnosis) =
                (Some(text), diagnosis.discreet_text());
        }
    }

    pub(super) fn diagnosis(&self) -> Option<&str> {
        self.evidence.as_ref()?.diagnosis.as_deref()
    }

    /// The line of `source` that the diagnosis names first.
    pub(super) fn diagnosed_line(&self, source: &str) -> Option<u32> {
        let (file, line) = self.diagnosis()?.split_once(": ")?.0.rsplit_once(':')?;
        line.parse().ok().filter(|_| Path::new(source).ends_with(file))
    }
}

impl Run {
    /// The place of the first case that the submission is blamed for, a new failure before a known one.
    pub(crate) fn case_to_diagnose(&self, is_preferred: impl Fn(usize) -> bool) -> Option<usize> {
        let blamed =
            self.cases.iter().enumerate().filter(|(_, case)| case.verdict.blames_submission());
        blamed
            .min_by_key(|(at, case)| (case.is_known_failure(case.verdict), !is_preferred(*at)))
            .map(|(at, _)| at)
    }

    /// The first line of its first diagnosis.
    pub(super) fn cause(&self) -> Option<&str> {
        self.cases.iter().find_map(Case::diagnosis)?.lines().next()
    }
}

/// Under `heading`, and behind a margin.
pub(crate) fn terminal_diagnosis(heading: &str, diagnosis: &str) -> String {
    let heading = paint(STRONG, text::visible(heading));
    format!("\n{heading}\n{}", console::quoted(&text::visible_lines(diagnosis)))
}

/// Every diagnosis in a report whose texts are visible.
pub(super) fn render(report: &Report) -> String {
    let mut shown = String::new();
    for run in &report.runs {
        for case in &run.cases {
            let Some(diagnosis) = case.diagnosis() else { continue };
            let mut heading = format!("Diagnosis of {} on {}", case.verdict, case.name);
            if report.runs.len() > 1 {
                heading += &format!(" ({}, {})", run.problem, run.submission);
            }
            shown += &terminal_diagnosis(&heading, diagnosis);
        }
    }
    shown
}

/// What `--debug` keeps of the cases that passed.
pub(super) fn passing_cases(report: &Report, most: usize) -> String {
    let mut shown = Vec::new();
    for run in &report.runs {
        let owner = if report.runs.len() > 1 {
            paint(FAINT, format!(" ({}, {})", run.problem, run.submission))
        } else {
            String::new()
        };
        let passing = run.cases.iter().filter(|case| case.verdict == Verdict::Ac);
        for case in passing.filter(|case| !case.sections().is_empty()) {
            let badge = paint(console::style_of(case.verdict), case.verdict);
            let sections = super::terminal_sections(case);
            shown.push(format!("{badge} {}{owner}\n{sections}\n", paint(STRONG, &case.name)));
        }
    }
    let rest = shown.len().saturating_sub(most);
    shown.truncate(most);
    if rest > 0 {
        shown.push(format!("-v shows the standard error of {} more.\n\n", rest));
    }
    shown.concat()
}
