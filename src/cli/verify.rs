//! `judge verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{MachineFlags, ReuseFlags};
use super::problem_flags::{MissingFlag, ProblemFlags};
use crate::commands::problem_file_guard;
use crate::commands::verify::{
    self, Finding, GroupRun, Level, Options, Outcome, TimeRange, Verification,
};
use crate::console::{self, BAD, DOUBTFUL, GOOD, STRONG, Stream, badge, paint};
use crate::discover::targets_or_default;
use crate::model::{Cancel, Status, Verdict, text};
use crate::problem::Selection;
use crate::report::ResultFile;

/// Findings of one kind that are shown without `-v`.
const LISTED: usize = 10;

#[derive(Args)]
pub(super) struct Arguments {
    /// Problems or packages [default: problems]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Run every submission on every case, even once its expectation is settled
    #[arg(long)]
    all_cases: bool,
    /// List every fault, and every case that catches a submission
    #[arg(short, long)]
    verbose: bool,
    /// Write the findings for programs; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    reuse: ReuseFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    missing: MissingFlag,
    #[command(flatten)]
    machine: MachineFlags,
}

fn label(level: Level) -> String {
    let (style, word) = match level {
        Level::Ok => (GOOD, "ok"),
        Level::Warning => (DOUBTFUL, "warning"),
        Level::Skipped => (DOUBTFUL, "skipped"),
        Level::Fault => (BAD.bold(), "FAULT"),
        Level::Error => (BAD.bold(), "ERROR"),
    };
    format!("  {}", paint(style, format!("{word:7}")))
}

/// `None` unless it is about a submission that ran.
fn row(finding: &Finding) -> Option<Vec<String>> {
    let run = finding.run.as_ref()?;
    let reused = if run.reused > 0 { format!("({} reused) ", run.reused) } else { String::new() };
    Some(vec![
        label(finding.grade),
        badge(run.verdict),
        text::visible(finding.submission.as_ref()?),
        run.score.map(|score| text::score(score, run.max_score)).unwrap_or_default(),
        text::milliseconds(run.cpu_ms),
        text::visible(format!("{reused}{}", finding.message).trim_end()),
    ])
}

fn describe(findings: &[Finding], is_verbose: bool) -> String {
    let go_together = |one: &Finding, next: &Finding| match (&one.run, &next.run) {
        (None, None) => one.code == next.code && one.grade == next.grade,
        (first, second) => first.is_some() && second.is_some(),
    };
    let mut shown = String::new();
    for group in findings.chunk_by(go_together) {
        if let Some(rows) = group.iter().map(row).collect::<Option<Vec<_>>>() {
            shown += &console::table(&rows, |column| matches!(column, 3 | 4));
            continue;
        }
        let label = label(group[0].grade);
        let most = if is_verbose || group[0].submission.is_some() { usize::MAX } else { LISTED };
        for finding in group.iter().take(most) {
            let message = text::visible_lines(&finding.message);
            let (first, rest) = message.split_once('\n').unwrap_or((&message, ""));
            shown += &format!("{label}  {first}\n{}", console::quoted(rest));
        }
        if group.len() > most {
            shown += &format!("{label}  and {} more (-v lists them)\n", group.len() - most);
        }
    }
    shown
}

fn group_cell(group: &GroupRun) -> String {
    if group.verdict == Verdict::Skipped {
        return "-".into();
    }
    let score = group.score.map(|score| format!(" {}", text::score(score, group.max_score)));
    format!(
        "{}{} ({})",
        badge(group.verdict),
        score.unwrap_or_default(),
        text::milliseconds(group.cpu_ms)
    )
}

/// A row for each submission that ran, and a column for each group.
fn group_table(findings: &[Finding]) -> String {
    let mut rows = Vec::new();
    for finding in findings {
        let (Some(name), Some(run)) = (&finding.submission, &finding.run) else { continue };
        if run.groups.is_empty() {
            continue;
        }
        if rows.is_empty() {
            let names = run.groups.iter().map(|group| paint(STRONG, text::visible(&group.name)));
            rows.push(
                [format!("  {}", paint(STRONG, "By group"))].into_iter().chain(names).collect(),
            );
        }
        let cells = run.groups.iter().map(group_cell);
        rows.push([format!("  {}", text::visible(name))].into_iter().chain(cells).collect());
    }
    console::table(&rows, |_| false)
}

fn recommendation(TimeRange { from, to, is_open }: TimeRange) -> String {
    let end = match to {
        None => "up; no submission is too slow".into(),
        Some(to) if is_open => format!("to at least {to} s"),
        Some(to) => format!("to {to} s"),
    };
    format!("  Recommended time limit: from {from} s {end}\n")
}

fn counts(all: &Verification, reused: usize) -> String {
    let mut parts = vec![
        text::count(all.problems.len(), "problem"),
        format!("{} passed", text::count(all.count(Level::Ok), "check")),
    ];
    for (level, noun) in
        [(Level::Fault, "fault"), (Level::Error, "error"), (Level::Warning, "warning")]
    {
        if all.count(level) > 0 {
            parts.push(text::count(all.count(level), noun));
        }
    }
    if all.count(Level::Skipped) > 0 {
        parts.push(format!("{} skipped", all.count(Level::Skipped)));
    }
    if reused > 0 {
        parts.push(format!("{} reused", text::count(reused, "result")));
    }
    parts.join(", ")
}

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let json = arguments.json.as_ref().map(|path| ResultFile::new(path, "result of verifying"));
    let json = json.transpose()?;
    let people = json.as_ref().map_or(Stream::Out, ResultFile::stream_for_people);
    let engine = arguments.machine.engine(cancel)?;
    arguments.reuse.apply_to(&engine, false);
    let flags = arguments.missing.over(arguments.problem.settings());
    let selection = Selection { flags, defers_data: true, ..Selection::default() };
    let mut problems = engine.load(&targets_or_default(&arguments.targets), &selection)?;
    if let Some(path) = &arguments.json {
        problem_file_guard::check(path, &problems)?;
    }
    let options = Options { all_cases: arguments.all_cases, is_verbose: arguments.verbose };
    let mut checked = Vec::new();
    for problem in &mut problems {
        people.line(paint(STRONG, text::visible(&problem.name)))?;
        engine.make_missing_data(problem)?;
        // The cases of a whole collection could fill the disk.
        let _kept_until_checked = std::mem::take(&mut problem.made_data);
        let one = verify::check_problem(&engine, problem, &options);
        people.print(&describe(&one.findings, arguments.verbose))?;
        people.print(&group_table(&one.findings))?;
        if let Some(range) = one.time_range.filter(|range| !range.is_empty()) {
            people.print(&recommendation(range))?;
        }
        cancel.check()?;
        checked.push(one);
    }
    let all = Verification::of(checked);
    let (status, style, words) = match all.outcome {
        Outcome::Sound => (Status::Passed, GOOD, "No faults:"),
        Outcome::NothingChecked => (Status::Passed, DOUBTFUL, "Nothing to check:"),
        Outcome::Faulty => (Status::Failed, BAD, "Not sound:"),
        Outcome::Unverified => (Status::Trouble, BAD, "Not fully verified:"),
    };
    people.line(format!("{} {}", paint(style.bold(), words), counts(&all, engine.reused())))?;
    if let Some(json) = json {
        json.write(&all)?;
    }
    Ok(status)
}
