//! Finds an input for which a [`Predicate`] holds, and improves it. It knows nothing of programs.
//!
//! [`find`] tries the inputs of a [`Source`] in order. A [`Climber`] calls it again and again, to
//! replace its best input with one that has a better [`Score`]. Shrinking is such a climb, towards
//! simpler inputs. No result depends on the number of workers.

mod climb;
mod shrink;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::time::Instant;

use anyhow::Error;
pub(super) use climb::{Climber, Score};
use parking_lot::Mutex;
pub(super) use shrink::{Gain, READABLE, Structure};

use crate::engine::Engine;
use crate::model::{Random, text};
use crate::shape::{Drawer, SMALL_SIZE};

/// Of an input that could not be used.
const SHOWN_LINES: usize = 8;

/// Why an input is no hit.
pub(crate) enum Miss {
    /// The predicate is false of it.
    Passed,
    /// It may be invalid, so it shows nothing.
    Unusable(Error),
    /// Something is broken that should work.
    Trouble(Error),
}

/// Numbered inputs. The same index always gives the same input.
pub(crate) trait Source: Sync {
    fn input(&self, index: u64) -> Result<Vec<u8>, Miss>;

    /// Whether all its inputs should be valid, so that an unusable one is trouble.
    fn is_vouched_for(&self) -> bool {
        false
    }

    /// How many of its inputs there is memory for.
    fn most_at_once(&self) -> usize {
        usize::MAX
    }

    /// Adds where an input came from to an error about it.
    fn locate(&self, error: Error, _index: u64) -> Error {
        error
    }
}

pub(crate) trait Predicate: Sync {
    /// An input for which it holds, with whatever was learned on the way.
    type Hit: AsRef<[u8]> + Send + Sync;

    fn test(&self, input: Vec<u8>) -> Result<Self::Hit, Miss>;

    /// Says which hit the next inputs are derived from, if any. They should take about as long.
    fn expect_like(&mut self, _hit: Option<&Self::Hit>) {}
}

/// What one call of [`find`] came to.
pub(super) struct Sweep<Hit> {
    /// The hit or the trouble that ended it early.
    pub end: Option<Result<Hit, Error>>,
    /// Up to and including the input that ended it.
    pub tried: u64,
    /// How many inputs were unusable, and the first of them.
    pub unusable: u64,
    pub first_unusable: Option<Unusable>,
}

impl<Hit> Default for Sweep<Hit> {
    fn default() -> Self {
        Self { end: None, tried: 0, unusable: 0, first_unusable: None }
    }
}

impl<Hit> Sweep<Hit> {
    /// Goes on with a later one.
    pub(super) fn add(&mut self, later: Self) {
        self.end = later.end;
        self.tried += later.tried;
        self.unusable += later.unusable;
        self.first_unusable = self.first_unusable.take().or(later.first_unusable);
    }
}

pub(super) struct Unusable {
    index: u64,
    /// Its first lines, if it could be made at all.
    pub start: Option<String>,
    pub cause: Error,
}

/// Tests the inputs at `indices` until one is a hit or causes trouble.
pub(super) fn find<Hit: Send>(
    engine: &Engine,
    source: &impl Source,
    indices: Range<u64>,
    deadline: Instant,
    test: impl Fn(Vec<u8>) -> Result<Hit, Miss> + Sync,
) -> Sweep<Hit> {
    let unusable = Mutex::new((0, None::<Unusable>));
    let (end, tried) = engine.first_hit(indices, source.most_at_once(), deadline, |index| {
        let input = source.input(index);
        let start = input.as_ref().ok().and_then(|input| text::head(input, SHOWN_LINES));
        match input.and_then(&test) {
            Ok(hit) => Some(Ok(hit)),
            Err(Miss::Passed) => None,
            Err(Miss::Unusable(cause)) if !source.is_vouched_for() => {
                log::debug!("not used: {cause:#}");
                let (count, first) = &mut *unusable.lock();
                *count += 1;
                if first.as_ref().is_none_or(|first| index < first.index) {
                    *first = Some(Unusable { index, start, cause });
                }
                None
            }
            Err(Miss::Unusable(error) | Miss::Trouble(error)) => {
                Some(Err(source.locate(error, index)))
            }
        }
    });
    let (unusable, first_unusable) = unusable.into_inner();
    Sweep { end, tried, unusable, first_unusable }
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

/// Small inputs of a shape.
struct Drawn {
    drawer: Drawer,
    seed: u64,
}

impl Source for Drawn {
    fn input(&self, index: u64) -> Result<Vec<u8>, Miss> {
        let size = size_of_input(self.seed, index, SMALL_SIZE);
        self.drawer
            .draw(&self.drawer.small(&mut Random::new(self.seed, index), size))
            .map_err(Miss::Unusable)
    }
}
