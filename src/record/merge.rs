//! Joins saved reports: the shards of one run, or the reports of separate runs.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{BaselineMark, Case, Points, Report, Run, Skip, baseline};
use crate::model::score::{self, Mark, Skipping};
use crate::model::scoring::Scoring;
use crate::model::{CaseResult, Verdict, settle};

fn run_names(report: &Report) -> impl Iterator<Item = (&String, &String)> {
    report.runs.iter().map(|run| (&run.problem, &run.submission))
}

fn check_shards(parts: &[(PathBuf, Report)]) -> Result<()> {
    let mut seen = HashMap::new();
    let (first_path, first) =
        parts.iter().find(|(_, part)| part.shard.is_some()).context("no shards")?;
    let expected = first.shard.as_ref().context("no shards")?;
    for (path, part) in parts {
        let is_sibling = |mark: &&super::ShardMark| {
            (mark.count, &mark.plan) == (expected.count, &expected.plan)
                && (1..=mark.count).contains(&mark.index)
                && run_names(part).eq(run_names(first))
        };
        let mark = part.shard.as_ref().filter(is_sibling).with_context(|| {
            format!("{} is not a shard of the same run as {}: their cases, submissions, settings or shard counts differ", path.display(), first_path.display())
        })?;
        if let Some(other) = seen.insert(mark.index, path) {
            let (other, path) = (other.display(), path.display());
            bail!("shard {}/{} is repeated: {other} and {path}", mark.index, mark.count);
        }
    }
    let missing = (1..=expected.count).filter(|index| !seen.contains_key(index));
    let missing: Vec<_> =
        missing.take(10).map(|index| format!("{index}/{}", expected.count)).collect();
    ensure!(
        missing.is_empty(),
        "missing shard {} ({} of {} given)",
        missing.join(", "),
        seen.len(),
        expected.count
    );
    let found: usize =
        parts.iter().flat_map(|(_, part)| &part.runs).map(|run| run.cases.len()).sum();
    ensure!(
        found == expected.total_cases,
        "the shards hold {found} results and should hold {}: one is damaged",
        expected.total_cases
    );
    Ok(())
}

fn check_distinct(parts: &[(PathBuf, Report)]) -> Result<()> {
    let mut seen = HashSet::new();
    for (path, part) in parts {
        for run in &part.runs {
            let names = run.cases.iter().map(|case| case.name.as_str());
            let repeated = names
                .chain(run.cases.is_empty().then_some(""))
                .find(|&name| !seen.insert((&run.problem, &run.submission, name)));
            if let Some(name) = repeated {
                bail!(
                    "{}: the result of {} on {} {name} is repeated",
                    path.display(),
                    run.submission,
                    run.problem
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
        } else if !settle::counts(place, stopped_at) {
            skip(case, Skip::FailFast, None);
        }
    }
    let score = match scoring {
        Some((scoring, _)) if run.message.is_some() => {
            (run.verdict == Verdict::Ce).then(|| score::of_compile_error(scoring))
        }
        Some((scoring, skipping)) => {
            let counted = &run.cases[..stopped_at.map_or(run.cases.len(), |last| last + 1)];
            let judged = counted.iter().filter(|case| case.verdict != Verdict::Skipped);
            let marks: HashMap<_, _> = judged
                .map(|case| (case.name.as_str(), Mark { verdict: case.verdict, score: case.score }))
                .collect();
            Some(score::evaluate(
                scoring,
                *skipping,
                &|name| marks.get(name).copied(),
                &|_, _, _| None,
            ))
        }
        None => None,
    };
    for case in &mut run.cases {
        if let Some(reason) = score.as_ref().and_then(|score| score.needless.get(&case.name)) {
            skip(case, Skip::Needless, Some(reason.clone()));
        }
    }
    if run.message.is_none() {
        let verdicts = run.cases.iter().map(|case| case.verdict);
        run.verdict = settle::verdict(verdicts, run.allow_missing, score.as_ref());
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

pub(crate) fn merge(mut parts: Vec<(PathBuf, Report)>) -> Result<Report> {
    let is_sharded = parts.iter().any(|(_, part)| part.shard.is_some());
    let is_joined = !is_sharded && parts.len() > 1;
    if is_sharded {
        check_shards(&parts)?
    } else {
        check_distinct(&parts)?
    }
    parts.sort_by_key(|(_, part)| part.shard.as_ref().map(|mark| mark.index));
    let mut parts = parts.into_iter().map(|(_, part)| part);
    let mut whole = parts.next().context("no reports")?;
    let scorings = whole.shard.take().map(|mark| mark.scoring).unwrap_or_default();
    for part in parts {
        whole.incomplete |= part.incomplete;
        whole.elapsed_ms = whole.elapsed_ms.zip(part.elapsed_ms).map(|(one, other)| one + other);

        whole.left_out.extend(part.left_out);
        whole.warnings.extend(part.warnings);
        whole.warning_codes.extend(part.warning_codes);
        for problem in part.problems {
            match whole.problems.iter_mut().find(|known| known.name == problem.name) {
                Some(known) => known.samples.extend(problem.samples),
                None => whole.problems.push(problem),
            }
        }
        if let Some(BaselineMark { path, gone }) = part.baseline {
            let mark = whole.baseline.get_or_insert(BaselineMark { path, gone: Vec::new() });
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
        let present: HashSet<_> = if is_joined { cases.collect() } else { HashSet::new() };
        mark.gone.retain(|key| !present.contains(key));
        baseline::sort(&mut mark.gone);
        mark.gone.dedup();
    }
    if is_sharded {
        for run in &mut whole.runs {
            settle_shards(run, scorings.get(&run.problem));
        }
    }
    Ok(whole)
}
