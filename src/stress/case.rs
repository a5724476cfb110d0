//! Finds the first case that a submission fails, and shrinks that.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::lab::{Kind, Lab, Miss};
use super::oracle::{NO_ORACLE, accepted};
use super::reduce::Reducer;
use super::{Failure, Finding, Origin, Outcome, Reduction, Request, shapes};
use crate::execute::{Data, Runner, Trial};
use crate::model::{Bytes, CaseResult, Verdict};
use crate::problem::{Case, Problem, Task, TimeLimit};
use crate::run::{Assignment, Jury, Prepared};
use crate::shape::{self, LARGEST_INPUT};

/// `judge run` suggests shrinking only a larger input.
const WORTH_SHRINKING: u64 = 20;
/// Of the smallest cases, for `judge run` to see whether they have a shape.
const GLANCE: Bytes = Bytes::kib(16);

const NO_SHAPE: &str = "no shape explains the inputs, and no validator can tell a valid one: \
    state the shape with --shape FILE or in problem.toml, or give --validator SOURCE";

/// Whether `judge shrink` is likely to work on a source's failure. It builds and runs nothing.
pub(crate) fn can_shrink(
    problem: &Problem,
    source: Option<&std::path::PathBuf>,
    case: &Case,
    verdict: Verdict,
) -> bool {
    let spec = &problem.spec;
    let can_rule = || {
        spec.solver.is_some()
            || spec.reference.as_ref().is_some_and(|path| Some(path) != source)
            || !spec.needs_answers()
            || !accepted(problem, &Vec::from_iter(source)).is_empty()
    };
    let has_shape = || {
        let is_small = |case| shapes::size_of(case).is_some_and(|size| size <= GLANCE.0);
        !problem.cases.iter().any(is_small)
            || shapes::inputs(problem, &problem.cases, GLANCE)
                .is_ok_and(|(inputs, _)| shape::has_layout(&inputs))
    };
    (matches!(verdict, Verdict::Rte | Verdict::Mle | Verdict::Ole)
        || verdict == Verdict::Wa && can_rule())
        && !matches!(spec.task, Task::OutputOnly)
        && shapes::size_of(case)
            .is_some_and(|size| (WORTH_SHRINKING..=LARGEST_INPUT.0).contains(&size))
        && (spec.inputs.is_some()
            || spec.shape.is_some()
            || !spec.validators.is_empty()
            || has_shape())
}

struct Scan<'a> {
    failure: Option<(&'a Case, CaseResult)>,
    slowest: Duration,
    /// The cases that have no answer to compare with.
    unchecked: usize,
}

fn scan<'a>(request: &Request<'a>, prepared: &Prepared) -> Result<Scan<'a>> {
    let cases: Vec<_> = request.problem.cases.iter().collect();
    let stops = |_: &Case, result: &CaseResult| {
        result.verdict.blames_submission() || result.verdict == Verdict::Je
    };
    let assignment = Assignment {
        stops: Box::new(stops),
        ..Assignment::new(prepared, request.submission, &cases)
    };
    let mut run = request.engine.judge("judging", &[assignment])?.remove(0);
    request.engine.cancel().check()?;
    if let Some(failure) = run.unbuilt {
        bail!("{}", failure.reason());
    }
    let failure = run.stopped_at.map(|at| (cases[at], run.cases.swap_remove(at)));
    if let Some((case, CaseResult { verdict: Verdict::Je, message, .. })) = failure {
        bail!("{}: {}", case.name, message.unwrap_or_default());
    }
    Ok(Scan {
        failure,
        slowest: run.cases.iter().map(|result| result.usage.cpu).max().unwrap_or_default(),
        unchecked: run.cases.iter().filter(|result| result.verdict == Verdict::Unchecked).count(),
    })
}

/// The case's own failure, with the answer that it has.
fn as_failure(problem: &Problem, case: &Case, result: CaseResult) -> Result<Failure> {
    let answer = case.answer.as_deref().map(|path| -> Result<_> {
        let mut answer = Vec::new();
        Data::File(path).open(problem.spec.raw)?.read_to_end(&mut answer)?;
        Ok(answer)
    });
    let input = shapes::input_of(problem, case)?;
    Ok(Failure { input, answer: answer.transpose()?, result, answer_time: Duration::ZERO })
}

fn shrink(
    request: &Request,
    prepared: &Prepared,
    runner: Runner,
    case: &Case,
    mut first: Failure,
) -> Result<Finding> {
    let (engine, referee, spec) = (request.engine, &prepared.referee, &request.problem.spec);
    let mut lab = Lab::new(request, referee, Jury::without_generators(engine, referee)?, runner)?;
    lab.setup = spec.setup_of(case);
    if let Some(objection) = lab.jury.objection(&Trial::of(spec, case))? {
        bail!("{}", objection.message);
    }
    let is_validated = lab.is_validated();
    lab.is_reference_slow = spec.task.has_plain_answers() && !lab.check_reference(case)?;
    lab.find_oracle(request, prepared, std::slice::from_ref(case), !is_validated)?;
    ensure!(
        lab.can_rule() || !Kind::of(&first.result).needs_answers(),
        "{} gets WA on {}, but {NO_ORACLE}",
        request.submission.name(),
        case.name
    );
    if !lab.is_reference_slow {
        match lab.answer(&first.input) {
            Ok((_, time)) => first.answer_time = time,
            Err(Miss::Unanswered(error)) => return Err(error),
            Err(_) => {}
        }
    }
    let activity = engine.begin("shrinking", None);
    let shape = match spec.inputs {
        Some(_) => None,
        None => shapes::shape_with(request, &[&first.input])?,
    };
    ensure!(shape.is_some() || lab.jury.can_validate(), NO_SHAPE);
    let mut reducer = Reducer::new(lab, first, request.shrink_time);
    match spec.inputs {
        Some(_) => reducer.take_built_in_steps()?,
        None => reducer.take_structural_steps(shape.as_deref(), request.seed)?,
    }
    drop(activity);
    Ok(reducer.finish(shape.as_deref().filter(|_| !is_validated)))
}

pub(crate) fn shrink_case(request: &Request) -> Result<Outcome> {
    let (engine, problem) = (request.engine, request.problem);
    let mut prepared = engine.prepare_loosely(problem)?;
    let mut runner = match request.runner(&prepared)? {
        Ok(runner) => runner,
        Err(message) => return Ok(Outcome::CompileError(message)),
    };
    ensure!(
        !matches!(runner, Runner::Outputs(_)),
        "outputs that are handed in cannot be shrunk: give the program that makes them"
    );
    let mut found = scan(request, &prepared)?;
    // No derived limit is below its step.
    if let TimeLimit::Derived { step, .. } = problem.spec.time_limit
        && found
            .failure
            .as_ref()
            .map_or(found.slowest > step, |(_, result)| result.verdict == Verdict::Tle)
    {
        prepared = engine.prepare(problem)?;
        runner = request.runner(&prepared)?.ok().context("the submission no longer builds")?;
        found = scan(request, &prepared)?;
    }
    let Some((case, result)) = found.failure else {
        ensure!(
            found.unchecked == 0 || problem.spec.allow_missing,
            "it fails no case, but {} of them have no answer; `judge gen --reference SOURCE` writes those",
            found.unchecked
        );
        return Ok(Outcome::Passed((problem.cases.len() - found.unchecked) as u64, None));
    };
    ensure!(!case.is_static(), "{} looks at the source, and has no input to shrink", case.name);
    let failure = as_failure(problem, case, result)?;
    let finding = match failure.result.verdict {
        Verdict::Tle => Finding {
            first_size: failure.input.len(),
            failure,
            reduction: Reduction::DoesNotApply,
            inferred_shape: None,
            is_partly_validated: false,
            chosen_reference: None,
        },
        _ => shrink(request, &prepared, runner, case, failure)?,
    };
    Ok(Outcome::Failed(Origin::Case(case.name.clone()), finding.into()))
}
