//! Looks for the valid input that costs a program most.
//!
//! The extremes are run at the limits first. The costliest designs are then varied at a smaller size,
//! where a run is cheap, and each that gains is scaled up again. Last, the best is measured alone.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::description::described;
use super::driver::Miss;
use super::input_tester::Tester;
use super::turns::Turn;
use super::{Description, Growth, Point, Request, Validity, growth, shapes};
use crate::engine::Event;
use crate::model::{Bytes, CaseResult, Limits, Random, Verdict};
use crate::shape::{Design, Drawer, Portrait, Scale};

/// The parts of the time by which the extremes and the climb end.
const FOR_EXTREMES: f64 = 0.4;
const FOR_CLIMBING: f64 = 0.85;
const KEPT: usize = 6;
const LARGEST_CASES: usize = 4;
/// A smaller input is edited value by value too.
const EDITED: usize = 4 << 10;
/// A run of this length is cheap, and still well above the noise.
const CHEAP_RUN: f64 = 0.05;
/// A design must gain this much to be scaled up.
const GAIN: f64 = 1.15;
const MOST_MEASUREMENTS: usize = 3;
const MOST_REFINEMENTS: usize = 8;
/// So many times the time limit may go into measuring the growth.
const MEASURING: u32 = 6;

const NO_LIMITS: &str = "the limits of the inputs are not known: give --statement FILE, a bound such as \
    --where 'n <= 2*10^5', or --shape FILE. `judge shape` shows the names";

/// An input, and what it cost.
#[derive(Clone)]
pub(crate) struct Costly {
    pub input: Vec<u8>,
    pub result: CaseResult,
    /// The problem's own case that it is.
    pub case: Option<String>,
    /// What it was drawn by, before any edits.
    design: Option<Design>,
}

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

impl Costly {
    pub(crate) fn is_over_a_limit(&self) -> bool {
        matches!(self.result.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
    }

    fn cost(&self) -> (bool, Duration) {
        (self.is_over_a_limit(), self.result.usage.cpu)
    }

    fn memory(&self) -> Bytes {
        self.result.usage.memory.unwrap_or(Bytes(0))
    }
}

struct TooCostly;

enum Candidate {
    Drawn(Design),
    Edit(Box<Costly>, Random),
    Case(String, Vec<u8>),
}

/// The costliest so far, the worst first.
#[derive(Default)]
struct Ranking(Vec<Costly>);

impl Ranking {
    fn would_keep(&self, new: &Costly) -> bool {
        self.0.get(KEPT - 1).is_none_or(|last| new.cost() > last.cost())
            && self.0.iter().all(|old| old.input != new.input)
    }

    fn keep(&mut self, new: Costly) {
        if self.would_keep(&new) {
            self.0.insert(self.0.partition_point(|old| old.cost() >= new.cost()), new);
            self.0.truncate(KEPT);
        }
    }

    /// The better ones more often.
    fn pick(&self, random: &mut Random) -> Option<&Costly> {
        let last = random.below(self.0.len());
        self.0.get(random.below(last + 1))
    }
}

struct Climb<'a> {
    tester: &'a Tester<'a>,
    drawer: &'a Drawer,
    /// At the limits.
    full: Ranking,
    hungriest: Option<Costly>,
    crash: Option<Costly>,
    tried: usize,
    unusable: usize,
    /// Why the latest input could not be used.
    refusal: Option<anyhow::Error>,
}

impl Climb<'_> {
    fn run(&self, input: &[u8]) -> CaseResult {
        let Tester { engine, referee, runner, .. } = self.tester;
        engine.tell(Event::Stepped);
        engine.judge_trial(referee, runner, &self.tester.trial(input, None))
    }

    /// Only an input that counts for something is validated, since that takes long.
    fn cost_of(&self, candidate: &Candidate, ranking: &Ranking) -> Result<Costly, Miss> {
        let (input, design, case) = match candidate {
            Candidate::Drawn(design) => (self.drawer.draw(design), Some(design.clone()), None),
            Candidate::Edit(model, random) => {
                (self.drawer.edit(&model.input, &mut random.clone()), model.design.clone(), None)
            }
            Candidate::Case(name, input) => (Ok(input.clone()), None, Some(name.clone())),
        };
        let input = input.map_err(Miss::Unusable)?;
        let costly = Costly { result: self.run(&input), input, case, design };
        let is_hungrier =
            self.hungriest.as_ref().is_none_or(|old| costly.memory().0 > old.memory().0 / 10 * 11);
        match costly.result.verdict {
            Verdict::Je => {
                return Err(Miss::Unusable(anyhow::anyhow!(
                    costly.result.message.unwrap_or_default()
                )));
            }
            Verdict::Rte if self.crash.is_some() => return Err(Miss::Passed),
            Verdict::Rte => {}
            _ if ranking.would_keep(&costly) || is_hungrier => {}
            _ => return Err(Miss::Passed),
        }
        if costly.case.is_none() {
            self.tester.validate(&costly.input)?;
        }
        Ok(costly)
    }

    /// `small` ranks inputs that are not at the limits.
    fn try_all(&mut self, candidates: &[Candidate], mut small: Option<&mut Ranking>) {
        let ranking = small.as_deref().unwrap_or(&self.full);
        let results =
            self.tester.engine.map("climbing", candidates, |own| self.cost_of(own, ranking));
        for result in results.unwrap_or_default() {
            self.tried += usize::from(matches!(result, Ok(_) | Err(Miss::Passed)));
            let mut costly = match result {
                Ok(costly) => costly,
                Err(Miss::Passed) => continue,
                Err(Miss::Unusable(cause) | Miss::Trouble(cause)) => {
                    log::debug!("not used: {cause:#}");
                    (self.refusal, self.unusable) = (Some(cause), self.unusable + 1);
                    continue;
                }
            };
            // Side by side, programs slow each other down.
            if costly.result.verdict == Verdict::Tle && !self.is_settled() {
                costly.result = self.run(&costly.input);
            }
            if costly.result.verdict == Verdict::Rte {
                self.crash.get_or_insert(costly);
                continue;
            }
            if self.hungriest.as_ref().is_none_or(|old| costly.memory() > old.memory()) {
                self.hungriest = Some(costly.clone());
            }
            match small.as_deref_mut() {
                Some(small) if !costly.is_over_a_limit() => small.keep(costly),
                _ if self.is_settled() => {}
                _ => self.full.keep(costly),
            }
        }
    }

    fn is_settled(&self) -> bool {
        self.full.0.first().is_some_and(Costly::is_over_a_limit)
    }

    fn goes_on(&self, deadline: Instant) -> bool {
        Instant::now() < deadline
            && !self.is_settled()
            && !self.tester.engine.cancel().is_requested()
    }

    /// So many inputs are tried side by side.
    fn width(&self) -> usize {
        let is_quick =
            self.full.0.first().is_some_and(|best| best.result.usage.cpu.as_secs_f64() < CHEAP_RUN);
        self.tester.engine.jobs().min(8) * if is_quick { 4 } else { 1 }
    }

    /// The part of the limits at which the costliest input is cheap to draw and to run.
    fn cheap_part(&self) -> f64 {
        let Some(best) = self.full.0.first().filter(|best| best.input.len() > 16 * EDITED) else {
            return 1.0;
        };
        (CHEAP_RUN / best.result.usage.cpu.as_secs_f64().max(1e-6)).clamp(1.0 / 16.0, 0.25)
    }

    fn climb(&mut self, extremes: &mut impl Iterator<Item = Design>, deadline: Instant) {
        let (part, mut random) =
            (self.cheap_part(), Random::new(self.tester.request.seed, 1 << 40));
        let (at, mut small) =
            (|design: &Design| Candidate::Drawn(design.at(Scale::Part(part))), Ranking::default());
        let mut candidates =
            self.full.0.iter().filter_map(|own| own.design.as_ref()).map(at).collect_vec();
        let (mut record, mut scaled_up) =
            (None, self.full.0.iter().filter_map(|own| own.design.clone()).collect_vec());
        while self.goes_on(deadline) {
            self.try_all(&candidates, (part < 1.0).then_some(&mut small));
            let best = small.0.first().map(|best| best.result.usage.cpu.as_secs_f64());
            let is_last = Instant::now() >= deadline;
            if is_last || best > Some(*record.get_or_insert(best.unwrap_or(0.0)) * GAIN) {
                let designs = small
                    .0
                    .iter()
                    .filter_map(|own| Some(own.design.as_ref()?.at(Scale::Part(1.0))));
                let new = designs
                    .take(if is_last { 4 } else { 1 })
                    .filter(|own| !scaled_up.contains(own))
                    .collect_vec();
                self.try_all(&new.iter().cloned().map(Candidate::Drawn).collect_vec(), None);
                scaled_up.extend(new);
                record = best;
            }
            let ranking = if part < 1.0 { &small } else { &self.full };
            let candidate = |_| match ranking.pick(&mut random).filter(|_| random.percent(75)) {
                Some(model) if model.input.len() <= EDITED && random.percent(45) => {
                    Some(Candidate::Edit(Box::new(model.clone()), Random::new(random.seed(), 0)))
                }
                Some(Costly { design: Some(design), .. }) if random.percent(35) => {
                    Some(at(&self.drawer.nudged(design, &mut random)))
                }
                Some(Costly { design: Some(design), .. }) => {
                    Some(at(&self.drawer.varied(design, &mut random)))
                }
                _ => extremes.next().as_ref().map(at),
            };
            candidates = (0..self.width().max(4)).filter_map(candidate).collect();
        }
    }

    /// The least of a few runs, since noise only adds. A long run has little of it, but with
    /// `confirms`, one over the limit is made again.
    fn measure(&self, input: &[u8], confirms: bool) -> CaseResult {
        let mut least = self.run(input);
        for done in 1..MOST_MEASUREMENTS {
            let is_in_doubt = done == 1 && confirms && least.verdict == Verdict::Tle;
            if (is_in_doubt || least.usage.cpu.as_secs_f64() < 6.0 * CHEAP_RUN)
                && !self.tester.engine.cancel().is_requested()
            {
                least = std::cmp::min_by_key(least, self.run(input), |result| {
                    (result.verdict == Verdict::Je, result.usage.cpu)
                });
            }
        }
        least
    }

    fn slowest(&self) -> Option<Costly> {
        let best = self.full.0.first()?;
        if best.is_over_a_limit() || self.tester.engine.cancel().is_requested() {
            return Some(best.clone());
        }
        let is_close = |own: &&Costly| own.result.usage.cpu.mul_f64(1.5) >= best.result.usage.cpu;
        let rivals = self
            .full
            .0
            .iter()
            .filter(is_close)
            .take(if best.result.usage.cpu.as_secs() > 0 { 2 } else { KEPT });
        rivals
            .map(|own| Costly { result: self.measure(&own.input, true), ..own.clone() })
            .max_by_key(Costly::cost)
    }

    /// `None` if that part of the limits gives no new size, or makes the program crash.
    fn point(
        &self,
        design: &Design,
        after: Option<&Point>,
        full: &Costly,
    ) -> Option<Result<Point, TooCostly>> {
        let input = self.drawer.draw(design).ok()?;
        let size = self
            .drawer
            .size_of(&input)
            .filter(|size| after.is_none_or(|own| *size > own.size + own.size / 50))?;
        let CaseResult { verdict, usage, .. } =
            if input == full.input { full.result.clone() } else { self.measure(&input, false) };
        match verdict {
            Verdict::Tle | Verdict::Mle | Verdict::Ole => Some(Err(TooCostly)),
            _ if verdict.is_failure() => None,
            _ => Some(Ok(Point {
                size,
                cpu: usage.cpu,
                memory: usage.memory,
                is_extrapolated: false,
            })),
        }
    }

    /// The costs of one design by rising size, up to the limits or to the first run that breaks one.
    fn points(&self, design: &Design, limit: i128, full: &Costly) -> Vec<Point> {
        let (mut points, mut part) = (Vec::<Point>::new(), (2.0 / limit as f64).min(0.1));
        let (mut reached, is_cancelled) = (part, || self.tester.engine.cancel().is_requested());
        let deadline = Instant::now()
            + MEASURING * self.tester.prepared.limits.time.max(Duration::from_secs(1));
        let at = |part: f64, points: &[Point]| {
            self.point(&design.at(Scale::Part(part)), points.last(), full)
        };
        loop {
            match at(part, &points) {
                Some(Err(TooCostly)) => break,
                point => points.extend(point.and_then(Result::ok)),
            }
            if part == 1.0 || is_cancelled() {
                return points;
            }
            let is_late = Instant::now() >= deadline;
            (reached, part) =
                (part, if is_late { 1.0 } else { growth::next_part(&points, part, limit) });
        }
        // A steep curve has its few measurable points just below the limit.
        let mut failures = 0;
        for _ in 0..MOST_REFINEMENTS {
            let is_over = failures == 2 || Instant::now() >= deadline || is_cancelled();
            if points.is_empty() || growth::are_enough(&points) || is_over {
                break;
            }
            let between = reached * (part / reached).powf(0.3);
            match at(between, &points) {
                Some(Err(TooCostly)) => (part, failures) = (between, failures + 1),
                point => {
                    points.extend(point.and_then(Result::ok));
                    reached = between;
                }
            }
        }
        points
    }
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
    let description = super::guesses::freed(&tester, &description);
    let drawer = &description.at_the_limits(&request.brief.landmarks).context(NO_LIMITS)?;
    let (measure, limit) = drawer.measure().context(NO_LIMITS)?;
    // An interrupt must leave time to show the best so far.
    let _saving = crate::files::Saving::begin();
    let (start, mut extremes) = (Instant::now(), drawer.extremes(request.seed));
    let mut climb = Climb {
        tester: &tester,
        drawer,
        full: Ranking::default(),
        hungriest: None,
        crash: None,
        tried: 0,
        unusable: 0,
        refusal: None,
    };
    while climb.tried == 0 && climb.goes_on(start + time)
        || climb.goes_on(start + time.mul_f64(FOR_EXTREMES))
    {
        climb.try_all(
            &extremes.by_ref().take(climb.width()).map(Candidate::Drawn).collect_vec(),
            None,
        );
    }
    climb.climb(&mut extremes, start + time.mul_f64(FOR_CLIMBING));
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
        climb.refusal.take().filter(|_| climb.unusable > climb.tried && !slowest.is_over_a_limit())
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
