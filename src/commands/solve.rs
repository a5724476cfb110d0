//! Answers one input with a built-in solver.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::input::Input;
use crate::files;
use crate::problem::{self, Selection};
use crate::solvers::{self, Solver};

/// By its own name, or by the path of a problem that has it.
fn find_solver(name: &Path) -> Result<&'static dyn Solver> {
    let by_name = solvers::find(&name.to_string_lossy());
    if by_name.is_ok() || !name.exists() {
        return by_name;
    }
    let selection = Selection { allows_no_cases: true, ..Selection::default() };
    if let [only] = &problem::load(&[name.to_owned()], &selection, &Default::default())?[..]
        && let Some(solver) = only.spec.solver
    {
        return Ok(solver);
    }
    bail!("{} is not a problem with a built-in solver", name.display())
}

/// The answer, and with `explains` a drawing of the move after it.
pub(crate) fn solve(problem: &Path, input: Input, explains: bool) -> Result<String> {
    let (solver, name) = (find_solver(problem)?, input.name());
    let most = solver.largest_file();
    let read = files::read_at_most(input.open()?, most);
    let bytes = read.with_context(|| format!("cannot read {name}"))?.with_context(|| {
        format!("{name}: larger than the {most} that a {} input may be", solver.name())
    })?;
    let bytes = files::clean_bytes(bytes);
    let mut answer = solver.answer(&bytes).context(name)?;
    if explains {
        answer += &format!("\n{}", solver.explain(&bytes, None)?);
    }
    Ok(answer)
}
