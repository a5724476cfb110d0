//! Fills the pool: with small inputs, those of the problem's generators, and the extremes at the limits.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use super::clock::{Clock, Phase};
use super::examiner::{Candidate, Mark, Refusal, Standing};
use super::hunt::Hunt;
use super::result::GapKind;
use crate::engine::{Event, Jury};
use crate::model::Random;
use crate::problem::Maker;
use crate::search::driver::size_of_input;
use crate::search::explore::{self, Explorer, Seen};
use crate::search::turns::Turn;
use crate::search::{Description, guesses};
use crate::shape::{Design, Drawer, Scale};
use crate::solvers::FULL_SIZE;

const SMALL_INPUTS: usize = 600;
const ROUND: usize = 24;
const GENERATED_INPUTS: u64 = 300;
/// A bundled problem has no other inputs, and makes them quickly.
const BUILT_IN_INPUTS: u64 = 2000;
/// Between the small ones and the limits, up to this size.
const MIDDLING_INPUTS: usize = 40;
const MIDDLING_SIZE: f64 = 1500.0;
/// So many extremes are taken as they come. Of the others, only those that reach something new.
const FIRST_EXTREMES: usize = 12;
const EXTREMES: usize = 90;
/// Of a problem whose inputs are short even at the limits, all are taken.
const SHORT_INPUT: usize = 4 << 10;
/// The pool is in memory, and takes no large input beyond this.
const ROOM: usize = 768 << 20;
/// After so many inputs that the reference is too slow for, no larger ones are tried.
const MOST_UNANSWERED: usize = 6;

type Examined = Result<Candidate, Refusal>;

pub(super) struct Supply<'h, 'a> {
    pub hunt: &'h mut Hunt<'a>,
    pub seen: Seen,
    pub seed: u64,
    /// How far each source of inputs has come, by its name and its group.
    pub done: HashMap<(&'static str, usize), usize>,
}

impl Supply<'_, '_> {
    fn keep(&mut self, examined: Examined) {
        let hunt = &mut *self.hunt;
        hunt.engine.tell(Event::Stepped);
        match examined {
            // A brute force need not cope with large inputs.
            Ok(own)
                if own.standing != Standing::Untried
                    && !own.is_cheap()
                    && hunt.reference.is_none() =>
            {
                hunt.unanswered += 1
            }
            Ok(own) => hunt.pool.push(own),
            Err(Refusal::Unanswered) => hunt.unanswered += 1,
            Err(Refusal::Invalid(cause)) => {
                log::debug!("not used: {cause:#}");
                hunt.invalid = (hunt.invalid.0 + 1, hunt.invalid.1.take().or(Some(cause)));
            }
        }
    }

    /// Makes an input of each item, and keeps those that are new and valid.
    fn add<T: Sync>(
        &mut self,
        source: (&'static str, usize),
        items: &[T],
        phase: &Phase,
        make: impl Fn(&Hunt, &T) -> Option<Vec<u8>> + Sync,
    ) -> Result<()> {
        let (unanswered, done) = (self.hunt.unanswered, *self.done.entry(source).or_default());
        for some in items.get(done..).unwrap_or_default().chunks(4) {
            let is_full = self.hunt.pool.iter().map(|own| own.input.len()).sum::<usize>() > ROOM;
            if is_full || self.hunt.unanswered >= unanswered + MOST_UNANSWERED {
                self.done.insert(source, items.len());
                break;
            }
            if phase.is_over() {
                break;
            }
            *self.done.entry(source).or_default() += some.len();
            let (hunt, seen) = (&*self.hunt, &self.seen);
            let examined = hunt.engine.each(some, |item| {
                let input = make(hunt, item)?;
                let hash = blake3::hash(&input);
                (!seen.contains(&hash)).then(|| (hash, hunt.examiner.examine(input)))
            })?;
            for (hash, own) in examined.into_iter().flatten() {
                if self.seen.insert(hash) {
                    self.keep(own);
                }
            }
            if self.hunt.pool.last().is_some_and(|own| !own.is_cheap()) {
                self.hunt.settle_marks(phase)?;
            }
        }
        Ok(())
    }

    /// As `stress` explores, but a round's inputs are kept.
    fn small(&mut self, descriptions: &[&Description], phase: &Phase) -> Result<()> {
        let (examiner, Some(widest)) = (self.hunt.examiner, descriptions.last()) else {
            return Ok(());
        };
        let shapes = descriptions
            .iter()
            .flat_map(|own| explore::stages(&examiner.tester, own).0.concat())
            .collect_vec();
        let landmarks = &examiner.tester.request.brief.landmarks;
        let done = *self.done.entry(("small", 0)).or_default();
        let seed = self.seed.wrapping_add((done as u64) << 32);
        let mut explorer = Explorer::new(&Vec::from_iter(&shapes), widest, landmarks, seed)
            .with_samples_as_models();
        for done in (done + 1..=SMALL_INPUTS / ROUND).take_while(|_| !phase.is_over()) {
            self.done.insert(("small", 0), done);
            let round = explorer.round(ROUND, &mut self.seen, None);
            let examined = self.hunt.engine.each(&round, |own| {
                (!phase.is_over()).then(|| examiner.examine(own.input.clone()))
            })?;
            if round.is_empty() {
                break;
            }
            for (drawn, own) in round.into_iter().zip(examined) {
                match &own {
                    Some(Ok(Candidate { answer: Some(answer), .. })) => {
                        explorer.learn(drawn, Some(explore::kind_of(answer)))
                    }
                    Some(Err(Refusal::Unanswered)) => explorer.learn(drawn, None),
                    _ => {}
                }
                own.into_iter().for_each(|own| self.keep(own));
            }
        }
        Ok(())
    }

    fn generated(&mut self, turns: &[Turn], phase: &Phase) -> Result<()> {
        let (tester, seed) = (&self.hunt.examiner.tester, self.seed);
        let makers = turns.iter().filter_map(|turn| turn.maker.as_ref()).collect_vec();
        if makers.is_empty() {
            return Ok(());
        }
        let jury = Jury::new(tester.engine, tester.referee)?;
        let count = if makers == [&Maker::BuiltIn] { BUILT_IN_INPUTS } else { GENERATED_INPUTS };
        self.add(("generated", 0), &Vec::from_iter(0..count), phase, |_, &index| {
            let size =
                if index % 10 == 9 { FULL_SIZE } else { size_of_input(seed, index, FULL_SIZE) };
            let made = jury.input(makers[index as usize % makers.len()], seed, index, size);
            made.inspect_err(|error| log::debug!("not generated: {error:#}")).ok()
        })
    }

    fn middling(&mut self, drawer: &Drawer, group: usize, phase: &Phase) -> Result<()> {
        let (limit, mut random) = (
            drawer.measure().map_or(1, |(_, limit)| limit) as f64,
            Random::new(self.seed, 1 << 41),
        );
        let designs = drawer.extremes(!self.seed).step_by(2).zip(0..MIDDLING_INPUTS).map(
            |(design, place)| {
                let size =
                    20.0 * (MIDDLING_SIZE / 20.0).powf(place as f64 / MIDDLING_INPUTS as f64);
                let design = if place % 2 == 0 { design } else { drawer.small(&mut random, 8) };
                design.at(Scale::Part((size / limit).min(1.0)))
            },
        );
        self.add(("middling", group), &designs.collect_vec(), phase, |_, design| {
            drawer.draw(design).ok()
        })
    }

    fn extremes(&mut self, drawer: &Drawer, group: usize, phase: &Phase) -> Result<()> {
        let designs = drawer.extremes(self.seed).take(EXTREMES).enumerate().collect_vec();
        self.add(("extremes", group), &designs, phase, |hunt, (place, design): &(usize, Design)| {
            // What the validators refuse shows far sooner at a small size.
            if hunt.invalid.0 > hunt.pool.len() / 4 {
                hunt.examiner
                    .groups_of(&drawer.draw(&design.at(guesses::trial_scale(drawer))).ok()?)
                    .ok()?;
            }
            let input = drawer.draw(design).ok()?;
            let is_wanted = *place < FIRST_EXTREMES
                || input.len() <= SHORT_INPUT
                || hunt.examiner.marks(&[group], &input, None).iter().any(hunt.lacks());
            is_wanted.then_some(input)
        })
    }

    /// An input for each bound that nothing has touched by chance.
    fn bounds(&mut self, phase: &Phase) -> Result<()> {
        let (groups, seed) = (self.hunt.examiner.groups.iter().enumerate(), self.seed);
        let markers = groups.filter_map(|(group, own)| Some((group, own.marker.as_ref()?)));
        let all = markers
            .flat_map(|(group, marker)| marker.bounds().map(move |name| (group, marker, name)));
        let tries = (0..3).cartesian_product(all.collect_vec()).collect_vec();
        self.add(("bounds", 0), &tries, phase, |hunt, &(attempt, (group, marker, name))| {
            let mark = Mark { kind: GapKind::Bound, group, name: name.clone(), size: None };
            let is_new = hunt.lacks()(&mark)
                && !hunt.pool.iter().any(|own| own.may_be_agreed() && own.marks.contains(&mark));
            is_new.then(|| marker.touching(name, seed.wrapping_add(attempt)))?
        })
    }

    /// The small ones, whose answers the checker is tried with too.
    pub(super) fn fill_with_small(&mut self, turns: &[Turn], clock: &Clock) -> Result<()> {
        let _activity = self.hunt.engine.begin("drawing small inputs", None);
        let groups =
            self.hunt.examiner.groups.iter().filter_map(|group| group.description.as_ref());
        self.small(&groups.collect_vec(), &clock.phase(0.1))?;
        self.generated(turns, &clock.phase(0.1))?;
        self.hunt.settle_marks(&clock.phase(0.1))
    }

    /// Returns whether the limits are known.
    pub(super) fn fill_to_the_limits(&mut self, share: f64, clock: &Clock) -> Result<bool> {
        let (examiner, engine) = (self.hunt.examiner, self.hunt.engine);
        let (tester, groups) = (&examiner.tester, examiner.groups.iter().enumerate().rev());
        let described = groups.filter_map(|(group, own)| Some((group, own.description.as_ref()?)));
        let drawers =
            described.unique_by(|(_, own)| own.shape.to_string()).filter_map(|(group, own)| {
                Some((
                    group,
                    guesses::freed(tester, own).at_the_limits(&tester.request.brief.landmarks)?,
                ))
            });
        let drawers = drawers.collect_vec();
        let _activity = engine.begin("drawing inputs at the limits", None);
        for (group, drawer) in &drawers {
            let share = share / drawers.len() as f64;
            self.middling(drawer, *group, &clock.phase(share / 5.0))?;
            self.extremes(drawer, *group, &clock.phase(share))?;
        }
        self.bounds(&clock.phase(share / 4.0))?;
        self.hunt.settle_marks(&clock.phase(share / 3.0))?;
        Ok(!drawers.is_empty())
    }
}
