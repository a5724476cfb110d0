//! Compares a report with an earlier one.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::{BaselineMark, Before, Case, Report};
use crate::model::{Shard, Verdict, natural_key, text};

/// A case is markedly slower only if it is both, since small times are mostly noise.
const SLOWER_BY_FACTOR: f64 = 1.5;
const SLOWER_BY_MS: f64 = 100.0;

pub(crate) struct Baseline {
    path: String,
    cases: HashMap<[String; 3], Before>,
    /// By a key without a case.
    scores: HashMap<[String; 3], f64>,
}

pub(super) fn key(problem: &str, submission: &str, case: &str) -> [String; 3] {
    [problem, submission.trim_start_matches("./"), case].map(str::to_owned)
}

pub(super) fn sort(keys: &mut [[String; 3]]) {
    keys.sort_by_cached_key(|key| key.each_ref().map(|part| natural_key(part)));
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let (mut cases, mut scores) = (HashMap::new(), HashMap::new());
        for run in &super::json::read(path)?.runs {
            scores.extend(
                run.points.score.map(|score| (key(&run.problem, &run.submission, ""), score)),
            );
            for (case, verdict) in run.outcomes() {
                cases.insert(
                    key(&run.problem, &run.submission, &case.name),
                    Before { verdict, cpu_ms: case.cpu_ms },
                );
            }
        }
        Ok(Self { path: path.display().to_string(), cases, scores })
    }

    pub(crate) fn failed(&self, problem: &str, submission: &str, case: &str) -> bool {
        self.cases
            .get(&key(problem, submission, case))
            .is_some_and(|before| before.verdict.blames_submission())
    }

    /// Notes in `report` how each case fared before, and which cases are gone.
    pub(crate) fn mark(mut self, report: &mut Report, is_selected: impl Fn(&str) -> bool) {
        for run in &mut report.runs {
            run.points.baseline_score =
                self.scores.get(&key(&run.problem, &run.submission, "")).copied();
            for case in &mut run.cases {
                case.baseline = self.cases.remove(&key(&run.problem, &run.submission, &case.name));
            }
        }
        let shard =
            report.shard.as_ref().map(|mark| Shard { index: mark.index, count: mark.count });
        let is_ours = |[problem, _, case]: &[String; 3]| {
            is_selected(case) && shard.is_none_or(|shard| shard.holds(problem, case))
        };
        let mut gone: Vec<_> = self.cases.into_keys().filter(is_ours).collect();
        sort(&mut gone);
        report.baseline = Some(BaselineMark { path: self.path, gone });
    }
}

/// One line for each case, under the heading that its change belongs to.
#[derive(Default)]
struct Changes {
    newly_failing: Vec<String>,
    fixed: Vec<String>,
    still_failing: Vec<String>,
    slower: Vec<String>,
    new: Vec<String>,
    worse_scores: Vec<String>,
    better_scores: Vec<String>,
}

impl Changes {
    fn add(&mut self, label: String, case: &Case, verdict: Verdict) {
        let Some(before) = case.baseline else {
            if verdict.blames_submission() {
                self.newly_failing.push(format!("{label} (new, {verdict})"));
            }
            return self.new.push(label);
        };
        let noise = (before.cpu_ms * SLOWER_BY_FACTOR).max(before.cpu_ms + SLOWER_BY_MS);
        if case.is_known_failure(verdict) {
            self.still_failing.push(format!("{label} ({verdict})"));
        } else if verdict.blames_submission() {
            self.newly_failing.push(format!("{label} ({} → {verdict})", before.verdict));
        } else if verdict == Verdict::Ac && before.verdict.blames_submission() {
            self.fixed.push(format!("{label} (was {})", before.verdict));
        } else if [verdict, before.verdict] == [Verdict::Ac; 2] && case.cpu_ms > noise {
            let [then, now] = [before.cpu_ms, case.cpu_ms].map(text::milliseconds);
            self.slower.push(format!("{label} ({then} → {now})"));
        }
    }
}

/// The headings that have cases, each with one line for a case.
pub(crate) fn changes(report: &Report) -> Vec<(&'static str, Vec<String>)> {
    let Some(mark) = &report.baseline else { return Vec::new() };
    let label = |problem: &str, submission: &str, case: &str| match &report.runs[..] {
        [only] if only.problem == problem && only.submission == submission => case.to_owned(),
        _ => format!("{problem} {submission} {case}"),
    };
    let mut changes = Changes::default();
    for run in &report.runs {
        if let Some((now, before)) =
            run.points.score.zip(run.points.baseline_score).filter(|(now, before)| now != before)
        {
            let list = if run.points.is_worse_than_baseline() {
                &mut changes.worse_scores
            } else {
                &mut changes.better_scores
            };
            list.push(format!("{} {} ({before} → {now})", run.problem, run.submission));
        }
        for (case, verdict) in run.outcomes() {
            changes.add(label(&run.problem, &run.submission, &case.name), case, verdict);
        }
    }
    let gone = mark.gone.iter().map(|[problem, submission, case]| label(problem, submission, case));
    let lists = [
        ("worse score", changes.worse_scores),
        ("better score", changes.better_scores),
        ("newly failing", changes.newly_failing),
        ("fixed", changes.fixed),
        ("still failing", changes.still_failing),
        ("slower", changes.slower),
        ("new", changes.new),
        ("gone", gone.collect()),
    ];
    lists.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
}
