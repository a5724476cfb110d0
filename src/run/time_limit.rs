//! Derives a package's time limit from the submissions that must not exceed it.

use std::time::Duration;

use anyhow::Result;

use super::{Assignment, Engine, Prepared, Submission};
use crate::model::{Verdict, text};

/// While they are being timed.
const GENEROUS: Duration = Duration::from_secs(60);
/// DOMjudge's default, which no correct program is likely to exceed.
const UNMEASURED: Duration = Duration::from_secs(10);

impl Engine {
    /// Every case counts, also those that are not selected.
    pub(super) fn derive_time_limit(
        &self,
        prepared: &mut Prepared,
        multiplier: f64,
        step: Duration,
    ) -> Result<()> {
        let problem = prepared.problem;
        let all_cases = problem.spec.listed.as_ref().unwrap_or(&problem.cases);
        let mut bounding = Vec::new();
        for example in problem.spec.examples()? {
            let cases: Vec<_> =
                all_cases.iter().filter(|case| example.bounds_from_below(&case.name)).collect();
            if !cases.is_empty() {
                bounding.push((example, Submission::of_example(example), cases));
            }
        }
        let assignments: Vec<_> = (bounding.iter())
            .map(|(_, submission, cases)| {
                Assignment::new(prepared, submission, cases).timed(GENEROUS)
            })
            .collect();
        let activity =
            format!("deriving the time limit of {} (--time-limit saves this)", problem.name);
        let runs = self.judge(&activity, &assignments)?;
        drop(assignments);
        self.cancel().check()?;

        let mut slowest = None;
        // A program that timed out even now is broken, and measures nothing.
        for (run, (example, ..)) in
            runs.iter().zip(&bounding).filter(|(run, _)| run.stopped_at.is_none())
        {
            for case in &run.cases {
                if case.verdict == Verdict::Ac
                    || case.verdict.blames_submission() && !example.must_pass()
                {
                    slowest = slowest.max(Some((case.usage.cpu, &example.label)));
                }
            }
        }
        let (limit, origin) = match slowest {
            None => (
                UNMEASURED,
                "a default: none is stated, and no accepted submission could be timed".into(),
            ),
            Some((time, label)) => {
                let steps = (time.as_secs_f64() * multiplier / step.as_secs_f64()).ceil().max(1.0);
                let time = text::duration(time);
                (
                    step.mul_f64(steps),
                    format!("derived: {multiplier} × the {time} of {label}, rounded up"),
                )
            }
        };
        (prepared.limits.time, prepared.time_origin) = (limit, Some(origin));
        Ok(())
    }
}
