//! A parallel search whose result is that of a sequential one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;

use super::Engine;

pub(crate) struct Search<T> {
    /// Up to and including the hit.
    pub tried: u64,
    pub hit: Option<T>,
}

impl Engine {
    /// The hit or the error with the lowest index below `count`. Indices start in order, and each one
    /// that starts is finished, so no lower hit can be missed.
    pub(crate) fn first_hit<T: Send>(
        &self,
        count: u64,
        deadline: Instant,
        attempt: impl Fn(u64) -> Result<Option<T>> + Sync,
    ) -> Result<Search<T>> {
        let (next, end, missed) = (AtomicU64::new(0), AtomicU64::new(count), AtomicU64::new(0));
        let found = self.pool.broadcast(|_| {
            while Instant::now() < deadline && !self.cancel().is_requested() {
                let index = next.fetch_add(1, Relaxed);
                if index >= end.load(Relaxed) {
                    break;
                }
                match attempt(index).transpose() {
                    _ if self.cancel().is_requested() => break,
                    None => drop(missed.fetch_add(1, Relaxed)),
                    Some(outcome) => {
                        end.fetch_min(index, Relaxed);
                        return Some((index, outcome));
                    }
                }
            }
            None
        });
        Ok(match found.into_iter().flatten().min_by_key(|(index, _)| *index) {
            Some((index, outcome)) => Search { tried: index + 1, hit: Some(outcome?) },
            None => Search { tried: missed.into_inner(), hit: None },
        })
    }
}
