//! Searches generated inputs for one that a submission fails.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::driver::{self, Drawn, Predicate, Source, Sweep, Unusable};
use super::generator::Generator;
use super::lab::{Lab, PATIENCE};
use super::oracle::NO_ORACLE;
use super::reduce::{FoundIn, reduce};
use super::{Failure, Outcome, Request, shapes};
use crate::engine::{Jury, Prepared};
use crate::model::{Verdict, text};
use crate::problem::TimeLimit;
use crate::shape::Shape;

/// One part in so many of a search goes to inputs that break the shape's doubtful facts.
const DOUBTFUL_PART: u32 = 5;
const MOST_DOUBTFUL_INPUTS: u64 = 400;

const NO_INPUTS: &str = "nothing makes inputs: give --generator SOURCE or --shape FILE, or set one of them in problem.toml";

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub inputs: u64,
    pub time: Duration,
}

fn find(lab: &Lab, source: &impl Source, bounds: Bounds) -> Sweep<Failure> {
    let _activity = lab.engine.begin("trying inputs", None);
    let deadline = Instant::now() + bounds.time;
    driver::find(lab.engine, source, 0..bounds.inputs, deadline, |input| lab.test(input))
}

fn by_generator(request: &Request, lab: Lab, bounds: Bounds) -> Result<Outcome> {
    let generator = &Generator::new(Jury::new(lab.engine, lab.referee)?, request.seed);
    generator.check_use_of_seed(lab.engine);
    let Sweep { end, tried, .. } = find(&lab, generator, bounds);
    let Some(first) = end.transpose()? else {
        generator.check_variety(lab.engine, tried);
        return Ok(Outcome::Passed { tried, inferred_shape: None });
    };
    reduce(request, lab, first, FoundIn::Generator { generator, tried, most: bounds.inputs })
}

/// Most inputs of a wrong shape break the reference, and the few that pass prove little.
fn account_for_unusable(search: &Sweep<Failure>, lab: &Lab, shape: &Shape) -> Result<()> {
    let Sweep { tried, unusable, .. } = *search;
    let Some(Unusable { start, cause, .. }) = &search.first_unusable else { return Ok(()) };
    lab.engine.cancel().check()?;
    let summary = format!(
        "{unusable} of {} could not be used. The first: {}{}",
        text::count(tried as usize, "input"),
        format!("{cause:#}").lines().next().unwrap_or_default(),
        start.as_ref().map(|start| format!("\n{start}")).unwrap_or_default()
    );
    let most = if lab.jury.validators.is_empty() { tried * 3 / 4 } else { tried - 1 };
    ensure!(
        unusable <= most,
        "{summary}\nTheir shape is probably wrong; --shape FILE corrects it:\n{}",
        shape.to_string().trim_end()
    );
    lab.engine.warn(&summary);
    Ok(())
}

fn by_shape(request: &Request, mut lab: Lab, shape: &Shape, bounds: Bounds) -> Result<Outcome> {
    let is_stated = request.problem.spec.shape.is_some();
    // A brute force would spend the whole search on the first large input.
    lab.limit_reference(PATIENCE / 2);
    let doubts = if is_stated { Vec::new() } else { shape.doubts() };
    let draw = |shapes: &[&Shape], bounds| {
        find(&lab, &Drawn { shapes, seed: request.seed, per_size: 2 }, bounds)
    };
    // A validator settles the doubts, so they are searched like the shape itself.
    let (mut shapes, mut spare) = (vec![shape], Duration::ZERO);
    if lab.is_validated() {
        shapes.extend(doubts.iter().flat_map(|doubt| [shape, doubt]));
    } else if !doubts.is_empty() {
        spare = bounds.time / DOUBTFUL_PART;
    }
    let mut search = draw(&shapes, Bounds { time: bounds.time - spare, ..bounds });
    let mut first = search.end.take().transpose()?;
    if first.is_none() {
        account_for_unusable(&search, &lab, shape)?;
    }
    let is_doubtful = first.is_none() && !spare.is_zero();
    if is_doubtful {
        let inputs = MOST_DOUBTFUL_INPUTS.min(bounds.inputs.div_ceil(DOUBTFUL_PART.into()));
        first = draw(&Vec::from_iter(&doubts), Bounds { inputs, time: spare }).end.transpose()?;
    }
    let (tried, passed) = (search.tried, search.tried.saturating_sub(search.unusable));
    let Some(first) = first else {
        let inferred_shape = (!is_stated).then(|| shape.clone());
        return Ok(Outcome::Passed { tried: passed, inferred_shape });
    };
    let fits = |own: &&Shape| own.read(&first.input).is_ok();
    let own = [shape].into_iter().chain(&doubts).find(fits).unwrap_or(shape);
    let mut outcome = reduce(request, lab, first, FoundIn::Shape { shape: own, tried })?;
    if is_doubtful && let Outcome::Failed(mut finding) = outcome {
        finding.inferred_shape = Some(shape.clone());
        outcome = match shape.read(&finding.failure.input) {
            Ok(_) => Outcome::Failed(finding),
            Err(misfit) => {
                Outcome::Doubtful { passed, finding, broken_fact: misfit.cause().into() }
            }
        };
    }
    Ok(outcome)
}

fn search(request: &Request, prepared: &Prepared, bounds: Bounds) -> Result<Outcome> {
    let (engine, spec) = (request.engine, &request.problem.spec);
    let runner = match request.runner(prepared)? {
        Ok(runner) => runner,
        Err(message) => return Ok(Outcome::CompileError(message)),
    };
    let mut lab = Lab::new(request, &prepared.referee, runner)?;
    let has_generator = spec.generator.is_some() || spec.solver.is_some() && spec.shape.is_none();
    let mut shape = None;
    if !has_generator {
        shape = shapes::shape_with(request, &[], &|| engine.cancel().is_requested())?;
        let why = match request.problem.cases.is_empty() {
            true => "there are no cases to take a shape from",
            false => "no shape explains the cases",
        };
        ensure!(shape.is_some(), "{why}, so {NO_INPUTS}");
    }
    shapes::check_stated(request)?;
    lab.find_oracle(request, prepared, &[], !lab.is_validated() && spec.generator.is_none())?;
    ensure!(lab.can_rule(), NO_ORACLE);
    let outcome = match shape {
        Some(shape) => by_shape(request, lab, &shape, bounds)?,
        None => by_generator(request, lab, bounds)?,
    };
    ensure!(
        !matches!(outcome, Outcome::Passed { tried: 0, .. }),
        "no input was tried within --max-time"
    );
    Ok(outcome)
}

pub(crate) fn stress(request: &Request, bounds: Bounds) -> Result<Outcome> {
    let (engine, spec) = (request.engine, &request.problem.spec);
    // A shape's inputs are small, so only a timeout needs the true limit.
    if spec.generator.is_none() && matches!(spec.time_limit, TimeLimit::Derived { .. }) {
        let outcome = search(request, &engine.prepare_loosely(request.problem)?, bounds)?;
        if outcome.finding().is_none_or(|finding| finding.failure.result.verdict != Verdict::Tle) {
            return Ok(outcome);
        }
    }
    search(request, &engine.prepare(request.problem)?, bounds)
}
