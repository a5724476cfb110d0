//! A summary for a CI job's page or a pull request.

use super::details::DIFF;
use super::summary;
use crate::grading::{self, standings};
use crate::record::{Report, Run};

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

fn table(headings: Vec<String>, rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("| {} |\n", cells.iter().map(|cell| plain(cell)).collect::<Vec<_>>().join(" | "))
    };
    let rule = format!("{}|\n", "|---".repeat(headings.len()));
    let rest = (rows.len() > MOST_ROWS)
        .then(|| format!("\n{} more rows are not shown.\n", rows.len() - MOST_ROWS));
    line(headings) + &rule + &rows.take(MOST_ROWS).map(line).chain(rest).collect::<String>() + "\n"
}

fn list(heading: &str, lines: &[String]) -> String {
    let mut shown = lines[..lines.len().min(LISTED)].to_vec();
    shown.extend((lines.len() > LISTED).then(|| format!("and {} more", lines.len() - LISTED)));
    format!("**{heading}** ({})\n\n{}", lines.len(), fenced("text", &shown.join("\n")))
}

fn failures(run: &Run) -> impl Iterator<Item = String> {
    let owner = plain(&format!("{}, {}", run.problem, run.submission));
    let unbuilt = run
        .message
        .as_ref()
        .map(|message| format!("### {}: {owner}\n\n{}", run.verdict, fenced("text", message)));
    unbuilt.into_iter().chain(run.new_failures().map(move |case| {
        let message = case
            .message
            .as_ref()
            .map(|message| format!("{}: {}\n\n", case.verdict, plain(message)))
            .unwrap_or_default();
        let sections = case.sections().into_iter().map(|(title, content)| {
            format!("{title}:\n\n{}", fenced(if title == DIFF { "diff" } else { "text" }, content))
        });
        format!(
            "### {} on {}{}: {owner}\n\n{message}{}",
            case.verdict,
            plain(&case.name),
            case.mark(),
            sections.collect::<String>()
        )
    }))
}

pub(crate) fn render(report: &Report) -> String {
    let mut page = format!("## judge: {}\n\n{}\n\n", report.outcome(), report.counts());
    if let Some(standings) = standings::of(report) {
        let score = |text: String| standings.has_scores.then_some(text);
        let headings = ["Rank".into(), "Contestant".into()]
            .into_iter()
            .chain(score("Score".into()))
            .chain(["Solved".into()]);
        let headings = headings.chain(standings.problems.iter().map(|name| name.to_string()));
        let row = |row: &grading::Row| {
            let cells = row.best.iter().map(|run| run.map_or("-".into(), standings::cell));
            let own =
                [row.rank.to_string(), row.contestant.into()].into_iter().chain(score(row.total()));
            own.chain([row.solved.to_string()]).chain(cells).collect()
        };
        page += &table(headings.collect(), standings.rows.iter().map(row));
    }
    let headings =
        ["Verdict", "Problem", "Submission", "Passed", "Slowest", "Memory", "First failure"];
    let (mut headings, has_scores) = (headings.map(String::from).to_vec(), report.has_scores());
    headings.splice(3..3, ["Score".into(), "Groups".into()].into_iter().filter(|_| has_scores));
    let row = |run: &Run| {
        let reason = crate::model::text::clipped(run.reason(), 160);
        let mut cells = vec![
            run.verdict.to_string(),
            run.problem.clone(),
            run.submission.clone(),
            run.tally() + &run.reuse_note().map(|note| format!(" ({note})")).unwrap_or_default(),
            run.slowest(),
            summary::memory(run.peak_kib()),
            reason,
        ];
        cells.splice(
            3..3,
            [run.score(), crate::model::text::clipped(run.groups_line(), 400)]
                .into_iter()
                .filter(|_| has_scores),
        );
        cells
    };
    page += &table(headings, report.runs.iter().map(row));
    page.extend(report.time_limit_lines().take(LISTED).map(|line| plain(&line) + "\n\n"));
    page.extend(report.notes().iter().map(|(heading, lines)| list(&plain(heading), lines)));
    let per_run = (DETAILED / report.runs.len().max(1)).max(1);
    page.extend(report.runs.iter().flat_map(|run| failures(run).take(per_run)).take(DETAILED));
    page
}
