//! Searches generated inputs for one that a submission fails.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::lab::{Lab, Miss};
use super::oracle::{NO_ORACLE, PATIENCE};
use super::reduce::{READABLE, Reducer};
use super::{Failure, Finding, Origin, Outcome, Request, shapes};
use crate::model::{Verdict, text};
use crate::problem::TimeLimit;
use crate::run::{Jury, Prepared};
use crate::shape::{SMALL_SIZE, Shape};
use crate::solvers::{FULL_SIZE, Random};

/// So many of a generator's inputs show their shape.
const SHOWING_SHAPE: u64 = 12;
/// If its finding stays large, this many further ones are tried in the hope of a smaller failure.
const SECOND_LOOK: u64 = 300;
/// After so many inputs, a generator should have made a tenth as many different ones.
const VARIED_WITHIN: usize = 1000;
/// The part of a search, and the most inputs, that go to inputs beyond the shape's doubtful facts.
const DOUBTS: (u32, u64) = (5, 400);

const NO_INPUTS: &str = "nothing makes inputs: give --generator SOURCE or --shape FILE, or set one of them in problem.toml";

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub inputs: u64,
    pub time: Duration,
}

/// The largest size grows with the index. Most inputs stay small, where mistakes show soonest.
pub(super) fn size_of_input(seed: u64, index: u64, largest: u32) -> u32 {
    let mut random = Random::new(!seed, index);
    let ceiling = (1 + index / 4).min(largest.into()) as usize;
    let size = match random.below(16) {
        0 => ceiling,
        1..4 => 1 + random.below(ceiling),
        _ => ceiling.min(2 + random.below(4) + random.below(2) * random.below(8)),
    };
    size as u32
}

/// Inputs from a generator program, or a built-in one. Nothing should go wrong with any of them.
struct Generated<'a> {
    request: &'a Request<'a>,
    is_program: bool,
}

impl Generated<'_> {
    fn input(&self, lab: &Lab, index: u64) -> Result<Vec<u8>> {
        let seed = self.request.seed;
        lab.jury
            .input(seed, index, size_of_input(seed, index, FULL_SIZE), &[])
            .with_context(|| self.place(index))
    }

    fn place(&self, index: u64) -> String {
        match self.is_program {
            true => {
                format!("on the input of generator seed {}", self.request.seed.wrapping_add(index))
            }
            false => format!("on input {} of seed {}", index + 1, self.request.seed),
        }
    }

    fn check_use_of_seed(&self, lab: &Lab) {
        let inputs = lab
            .engine
            .map("trying the generator", &[0, 0, 1, 2, 3], |&index| self.input(lab, index).ok());
        let Some(inputs) =
            inputs.ok().and_then(|inputs| inputs.into_iter().collect::<Option<Vec<_>>>())
        else {
            return;
        };
        if inputs[0] != inputs[1] {
            lab.engine.warn("the generator ignores its seed, which is its first argument: one seed gave two inputs, so this search cannot be repeated");
        } else if inputs.iter().all(|input| *input == inputs[0]) {
            lab.engine.warn("the generator seems to ignore its seed, which is its first argument: four seeds gave the same input");
        }
    }

    fn search(&self, lab: &Lab, bounds: Bounds) -> Result<(u64, Option<Failure>)> {
        let seen = Mutex::new(HashSet::new());
        let search =
            lab.engine.first_hit(bounds.inputs, Instant::now() + bounds.time, |index| {
                let input = self.input(lab, index)?;
                if index < VARIED_WITHIN as u64 {
                    seen.lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .insert(blake3::hash(&input));
                }
                match lab.attempt(input, None) {
                    Ok(failure) => Ok(Some(failure)),
                    Err(Miss::Passed) => Ok(None),
                    Err(Miss::Invalid(error) | Miss::Unanswered(error) | Miss::Trouble(error)) => {
                        Err(error.context(self.place(index)))
                    }
                }
            })?;
        let (different, tried) =
            (seen.into_inner().unwrap_or_default().len(), VARIED_WITHIN.min(search.tried as usize));
        if self.is_program && search.hit.is_none() && different > 1 && different * 4 <= tried {
            lab.engine.warn(&format!(
                "the generator repeats itself: {tried} seeds gave only {different} different inputs"
            ));
        }
        Ok((search.tried, search.hit))
    }

    /// Keeps each input of `indices` that is smaller and fails too. `note` sees them all.
    fn look_at(
        &self,
        reducer: &mut Reducer,
        mut indices: Range<u64>,
        note: impl Fn(&[u8]) + Sync,
    ) -> Result<()> {
        loop {
            let attempt = |reducer: &Reducer, offset: usize| {
                let input = self.input(&reducer.lab, indices.start + offset as u64);
                let input = input.inspect_err(|error| reducer.note_trouble(error)).ok()?;
                note(&input);
                (input.len() < reducer.best.input.len()).then(|| reducer.try_input(input, true))?
            };
            let count = indices.end.saturating_sub(indices.start) as usize;
            let Some(offset) = reducer.take_first(count, attempt)? else { return Ok(()) };
            indices.start += offset as u64 + 1;
        }
    }

    fn reduce(&self, lab: Lab, first: Failure, tried: u64, bounds: Bounds) -> Result<Finding> {
        let (request, is_timeout) = (self.request, first.result.verdict == Verdict::Tle);
        let mut reducer = Reducer::new(lab, first, request.shrink_time);
        if request
            .problem
            .spec
            .inputs
            .as_ref()
            .is_some_and(|inputs| inputs.parse(&reducer.best.input).is_ok())
        {
            return reducer.take_built_in_steps().map(|()| reducer.finish(None));
        }
        let samples = Mutex::new(vec![reducer.best.input.clone()]);
        let next = |count: u64| tried..(tried + count).min(bounds.inputs);
        let shown = next(SHOWING_SHAPE);
        self.look_at(&mut reducer, shown.end.saturating_sub(SHOWING_SHAPE)..shown.end, |input| {
            samples.lock().unwrap_or_else(PoisonError::into_inner).push(input.to_vec())
        })?;
        let samples = samples.into_inner().unwrap_or_default();
        let samples: Vec<_> = samples.iter().map(Vec::as_slice).collect();
        let shape = if is_timeout || reducer.is_over() {
            None
        } else {
            shapes::shape_with(request, &samples)?
        };
        let generated = reducer.best.input.clone();
        if !is_timeout {
            reducer.take_structural_steps(shape.as_deref(), request.seed)?;
        }
        let is_guess = !reducer.lab.is_validated() && reducer.best.input != generated;
        if shape.is_none() || reducer.best.input.len() > READABLE {
            self.look_at(&mut reducer, shown.end..next(SECOND_LOOK).end, |_| {})?;
        }
        Ok(reducer.finish(shape.as_deref().filter(|_| is_guess)))
    }
}

/// An input from a shape that showed nothing.
struct Unused {
    index: u64,
    start: Option<String>,
    why: String,
}

/// Most inputs of a wrong shape break the reference, and the few that pass prove little.
fn account_for(unused: &[Unused], tried: u64, lab: &Lab, shape: &Shape) -> Result<()> {
    let Some(Unused { start, why, .. }) = unused.first() else { return Ok(()) };
    let summary = format!(
        "{} of {} could not be used. The first: {}{}",
        unused.len(),
        text::count(tried as usize, "input"),
        why.lines().next().unwrap_or_default(),
        start.as_ref().map(|start| format!("\n{start}")).unwrap_or_default()
    );
    let most = if lab.jury.validators.is_empty() { tried * 3 / 4 } else { tried - 1 };
    ensure!(
        unused.len() as u64 <= most,
        "{summary}\nTheir shape is probably wrong; --shape FILE corrects it:\n{}",
        shape.to_string().trim_end()
    );
    lab.engine.warn(&summary);
    Ok(())
}

/// Inputs from `shapes` in turn. A shape may allow more than the problem does, so an input that
/// others object to is only counted: its reason is returned.
fn search_shapes(
    request: &Request,
    lab: &Lab,
    shapes: &[&Shape],
    bounds: Bounds,
) -> Result<(u64, Option<Failure>, Vec<Unused>)> {
    let (seed, unused) = (request.seed, Mutex::new(Vec::new()));
    let search = lab.engine.first_hit(bounds.inputs, Instant::now() + bounds.time, |index| {
        let size = size_of_input(seed, index / 2, SMALL_SIZE);
        let input =
            shapes[index as usize % shapes.len()].generate(&mut Random::new(seed, index), size);
        let start = input.as_ref().ok().and_then(|input| text::head(input, 8));
        let error = match input.map_err(Miss::Invalid).and_then(|input| lab.attempt(input, None)) {
            Ok(failure) => return Ok(Some(failure)),
            Err(Miss::Passed) => return Ok(None),
            Err(Miss::Invalid(error) | Miss::Unanswered(error) | Miss::Trouble(error)) => error,
        };
        unused.lock().unwrap_or_else(PoisonError::into_inner).push(Unused {
            index,
            start,
            why: format!("{error:#}"),
        });
        Ok(None)
    })?;
    let mut unused = unused.into_inner().unwrap_or_default();
    unused.sort_by_key(|unused| unused.index);
    Ok((search.tried, search.hit, unused))
}

fn by_shape(request: &Request, mut lab: Lab, shape: &Shape, bounds: Bounds) -> Result<Outcome> {
    let (engine, is_stated) = (request.engine, request.problem.spec.shape.is_some());
    let is_validated = lab.is_validated();
    // A brute force would spend the whole search on the first large input.
    lab.limit_reference(PATIENCE / 2);
    let doubts = if is_stated { Vec::new() } else { shape.doubts() };
    // A validator settles the doubts, so they are searched like the shape itself.
    let settled = doubts.iter().filter(|_| is_validated).flat_map(|doubt| [shape, doubt]);
    let shapes: Vec<_> = [shape].into_iter().chain(settled).collect();
    let spare =
        if is_validated || doubts.is_empty() { Duration::ZERO } else { bounds.time / DOUBTS.0 };
    let activity = engine.begin("trying inputs", None);
    let (tried, mut hit, unused) =
        search_shapes(request, &lab, &shapes, Bounds { time: bounds.time - spare, ..bounds })?;
    let passed = tried.saturating_sub(unused.len() as u64);
    if hit.is_none() && !engine.cancel().is_requested() {
        account_for(&unused, tried, &lab, shape)?;
    }
    let is_doubtful = hit.is_none() && !spare.is_zero();
    if is_doubtful {
        let bounds =
            Bounds { inputs: DOUBTS.1.min(bounds.inputs.div_ceil(DOUBTS.0.into())), time: spare };
        hit = search_shapes(request, &lab, &Vec::from_iter(&doubts), bounds)?.1;
    }
    drop(activity);
    let Some(first) = hit else {
        return Ok(Outcome::Passed(passed, (!is_stated).then(|| shape.to_string())));
    };
    let _activity = engine.begin("shrinking", None);
    let own = [shape].into_iter().chain(&doubts).find(|own| own.read(&first.input).is_ok());
    let mut reducer = Reducer::new(lab, first, request.shrink_time);
    if reducer.best.result.verdict != Verdict::Tle {
        reducer.take_structural_steps(own, request.seed)?;
    }
    let finding = Box::new(reducer.finish(Some(shape).filter(|_| !is_validated)));
    Ok(match shape.read(&finding.failure.input) {
        Err(misfit) if is_doubtful => {
            Outcome::Doubtful { passed, finding, broken_fact: misfit.cause().into() }
        }
        _ => Outcome::Failed(Origin::Inputs(tried), finding),
    })
}

fn search(request: &Request, prepared: &Prepared, bounds: Bounds) -> Result<Outcome> {
    let (engine, referee, spec) = (request.engine, &prepared.referee, &request.problem.spec);
    let runner = match request.runner(prepared)? {
        Ok(runner) => runner,
        Err(message) => return Ok(Outcome::CompileError(message)),
    };
    let mut lab = Lab::new(request, referee, Jury::new(engine, referee)?, runner)?;
    let is_program = lab.jury.has_generator_program();
    let shape = match is_program || spec.inputs.is_some() && spec.shape.is_none() {
        true => None,
        false => Some(shapes::shape_with(request, &[])?.with_context(|| {
            let why = if request.problem.cases.is_empty() {
                "there are no cases to take a shape from"
            } else {
                "no shape explains the cases"
            };
            format!("{why}, so {NO_INPUTS}")
        })?),
    };
    shapes::check_stated(request)?;
    lab.find_oracle(request, prepared, &[], !lab.is_validated() && !is_program)?;
    ensure!(lab.can_rule(), NO_ORACLE);
    if let Some(shape) = shape {
        return by_shape(request, lab, &shape, bounds);
    }
    let generated = Generated { request, is_program };
    if is_program {
        generated.check_use_of_seed(&lab);
    }
    let activity = engine.begin("trying inputs", None);
    let (tried, hit) = generated.search(&lab, bounds)?;
    drop(activity);
    let Some(first) = hit else { return Ok(Outcome::Passed(tried, None)) };
    let _activity = engine.begin("shrinking", None);
    Ok(Outcome::Failed(Origin::Inputs(tried), generated.reduce(lab, first, tried, bounds)?.into()))
}

pub(crate) fn stress(request: &Request, bounds: Bounds) -> Result<Outcome> {
    let (engine, spec) = (request.engine, &request.problem.spec);
    // A shape's inputs are small, so only a timeout needs the true limit.
    if spec.generator.is_none() && matches!(spec.time_limit, TimeLimit::Derived { .. }) {
        let outcome = search(request, &engine.prepare_loosely(request.problem)?, bounds)?;
        if !matches!(&outcome, Outcome::Failed(_, finding) if finding.failure.result.verdict == Verdict::Tle)
        {
            return Ok(outcome);
        }
    }
    search(request, &engine.prepare(request.problem)?, bounds)
}
