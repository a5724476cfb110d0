//! Workflow commands that make GitHub Actions show failures beside the code.

use crate::record::Report;

/// GitHub shows no more for one step.
const MOST: usize = 10;

fn data(content: &str) -> String {
    crate::console::defused(content).trim_end().replace('%', "%25").replace('\n', "%0A")
}

fn property(content: &str) -> String {
    data(content).replace(':', "%3A").replace(',', "%2C")
}

/// Each run's first failure comes before any run's second.
pub(crate) fn render(report: &Report) -> String {
    let commands = report.runs.iter().flat_map(|run| {
        let source = run.language.as_ref().map(|_| run.submission.as_str());
        let is_new = run.outcomes().any(|(case, verdict)| !case.is_known_failure(verdict));
        let unbuilt = run
            .message
            .clone()
            .filter(|_| is_new)
            .map(|message| (source, None, run.verdict.to_string(), message));
        let cases = run.new_failures().map(move |case| {
            (
                source.or(case.input_file()),
                case.diagnosed_line(&run.submission),
                format!("{} on {}{}", case.verdict, case.name, case.mark()),
                case.plain_details(),
            )
        });
        unbuilt
            .into_iter()
            .chain(cases)
            .map(|(file, line, title, message)| {
                let file = file.map(|file| format!("file={},", property(file))).unwrap_or_default();
                let line = line.map(|line| format!("line={line},")).unwrap_or_default();
                format!(
                    "::error {file}{line}title={}::{}\n",
                    property(&format!("{}: {title}", run.problem)),
                    data(&message)
                )
            })
            .take(MOST)
            .enumerate()
    });
    let mut commands: Vec<_> = commands.collect();
    commands.sort_by_key(|(rank, _)| *rank);
    commands.into_iter().take(MOST).map(|(_, command)| command).collect()
}
