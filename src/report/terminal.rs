//! The report for people: failures first, then a line for each run, then the counts.

use super::{details, diagnosis, summary};
use crate::console::{self, BAD, DOUBTFUL, FAINT, GOOD, STRONG, paint, style_of};
use crate::grading::{self, standings};
use crate::model::{ReasonCode, Status, Verdict, text};
use crate::record::{Case, Group, Report, Run, baseline};

/// Without `-v`, this many failures are shown in full.
const DETAILED: usize = 3;
const LISTED: usize = 12;

fn badge(verdict: Verdict) -> String {
    paint(style_of(verdict), verdict)
}

fn failure(report: &Report, run: &Run, case: Option<&Case>) -> String {
    let owner = format!("{}, {}", run.problem, run.submission);
    let Some(case) = case else {
        let message = console::quoted(
            run.message.as_deref().or(run.points.score_error.as_deref()).unwrap_or_default(),
        );
        return format!("{} {}\n{message}\n", badge(run.verdict), paint(STRONG, owner));
    };
    let owner = details::faint(&report.which_run(run));
    let message = case.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    format!(
        "{} {}{}{owner}{message}\n{}\n",
        badge(case.verdict),
        paint(STRONG, &case.name),
        case.mark(),
        details::terminal_sections(case)
    )
}

/// Each run's first failure comes before any run's second.
fn failures(report: &Report, is_verbose: bool) -> String {
    let mut all = Vec::new();
    for (place, run) in report.runs.iter().enumerate() {
        let shows_message = run.message.is_some() && (is_verbose || !run.is_known_failure());
        if shows_message || run.points.score_error.is_some() {
            all.push((0, place, None));
        }
        let cases =
            run.failures().filter(|case| is_verbose || !case.is_known_failure(case.verdict));
        let most = if is_verbose { usize::MAX } else { DETAILED };
        all.extend(cases.take(most).enumerate().map(|(rank, case)| (rank, place, Some(case))));
    }
    if !is_verbose {
        all.sort_by_key(|&(rank, place, _)| (rank, place));
        // Among many submissions, the table says enough.
        let failing_runs = all.iter().filter(|(rank, ..)| *rank == 0).count();
        all.truncate(match failing_runs {
            1 => DETAILED,
            ..=DETAILED => failing_runs,
            _ => 0,
        });
    }
    all.into_iter().map(|(_, place, case)| failure(report, &report.runs[place], case)).collect()
}

fn every_case(run: &Run) -> String {
    let row = |case: &Case| {
        let message = text::clipped(case.message.as_deref().unwrap_or_default(), 100);
        vec![
            badge(case.verdict),
            format!("{}{}", case.name, case.mark()),
            case.time(),
            summary::memory(case.memory_kib),
            message,
        ]
    };
    let rows: Vec<_> = run.cases.iter().map(row).collect();
    format!(
        "{}\n{}\n",
        paint(STRONG, format!("{}, {}", run.problem, run.submission)),
        console::table(&rows, |column| matches!(column, 2 | 3))
    )
}

fn groups(report: &Report, run: &Run) -> String {
    let row = |group: &Group| {
        vec![
            format!("  {}", badge(group.verdict)),
            group.name.clone(),
            group.points(),
            paint(FAINT, group.message.as_deref().unwrap_or_default()),
        ]
    };
    let owner = if report.runs.len() > 1 {
        format!(" of {}, {}", run.problem, run.submission)
    } else {
        String::new()
    };
    let rows: Vec<_> = run.points.groups.iter().map(row).collect();
    format!(
        "{}\n{}\n",
        paint(STRONG, format!("groups{owner}")),
        console::table(&rows, |column| column == 2)
    )
}

fn runs(report: &Report) -> String {
    let row = |run: &Run| {
        let reason = match run.first_failure() {
            first if report.runs.len() == 1 => {
                first.map(|case| case.name.clone()).unwrap_or_default()
            }
            _ => text::clipped(run.reason(), 110),
        };
        vec![
            badge(run.verdict),
            run.problem.clone(),
            run.submission.clone(),
            if run.points.is_scored() {
                paint(STRONG, format!("{} points", run.score()))
            } else {
                String::new()
            },
            run.tally(),
            run.slowest(),
            summary::memory(run.peak_kib()),
            run.reuse_note().map(|note| paint(FAINT, note)).unwrap_or_default(),
            reason,
        ]
    };
    console::table(&report.runs.iter().map(row).collect::<Vec<_>>(), |column| {
        matches!(column, 3..=6)
    })
}

fn standings_table(standings: &grading::Standings) -> String {
    let own: &[_] = if standings.has_scores {
        &["#", "contestant", "score", "solved"]
    } else {
        &["#", "contestant", "solved"]
    };
    let headings = own.iter().chain(&standings.problems).map(|heading| paint(STRONG, heading));
    let cell = |run: &Run| paint(style_of(run.verdict), summary::standings_cell(run));
    let mut rows = vec![headings.collect()];
    rows.extend(standings.rows.iter().map(|row| standings.cells(row, cell)));
    format!("\n{}\n", console::table(&rows, |column| column != 1 && column < own.len()))
}

fn list(heading: &str, lines: &[String], most: usize) -> String {
    let shown: String = lines.iter().take(most).map(|line| format!("  {line}\n")).collect();
    let rest = if lines.len() > most {
        format!("  and {} more\n", lines.len() - most)
    } else {
        String::new()
    };
    format!("{} ({}):\n{shown}{rest}", paint(STRONG, heading), lines.len())
}

fn closing(report: &Report) -> String {
    let style = match report.status() {
        Status::Passed => GOOD,
        Status::Failed => BAD,
        _ => DOUBTFUL,
    };
    let time = report
        .elapsed_ms
        .map(|time| format!(" in {}", text::milliseconds(time)))
        .unwrap_or_default();
    let mut shown = format!(
        "{} {}{time}\n",
        paint(style.bold(), format!("{}:", report.outcome())),
        report.counts()
    );
    let mut failing = report.runs.iter().filter(|run| run.new_failures().next().is_some());
    if let Some(run) = failing.next() {
        if failing.next().is_none() {
            let owner = report.which_run(run);
            let names: Vec<_> = run.new_failures().map(|case| &case.name).collect();
            shown += &format!("Failing{owner}: {}\n", text::some_of(&names, LISTED));
        }
        if let Some(command) = run.new_failures().next().and_then(|case| run.rerun_of(case)) {
            shown += &format!("Rerun: {command}\n");
        }
        shown.extend(run.shrink.iter().map(|command| format!("Shrink: {command}\n")));
    }
    if report.runs.iter().any(|run| run.failures().any(|case| case.verdict == Verdict::Unchecked)) {
        shown += "Inputs without an answer are not checked; --allow-missing lets them pass.\n";
    }
    if !report.incomplete && report.facts().any(|run| run.has_unexplained_gaps()) {
        shown += "The skipped cases may hide a failure. With --fail-fast, give --baseline to `judge run` itself.\n";
    }
    shown
}

pub(super) fn render(report: &Report, is_verbose: bool) -> String {
    let most = if is_verbose { usize::MAX } else { LISTED };
    let mut shown = diagnosis::passing_cases(report, most) + &failures(report, is_verbose);
    if is_verbose {
        shown.extend(report.runs.iter().map(every_case));
    }
    let grouped: Vec<_> = report
        .runs
        .iter()
        .filter(|run| !run.points.groups.is_empty() && !run.is_unbuilt())
        .collect();
    if is_verbose || grouped.len() <= DETAILED {
        shown.extend(grouped.iter().map(|run| groups(report, run)));
    }
    shown.extend(report.time_limit_lines().map(|line| paint(FAINT, line) + "\n"));
    shown += &runs(report);
    shown.extend(standings::of(report).as_ref().map(standings_table));
    for (heading, files) in report.lists_left_out() {
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        if files[0].code == ReasonCode::NoInput {
            let answers = text::count(paths.len(), "answer");
            shown += &format!("{answers} without an input: {}\n", text::some_of(&paths, most));
        } else {
            shown +=
                &list(&heading, &paths, if files[0].needs_attention { usize::MAX } else { most });
        }
    }
    for (heading, lines) in baseline::changes(report) {
        shown += &list(&heading, &lines, most);
    }
    shown + &closing(report)
}
