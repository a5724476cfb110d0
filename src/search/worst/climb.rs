//! Runs the extremes at the limits, and varies the costliest at a smaller size, where a run is cheap.
//! Each that gains is scaled up again.

use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::engine::Event;
use crate::model::{Bytes, CaseResult, Random, Verdict};
use crate::search::driver::Miss;
use crate::search::guesses;
use crate::search::input_tester::Tester;
use crate::shape::{Design, Drawer, Scale};

/// The parts of the time by which the extremes and the climb end.
const FOR_EXTREMES: f64 = 0.4;
const FOR_CLIMBING: f64 = 0.85;
pub(super) const KEPT: usize = 6;
/// A smaller input is edited value by value too.
const EDITED: usize = 4 << 10;
/// A run of this length is cheap, and still well above the noise.
pub(super) const CHEAP_RUN: f64 = 0.05;
/// A design must gain this much to be scaled up.
const GAIN: f64 = 1.15;
const FEW_REFUSALS: usize = 3;

/// An input, and what it cost.
#[derive(Clone)]
pub(crate) struct Costly {
    pub input: Vec<u8>,
    pub result: CaseResult,
    /// The problem's own case that it is.
    pub case: Option<String>,
    /// What it was drawn by, before any edits.
    pub(super) design: Option<Design>,
}

impl Costly {
    pub(crate) fn is_over_a_limit(&self) -> bool {
        matches!(self.result.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
    }

    pub(super) fn cost(&self) -> (bool, Duration) {
        (self.is_over_a_limit(), self.result.usage.cpu)
    }

    pub(super) fn memory(&self) -> Bytes {
        self.result.usage.memory.unwrap_or(Bytes(0))
    }
}

pub(super) enum Candidate {
    Drawn(Design),
    /// An input, and the seed of its edit.
    Edit(Box<Costly>, u64),
    Case(String, Vec<u8>),
}

/// The costliest so far, the worst first.
#[derive(Default)]
pub(super) struct Ranking(pub Vec<Costly>);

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

pub(super) struct Climb<'a> {
    pub tester: &'a Tester<'a>,
    pub drawer: &'a Drawer,
    /// At the limits.
    pub full: Ranking,
    pub hungriest: Option<Costly>,
    pub crash: Option<Costly>,
    pub tried: usize,
    unusable: usize,
    /// Why the latest input could not be used.
    pub refusal: Option<anyhow::Error>,
}

impl<'a> Climb<'a> {
    pub(super) fn search(tester: &'a Tester<'a>, drawer: &'a Drawer, time: Duration) -> Self {
        let _activity = tester.engine.begin("climbing", None);
        let (start, mut extremes) = (Instant::now(), drawer.extremes(tester.request.seed));
        let mut climb = Self {
            tester,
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
            let designs = (0..climb.width()).filter_map(|_| climb.next_of(&mut extremes));
            climb.try_all(&designs.map(Candidate::Drawn).collect_vec(), None);
        }
        climb.climb(&mut extremes, start + time.mul_f64(FOR_CLIMBING));
        climb
    }

    pub(super) fn run(&self, input: &[u8]) -> CaseResult {
        let Tester { engine, referee, runner, .. } = self.tester;
        engine.tell(Event::Stepped);
        engine.judge_trial(referee, runner, &self.tester.trial(input, None))
    }

    /// Only an input that counts for something is validated, since that takes long.
    fn cost_of(&self, candidate: &Candidate, ranking: &Ranking) -> Result<Costly, Miss> {
        let (input, design, case) = match candidate {
            Candidate::Drawn(design) if self.is_mostly_refused() => {
                // What the validators refuse shows far sooner at a small size.
                let small = self.drawer.draw(&design.at(guesses::trial_scale(self.drawer)));
                self.tester.validate(&small.map_err(Miss::Unusable)?)?;
                (self.drawer.draw(design), Some(design.clone()), None)
            }
            Candidate::Drawn(design) => (self.drawer.draw(design), Some(design.clone()), None),
            Candidate::Edit(model, seed) => {
                let edited = self.drawer.edit(&model.input, &mut Random::new(*seed, 0));
                (edited, model.design.clone(), None)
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
    pub(super) fn try_all(&mut self, candidates: &[Candidate], mut small: Option<&mut Ranking>) {
        let ranking = small.as_deref().unwrap_or(&self.full);
        let results = self.tester.engine.each(candidates, |own| self.cost_of(own, ranking));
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

    pub(super) fn is_mostly_refused(&self) -> bool {
        self.unusable > self.tried + FEW_REFUSALS
    }

    /// The next of `extremes`. Where few are valid, some get other sizes.
    fn next_of(&self, extremes: &mut impl Iterator<Item = Design>) -> Option<Design> {
        let (design, mut random) =
            (extremes.next()?, Random::new(self.tester.request.seed, self.unusable as u64));
        let nudges = if self.is_mostly_refused() { random.below(2) * random.below(8) } else { 0 };
        Some((0..nudges).fold(design, |design, _| self.drawer.nudged(&design, &mut random)))
    }

    fn is_settled(&self) -> bool {
        self.full.0.first().is_some_and(Costly::is_over_a_limit)
    }

    pub(super) fn goes_on(&self, deadline: Instant) -> bool {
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
                    Some(Candidate::Edit(Box::new(model.clone()), random.seed()))
                }
                Some(Costly { design: Some(design), .. }) if random.percent(35) => {
                    Some(at(&self.drawer.nudged(design, &mut random)))
                }
                Some(Costly { design: Some(design), .. }) => {
                    Some(at(&self.drawer.varied(design, &mut random)))
                }
                _ => self.next_of(extremes).as_ref().map(at),
            };
            candidates = (0..self.width().max(4)).filter_map(candidate).collect();
        }
    }
}
