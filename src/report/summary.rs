//! The figures and sentences that several formats share.

use itertools::Itertools;

use crate::grading::{Row, Standings};
use crate::model::{Bytes, Status, Verdict, text};
use crate::record::{Case, Group, Report, Run};

impl Case {
    pub(super) fn time(&self) -> String {
        if self.verdict == Verdict::Skipped {
            String::new()
        } else {
            text::milliseconds(self.cpu_ms)
        }
    }

    /// What follows its name wherever it is shown.
    pub(super) fn mark(&self) -> &'static str {
        if self.reused { " (reused)" } else { "" }
    }
}

pub(super) fn memory(kib: Option<u64>) -> String {
    kib.map(|kib| format!("{:.1} MiB", kib as f64 / Bytes::mib(1).as_kib() as f64))
        .unwrap_or_default()
}

fn points(score: Option<f64>, most: Option<f64>) -> String {
    match (score, most) {
        (Some(score), _) => text::score(score, most),
        (None, Some(most)) => format!("?/{}", text::score(most, None)),
        (None, None) => "?".into(),
    }
}

pub(super) fn standings_cell(run: &Run) -> String {
    match run.verdict {
        _ if run.is_unbuilt() => run.verdict.to_string(),
        verdict if run.points.is_scored() => format!("{verdict} {}", run.score()),
        Verdict::Ac => run.verdict.to_string(),
        verdict => format!("{verdict} {}", run.tally()),
    }
}

/// The cases that a run is blamed for, in a few words.
pub(super) fn failing_cases(run: &Run) -> String {
    let names: Vec<_> = run.mistakes().map(|case| &case.name).collect();
    match names.len() {
        0 => "does not compile".into(),
        count if count == run.cases.len() && count > 1 => "every case".into(),
        _ => text::some_of(&names, 3),
    }
}

/// Such as `80 cases (78 AC, 2 WA)`.
fn count_verdicts(verdicts: impl Iterator<Item = Verdict>, noun: &str) -> String {
    let counts = verdicts.counts();
    let parts =
        counts.iter().sorted().map(|(verdict, count)| format!("{count} {verdict}")).join(", ");
    let total = text::count(counts.values().sum(), noun);
    if parts.is_empty() { total } else { format!("{total} ({parts})") }
}

impl Row<'_> {
    pub(super) fn total(&self) -> String {
        text::score(self.score, None)
    }
}

impl Standings<'_> {
    /// The rank, the name, the score if any problem has one, the number solved, and each problem.
    pub(super) fn cells(&self, row: &Row, cell: impl Fn(&Run) -> String) -> Vec<String> {
        let mut cells = vec![row.rank.to_string(), row.contestant.into()];
        cells.extend(self.has_scores.then(|| row.total()));
        cells.push(row.solved.to_string());
        cells.extend(row.best.iter().map(|run| run.map_or("-".into(), &cell)));
        cells
    }
}

impl Group {
    pub(super) fn points(&self) -> String {
        points(self.score, self.max_score)
    }
}

impl Run {
    /// Such as `30/100`. Empty if the problem gives no score.
    pub(super) fn score(&self) -> String {
        if self.points.is_scored() {
            points(self.points.score, self.points.max_score)
        } else {
            String::new()
        }
    }

    /// Such as `small AC 30/30, large WA 0/70`.
    pub(super) fn groups_line(&self) -> String {
        let groups = self.points.groups.iter();
        groups
            .map(|group| format!("{} {} {}", group.name, group.verdict, group.points()))
            .join(", ")
    }

    pub(super) fn reused(&self) -> usize {
        self.cases.iter().filter(|case| case.reused).count()
    }

    /// Such as `38 reused`, if any are.
    pub(super) fn reuse_note(&self) -> Option<String> {
        Some(self.reused()).filter(|&count| count > 0).map(|count| format!("{count} reused"))
    }

    pub(super) fn tally(&self) -> String {
        format!("{}/{}", self.passed(), self.cases.len())
    }

    pub(super) fn slowest_ms(&self) -> Option<f64> {
        self.cases
            .iter()
            .filter(|case| case.verdict != Verdict::Skipped)
            .map(|case| case.cpu_ms)
            .reduce(f64::max)
    }

    pub(super) fn slowest(&self) -> String {
        self.slowest_ms().map(text::milliseconds).unwrap_or_default()
    }

    pub(super) fn peak_kib(&self) -> Option<u64> {
        self.cases.iter().filter_map(|case| case.memory_kib).max()
    }

    /// Such as `sample/2: line 1, column 1: expected 3, got 4`.
    pub(super) fn reason(&self) -> String {
        let of_case = |case: &Case| [&case.name].into_iter().chain(&case.message).join(": ");
        self.headline().map(str::to_owned).or(self.first_failure().map(of_case)).unwrap_or_default()
    }

    pub(super) fn rerun_of(&self, case: &Case) -> Option<String> {
        let pattern = globset::escape(&case.name).replace('\\', "\\\\");
        let joint = if pattern.starts_with('-') { '=' } else { ' ' };
        Some(format!("{} --filter{joint}{}", self.rerun.as_ref()?, shell_words::quote(&pattern)))
    }

    pub(crate) fn suggest_shrinking(&mut self, place: usize) {
        let rerun = self.rerun_of(&self.cases[place]);
        self.shrink = rerun.map(|command| command.replacen("judge run", "judge shrink", 1));
    }
}

impl Report {
    /// Such as `sum: time limit 2.00 s (stated in .timelimit)`, for each package.
    pub(super) fn time_limit_lines(&self) -> impl Iterator<Item = String> {
        self.runs.chunk_by(|one, other| one.problem == other.problem).filter_map(|runs| {
            let Run { problem, time_limit_ms, time_limit_origin, .. } = runs.first()?;
            let (limit, origin) =
                (text::milliseconds((*time_limit_ms)?), time_limit_origin.as_ref()?);
            Some(format!("{problem}: time limit {limit} ({origin})"))
        })
    }

    pub(super) fn outcome(&self) -> &'static str {
        match self.status() {
            Status::Passed if self.baseline.is_some() => "No regressions",
            Status::Passed | Status::Failed
                if self.baseline.is_none() && self.is_partly_accepted() =>
            {
                "Partly accepted"
            }
            Status::Passed => "Passed",
            Status::Failed => "Failed",
            Status::Trouble => "Not fully judged",
            Status::Interrupted => "Interrupted, incomplete",
        }
    }

    /// Such as `2 runs (1 AC, 1 WA), 80 cases (78 AC, 2 WA)`.
    pub(super) fn counts(&self) -> String {
        let mut parts = Vec::new();
        parts
            .extend(self.shard.as_ref().map(|mark| format!("shard {}/{}", mark.index, mark.count)));
        if self.runs.len() != 1 {
            parts.push(count_verdicts(self.runs.iter().map(|run| run.verdict), "run"));
        }
        let cases = self.runs.iter().flat_map(|run| &run.cases);
        parts.push(count_verdicts(cases.map(|case| case.verdict), "case"));
        if let count @ 1.. = self.runs.iter().map(Run::reused).sum::<usize>() {
            parts.push(format!("{count} reused"));
        }
        parts.join(", ")
    }

    /// Such as ` (sum, a.py)`, if there are several runs to tell apart.
    pub(super) fn which_run(&self, run: &Run) -> String {
        if self.runs.len() > 1 {
            format!(" ({}, {})", run.problem, run.submission)
        } else {
            String::new()
        }
    }
}
