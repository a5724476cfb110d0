//! Joins saved reports: the shards of one run, or the reports of separate runs.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{BaselineMark, Case, Points, Report, Run, ShardMark, Skip, baseline, json};
use crate::model::score::{self, Mark, Score, Skipping};
use crate::model::scoring::Scoring;
use crate::model::{CaseResult, Shard, Verdict, run_verdict};

/// A report, and its path for messages.
type Part = (String, Report);

fn run_names(report: &Report) -> impl Iterator<Item = (&String, &String)> {
    report.runs.iter().map(|run| (&run.problem, &run.submission))
}

/// All must be siblings of `first`, which has the mark `expected`, and none may be missing.
fn check_shards(parts: &[Part], (first_path, first): &Part, expected: &ShardMark) -> Result<()> {
    let (count, total) = (expected.shard.count, expected.total_cases);
    let mut seen = HashMap::new();
    for (path, part) in parts {
        let is_sibling = |mark: &&ShardMark| {
            (mark.shard.count, &mark.plan) == (count, &expected.plan)
                && (1..=count).contains(&mark.shard.index)
                && run_names(part).eq(run_names(first))
        };
        let Some(&ShardMark { shard: Shard { index, .. }, .. }) =
            part.shard.as_ref().filter(is_sibling)
        else {
            bail!(
                "{path} is not a shard of the same run as {first_path}: their cases, submissions, settings or shard counts differ"
            );
        };
        if let Some(other) = seen.insert(index, path) {
            bail!("shard {index}/{count} is repeated: {other} and {path}");
        }
    }
    let missing = (1..=count).filter(|index| !seen.contains_key(index));
    let missing = missing.take(10).map(|index| format!("{index}/{count}")).join(", ");
    ensure!(missing.is_empty(), "missing shard {missing} ({} of {count} given)", seen.len());
    let runs = parts.iter().flat_map(|(_, part)| &part.runs);
    let found: usize = runs.map(|run| run.cases.len()).sum();
    ensure!(
        found == total,
        "the shards hold {found} results and should hold {total}: one is damaged"
    );
    Ok(())
}

fn check_distinct(parts: &[Part]) -> Result<()> {
    let mut seen = HashSet::new();
    for (path, part) in parts {
        for Run { problem, submission, cases, .. } in &part.runs {
            let names = cases.iter().map(|case| case.name.as_str());
            for name in names.chain(cases.is_empty().then_some("")) {
                let is_new = seen.insert((problem, submission, name));
                ensure!(
                    is_new,
                    "{path}: the result of {submission} on {problem} {name} is repeated"
                );
            }
        }
    }
    Ok(())
}

fn skip(case: &mut Case, why: Skip, message: Option<String>) {
    if case.lost {
        return;
    }
    let skipped = Case::new(&case.name, CaseResult::new(Verdict::Skipped));
    *case = Case { baseline: case.baseline, skipped: Some(why), message, ..skipped };
}

fn score_of(run: &Run, (scoring, skipping): &(Scoring, Skipping)) -> Option<Score> {
    if run.message.is_some() {
        return (run.verdict == Verdict::Ce).then(|| score::of_compile_error(scoring));
    }
    let counted = run.cases.iter().take_while_inclusive(|case| !case.stopped);
    let marks: HashMap<_, _> = counted
        .filter(|case| case.verdict != Verdict::Skipped)
        .map(|case| (case.name.as_str(), Mark { verdict: case.verdict, score: case.score }))
        .collect();
    Some(score::evaluate(scoring, *skipping, &|name| marks.get(name).copied(), &|_, _, _| None))
}

/// Gives a run that has the cases of all its shards the outcome of an unsharded one.
fn settle_shards(run: &mut Run, scoring: Option<&(Scoring, Skipping)>) {
    run.cases.sort_by_key(|case| case.index);
    // Each shard stopped at its own first failure. An unsharded run stops at the first of all.
    let stopped_at = run.cases.iter().position(|case| case.stopped);
    for (place, case) in run.cases.iter_mut().enumerate() {
        case.index = None;
        case.stopped = stopped_at == Some(place);
        if run.message.is_some() {
            skip(case, Skip::NotBuilt, None);
        } else if !run_verdict::counts(place, stopped_at) {
            skip(case, Skip::FailFast, None);
        }
    }
    let score = scoring.and_then(|scoring| score_of(run, scoring));
    for case in &mut run.cases {
        if let Some(reason) = score.as_ref().and_then(|score| score.needless.get(&case.name)) {
            skip(case, Skip::Needless, Some(reason.clone()));
        }
    }
    if run.message.is_none() {
        let verdicts = run.cases.iter().map(|case| case.verdict);
        run.verdict = run_verdict::of_built(verdicts, run.allow_missing, score.as_ref());
    }
    // Without a scoring there is nothing to add, and the reason for having no score still holds.
    if scoring.is_some() {
        run.points = Points {
            baseline_score: run.points.baseline_score,
            ..score.map(Points::of).unwrap_or_default()
        };
        run.explain_score(false);
    }
}

/// One report of the saved ones at `paths`, compared with a baseline if there is one.
pub(crate) fn merge(paths: &[PathBuf], baseline: Option<&Path>) -> Result<Report> {
    let read = |path: &PathBuf| Ok((path.display().to_string(), json::read(path)?));
    let mut parts: Vec<Part> = paths.iter().map(read).collect::<Result<_>>()?;
    let first_shard = parts.iter().find_map(|part| Some((part, part.1.shard.as_ref()?)));
    let is_sharded = first_shard.is_some();
    match first_shard {
        Some((first, mark)) => check_shards(&parts, first, mark)?,
        None => check_distinct(&parts)?,
    }
    parts.sort_by_key(|(_, part)| part.shard.as_ref().map(|mark| mark.shard.index));
    let mut parts = parts.into_iter().map(|(_, part)| part);
    let mut whole = parts.next().context("no reports")?;
    let scorings = whole.shard.take().map(|mark| mark.scoring).unwrap_or_default();
    for part in parts {
        whole.incomplete |= part.incomplete;
        whole.elapsed_ms = whole.elapsed_ms.zip(part.elapsed_ms).map(|(one, other)| one + other);
        whole.left_out.extend(part.left_out);
        whole.warnings.extend(part.warnings);
        whole.warning_codes.extend(part.warning_codes);
        for (header, tests) in part.coverage {
            let known = whole.coverage.entry(header).or_default();
            *known = known.drain(..).chain(tests).sorted().dedup().collect();
        }
        for problem in part.problems {
            match whole.problems.iter_mut().find(|known| known.name == problem.name) {
                Some(known) => {
                    known.samples.extend(problem.samples);
                    let names = known.sample_names.take().zip(problem.sample_names);
                    known.sample_names =
                        names.map(|(one, other)| one.into_iter().chain(other).unique().collect());
                }
                None => whole.problems.push(problem),
            }
        }
        if let Some(BaselineMark { path, gone, fails_on }) = part.baseline {
            let mark =
                whole.baseline.get_or_insert(BaselineMark { path, gone: Vec::new(), fails_on });
            mark.gone.extend(gone);
        }
        if !is_sharded {
            whole.runs.extend(part.runs);
            continue;
        }
        for (run, more) in whole.runs.iter_mut().zip(part.runs) {
            // A build that failed on one machine leaves the run without a result.
            if more.message.is_some() && run.message.is_none() {
                run.verdict = more.verdict;
                run.message = more.message;
                run.misses_part = more.misses_part;
            }
            run.cases.extend(more.cases);
        }
    }
    let warnings = whole.warnings.into_iter().zip(whole.warning_codes);
    (whole.warnings, whole.warning_codes) = warnings.unique().unzip();
    whole.left_out = whole.left_out.into_iter().unique().collect();
    if let Some(mark) = &mut whole.baseline {
        // A case that one report lacks may be in another.
        let cases = whole.runs.iter().flat_map(|run| {
            run.cases.iter().map(|case| baseline::key(&run.problem, &run.submission, &case.name))
        });
        let present: HashSet<_> = cases.collect();
        mark.gone.retain(|key| !present.contains(key));
        baseline::sort(&mut mark.gone);
        mark.gone.dedup();
    }
    if is_sharded {
        for run in &mut whole.runs {
            settle_shards(run, scorings.get(&run.problem));
        }
    }
    if let Some(path) = baseline {
        baseline::Baseline::read(path)?.mark(&mut whole, |_| true);
    }
    Ok(whole)
}
