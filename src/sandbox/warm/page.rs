//! A page of steps: system calls for a server to make, each of which says what follows it.
//!
//! The stepper, which `machine` has for each processor, lies at [`CODE`] and takes them. After the
//! last it wipes the page, but for the registers at its start, and goes on with those.

use libc::c_long;

/// Far from all that a program maps, so that none of its addresses moves.
pub(super) const CODE: u64 = 0x6a00_0000_0000;
pub(super) const DATA: u64 = CODE + (64 << 10);
pub(super) const DATA_SIZE: usize = 4096;
pub(super) const SAVED_SIZE: usize = 128;
/// As a next step: the program goes on.
pub(super) const RESUME: u64 = 0;

/// The stepper reads these ten words in this order.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub call: c_long,
    pub arguments: [u64; 5],
    /// Where the low half of its result goes.
    pub result: u64,
    pub if_zero: u64,
    pub if_positive: u64,
    pub if_failed: u64,
}

pub(super) struct Page(Vec<u8>);

impl Step {
    pub(super) fn words(&self) -> Vec<u64> {
        let rest = [self.result, self.if_zero, self.if_positive, self.if_failed];
        [&[self.call as u64][..], &self.arguments, &rest].concat()
    }
}

impl Page {
    pub(super) fn new(saved_registers: &[u64]) -> Self {
        let mut page = Self(Vec::with_capacity(DATA_SIZE));
        page.add_words(saved_registers);
        page.0.resize(SAVED_SIZE, 0);
        page
    }

    /// Returns their address in the server.
    pub(super) fn add(&mut self, bytes: &[u8]) -> u64 {
        let address = DATA + self.0.len() as u64;
        self.0.extend(bytes);
        self.0.resize(self.0.len().next_multiple_of(size_of::<u64>()), 0);
        address
    }

    pub(super) fn add_words(&mut self, words: &[u64]) -> u64 {
        let address = DATA + self.0.len() as u64;
        words.iter().for_each(|word| self.0.extend(word.to_ne_bytes()));
        address
    }

    pub(super) fn replace_words(&mut self, address: u64, words: &[u64]) {
        let places = self.0[(address - DATA) as usize..].chunks_exact_mut(size_of::<u64>());
        places.zip(words).for_each(|(place, word)| place.copy_from_slice(&word.to_ne_bytes()));
    }

    pub(super) fn into_bytes(mut self) -> Option<Vec<u8>> {
        (self.0.len() <= DATA_SIZE).then(|| {
            self.0.resize(DATA_SIZE, 0);
            self.0
        })
    }
}
