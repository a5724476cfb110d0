//! A summary for a CI job's page or a pull request.

use super::evidence::Section;
use super::summary;
use crate::grading::{Class, standings};
use crate::model::text;
use crate::record::{Case, Report, Run};

const DETAILED: usize = 10;
const LISTED: usize = 50;
/// GitHub refuses a job summary of more than 1 MiB.
const MOST_ROWS: usize = 1000;

/// No markup, link, mention or reference survives this.
fn plain(content: &str) -> String {
    let mut escaped = String::new();
    for c in content.replace("www.", "www\u{2060}.").replace("://", ":\u{2060}//").chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '@' | '#' => escaped.extend(['\\', c, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn fenced(language: &str, content: &str) -> String {
    let longest = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{content}\n{fence}\n\n")
}

fn table(headings: Vec<&str>, rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("| {} |\n", cells.iter().map(|cell| plain(cell)).collect::<Vec<_>>().join(" | "))
    };
    let rule = format!("{}|\n", "|---".repeat(headings.len()));
    let rest = (rows.len() > MOST_ROWS)
        .then(|| format!("\n{} more rows are not shown.\n", rows.len() - MOST_ROWS));
    let headings = line(headings.into_iter().map(String::from).collect());
    headings + &rule + &rows.take(MOST_ROWS).map(line).chain(rest).collect::<String>() + "\n"
}

fn list(heading: &str, lines: &[String]) -> String {
    let mut shown = lines[..lines.len().min(LISTED)].to_vec();
    shown.extend((lines.len() > LISTED).then(|| format!("and {} more", lines.len() - LISTED)));
    format!("**{heading}** ({})\n\n{}", lines.len(), fenced("text", &shown.join("\n")))
}

fn failure(run: &Run, case: &Case) -> String {
    let (verdict, name) = (case.verdict, plain(&case.name) + case.mark());
    let mut shown = format!("### {verdict} on {name}: {}\n\n", plain(&run.title()));
    shown.extend(case.message.iter().map(|message| format!("{verdict}: {}\n\n", plain(message))));
    for (title, content) in case.sections() {
        let language = if title == Section::Diff { "diff" } else { "text" };
        shown += &format!("{title}:\n\n{}", fenced(language, content));
    }
    shown
}

fn failures(run: &Run) -> impl Iterator<Item = String> {
    let unbuilt = run.message.iter().map(|message| {
        format!("### {}: {}\n\n{}", run.verdict, plain(&run.title()), fenced("text", message))
    });
    unbuilt.chain(run.new_failures().map(|case| failure(run, case)))
}

pub(super) fn render(report: &Report, class: &Class) -> String {
    let mut page = format!("## judge: {}\n\n{}\n\n", report.outcome(), report.counts());
    if let Some(standings) = standings::of(report, class) {
        let mut headings = vec!["Rank", "Contestant"];
        headings.extend(standings.has_scores.then_some("Score"));
        headings.push("Solved");
        headings.extend(&standings.problems);
        let rows = standings.rows.iter().map(|row| standings.cells(row, summary::standings_cell));
        page += &table(headings, rows);
    }
    let has_scores = report.has_scores();
    let mut headings =
        vec!["Verdict", "Problem", "Submission", "Passed", "Slowest", "Memory", "First failure"];
    if has_scores {
        headings.splice(3..3, ["Score", "Groups"]);
    }
    let row = |run: &Run| {
        let mut cells = vec![
            run.verdict.to_string(),
            run.problem.clone(),
            run.submission.clone(),
            run.tally() + &run.reuse_note().map(|note| format!(" ({note})")).unwrap_or_default(),
            run.slowest(),
            summary::memory(run.peak_kib()),
            text::clipped(run.reason(), 160),
        ];
        if has_scores {
            cells.splice(3..3, [run.score(), text::clipped(run.groups_line(), 400)]);
        }
        cells
    };
    page += &table(headings, report.runs.iter().map(row));
    page.extend(report.time_limit_lines().take(LISTED).map(|line| plain(&line) + "\n\n"));
    let mut notes = report.notes();
    // A list would be cut short.
    notes.retain(|note| {
        [true, false].iter().all(|&kind| report.headers(kind).as_ref() != Some(note))
    });
    page.extend(notes.iter().map(|(heading, lines)| list(&plain(heading), lines)));
    let per_run = (DETAILED / report.runs.len().max(1)).max(1);
    page.extend(report.runs.iter().flat_map(|run| failures(run).take(per_run)).take(DETAILED));
    if !report.coverage.is_empty() {
        let row = |(header, tests): (&String, &Vec<String>)| {
            vec![
                header.clone(),
                if tests.is_empty() { "none".into() } else { text::some_of(tests, 5) },
            ]
        };
        page += &table(vec!["Header", "Tests"], report.coverage.iter().map(row));
    }
    page
}
