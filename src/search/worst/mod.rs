//! Looks for the valid input that costs a program most: `climb` finds it, `measure` times it, and
//! `growth` fits a curve to those times.

mod climb;
mod growth;
mod measure;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
pub(crate) use climb::Costly;
use climb::{Candidate, Climb, Ranking};
pub(crate) use growth::{Growth, Point};
use itertools::Itertools;

use super::description::described;
use super::input_tester::Tester;
use super::turns::Turn;
use super::{Description, Request, Validity, guesses, shapes};
use crate::model::{Limits, Verdict};
use crate::shape::Portrait;

const LARGEST_CASES: usize = 4;
const NO_LIMITS: &str = "the limits of the inputs are not known: give --statement FILE, a bound such as \
    --where 'n <= 2*10^5', or --shape FILE. `judge shape` shows the names";

pub(crate) struct Worst {
    pub slowest: Costly,
    pub portrait: Option<Portrait>,
    /// Its answer, if one is wanted and a reference gives it.
    pub answer: Option<Vec<u8>>,
    /// Other inputs: the one that takes clearly more memory, and one on which the program crashes.
    pub hungriest: Option<(Costly, Option<Portrait>)>,
    pub crash: Option<(Costly, Option<Portrait>)>,
    pub limits: Limits,
    /// The name of the size, and the costs by it.
    pub measure: String,
    pub points: Vec<Point>,
    /// What the inputs of those points are like: "on a star".
    pub manner: Option<String>,
    pub time_growth: Option<Growth>,
    pub memory_growth: Option<Growth>,
    pub validity: Validity,
    /// The statement has a constraint that the input was not made to keep.
    pub is_doubtful: bool,
    pub description: Description,
    pub tried: usize,
}

/// The inner error is the compiler's.
pub(crate) fn worst(
    request: &Request,
    time: Duration,
    wants_answer: bool,
) -> Result<Result<Worst, String>> {
    let (engine, problem) = (request.engine, request.problem);
    shapes::check_stated(request)?;
    let description = described(request, problem.spec.shape.as_deref(), None, &|| {
        engine.cancel().is_requested()
    })?
    .context(NO_LIMITS)?;
    description.at_the_limits(&request.brief.landmarks).context(NO_LIMITS)?;
    let (prepared, turn) = (&engine.prepare(problem)?, Turn::of_problem(&problem.spec));
    let mut tester = match request.runner(prepared)? {
        Ok(runner) => Tester::new(request, prepared, runner, &turn.setup)?,
        Err(message) => return Ok(Err(message)),
    };
    if wants_answer {
        tester.find_oracle(&[], false)?;
    }
    let description = guesses::freed(&tester, &description);
    let drawer = &description.at_the_limits(&request.brief.landmarks).context(NO_LIMITS)?;
    let (measure, limit) = drawer.measure().context(NO_LIMITS)?;
    let start = Instant::now();
    let mut climb = Climb::search(&tester, drawer, time);
    let drawn = climb.slowest();
    if climb.goes_on(start + 2 * time) {
        let largest = request.smallest_cases().iter().rev().take(LARGEST_CASES);
        let cases = largest.filter_map(|case| {
            Some(Candidate::Case(case.name.clone(), shapes::input_of(problem, case).ok()?))
        });
        climb.full = Ranking(Vec::from_iter(drawn.clone()));
        climb.try_all(&cases.collect_vec(), None);
    }
    let own = climb
        .full
        .0
        .first()
        .is_some_and(|best| best.case.is_some())
        .then(|| climb.slowest())
        .flatten();
    // A case that passes says nothing about the limits.
    let own = own.filter(|own| drawn.is_some() || own.is_over_a_limit());
    let validity = tester.validity(Some(&description));
    let is_doubtful =
        validity == Validity::Samples && request.brief.leaves_unread(Some(&description));
    // A crash is the result, unless its input may be invalid or another breaks a limit.
    let is_outdone = |own: &Costly| !own.is_over_a_limit() && climb.crash.is_some() && !is_doubtful;
    let slowest = own.or(drawn.clone()).filter(|own| !is_outdone(own));
    let Some(slowest) = slowest.or_else(|| climb.crash.take()) else {
        engine.cancel().check()?;
        bail!(
            "no input at the limits could be used: {:#}",
            climb.refusal.take().context("no input was tried within --max-time")?
        );
    };
    if let Some(cause) =
        climb.refusal.take().filter(|_| climb.is_mostly_refused() && !slowest.is_over_a_limit())
    {
        let cause = format!("{cause:#}");
        engine.warn(&format!(
            "most inputs could not be used, so there may be a slower one. The last: {}",
            cause.lines().next().unwrap_or_default()
        ));
    }
    let drawn = drawn.filter(|_| slowest.result.verdict != Verdict::Rte);
    let _activity = engine.begin("measuring the growth", None);
    let portrait = |own: &Costly| description.shape.portrait(&own.input);
    let mut points =
        drawn.iter().flat_map(|own| Some(climb.points(own.design.as_ref()?, limit, own))).concat();
    let (time_growth, memory_growth) = (Growth::of_time(&points), Growth::of_memory(&points));
    if let Some(too_slow) = drawn.as_ref().filter(|own| own.result.verdict == Verdict::Tle) {
        let at_limit = time_growth
            .zip(drawer.size_of(&too_slow.input))
            .and_then(|(growth, size)| growth.extended(&points, size));
        // The run itself is known to take longer than the limit.
        points.extend(at_limit.filter(|point| point.cpu > prepared.limits.time));
    }
    let with_portrait = |own: Costly| {
        let portrait = portrait(&own);
        (own, portrait)
    };
    let answer = wants_answer.then(|| tester.answer(&slowest.input).ok()).flatten();
    Ok(Ok(Worst {
        is_doubtful: is_doubtful && slowest.case.is_none(),
        validity: if slowest.case.is_some() { validity.of_given_input() } else { validity },
        portrait: portrait(&slowest),
        answer: answer.and_then(|(answer, _)| answer),
        hungriest: climb
            .hungriest
            .filter(|own| own.memory().0 > slowest.memory().0 / 2 * 3)
            .map(with_portrait),
        crash: climb.crash.map(with_portrait),
        limits: prepared.limits,
        manner: drawn.as_ref().and_then(portrait).and_then(|own| own.manner()),
        description: description.summary(&description.shape),
        tried: climb.tried,
        slowest,
        measure,
        points,
        time_growth,
        memory_growth,
    }))
}
