//! Contestants against problems.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::model::{Report, Run};
use crate::model::{Verdict, natural_key};

pub(crate) struct Standings<'a> {
    pub problems: Vec<&'a str>,
    pub rows: Vec<Row<'a>>,
}

pub(crate) struct Row<'a> {
    /// Contestants who solved as many share a rank.
    pub rank: usize,
    pub contestant: &'a str,
    pub solved: usize,
    /// The best run on each problem.
    pub best: Vec<Option<&'a Run>>,
}

pub(crate) fn cell(run: &Run) -> String {
    match run.verdict {
        _ if run.verdict == Verdict::Ac || run.is_unbuilt() => run.verdict.to_string(),
        _ => format!("{} {}", run.verdict, run.tally()),
    }
}

/// `None` unless sources were matched to several problems, and all cases were judged here.
pub(crate) fn of(report: &Report) -> Option<Standings<'_>> {
    let mut problems = Vec::new();
    let mut by_contestant: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
    for run in report.runs.iter().filter(|_| report.shard.is_none()) {
        let Some(contestant) = run.contestant.as_deref() else { continue };
        if !problems.contains(&run.problem.as_str()) {
            problems.push(run.problem.as_str());
        }
        by_contestant.entry(natural_key(&contestant.to_lowercase())).or_default().push(run);
    }
    let row = |runs: Vec<_>| {
        let best_on = |problem: &&str| {
            let attempts = runs.iter().copied().filter(|run: &&Run| run.problem == *problem);
            attempts.min_by_key(|run| (run.verdict != Verdict::Ac, Reverse(run.passed())))
        };
        let best: Vec<_> = problems.iter().map(best_on).collect();
        let solved = best.iter().flatten().filter(|run| run.verdict == Verdict::Ac).count();
        Row { rank: 0, contestant: runs[0].contestant.as_deref().unwrap_or_default(), solved, best }
    };
    let mut rows: Vec<_> = by_contestant.into_values().map(row).collect();
    rows.sort_by_key(|row| Reverse(row.solved));
    for at in 0..rows.len() {
        rows[at].rank = 1 + rows.partition_point(|other| other.solved > rows[at].solved);
    }
    (problems.len() > 1).then_some(Standings { problems, rows })
}
