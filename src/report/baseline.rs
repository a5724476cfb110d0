//! Compares a report with an earlier one.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::model::{BaselineMark, Before, Report, Run};
use crate::model::{Shard, Verdict, natural_key, text};

/// A case is markedly slower only if it is both, since small times are mostly noise.
const SLOWER_BY_FACTOR: f64 = 1.5;
const SLOWER_BY_MS: f64 = 100.0;

pub(crate) struct Baseline {
    path: String,
    cases: HashMap<[String; 3], Before>,
}

fn key(problem: &str, submission: &str, case: &str) -> [String; 3] {
    [problem, submission.trim_start_matches("./"), case].map(str::to_owned)
}

pub(super) fn sort(keys: &mut [[String; 3]]) {
    keys.sort_by_cached_key(|key| key.each_ref().map(|part| natural_key(part)));
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut cases = HashMap::new();
        for run in &super::read(path)?.runs {
            for (case, verdict) in run.outcomes() {
                cases.insert(
                    key(&run.problem, &run.submission, &case.name),
                    Before { verdict, cpu_ms: case.cpu_ms },
                );
            }
        }
        Ok(Self { path: path.display().to_string(), cases })
    }

    pub(crate) fn failed(&self, problem: &str, submission: &str, case: &str) -> bool {
        self.cases
            .get(&key(problem, submission, case))
            .is_some_and(|before| before.verdict.blames_submission())
    }

    /// Notes in `report` how each case fared before, and which cases are gone.
    pub(crate) fn mark(mut self, report: &mut Report, is_selected: impl Fn(&str) -> bool) {
        for run in &mut report.runs {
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

/// The headings that have cases, each with one line for a case.
pub(super) fn changes(report: &Report) -> Vec<(&'static str, Vec<String>)> {
    let Some(mark) = &report.baseline else { return Vec::new() };
    let mut lists = ["newly failing", "fixed", "still failing", "slower", "new", "gone"]
        .map(|heading| (heading, Vec::new()));
    let label = |problem: &str, submission: &str, case: &str| match report.runs.len() {
        1 if report.runs[0].problem == problem && report.runs[0].submission == submission => {
            case.to_owned()
        }
        _ => format!("{problem} {submission} {case}"),
    };
    for run @ Run { problem, submission, .. } in &report.runs {
        for (case, verdict) in run.outcomes() {
            let name = || label(problem, submission, &case.name);
            let Some(before) = case.baseline else {
                lists[4].1.push(name());
                if verdict.blames_submission() {
                    lists[0].1.push(format!("{} (new, {verdict})", name()));
                }
                continue;
            };
            let is_slower =
                case.cpu_ms > (before.cpu_ms * SLOWER_BY_FACTOR).max(before.cpu_ms + SLOWER_BY_MS);
            let (list, change) = match (before.verdict.blames_submission(), verdict) {
                (false, _) if verdict.blames_submission() => {
                    (0, format!("{} → {verdict}", before.verdict))
                }
                (true, Verdict::Ac) => (1, format!("was {}", before.verdict)),
                (true, _) if verdict.blames_submission() => (2, verdict.to_string()),
                (false, Verdict::Ac) if is_slower && before.verdict == Verdict::Ac => (
                    3,
                    format!(
                        "{} → {}",
                        text::milliseconds(before.cpu_ms),
                        text::milliseconds(case.cpu_ms)
                    ),
                ),
                _ => continue,
            };
            lists[list].1.push(format!("{} ({change})", name()));
        }
    }
    lists[5].1 = mark
        .gone
        .iter()
        .map(|[problem, submission, case]| label(problem, submission, case))
        .collect();
    lists.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
}
