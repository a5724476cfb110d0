//! Contestants against problems.

use std::cmp::Ordering;

use itertools::Itertools;

use super::people::{self, Person};
use crate::model::Verdict;
use crate::model::scoring::rounded;
use crate::record::{Report, Run};

pub(crate) struct Standings<'a> {
    pub problems: Vec<&'a str>,
    pub rows: Vec<Row<'a>>,
    pub has_scores: bool,
}

pub(crate) struct Row<'a> {
    /// Contestants who did as well share a rank.
    pub rank: usize,
    pub contestant: &'a str,
    pub solved: usize,
    /// Of all problems. Without points of its own, a problem is worth 100.
    pub score: f64,
    /// The best run on each problem.
    pub best: Vec<Option<&'a Run>>,
}

/// What a run adds to its contestant's total. Where less is better, it is taken away.
fn earned(run: &Run) -> f64 {
    match run.points.score {
        Some(score) if run.points.minimised => -score * f64::from(run.verdict == Verdict::Ac),
        Some(score) => score,
        None => 100.0 * f64::from(run.verdict == Verdict::Ac && !run.points.is_scored()),
    }
}

/// Greater is better. A low cost is worth nothing unless it is accepted.
fn merit<'a>(runs: impl Iterator<Item = &'a Run> + Clone) -> (usize, f64) {
    let accepted =
        runs.clone().filter(|run| run.points.minimised && run.verdict == Verdict::Ac).count();
    (accepted, rounded(runs.map(earned).sum()))
}

impl Row<'_> {
    fn merit(&self) -> (usize, f64) {
        merit(self.best.iter().flatten().copied())
    }
}

/// `None` unless contestants have several problems or a score, and all cases were judged here.
pub(crate) fn of(report: &Report) -> Option<Standings<'_>> {
    if report.shard.is_some() {
        return None;
    }
    let entries = report.runs.iter().filter(|run| run.contestant.is_some());
    let problems: Vec<_> = entries.map(|run| run.problem.as_str()).unique().collect();
    let row = |Person { name: contestant, runs, .. }| {
        let best_on = |problem: &&str| {
            let attempts = runs.iter().copied().filter(|run: &&Run| run.problem == *problem);
            let key =
                |run: &Run| (merit([run].into_iter()), run.verdict == Verdict::Ac, run.passed());
            attempts.reduce(|best, run| if key(run) > key(best) { run } else { best })
        };
        let best: Vec<_> = problems.iter().map(best_on).collect();
        let solved = best.iter().flatten().filter(|run| run.is_solved()).count();
        Row { rank: 0, contestant, solved, score: merit(best.iter().flatten().copied()).1, best }
    };
    let mut rows: Vec<_> =
        people::of(report, |run| run.contestant.as_deref()).into_iter().map(row).collect();
    rows.sort_by(|one, other| other.merit().partial_cmp(&one.merit()).unwrap_or(Ordering::Equal));
    for at in 0..rows.len() {
        rows[at].rank = 1 + rows.partition_point(|other| other.merit() > rows[at].merit());
    }
    let has_scores = report.has_scores();
    let is_contest = problems.len() > 1 || has_scores && !problems.is_empty() && rows.len() > 1;
    let is_own_work = rows.len() == 1 && report.runs.iter().any(|run| run.handed_in.unnamed);
    (is_contest && !is_own_work).then_some(Standings { problems, rows, has_scores })
}
