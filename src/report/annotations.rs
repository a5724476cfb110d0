//! Workflow commands that make GitHub Actions show failures beside the code.

use crate::files;
use crate::model::{Verdict, text};
use crate::record::{Report, Run};

/// GitHub shows no more for one step.
const MOST: usize = 10;

fn data(content: &str) -> String {
    crate::console::defused(content).trim_end().replace('%', "%25").replace('\n', "%0A")
}

fn property(content: &str) -> String {
    data(content).replace(':', "%3A").replace(',', "%2C")
}

/// GitHub knows a file only by its path in the repository.
fn from_root(file: &str, folder: &str) -> String {
    let whole = files::repository_root().map(|root| root.join(folder).join(file));
    whole.and_then(|whole| files::in_repository(&whole)).map_or(file.into(), text::path)
}

fn commands(run: &Run, folder: &str) -> Vec<String> {
    let command = |file: Option<&str>, line: Option<u32>, title: String, message: &str| {
        let file = file
            .map(|file| format!("file={},", property(&from_root(file, folder))))
            .unwrap_or_default();
        let line = line.map(|line| format!("line={line},")).unwrap_or_default();
        let title = property(&format!("{}: {title}", run.problem));
        format!("::error {file}{line}title={title}::{}\n", data(message))
    };
    // A source that does not compile has no language in the report.
    let source =
        (run.language.is_some() || run.verdict == Verdict::Ce).then_some(run.submission.as_str());
    let mut commands = Vec::new();
    if let Some(message) = &run.message
        && run.outcomes().any(|(case, verdict)| !case.is_known_failure(verdict))
    {
        commands.push(command(source, None, run.verdict.to_string(), message));
    }
    for case in run.new_failures().take(MOST) {
        let title = format!("{} on {}{}", case.verdict, case.name, case.mark());
        let line = case.diagnosed_line(&run.submission);
        let input = case.text(|found| &found.input_file);
        commands.push(command(source.or(input), line, title, &case.plain_details()));
    }
    commands
}

/// Each run's first failure comes before any run's second.
pub(super) fn render(report: &Report) -> String {
    let mut all: Vec<_> =
        report.runs.iter().flat_map(|run| (0..).zip(commands(run, &report.folder))).collect();
    all.sort_by_key(|(rank, _)| *rank);
    all.into_iter().take(MOST).map(|(_, command)| command).collect()
}
