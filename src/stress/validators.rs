//! Gets a problem's validators ready for inputs that it has never seen.

use anyhow::{Result, bail};

use super::shapes::smallest_cases;
use crate::execute::{Referee, Trial};
use crate::model::text;
use crate::problem::Problem;
use crate::program::{Program, Role, Source};
use crate::run::Engine;

/// Why a validator cannot be at work here: it refuses even the smallest cases.
fn incapacity(referee: &Referee, problem: &Problem, validator: &Program) -> Result<Option<String>> {
    let mut first = None;
    for case in smallest_cases(problem).iter().take(2) {
        match referee.objection(validator, &Trial::of(referee.spec, case), false)? {
            Some(objection) => first = first.or(Some(objection.message)),
            None => return Ok(None),
        }
    }
    Ok(first)
}

/// Those that work, and whether they are all. A package is judged without its validators, so they
/// may well need what this machine lacks, such as Python 2.
pub(super) fn usable(
    engine: &Engine,
    referee: &Referee,
    problem: &Problem,
) -> Result<(Vec<Program>, bool)> {
    let spec = referee.spec;
    let sources: Vec<_> =
        spec.validators.iter().map(|path| Source::new(path, &spec.build, Role::Helper)).collect();
    let mut usable = Vec::new();
    for (built, path) in engine.build(&sources)?.into_iter().zip(&spec.validators) {
        let fault = match &built {
            Ok(_) if !spec.policy.trusts_inputs => None,
            Err(failure) if !spec.policy.trusts_inputs => {
                bail!("cannot build the validator {}:\n{}", path.display(), failure.reason())
            }
            Ok(validator) => incapacity(referee, problem, validator)?,
            Err(failure) => Some(text::message(failure.reason().as_bytes())),
        };
        engine.cancel().check()?;
        match fault {
            Some(fault) => engine.warn(&format!(
                "the validator {} is not used: {}",
                path.display(),
                text::clipped(fault, 300)
            )),
            None => usable.extend(built),
        }
    }
    let are_all = usable.len() == sources.len();
    Ok((usable, are_all))
}
