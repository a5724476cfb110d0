//! Works each value out once, however many threads ask.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

/// About what a value costs besides itself.
const SLOT_SIZE: usize = 200;

/// With `MOST_KEYS`, it forgets them all, so that an endless stream of work cannot fill it.
pub(crate) struct Memo<T, const MOST_KEYS: usize = 256>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T, const MOST_KEYS: usize> Default for Memo<T, MOST_KEYS> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone, const MOST_KEYS: usize> Memo<T, MOST_KEYS> {
    /// `make` must not use rayon: a worker that waits takes other work, which may ask for this key.
    pub(crate) fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let mut slots = self.0.lock();
        if slots.len() >= MOST_KEYS && !slots.contains_key(key) {
            slots.clear();
        }
        let slot = Arc::clone(slots.entry(key.to_owned()).or_default());
        drop(slots);
        slot.get_or_init(make).clone()
    }

    pub(crate) fn forget(&self, key: &str) {
        self.0.lock().remove(key);
    }
}

/// A [`Memo`] that forgets all once its values take more than `MOST_BYTES`.
pub(crate) struct SizedMemo<T, const MOST_BYTES: usize> {
    memo: Memo<T, { usize::MAX }>,
    size: AtomicUsize,
}

impl<T, const MOST_BYTES: usize> Default for SizedMemo<T, MOST_BYTES> {
    fn default() -> Self {
        Self { memo: Memo::default(), size: 0.into() }
    }
}

impl<T: Clone, const MOST_BYTES: usize> SizedMemo<T, MOST_BYTES> {
    /// `make` also gives the value's size. A value without one is not kept.
    pub(crate) fn get(&self, key: &str, make: impl FnOnce() -> (T, Option<usize>)) -> T {
        let mut slots = self.memo.0.lock();
        if self.size.load(Relaxed) > MOST_BYTES && !slots.contains_key(key) {
            self.size.store(0, Relaxed);
            slots.clear();
        }
        drop(slots);
        self.memo.get(key, || {
            let (value, size) = make();
            match size {
                Some(size) => drop(self.size.fetch_add(size + key.len() + SLOT_SIZE, Relaxed)),
                None => self.memo.forget(key),
            }
            value
        })
    }
}
