//! Reads a problem's inputs for the inference of their shape.

use anyhow::{Result, ensure};

use super::Request;
use crate::files;
use crate::model::Bytes;
use crate::problem::{Case, Problem};
use crate::shape::LARGEST_INPUT;

/// Of the cases, the smallest first, before shrinking or generating. More would only delay it.
const QUICK_READING: Bytes = Bytes::mib(6);
/// So many of the largest are read besides, each up to this size.
const LARGEST_CASES: usize = 3;
const LARGE_READING: Bytes = Bytes::mib(16);

pub(super) fn size_of(case: &Case) -> Option<u64> {
    let is_readable = case.fault.is_none() && !case.is_static();
    case.input.metadata().ok().filter(|meta| is_readable && meta.is_file()).map(|meta| meta.len())
}

fn by_size(cases: &[Case]) -> Vec<(u64, &Case)> {
    let mut sized: Vec<_> = cases.iter().filter_map(|case| Some((size_of(case)?, case))).collect();
    sized.sort_by_key(|(size, _)| *size);
    sized
}

pub(super) fn smallest_cases(problem: &Problem) -> Vec<Case> {
    by_size(&problem.all_cases()).into_iter().map(|(_, case)| case.clone()).collect()
}

pub(super) fn input_of(problem: &Problem, case: &Case) -> Result<Vec<u8>> {
    let bytes = files::read(&case.input, LARGEST_INPUT)?;
    Ok(if problem.spec.raw { bytes } else { files::clean_bytes(bytes) })
}

/// The smallest inputs that fit in `room`, and the names of the other cases.
pub(super) fn inputs(
    problem: &Problem,
    cases: &[Case],
    room: Bytes,
) -> Result<(Vec<Vec<u8>>, Vec<String>)> {
    let mut total = 0;
    let (mut inputs, mut unread) = (Vec::new(), Vec::new());
    for (size, case) in by_size(cases) {
        total += size;
        if size <= LARGEST_INPUT.0 && (total <= room.0 || inputs.is_empty()) {
            inputs.push(input_of(problem, case)?);
        } else {
            unread.push(case.name.clone());
        }
    }
    Ok((inputs, unread))
}

/// The smaller cases, and with `wants_largest` the largest too, which show the limits.
pub(super) fn quick_inputs(request: &Request, wants_largest: bool) -> Result<Vec<Vec<u8>>> {
    let (problem, cases) = (request.problem, request.smallest_cases());
    let (mut inputs, _) = inputs(problem, cases, QUICK_READING)?;
    let unread = cases[inputs.len().min(cases.len())..].iter().rev().filter(|_| wants_largest);
    for case in unread.filter(|case| size_of(case) <= Some(LARGE_READING.0)).take(LARGEST_CASES) {
        inputs.push(input_of(problem, case)?);
    }
    Ok(inputs)
}

/// A search may state narrower bounds than the cases have, but no other layout.
pub(super) fn check_stated(request: &Request) -> Result<()> {
    let (engine, problem) = (request.engine, request.problem);
    let Some(shape) = &problem.spec.shape else { return Ok(()) };
    for case in request.smallest_cases().iter().take(2) {
        let input = input_of(problem, case)?;
        if let Err(misfit) = shape.read(&input) {
            let message = format!("{} does not fit the shape: {misfit}", case.input.display());
            ensure!(shape.lays_out(&input), message);
            engine.warn(&message);
        }
    }
    Ok(())
}
