//! One row for each submission.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use anyhow::Result;

use crate::model::{LeftOut, text};
use crate::record::{Report, Run};

/// Of the files that a row mentions.
const MOST_NAMED: usize = 50;

const HEADER: [&str; 17] = [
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
    "left_out",
    "score",
    "max_score",
    "groups",
    "diagnosis",
    "reused",
];

/// Spreadsheets run a cell that starts like a formula. Some split cells at semicolons, too.
pub(super) fn as_text(content: &str) -> String {
    if content.strip_prefix('-').is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_digit()) && rest.parse::<f64>().is_ok()
    }) {
        return content.to_owned();
    }
    let guard = |part: &str| match part
        .trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    content.split(';').map(guard).collect::<Vec<_>>().join(";")
}

/// Files that were left out and have no row of their own, by contestant or else by problem.
#[derive(Default)]
struct Remarks(HashMap<[Option<String>; 2], Vec<String>>);

impl Remarks {
    fn about(&self, run: &Run) -> String {
        let own = run.contestant.clone().map(|name| [Some(name), None]);
        let keys = own.into_iter().chain([[None, Some(run.problem.clone())], [None, None]]);
        let lists =
            keys.filter_map(|key| self.0.get(&key)).map(|lines| text::some_of(lines, MOST_NAMED));
        lists.collect::<Vec<_>>().join(", ")
    }
}

/// The files that get a row, since they need attention or no other row could mention them.
fn sort_out(report: &Report) -> (Vec<&LeftOut>, Remarks) {
    let contestants: HashSet<_> =
        report.runs.iter().filter_map(|run| run.contestant.as_ref()).collect();
    let problems: HashSet<_> = report.runs.iter().map(|run| &run.problem).collect();
    let (mut own_rows, mut remarks) = (Vec::new(), Remarks::default());
    for file in &report.left_out {
        let (key, has_row) = match (&file.contestant, &file.problem) {
            (Some(name), _) => ([Some(name.clone()), None], contestants.contains(name)),
            (None, Some(name)) => ([None, Some(name.clone())], problems.contains(name)),
            (None, None) => ([None, None], !report.runs.is_empty()),
        };
        if has_row && !file.needs_attention {
            remarks.0.entry(key).or_default().push(format!("{} ({})", file.path, file.reason));
        } else {
            own_rows.push(file);
        }
    }
    (own_rows, remarks)
}

pub(crate) fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(HEADER)?;
    let complete = (!report.incomplete && report.shard.is_none()).to_string();
    let number = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let (own_rows, remarks) = sort_out(report);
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
            &remarks.about(run),
            &number(run.points.score),
            &number(run.points.max_score),
            &run.groups_line(),
            run.cases
                .iter()
                .find_map(|case| case.evidence.as_ref()?.cause.as_deref())
                .unwrap_or_default(),
            &run.reused().to_string(),
        ];
        table.write_record(row.map(as_text))?;
    }
    for LeftOut { path, reason, problem, contestant, .. } in own_rows {
        let [problem, contestant] =
            [problem, contestant].map(|name| name.as_deref().unwrap_or_default());
        let row = [
            problem, path, contestant, "SKIPPED", "0", "0", "", "", "", reason, &complete, "", "",
            "", "", "", "0",
        ];
        table.write_record(row.map(as_text))?;
    }
    Ok(table.flush()?)
}
