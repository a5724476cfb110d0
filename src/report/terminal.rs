//! The report for people: failures first, then a line for each run, then the counts.

use super::evidence::{terminal_diagnosis, terminal_sections};
use super::summary;
use crate::console::{self, BAD, DOUBTFUL, FAINT, GOOD, STRONG, badge, paint, style_of};
use crate::grading::{Class, Standings, standings};
use crate::model::{ReasonCode, Status, Verdict, text};
use crate::record::{Case, Group, Report, Run, baseline};

/// Without `-v`, this many failures are shown in full.
const DETAILED: usize = 3;
const LISTED: usize = 12;

/// No text gets no colour codes either.
fn faint(text: &str) -> String {
    if text.is_empty() { String::new() } else { paint(FAINT, text) }
}

/// What `--debug` keeps of the cases that passed.
fn passing_cases(report: &Report, most: usize) -> String {
    let mut shown = Vec::new();
    for run in &report.runs {
        let owner = faint(&report.which_run(run));
        let passing = run.cases.iter().filter(|case| case.verdict == Verdict::Ac);
        for case in passing.filter(|case| !case.sections().is_empty()) {
            let (name, sections) = (paint(STRONG, &case.name), terminal_sections(case));
            shown.push(format!("{} {name}{owner}\n{sections}\n", badge(case.verdict)));
        }
    }
    if let rest @ 1.. = shown.len().saturating_sub(most) {
        shown.splice(most.., [format!("-v shows the standard error of {rest} more.\n\n")]);
    }
    shown.concat()
}

fn failure(report: &Report, run: &Run, case: Option<&Case>) -> String {
    let Some(case) = case else {
        let message = run.message.as_deref().or(run.points.score_error.as_deref());
        let message = console::quoted(message.unwrap_or_default());
        return format!("{} {}\n{message}\n", badge(run.verdict), paint(STRONG, run.title()));
    };
    let name = paint(STRONG, &case.name) + case.mark() + &faint(&report.which_run(run));
    let message = text::after(": ", case.message.as_ref());
    format!("{} {name}{message}\n{}\n", badge(case.verdict), terminal_sections(case))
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
        let (name, memory) = (case.name.clone() + case.mark(), summary::memory(case.memory_kib));
        let message = text::clipped(case.message.as_deref().unwrap_or_default(), 100);
        vec![badge(case.verdict), name, case.time(), memory, message]
    };
    let rows: Vec<_> = run.cases.iter().map(row).collect();
    let table = console::table(&rows, |column| matches!(column, 2 | 3));
    format!("{}\n{table}\n", paint(STRONG, run.title()))
}

fn groups(report: &Report, run: &Run) -> String {
    let row = |group: &Group| {
        let message = paint(FAINT, group.message.as_deref().unwrap_or_default());
        vec![format!("  {}", badge(group.verdict)), group.name.clone(), group.points(), message]
    };
    let owner = text::after(" of ", (report.runs.len() > 1).then(|| run.title()));
    let rows: Vec<_> = run.points.groups.iter().map(row).collect();
    let table = console::table(&rows, |column| column == 2);
    format!("{}\n{table}\n", paint(STRONG, format!("groups{owner}")))
}

fn runs(report: &Report) -> String {
    let row = |run: &Run| {
        let reason = match report.runs.len() {
            1 => run.first_failure().map(|case| case.name.clone()).unwrap_or_default(),
            _ => text::clipped(run.reason(), 110),
        };
        let points = run.points.is_scored().then(|| paint(STRONG, run.score() + " points"));
        vec![
            badge(run.verdict),
            run.problem.clone(),
            run.submission.clone(),
            points.unwrap_or_default(),
            run.tally(),
            run.slowest(),
            summary::memory(run.peak_kib()),
            faint(&run.reuse_note().unwrap_or_default()),
            reason,
        ]
    };
    let rows: Vec<_> = report.runs.iter().map(row).collect();
    console::table(&rows, |column| matches!(column, 3..=6))
}

fn standings_table(standings: &Standings) -> String {
    let mut own = vec!["#", "contestant", "score", "solved"];
    own.retain(|heading| *heading != "score" || standings.has_scores);
    let headings = own.iter().chain(&standings.problems).map(|heading| paint(STRONG, heading));
    let cell = |run: &Run| paint(style_of(run.verdict), summary::standings_cell(run));
    let mut rows = vec![headings.collect()];
    rows.extend(standings.rows.iter().map(|row| standings.cells(row, cell)));
    format!("\n{}\n", console::table(&rows, |column| column != 1 && column < own.len()))
}

fn list(heading: &str, lines: &[String], most: usize) -> String {
    let mut shown = format!("{} ({}):\n", paint(STRONG, heading), lines.len());
    shown.extend(lines.iter().take(most).map(|line| format!("  {line}\n")));
    shown.extend((lines.len() > most).then(|| format!("  and {} more\n", lines.len() - most)));
    shown
}

fn closing(report: &Report) -> String {
    let style = match report.status() {
        Status::Passed => GOOD,
        Status::Failed => BAD,
        _ => DOUBTFUL,
    };
    let outcome = paint(style.bold(), format!("{}:", report.outcome()));
    let time = text::after(" in ", report.elapsed_ms.map(text::milliseconds));
    let mut shown = format!("{outcome} {}{time}\n", report.counts());
    let mut failing = report.runs.iter().filter(|run| run.new_failures().next().is_some());
    if let Some(run) = failing.next() {
        if failing.next().is_none() {
            let owner = report.which_run(run);
            let names: Vec<_> = run.new_failures().map(|case| &case.name).collect();
            shown += &format!("Failing{owner}: {}\n", text::some_of(&names, LISTED));
        }
        if let Some((command, case)) = run.rerun.as_ref().zip(run.new_failures().next()) {
            shown += &format!("Rerun: {command} {}\n", case.filter_flag());
        }
        shown.extend(run.shrink.iter().map(|command| format!("Shrink: {command}\n")));
    }
    if report.runs.iter().any(|run| run.failures().any(|case| case.verdict == Verdict::Unchecked)) {
        shown += "Inputs without an answer are not checked; --allow-missing lets them pass.\n";
    }
    if !report.incomplete && report.runs.iter().any(Run::has_unexplained_gaps) {
        shown += "The skipped cases may hide a failure. With --fail-fast, give --baseline to `judge run` itself.\n";
    }
    shown
}

pub(super) fn render(report: &Report, class: &Class, is_verbose: bool) -> String {
    let most = if is_verbose { usize::MAX } else { LISTED };
    let mut shown = passing_cases(report, most) + &failures(report, is_verbose);
    if is_verbose {
        shown.extend(report.runs.iter().map(every_case));
    }
    let has_groups = |run: &&Run| !run.points.groups.is_empty() && !run.is_unbuilt();
    let grouped: Vec<_> = report.runs.iter().filter(has_groups).collect();
    if is_verbose || grouped.len() <= DETAILED {
        shown.extend(grouped.iter().map(|run| groups(report, run)));
    }
    shown.extend(report.time_limit_lines().map(|line| paint(FAINT, line) + "\n"));
    shown += &runs(report);
    shown.extend(standings::of(report, class).as_ref().map(standings_table));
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
    let headers = [true, false].into_iter().filter_map(|with_tests| report.headers(with_tests));
    for (heading, lines) in headers.chain(baseline::changes(report)) {
        shown += &list(&heading, &lines, most);
    }
    shown + &closing(report)
}

/// What is left to show of a report whose verdicts were shown before its diagnoses were made.
pub(super) fn diagnoses(report: &Report) -> String {
    let mut shown = String::new();
    for run in &report.runs {
        for case @ Case { verdict, name, .. } in &run.cases {
            if let Some(diagnosis) = case.text(|found| &found.diagnosis) {
                let heading = format!("Diagnosis of {verdict} on {name}{}", report.which_run(run));
                shown += &terminal_diagnosis(&heading, diagnosis);
            }
        }
    }
    shown
}
