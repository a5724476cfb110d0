//! Derives a package's time limit from the submissions that must not exceed it.

use std::time::Duration;

use anyhow::Result;

use super::{Assignment, Prepared, Session, judge_all};
use crate::execute::{Contestant, Entrant};
use crate::model::{Limits, Verdict, text};
use crate::problem::{self, Case};

/// While they are being timed.
const GENEROUS: Duration = Duration::from_secs(60);
/// DOMjudge's default, which no correct program is likely to exceed.
const UNMEASURED: Duration = Duration::from_secs(10);

/// The limit, and the reason for it.
pub(crate) fn derive(
    session: &Session,
    prepared: &Prepared,
    multiplier: f64,
    step: Duration,
) -> Result<(Duration, String)> {
    let problem = prepared.referee.problem;
    let all_cases = problem.all_cases.as_ref().unwrap_or(&problem.cases);
    let examples = problem::examples(problem)?;
    let bounding: Vec<(_, Vec<&Case>)> = (examples.iter())
        .map(|example| {
            (
                example,
                all_cases
                    .iter()
                    .filter(|case| example.bounds_from_below(&case.name))
                    .collect::<Vec<_>>(),
            )
        })
        .filter(|(_, cases)| !cases.is_empty())
        .collect();
    let sources: Vec<_> =
        bounding.iter().map(|(example, _)| crate::run::source_of(example, problem)).collect();
    let limits = Limits { time: GENEROUS, ..prepared.limits };
    let entered: Vec<_> = (session.build(&sources)?.into_iter().zip(&bounding))
        .filter_map(|(built, bounding)| {
            Some((
                Contestant::Program(Box::new(Entrant::new(built.ok()?, problem, limits))),
                bounding,
            ))
        })
        .collect();
    let assignments: Vec<_> = (entered.iter())
        .map(|(contestant, (_, cases))| Assignment {
            prepared,
            contestant,
            cases,
            stops: Box::new(|_, result| result.verdict == Verdict::Tle),
        })
        .collect();
    let runs = judge_all(&assignments);
    crate::CANCEL.check()?;
    // A program that timed out even now is broken, and measures nothing.
    let measured = runs.iter().zip(&entered).filter(|(run, _)| run.stopped_at.is_none());
    let times = measured.flat_map(|(run, (_, (example, _)))| {
        let counts =
            move |verdict| verdict == Verdict::Ac || !example.must_pass() && verdict != Verdict::Je;
        run.cases
            .iter()
            .filter(move |case| counts(case.verdict))
            .map(move |case| (case.usage.cpu, &example.label))
    });
    let Some((slowest, label)) = times.max() else {
        return Ok((
            UNMEASURED,
            "a default: none is stated, and no accepted submission could be timed".into(),
        ));
    };
    let steps = (slowest.as_secs_f64() * multiplier / step.as_secs_f64()).ceil().max(1.0);
    Ok((
        step.mul_f64(steps),
        format!("derived: {multiplier} × the {} of {label}, rounded up", text::duration(slowest)),
    ))
}
