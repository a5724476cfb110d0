//! How a diagnosis follows a verdict that is already shown.

use crate::console::{self, STRONG, paint};
use crate::model::{Verdict, text};
use crate::record::Report;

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
            let Some(diagnosis) = case.evidence.as_ref().and_then(|found| found.diagnosis.as_ref())
            else {
                continue;
            };
            let heading =
                format!("Diagnosis of {} on {}{}", case.verdict, case.name, report.which_run(run));
            shown += &terminal_diagnosis(&heading, diagnosis);
        }
    }
    shown
}

/// What `--debug` keeps of the cases that passed.
pub(super) fn passing_cases(report: &Report, most: usize) -> String {
    let mut shown = Vec::new();
    for run in &report.runs {
        let owner = super::details::faint(&report.which_run(run));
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
