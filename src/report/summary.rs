//! The figures and sentences that several formats share.

use std::collections::BTreeMap;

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

impl Group {
    pub(super) fn points(&self) -> String {
        points(self.score, self.max_score)
    }
}

impl Run {
    /// Such as `30/100`. Empty if the problem gives no score.
    pub(crate) fn score(&self) -> String {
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
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub(crate) fn file_name(&self) -> &str {
        self.submission.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn reused(&self) -> usize {
        self.cases.iter().filter(|case| case.reused).count()
    }

    /// Such as `38 reused`, if any are.
    pub(super) fn reuse_note(&self) -> Option<String> {
        Some(self.reused()).filter(|&count| count > 0).map(|count| format!("{count} reused"))
    }

    pub(crate) fn tally(&self) -> String {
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

    /// The line of a compiler's message that says the most.
    pub(crate) fn headline(&self) -> Option<&str> {
        let message = self.message.as_deref().or(self.points.score_error.as_deref())?;
        let is_error =
            |line: &&str| self.verdict == Verdict::Ce && line.to_lowercase().contains("error");
        message.lines().find(is_error).or(message.lines().next()).map(str::trim)
    }

    /// Such as `sample/2: line 1, column 1: expected 3, got 4`.
    pub(super) fn reason(&self) -> String {
        let of_case = |case: &Case| {
            [Some(case.name.as_str()), case.message.as_deref()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(": ")
        };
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

    /// Such as `80 cases: 78 AC, 2 WA`.
    pub(super) fn counts(&self) -> String {
        let tally = |verdicts: &mut dyn Iterator<Item = Verdict>, noun: &str| {
            let mut counts = BTreeMap::new();
            verdicts.for_each(|verdict| *counts.entry(verdict).or_insert(0) += 1);
            let parts: Vec<_> =
                counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
            let total = text::count(counts.values().sum(), noun);
            if parts.is_empty() { total } else { format!("{total} ({})", parts.join(", ")) }
        };
        let mut cases = tally(
            &mut self.runs.iter().flat_map(|run| &run.cases).map(|case| case.verdict),
            "case",
        );
        if let count @ 1.. = self.runs.iter().map(Run::reused).sum::<usize>() {
            cases += &format!(", {count} reused");
        }
        let shard = self
            .shard
            .as_ref()
            .map(|mark| format!("shard {}/{}, ", mark.index, mark.count))
            .unwrap_or_default();
        match self.runs.len() {
            1 => shard + &cases,
            _ => format!(
                "{shard}{}, {cases}",
                tally(&mut self.runs.iter().map(|run| run.verdict), "run")
            ),
        }
    }
}
