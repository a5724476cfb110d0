//! Lets the validators say which of the facts that the cases suggest are rules.
//!
//! Samples are often sorted, distinct or small by chance, and inputs that stay so are seldom the worst.

use super::input_tester::Tester;
use super::{Basis, Description};
use crate::shape::{Drawer, Scale, Shape};

/// The inputs of one trial, and their size. They break most facts, and are quickly validated.
const INPUTS: usize = 4;
const SIZE: f64 = 60.0;
const MOST_TRIALS: usize = 16;

pub(super) fn trial_scale(drawer: &Drawer) -> Scale {
    Scale::Part(drawer.measure().map_or(1.0, |(_, limit)| (SIZE / limit as f64).min(1.0)))
}

/// How many of a few inputs of this shape the validators accept.
fn accepted(tester: &Tester, shape: &Shape) -> usize {
    let drawer = Drawer::new(shape, &tester.request.brief.landmarks);
    let scale = trial_scale(&drawer);
    let designs: Vec<_> = drawer.extremes(tester.request.seed).step_by(3).take(INPUTS).collect();
    let results = tester.engine.map("asking the validators", &designs, |design| {
        drawer.draw(&design.at(scale)).is_ok_and(|input| tester.validate(&input).is_ok())
    });
    results.unwrap_or_default().into_iter().filter(|is_accepted| *is_accepted).count()
}

/// Without each guess that the validators do not insist on. All are dropped at once, and then half.
pub(super) fn freed(tester: &Tester, description: &Description) -> Description {
    let (shape, guesses) = (&description.shape, description.shape.guesses());
    if !tester.is_validated() || matches!(description.basis, Basis::Stated) || guesses.is_empty() {
        return description.clone();
    }
    let (needed, mut dropped) = (accepted(tester, shape).max(1), Vec::new());
    let mut open = std::collections::VecDeque::from([&guesses[..]]);
    for _ in 0..MOST_TRIALS {
        let Some(some) = open.pop_front() else { break };
        if accepted(tester, &shape.without_guesses(&[&dropped, some].concat())) >= needed {
            dropped.extend(some);
        } else if some.len() > 1 {
            open.extend(<[_; 2]>::from(some.split_at(some.len() / 2)));
        }
    }
    Description { shape: shape.without_guesses(&dropped), ..description.clone() }
}
