//! Holds each program under `submissions/` against the verdict that it is meant to get.

use anyhow::Result;

use super::{Findings, Grade, Options};
use crate::console::{self, paint, style_of};
use crate::model::{CaseResult, Verdict, text};
use crate::problem::{Case, Example, Expectation};
use crate::program::Unbuilt;
use crate::run::{Assignment, Engine, Prepared, Submission, settle};
use crate::sandbox::Job;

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
        let allows_any = rule.permitted.len() >= 4;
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

fn report_margins(
    prepared: &Prepared,
    runs: &[(&Example, Vec<(&Case, &CaseResult)>)],
    findings: &mut Findings,
) {
    let limit = prepared.limits.time;
    let accepted = runs.iter().filter(|(example, _)| example.must_pass());
    let times = accepted.flat_map(|(example, judged)| {
        judged.iter().map(|(case, result)| (result.usage.cpu, &example.label, &case.name))
    });
    match times.max() {
        None => findings.add(
            Grade::Warning,
            &format!("{}; no accepted submission ran against it", prepared.time_limit_line()),
        ),
        Some((time, label, case)) => {
            let share = 100.0 * time.div_duration_f64(limit);
            let line = format!(
                "{}; the slowest accepted program takes {} ({share:.0}%): {label} on {case}",
                prepared.time_limit_line(),
                text::duration(time)
            );
            findings.add(if share > 50.0 { Grade::Warning } else { Grade::Ok }, &line);
        }
    }
    for (example, judged) in runs.iter().filter(|(example, _)| !example.must_pass()) {
        let timeouts = judged.iter().filter(|(_, result)| result.verdict == Verdict::Tle);
        let slowest = timeouts.map(|(_, result)| result.usage.cpu).max();
        if let Some(time) = slowest.filter(|&time| Job::misses_narrowly(time, limit)) {
            findings.add(
                Grade::Warning,
                &format!(
                    "{} misses the limit only narrowly, in {}",
                    example.label,
                    text::duration(time)
                ),
            );
        }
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
    let submissions: Vec<_> = examples.iter().copied().map(Submission::of_example).collect();
    let mut assignments = Vec::new();
    for (example, submission) in examples.iter().zip(&submissions) {
        let stops = Box::new(|case: &Case, result: &CaseResult| {
            !options.all_cases
                && is_settled_by(example, spec.policy.first_failure_settles, case, result)
        });
        assignments.push(Assignment { prepared, submission, cases, stops });
    }
    let results = engine.judge("judging", &assignments)?;
    engine.cancel().check()?;
    let (mut runs, mut unbuilt) = (Vec::new(), Vec::new());
    for (&example, result) in examples.iter().zip(&results) {
        match &result.unbuilt {
            Some(failure) => unbuilt.push((example, failure)),
            None => {
                runs.push((example, cases.iter().copied().zip(&result.cases).collect::<Vec<_>>()))
            }
        }
    }

    let has_all_cases = cases.len() == problem.cases.len() && problem.scope == spec.testdata;
    let mut rows = Vec::new();
    for (example, judged) in &runs {
        let (grade, remark) = assess(example, judged, has_all_cases, options);
        let verdict = settle::verdict_of_run(judged.iter().map(|(_, result)| result.verdict), true);
        let slowest = judged.iter().map(|(_, result)| result.usage.cpu).max().unwrap_or_default();
        rows.push(vec![
            grade.label(),
            paint(style_of(verdict), verdict),
            text::visible(&example.label),
            text::duration(slowest),
            text::visible(remark),
        ]);
        findings.grades.push(grade);
    }
    findings.text += &console::table(&rows, |column| column == 3);
    for (Example { label, overall, .. }, failure) in unbuilt {
        match failure {
            Unbuilt::NoToolchain(why) => findings.add(Grade::Skipped, &format!("{label}: {why}")),
            Unbuilt::CompileError(_) if overall.contains(&Verdict::Ce) => {
                findings.add(Grade::Ok, &format!("{label} does not compile, as it expects"))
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
    report_margins(prepared, &runs, findings);
    Ok(())
}
