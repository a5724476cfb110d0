//! One row for each submission, for a grade book.

use std::io::Write;

use anyhow::Result;

use super::model::Report;

const HEADER: [&str; 11] = [
    "problem",
    "submission",
    "contestant",
    "verdict",
    "passed",
    "cases",
    "max_cpu_ms",
    "max_memory_kib",
    "first_failure",
    "message",
    "complete",
];

/// Spreadsheets run a cell that starts like a formula. Some split cells at semicolons, too.
fn as_text(content: &str) -> String {
    let guard = |part: &str| match part
        .trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    content.split(';').map(guard).collect::<Vec<_>>().join(";")
}

pub(crate) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(HEADER)?;
    let complete = (!report.incomplete && report.shard.is_none()).to_string();
    for run in &report.runs {
        let failure = run.first_failure();
        let row = [
            run.problem.as_str(),
            &run.submission,
            run.contestant.as_deref().unwrap_or_default(),
            run.verdict.code(),
            &run.passed().to_string(),
            &run.cases.len().to_string(),
            &run.slowest_ms().map(|time| format!("{time:.2}")).unwrap_or_default(),
            &run.peak_kib().map(|kib| kib.to_string()).unwrap_or_default(),
            failure.map_or("", |case| &case.name),
            run.headline().or(failure.and_then(|case| case.message.as_deref())).unwrap_or_default(),
            &complete,
        ];
        table.write_record(row.map(as_text))?;
    }
    for path in &report.unmatched {
        table.write_record(
            ["", path, "", "SKIPPED", "0", "0", "", "", "", "the path names no problem", &complete]
                .map(as_text),
        )?;
    }
    Ok(table.flush()?)
}
