//! Holds each program under `submissions/` against the verdict that it is meant to get.

use anyhow::Result;

use super::{Findings, Grade, Options};
use crate::console::{self, paint, style_of};
use crate::engine::{Assignment, Engine, Prepared, RunResult, Submission};
use crate::model::score::{Score, Skipping};
use crate::model::{CaseResult, Unbuilt, Verdict, text};
use crate::problem::{Case, Example, Expectation, ExpectedScore};

/// An example, and its result on each case.
pub(super) type Judged<'a> = (&'a Example, Vec<(&'a Case, &'a CaseResult)>);

/// Folders know no `MLE` or `OLE`.
fn as_folders_see(verdict: Verdict) -> Verdict {
    if matches!(verdict, Verdict::Mle | Verdict::Ole) { Verdict::Rte } else { verdict }
}

fn breaks(rule: &Expectation, case: &Case, result: &CaseResult) -> bool {
    !matches!(result.verdict, Verdict::Skipped | Verdict::Unchecked)
        && rule.covers(&case.name)
        && !rule.permitted.contains(&as_folders_see(result.verdict))
}

fn fulfils(rule: &Expectation, case: &Case, result: &CaseResult) -> bool {
    rule.covers(&case.name) && rule.required.contains(&as_folders_see(result.verdict))
}

/// Whether later cases could tell nothing more, or nothing that is worth more timeouts.
fn is_settled_by(
    example: &Example,
    first_failure_settles: bool,
    case: &Case,
    result: &CaseResult,
) -> bool {
    let is_final = |rule: &Expectation| {
        let allows_any = rule.permits_any();
        rule.message.is_none()
            && fulfils(rule, case, result)
            && (allows_any || first_failure_settles || result.verdict == Verdict::Tle)
    };
    example.expectations.iter().any(|rule| breaks(rule, case, result))
        || result.verdict.blames_submission() && example.expectations.iter().all(is_final)
}

fn codes(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}

fn assess(
    example: &Example,
    judged: &[(&Case, &CaseResult)],
    has_all_cases: bool,
    options: &Options,
) -> (Grade, String) {
    let told = |case: &Case, result: &CaseResult| {
        let message =
            result.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        format!("{} on {}{message}", result.verdict, case.name)
    };
    if let Some((case, result)) = judged.iter().find(|(_, result)| result.verdict == Verdict::Je) {
        return (Grade::Error, told(case, result));
    }
    for rule in &example.expectations {
        if let Some((case, result)) =
            judged.iter().find(|(case, result)| breaks(rule, case, result))
        {
            return (
                Grade::Fault,
                format!("expected only {}, got {}", codes(&rule.permitted), told(case, result)),
            );
        }
    }
    // A case that was left out, or that has no answer, might have met the expectation.
    let is_unchecked = judged.iter().any(|(_, result)| result.verdict == Verdict::Unchecked);
    let unmet = if has_all_cases && !is_unchecked { Grade::Fault } else { Grade::Skipped };
    if !example.overall.is_empty() {
        let expected = codes(&example.overall);
        match judged.iter().find(|(_, result)| result.verdict.is_failure()) {
            Some((case, result)) if !example.overall.contains(&as_folders_see(result.verdict)) => {
                return (Grade::Fault, format!("expected {expected}, got {}", told(case, result)));
            }
            None if !example.overall.contains(&Verdict::Ac) => {
                return (unmet, format!("expected {expected}, but no case gives it"));
            }
            _ => {}
        }
    }
    for rule in &example.expectations {
        let scope =
            rule.scope.as_ref().map(|scope| format!(" in {}", scope.glob())).unwrap_or_default();
        if !judged.iter().any(|(case, result)| fulfils(rule, case, result)) {
            return (
                unmet,
                format!("expected {}, but no case{scope} gives it", codes(&rule.required)),
            );
        }
        let says = |wanted: &str, (case, result): &(&Case, &CaseResult)| {
            let found = result.evidence.iter().flat_map(|evidence| &evidence.messages_found);
            rule.covers(&case.name)
                && result.message.iter().chain(found).any(|said| said.contains(wanted))
        };
        if let Some(wanted) =
            rule.message.as_ref().filter(|wanted| !judged.iter().any(|one| says(wanted, one)))
        {
            return (unmet, format!("no case{scope} gives the message `{wanted}`"));
        }
    }
    let catching: Vec<_> = judged
        .iter()
        .filter(|(_, result)| result.verdict.blames_submission())
        .map(|(case, _)| &case.name)
        .collect();
    let names = text::some_of(&catching, if options.is_verbose { usize::MAX } else { 2 });
    let has_stopped = judged.iter().any(|(_, result)| result.verdict == Verdict::Skipped);
    let rest = if has_stopped { ", and stopped there" } else { "" };
    (
        Grade::Ok,
        if catching.is_empty() { String::new() } else { format!("caught by {names}{rest}") },
    )
}

/// A case that is skipped could be the one that an expectation is about.
fn skipping(example: &Example, options: &Options) -> Skipping {
    let is_about_score = |rule: &Expectation| rule.asks_nothing();
    if options.all_cases || example.expectations.iter().any(|rule| rule.scope.is_some()) {
        Skipping::Nothing
    } else if example.expectations.iter().all(is_about_score) {
        Skipping::AllItCan
    } else {
        Skipping::AsFormatSays
    }
}

fn score_fault(ExpectedScore { scope, range }: &ExpectedScore, score: &Score) -> Option<String> {
    let scores: Vec<_> = match scope {
        None => vec![(String::new(), score.total.score)],
        Some(scope) => {
            let groups = score.groups.iter().filter(|group| scope.is_match(&group.name));
            groups.map(|group| (format!(" in {}", group.name), group.mark.score)).collect()
        }
    };
    let (low, high) = (*range.start(), *range.end());
    let expected = if low == high { low.to_string() } else { format!("{low} to {high}") };
    if scores.is_empty() {
        return Some(format!(
            "expected the score {expected} in {}, which is no group",
            scope.as_ref()?.glob()
        ));
    }
    // A setter writes fewer digits than a share such as 100/3 has.
    let is_within = |score: f64| (low - 1e-4..=high + 1e-4).contains(&score);
    let (place, found) = scores.into_iter().find(|(_, found)| !found.is_some_and(is_within))?;
    Some(format!("expected the score {expected}{place}, got {}", text::score(found?, None)))
}

/// What is wrong with an example's score, if anything is.
fn assess_score(example: &Example, result: &RunResult) -> Option<(Grade, String)> {
    if let Some(error) = result.score.as_ref().and_then(|score| score.error.clone()) {
        return Some((Grade::Error, error));
    }
    let Some((score, total)) =
        result.score.as_ref().and_then(|score| Some((score, score.total.score?)))
    else {
        let has_pass = result.cases.iter().any(|case| case.verdict == Verdict::Ac);
        return match example {
            Example { is_partial: true, .. } if result.verdict == Verdict::Ac => {
                Some((Grade::Fault, "it passes everything".into()))
            }
            Example { is_partial: true, .. } if !has_pass => {
                Some((Grade::Fault, "it passes nothing".into()))
            }
            Example { scores, .. } if !scores.is_empty() => {
                Some((Grade::Skipped, "there is no score to check".into()))
            }
            _ => None,
        };
    };
    if let Some(fault) = example.scores.iter().find_map(|expected| score_fault(expected, score)) {
        return Some((Grade::Fault, fault));
    }
    let is_best = score.best_score.is_some_and(|best| best == total);
    match example {
        Example { is_partial: true, .. } if is_best => {
            Some((Grade::Fault, "it earns everything".into()))
        }
        Example { is_partial: true, .. } if total == 0.0 && result.verdict != Verdict::Ac => {
            Some((Grade::Fault, "it earns nothing".into()))
        }
        _ if example.must_pass()
            && !is_best
            && score.best_score.is_some()
            && example.scores.is_empty() =>
        {
            Some((Grade::Warning, "it does not earn everything".into()))
        }
        _ => None,
    }
}

pub(super) fn check_examples(
    engine: &Engine,
    prepared: &Prepared,
    cases: &[&Case],
    options: &Options,
    findings: &mut Findings,
) -> Result<()> {
    let (problem, spec) = (prepared.problem, prepared.referee.spec);
    let (examples, unsorted): (Vec<_>, Vec<_>) =
        spec.examples()?.iter().partition(|example| example.has_expectations());
    if cases.is_empty() && !examples.is_empty() {
        let count = text::count(examples.len(), "submission");
        findings.add(Grade::Skipped, &format!("{count}: no case is fit to judge with"));
        return Ok(());
    }
    let submissions: Vec<_> = examples.iter().copied().map(Submission::of_example).collect();
    let mut assignments = Vec::new();
    for (example, submission) in examples.iter().zip(&submissions) {
        let needs_score = example.is_partial
            || !example.scores.is_empty()
            || example.must_pass()
            || example.may_not_compile;
        let stops_early = !(options.all_cases || problem.scoring.is_some() && needs_score);
        let stops = Box::new(move |case: &Case, result: &CaseResult| {
            stops_early && is_settled_by(example, spec.policy.first_failure_settles, case, result)
        });
        let scoring = problem.scoring.as_ref().map(|scoring| (scoring, skipping(example, options)));
        assignments.push(Assignment {
            stops,
            scoring,
            ..Assignment::new(prepared, submission, cases)
        });
    }
    let results = engine.judge_assignments("judging", &assignments)?;
    engine.cancel().check()?;
    let has_all_cases = cases.len() == problem.cases.len() && problem.scope == spec.testdata;
    let (mut runs, mut unbuilt, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    for (&example, result) in examples.iter().zip(&results) {
        if let Some(failure) = &result.unbuilt {
            unbuilt.push((example, failure));
            continue;
        }
        let judged: Vec<_> = cases.iter().copied().zip(&result.cases).collect();
        let (grade, remark) =
            match (assess(example, &judged, has_all_cases, options), assess_score(example, result))
            {
                ((Grade::Ok, _), Some(of_score)) => of_score,
                (of_cases, _) => of_cases,
            };
        let verdict = if result.verdict == Verdict::Unchecked && grade == Grade::Ok {
            Verdict::Ac
        } else {
            result.verdict
        };
        let slowest = judged.iter().map(|(_, result)| result.usage.cpu).max().unwrap_or_default();
        let score = result
            .score
            .as_ref()
            .and_then(|score| Some(text::score(score.total.score?, score.max_score)));
        let reused = match result.cases.iter().filter(|case| case.is_reused).count() {
            0 => String::new(),
            count => format!("({count} reused) "),
        };
        rows.push(vec![
            grade.label(),
            paint(style_of(verdict), verdict),
            text::visible(&example.label),
            score.unwrap_or_default(),
            text::duration(slowest),
            text::visible(format!("{reused}{remark}").trim_end()),
        ]);
        findings.grades.push(grade);
        runs.push((example, judged));
    }
    findings.text += &console::table(&rows, |column| matches!(column, 3 | 4));
    for (Example { label, overall, may_not_compile, .. }, failure) in unbuilt {
        match failure {
            Unbuilt::NoToolchain(why) => findings.add(Grade::Skipped, &format!("{label}: {why}")),
            Unbuilt::CompileError(_) if overall.contains(&Verdict::Ce) => {
                findings.add(Grade::Ok, &format!("{label} does not compile, as it expects"))
            }
            Unbuilt::CompileError(_) if *may_not_compile => {
                findings.add(Grade::Warning, &format!("{label} does not compile"))
            }
            Unbuilt::CompileError(message) => {
                findings.add(Grade::Fault, &format!("{label} does not compile (CE):\n{message}"))
            }
            Unbuilt::Trouble(why) => findings.add(Grade::Error, &format!("{label}: {why}")),
        }
    }
    for Example { label, skipped, .. } in unsorted {
        let reason = skipped.unwrap_or("its folder names no verdict that judge can check");
        findings.add(Grade::Skipped, &format!("{label}: {reason}"));
    }
    if spec.policy.needs_accepted && !examples.iter().any(|example| example.must_pass()) {
        findings.add(Grade::Fault, "there is no accepted submission, which the format requires");
    }
    super::margins::check_margins(engine, prepared, &runs, findings)
}
