//! Works out a shape from inputs, in four steps: which lines repeat and how often (`skeleton`,
//! `search`), how each line is laid out (`pattern`), what its tokens are (`kinds`), and what holds of
//! their values (`ranges`, `relations`, `properties`).

mod build;
mod kinds;
mod names;
mod pattern;
mod properties;
mod ranges;
mod relations;
mod sample;
mod search;
mod shown;
mod skeleton;

use super::data::Data;
use super::{Fact, Shape};

/// The search sees the smallest inputs, and a few spread over the rest.
const SMALLEST: usize = 8;
const SPREAD: usize = 5;
const LARGEST_SAMPLE: usize = 1 << 20;
/// How often an input that does not fit is added, and the search made again.
const RETRIES: usize = 5;
const THOROUGH_WORK: usize = 30_000_000;
const QUICK_WORK: usize = 300_000;

/// The inputs that a shape must explain, the shortest first.
struct Corpus<'a> {
    texts: &'a [&'a [u8]],
    /// Once it says so, every step ends early, and its result means nothing.
    is_over: &'a dyn Fn() -> bool,
}

impl Corpus<'_> {
    fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.texts.iter().copied().take_while(|_| !(self.is_over)())
    }

    fn go_on(&self) -> Option<()> {
        (!(self.is_over)()).then_some(())
    }
}

/// The simplest shape that accepts all of `inputs`, unless none explains them.
pub(crate) fn infer(inputs: &[&[u8]]) -> Option<Shape> {
    infer_until(inputs, &|| false)
}

/// As [`infer`], but there is no shape either if `is_over` says so on the way.
pub(crate) fn infer_until(inputs: &[&[u8]], is_over: &dyn Fn() -> bool) -> Option<Shape> {
    let mut texts = inputs.to_vec();
    texts.sort_by_key(|input| (input.len(), *input));
    texts.dedup();
    let inputs = &Corpus { texts: &texts, is_over };
    with_facts(layout(inputs, THOROUGH_WORK)?, &texts, &[], is_over)
}

/// Whether the setter has likely included the smallest and the largest input.
pub(crate) fn are_many(texts: &[&[u8]]) -> bool {
    texts.len() >= ranges::MANY_INPUTS
}

/// A layout, with what `texts` show, of which the shortest comes first.
/// `are_words` is for the fields whose kind is known.
pub(super) fn with_facts(
    mut shape: Shape,
    texts: &[&[u8]],
    are_words: &[Option<bool>],
    is_over: &dyn Fn() -> bool,
) -> Option<Shape> {
    let inputs = &Corpus { texts, is_over };
    kinds::settle(&mut shape, inputs, are_words)?;
    let tallies = ranges::tally(&shape, inputs);
    inputs.go_on()?;
    relations::add(&mut shape, inputs, &tallies);
    ranges::add(&mut shape, &tallies);
    properties::add(&mut shape, inputs, &tallies);
    inputs.go_on()?;
    names::give(&mut shape);
    Some(shape)
}

/// A quick look at whether the smallest of `inputs`, which come first, are laid out alike.
pub(crate) fn has_layout(inputs: &[Vec<u8>]) -> bool {
    let texts: Vec<_> = inputs.iter().take(SMALLEST).map(Vec::as_slice).collect();
    texts.is_empty() || layout(&Corpus { texts: &texts, is_over: &|| false }, QUICK_WORK).is_some()
}

fn layout(corpus: &Corpus, most_work: usize) -> Option<Shape> {
    let inputs = corpus.texts;
    let (smallest, rest) = inputs.split_at(inputs.len().min(SMALLEST));
    let spread = rest.iter().rev().step_by(rest.len().div_ceil(SPREAD).max(1));
    let mut chosen: Vec<_> = smallest.iter().chain(spread).copied().collect();
    chosen.retain(|input| input.len() <= LARGEST_SAMPLE.max(inputs[1.min(inputs.len() - 1)].len()));
    for _ in 0..=RETRIES {
        corpus.go_on()?;
        let samples = sample::all(&chosen);
        let shape = build::shape(&search::simplest(&samples, most_work, corpus)?, &samples)?;
        match corpus.texts().find(|input| shape.walk(input, |_| Ok(())).is_err()) {
            None => return Some(shape),
            Some(misfit) if chosen.contains(&misfit) => break,
            Some(misfit) => chosen.push(misfit),
        }
    }
    None
}

/// One at a time, since tables are far larger than their text.
fn tables<'a>(shape: &'a Shape, inputs: &'a Corpus) -> impl Iterator<Item = Data> {
    inputs.texts().filter_map(|input| shape.tabulate(input).ok())
}

/// Those of `guesses` that hold in every input, each with the sum of its `weight` in them.
fn survivors(
    shape: &Shape,
    inputs: &Corpus,
    guesses: Vec<Fact>,
    weight: impl Fn(&Data, &Fact) -> f64,
) -> Vec<(Fact, f64)> {
    let mut alive: Vec<_> = guesses.into_iter().map(|guess| (guess, 0.0)).collect();
    let mut tables = tables(shape, inputs);
    while !alive.is_empty()
        && let Some(data) = tables.next()
    {
        alive.retain_mut(|(guess, sum)| {
            let holds = inputs.go_on().is_some() && shape.breach(&data, guess).is_none();
            if holds {
                *sum += weight(&data, guess);
            }
            holds
        });
    }
    if inputs.go_on().is_some() { alive } else { Vec::new() }
}
