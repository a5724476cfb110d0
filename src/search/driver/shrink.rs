//! Shrinking: a climb towards simpler inputs, by passes that go from coarse to fine.

use super::{Climber, Drawn, Predicate, Score};
use crate::shape::{Drawer, Effort, Landmarks, Pass, Shape, Step, plain_passes, simplicity};
use crate::solvers::Solver;

/// A person takes in an input of this size at sight. Only for a larger one are the dearer ways tried.
pub(crate) const READABLE: usize = 200;
/// For a larger one, a validator is asked whether the shape's facts are needed.
const TINY: usize = 24;
/// After each effort that leaves the input large.
const DRAWN_INPUTS: u64 = 200;

/// What an input must gain over the best one.
pub(crate) enum Gain {
    /// Whoever proposes it knows that it is simpler.
    Known,
    Simpler,
    Shorter,
    HalfAsLong,
}

impl<Hit: AsRef<[u8]>> Score<Hit> for Gain {
    fn is_promising(&self, input: &[u8], best: &Hit) -> bool {
        let best = best.as_ref();
        match self {
            Self::Known => true,
            Self::Simpler => input.len() < best.len() || simplicity(input) < simplicity(best),
            Self::Shorter => input.len() < best.len(),
            Self::HalfAsLong => input.len() * 2 <= best.len(),
        }
    }
}

/// What is known of the inputs.
pub(crate) struct Structure<'a> {
    pub shape: Option<&'a Shape>,
    /// The shape is a guess and the predicate refuses invalid inputs, so steps may go beyond the shape.
    pub may_stray: bool,
    pub seed: u64,
}

impl<P: Predicate> Climber<'_, P> {
    /// By the steps that a bundled problem has for its own inputs.
    pub(crate) fn shrink_built_in(&mut self, solver: &dyn Solver) {
        let step_to = |input: String| Box::new(move || Some(input.clone().into_bytes())) as Step;
        let steps_from = |input: &[u8]| {
            solver.parse(input).iter().flat_map(|parsed| parsed.simpler()).map(step_to).collect()
        };
        while self.climb(&Gain::Known, true, steps_from) {}
    }

    /// Each pass once. It ends early when the input has halved, since coarse steps may work again.
    fn take_round(&mut self, passes: &[Pass], effort: Effort) {
        let size = self.size();
        for pass in passes {
            if !pass.is_worthwhile(effort, self.size()) {
                continue;
            }
            log::debug!("pass: {}", pass.name);
            self.climb(&Gain::Simpler, false, |input| (pass.steps)(input, effort));
            if effort != Effort::LEAST && self.size() * 2 <= size {
                break;
            }
        }
    }

    /// The same mistake often shows in a small input that no step from a large one leads to.
    fn try_drawn(&mut self, shape: &Shape, seed: u64, batch: u64) -> bool {
        let source = Drawn { drawer: Drawer::new(shape, &Landmarks::default()), seed };
        let first = batch * DRAWN_INPUTS;
        self.predicate.expect_like(None);
        let hit = self.advance(&Gain::HalfAsLong, &source, first..first + DRAWN_INPUTS);
        self.predicate.expect_like(Some(&self.best));
        hit.is_some()
    }

    /// Returns whether the result comes from a drawn input, rather than from the first one.
    pub(crate) fn shrink(&mut self, structure: &Structure) -> bool {
        let Structure { shape, may_stray, seed } = *structure;
        let looser = shape.map(Shape::loosened).unwrap_or_default();
        // Each is for inputs above a size.
        let mut fallbacks = Vec::new();
        if may_stray {
            fallbacks.extend(looser.iter().map(|one| (one.passes(), TINY)));
            fallbacks.push((plain_passes(), if shape.is_some() { READABLE } else { 0 }));
        }
        let (mut effort, mut batches, mut is_replaced) = (Effort::LEAST, 0, false);
        while !self.must_stop() {
            let before = self.best.as_ref().to_vec();
            let has_gained = |size: usize| size * 10 < before.len() * 9;
            self.predicate.expect_like(Some(&self.best));
            if let Some(shape) = shape {
                self.take_round(&shape.passes(), effort);
                if self.size() > READABLE && !has_gained(self.size()) {
                    is_replaced |= self.try_drawn(shape, seed, batches);
                    batches += 1;
                }
            }
            for (passes, least_size) in &fallbacks {
                if self.size() > *least_size && !has_gained(self.size()) {
                    self.take_round(passes, effort);
                }
            }
            effort = match effort.greater() {
                _ if self.size() * 2 <= before.len() => Effort::LEAST,
                _ if has_gained(self.size()) => effort,
                Some(greater) => greater,
                None if self.best.as_ref() != before => effort,
                None => break,
            };
        }
        is_replaced
    }
}
