//! Gets a problem's validators ready for inputs that it has never seen.

use anyhow::Result;

use super::Request;
use crate::build::program::Program;
use crate::execute::{Referee, Trial};
use crate::model::text;
use crate::source::{Role, Source};

/// Why a validator cannot be at work here: it refuses even the smallest cases.
fn incapacity(request: &Request, referee: &Referee, validator: &Program) -> Result<Option<String>> {
    let mut first = None;
    for case in request.smallest_cases().iter().take(2) {
        match referee.objection(validator, &Trial::of(referee.spec, case), false)? {
            Some(objection) => first = first.or(Some(objection.message)),
            None => return Ok(None),
        }
    }
    Ok(first)
}

/// Those that work. A package is judged without its validators, so they may well need what this
/// machine lacks, such as Python 2.
pub(super) fn usable(request: &Request, referee: &Referee) -> Result<Vec<Program>> {
    let (engine, spec) = (request.engine, referee.spec);
    if !spec.policy.trusts_inputs {
        return engine.gatekeepers(spec);
    }
    let sources: Vec<_> =
        spec.validators.iter().map(|path| Source::new(path, &spec.build, Role::Helper)).collect();
    let mut usable = Vec::new();
    for (built, path) in engine.build(&sources)?.into_iter().zip(&spec.validators) {
        let fault = match &built {
            Ok(validator) => incapacity(request, referee, validator)?,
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
    Ok(usable)
}
