//! Contestants against problems.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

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
    let runs = || report.runs.iter().filter_map(|run| Some((run.contestant.as_deref()?, run)));
    let (mut problems, mut spellings, mut namesakes) = (Vec::new(), HashMap::new(), HashSet::new());
    for (name, run) in runs().filter(|_| report.shard.is_none()) {
        if !problems.contains(&run.problem.as_str()) {
            problems.push(run.problem.as_str());
        }
        if *spellings.entry((name.to_lowercase(), &run.problem)).or_insert(name) != name {
            namesakes.insert(name.to_lowercase());
        }
    }
    // `Bob` and `bob` are one person, unless both have handed in the same problem.
    let key = |name: &str| {
        let lower = name.to_lowercase();
        (natural_key(&lower), namesakes.contains(&lower).then(|| name.to_owned()))
    };
    let mut by_contestant = BTreeMap::new();
    for (name, run) in runs() {
        by_contestant.entry(key(name)).or_insert((name, Vec::new())).1.push(run);
    }
    for name in report
        .left_out
        .iter()
        .filter(|file| file.needs_attention)
        .filter_map(|file| file.contestant.as_deref())
    {
        by_contestant.entry(key(name)).or_insert((name, Vec::new()));
    }
    let row = |(contestant, runs): (_, Vec<_>)| {
        let best_on = |problem: &&str| {
            let attempts = runs.iter().copied().filter(|run: &&Run| run.problem == *problem);
            attempts.min_by_key(|run| (run.verdict != Verdict::Ac, Reverse(run.passed())))
        };
        let best: Vec<_> = problems.iter().map(best_on).collect();
        let solved = best.iter().flatten().filter(|run| run.verdict == Verdict::Ac).count();
        Row { rank: 0, contestant, solved, best }
    };
    let mut rows: Vec<_> = by_contestant.into_values().map(row).collect();
    rows.sort_by_key(|row| Reverse(row.solved));
    for at in 0..rows.len() {
        rows[at].rank = 1 + rows.partition_point(|other| other.solved > rows[at].solved);
    }
    (problems.len() > 1).then_some(Standings { problems, rows })
}
