//! The figures and sentences that several formats share.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::grading::{Row, Standings};
use crate::model::{LeftOut, Shard, Status, Verdict, text};
use crate::record::{Case, Group, Report, Run, baseline};

impl Case {
    pub(super) fn time(&self) -> String {
        match self.verdict {
            Verdict::Skipped => String::new(),
            _ => text::milliseconds(self.cpu_ms),
        }
    }

    /// What follows its name wherever it is shown.
    pub(super) fn mark(&self) -> &'static str {
        if self.reused { " (reused)" } else { "" }
    }
}

pub(super) fn memory(kib: Option<u64>) -> String {
    kib.map(|kib| format!("{:.1} MiB", kib as f64 / 1024.0)).unwrap_or_default()
}

pub(super) fn points(score: Option<f64>, most: Option<f64>) -> String {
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

impl Standings<'_> {
    /// The rank, the name, the score if any problem has one, the number solved, and each problem.
    pub(super) fn cells(&self, row: &Row, cell: impl Fn(&Run) -> String) -> Vec<String> {
        let mut cells = vec![row.rank.to_string(), row.contestant.into()];
        cells.extend(self.has_scores.then(|| points(row.score, None)));
        cells.push(row.solved.to_string());
        cells.extend(row.counted.iter().map(|run| run.map_or("-".into(), &cell)));
        cells
    }
}

impl Group {
    pub(super) fn points(&self) -> String {
        points(self.score, self.max_score)
    }
}

impl Run {
    pub(super) fn title(&self) -> String {
        format!("{}, {}", self.problem, self.submission)
    }

    /// Such as `30/100`. Empty if the problem gives no score.
    pub(super) fn score(&self) -> String {
        let own = &self.points;
        if own.is_scored() { points(own.score, own.max_score) } else { String::new() }
    }

    /// Such as `small AC 30/30, large WA 0/70`.
    pub(super) fn groups_line(&self) -> String {
        let one = |group: &Group| format!("{} {} {}", group.name, group.verdict, group.points());
        self.points.groups.iter().map(one).join(", ")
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
        let judged = self.cases.iter().filter(|case| case.verdict != Verdict::Skipped);
        judged.map(|case| case.cpu_ms).reduce(f64::max)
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
}

impl Report {
    /// Such as `sum: time limit 2.00 s (stated in .timelimit)`, for each package.
    pub(super) fn time_limit_lines(&self) -> impl Iterator<Item = String> {
        self.runs.chunk_by(|one, other| one.problem == other.problem).filter_map(|runs| {
            let run = runs.first()?;
            let limit = text::milliseconds(run.time_limit_ms?);
            Some(format!(
                "{}: time limit {limit} ({})",
                run.problem,
                run.time_limit_origin.as_ref()?
            ))
        })
    }

    pub(super) fn outcome(&self) -> &'static str {
        let is_partial = || self.baseline.is_none() && self.is_partly_accepted();
        match self.status() {
            Status::Passed if self.baseline.is_some() => "No regressions",
            Status::Passed | Status::Failed if is_partial() => "Partly accepted",
            Status::Passed => "Passed",
            Status::Failed => "Failed",
            Status::Trouble => "Not fully judged",
            Status::Interrupted => "Interrupted, incomplete",
        }
    }

    /// Such as `2 runs (1 AC, 1 WA), 80 cases (78 AC, 2 WA)`.
    pub(super) fn counts(&self) -> String {
        let mut parts = Vec::new();
        if let Some(Shard { index, count }) = self.shard.as_ref().map(|mark| mark.shard) {
            parts.push(format!("shard {index}/{count}"));
        }
        if self.runs.len() != 1 {
            parts.push(count_verdicts(self.runs.iter().map(|run| run.verdict), "run"));
        }
        let cases = self.runs.iter().flat_map(|run| &run.cases);
        parts.push(count_verdicts(cases.map(|case| case.verdict), "case"));
        if let count @ 1.. = self.runs.iter().map(Run::reused).sum::<usize>() {
            parts.push(format!("{count} reused"));
        }
        parts.extend(
            self.shut_gates().into_iter().map(|gate| format!("some {}", <&str>::from(gate))),
        );
        parts.join(", ")
    }

    /// Such as ` (sum, a.py)`, if there are several runs to tell apart.
    pub(super) fn which_run(&self, run: &Run) -> String {
        if self.runs.len() > 1 { format!(" ({})", run.title()) } else { String::new() }
    }

    /// A heading for each reason, and its files. Those that keep the run from passing come first.
    pub(super) fn lists_left_out(&self) -> IndexMap<String, Vec<&LeftOut>> {
        let mut lists = IndexMap::<_, Vec<_>>::new();
        for file in &self.left_out {
            let fate = if file.needs_attention { "not judged" } else { "ignored" };
            lists.entry(format!("{fate}, since {}", file.reason)).or_default().push(file);
        }
        lists.sort_by_cached_key(|_, files| !files[0].needs_attention);
        lists
    }

    /// The headers that tests were built from, or those that none was: a heading, and its lines.
    pub(super) fn headers(&self, with_tests: bool) -> Option<(String, Vec<String>)> {
        let line = |(header, tests): (&String, &Vec<String>)| match with_tests {
            true => format!("{header}: {}", tests.join(", ")),
            false => header.clone(),
        };
        let own = self.coverage.iter().filter(|(_, tests)| tests.is_empty() != with_tests);
        let lines: Vec<_> = own.map(line).collect();
        let heading = if with_tests {
            "headers, and their tests"
        } else {
            "headers that no test was built from"
        };
        (!lines.is_empty()).then(|| (heading.into(), lines))
    }

    /// All that the pages list above the runs: a heading, and its lines.
    pub(super) fn notes(&self) -> Vec<(String, Vec<String>)> {
        let mut notes = Vec::new();
        if !self.warnings.is_empty() {
            notes.push(("warnings".to_owned(), self.warnings.clone()));
        }
        for (heading, files) in self.lists_left_out() {
            notes.push((heading, files.iter().map(|file| file.path.clone()).collect()));
        }
        notes.extend(baseline::changes(self));
        notes.extend([false, true].into_iter().filter_map(|with_tests| self.headers(with_tests)));
        notes
    }
}
