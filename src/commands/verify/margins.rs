//! Checks that the time limit lies well between the fast examples and the slow ones.

use anyhow::Result;

use super::examples::Judged;
use super::{Findings, Grade};
use crate::engine::{Assignment, Engine, Prepared, Submission};
use crate::model::{Verdict, text};
use crate::sandbox::Job;

/// Each example that must time out is run again under the limit times `margin`, until it does.
fn check_upper_margin(
    engine: &Engine,
    prepared: &Prepared,
    runs: &[Judged],
    margin: f64,
    findings: &mut Findings,
) -> Result<()> {
    let bound = prepared.limits.time.mul_f64(margin);
    let mut doubtful = Vec::new();
    for (example, judged) in runs {
        let mut own: Vec<_> =
            judged.iter().filter(|(case, _)| example.bounds_from_above(&case.name)).collect();
        let has = |verdict| own.iter().any(|(_, result)| result.verdict == verdict);
        // One that never timed out, and had to, has its fault already.
        let is_excused = !has(Verdict::Tle)
            && example.expectations.iter().any(|rule| rule.required == [Verdict::Tle]);
        if own.is_empty() || is_excused || own.iter().any(|(_, result)| result.usage.cpu >= bound) {
            continue;
        }
        own.retain(|(_, result)| matches!(result.verdict, Verdict::Tle | Verdict::Skipped));
        doubtful.push((
            example,
            Submission::of_example(example),
            own.iter().map(|(case, _)| *case).collect::<Vec<_>>(),
        ));
    }
    let assignments: Vec<_> = (doubtful.iter())
        .map(|(_, submission, cases)| Assignment::new(prepared, submission, cases).timed(bound))
        .collect();
    let results = engine.judge_assignments("timing the slow submissions", &assignments)?;
    engine.cancel().check()?;
    let grade =
        if prepared.referee.spec.policy.enforces_margin { Grade::Fault } else { Grade::Warning };
    for ((example, ..), _) in
        doubtful.iter().zip(results).filter(|(_, result)| result.stopped_at.is_none())
    {
        let bound = text::duration(bound);
        findings.add(grade, &format!("{} is too close to the limit: it must take more than {bound} ({margin} × the limit) on some case", example.label));
    }
    Ok(())
}

pub(super) fn check_margins(
    engine: &Engine,
    prepared: &Prepared,
    runs: &[Judged],
    findings: &mut Findings,
) -> Result<()> {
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
    if let Some(margin) = prepared.referee.spec.timeout_margin {
        return check_upper_margin(engine, prepared, runs, margin, findings);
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
    Ok(())
}
