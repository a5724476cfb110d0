//! Works each value out once, however many threads ask.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

/// With this many keys, a memo forgets them all, so that an endless stream of work cannot fill it.
const MOST_KEYS: usize = 256;

pub(crate) struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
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
