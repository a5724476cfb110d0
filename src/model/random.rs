//! Random choices that are the same on every machine and in every version.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Only ChaCha's raw words are used: `rand`'s distributions may change between its releases, and
/// generated test data must not.
#[derive(Clone)]
pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// Each `stream` of a seed is independent, so inputs can be made in any order.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&stream.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// How many choices it has made.
    pub(crate) fn drawn(&self) -> u128 {
        self.0.get_word_pos()
    }

    /// Goes on as if it had made so many more choices.
    pub(crate) fn skip(&mut self, choices: u128) {
        self.0.set_word_pos(self.drawn() + choices);
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// For another generator.
    pub(crate) fn seed(&mut self) -> u64 {
        self.below(1 << 31) as u64
    }

    pub(crate) fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
