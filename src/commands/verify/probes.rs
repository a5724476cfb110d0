//! Tries a package's validators on the data that is there to test them.

use anyhow::{Result, bail, ensure};

use super::{Code, Finding, Grade};
use crate::build::program::Program;
use crate::engine::{Engine, Prepared, Subject};
use crate::execute::{Data, Referee, Trial};
use crate::model::{Verdict, text};
use crate::problem::Probe;

/// Returns whether it could be tried.
fn try_probe(referee: &Referee, validators: &[Program], probe: &Probe) -> Result<bool> {
    let (Probe::InvalidInput(case) | Probe::InvalidOutput(case, _) | Probe::ValidOutput(case, _)) =
        probe;
    let (spec, trial) = (referee.spec, Trial::of(referee.spec, case));
    let mut refusal = None;
    for validator in validators {
        match referee.objection(validator, &trial, true)? {
            Some(objection) if !objection.is_refusal => bail!("{}", objection.message),
            objection => refusal = refusal.or(objection),
        }
    }
    let (output, expected) = match probe {
        // A validator that could not be built may be the one that refuses it.
        Probe::InvalidInput(_) if refusal.is_none() && validators.len() < spec.validators.len() => {
            return Ok(false);
        }
        Probe::InvalidInput(_) => {
            ensure!(
                refusal.is_some(),
                "{} is meant to be invalid, but no validator refuses it",
                case.input.display()
            );
            return Ok(true);
        }
        Probe::InvalidOutput(_, output) => (output, Verdict::Wa),
        Probe::ValidOutput(_, output) => (output, Verdict::Ac),
    };
    if let Some(objection) = refusal {
        bail!("{}", objection.message);
    }
    if !spec.task.has_plain_answers() {
        return Ok(false);
    }
    let result = referee.judge_output(&trial, &mut Data::File(output).open(true)?)?;
    let message = result.message.map(|message| format!(": {message}")).unwrap_or_default();
    ensure!(
        result.verdict == expected,
        "{} is meant to get {expected}, but gets {}{message}",
        output.display(),
        result.verdict
    );
    Ok(true)
}

fn subject_of(probe: &Probe) -> Subject<'_> {
    let (case, file, terms) = match probe {
        Probe::InvalidInput(case) => (case, None, "invalid"),
        Probe::InvalidOutput(case, output) => (case, Some(output.as_path()), "invalid"),
        Probe::ValidOutput(case, output) => (case, Some(output.as_path()), "valid"),
    };
    Subject { case, file, terms: terms.into() }
}

pub(super) fn check_probes(
    engine: &Engine,
    prepared: &Prepared,
    validators: &[Program],
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let referee = &prepared.referee;
    let programs: Vec<_> = validators.iter().collect();
    // One that could not be tried has not passed, and has no fault either.
    let tried = engine.check_each(
        "testing the validators",
        (prepared, &programs),
        &referee.spec.probes,
        subject_of,
        |probe| match try_probe(referee, validators, probe) {
            Ok(true) => Ok(()),
            other => Err(other.err()),
        },
    )?;
    let passed = tried.iter().filter(|tried| tried.is_ok()).count();
    let untried = tried.iter().filter(|tried| matches!(tried, Err(None))).count();
    for (count, grade, outcome) in
        [(passed, Grade::Ok, "as expected"), (untried, Grade::Skipped, "cannot be tried here")]
    {
        if count > 0 {
            let message = format!("{} of the validators: {outcome}", text::count(count, "test"));
            findings.push(grade.of(Code::ValidatorTests, message));
        }
    }
    for error in tried.into_iter().filter_map(|tried| tried.err()?) {
        findings.push(Grade::Fault.of(Code::ValidatorTests, format!("{error:#}")));
    }
    Ok(())
}
