//! Finds the bounds that a group's arguments for the validator stand for, by asking the validator.

use itertools::Itertools;

use crate::execute::Trial;
use crate::problem::CaseSetup;
use crate::search::input_tester::Tester;
use crate::shape::Shape;

/// So many of the numbers among the arguments are tried, each with so many pairs of inputs.
const MOST_NUMBERS: usize = 4;
const PAIRS: u64 = 4;

/// `shape` with each value capped at the argument at which the validator stops accepting it.
pub(super) fn narrowed(tester: &Tester, setup: &CaseSetup, shape: &Shape) -> Shape {
    let arguments = &setup.validator_arguments;
    let words = arguments.general.iter().chain(arguments.by_name.values().flatten());
    let parts = words.flat_map(|word| word.split(['=', ',', ':']));
    let numbers = parts
        .filter_map(|part| part.parse::<i64>().ok())
        .map(i128::from)
        .sorted()
        .dedup()
        .take(MOST_NUMBERS)
        .collect_vec();
    let is_accepted = |input: Vec<u8>| {
        matches!(tester.jury.objection(&Trial { setup, ..tester.trial(&input, None) }), Ok(None))
    };
    let caps = shape.caps_among(&numbers).into_iter().filter(|cap| {
        (0..PAIRS).any(|seed| {
            cap.at_and_above(seed).is_some_and(|[at, above]| is_accepted(at) && !is_accepted(above))
        })
    });
    caps.fold(shape.clone(), |shape, cap| cap.applied_to(shape))
}
