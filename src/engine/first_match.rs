//! A parallel search whose result is that of a sequential one.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::Engine;

impl Engine {
    /// The hit with the lowest index, and how many indices were tried up to and including it.
    /// Indices start in order, and each one that starts is finished, so no lower hit can be missed.
    pub(crate) fn first_hit<T: Send>(
        &self,
        indices: Range<u64>,
        most_workers: usize,
        deadline: Instant,
        attempt: impl Fn(u64) -> Option<T> + Sync,
    ) -> (Option<T>, u64) {
        let (next, end) = (AtomicU64::new(indices.start), AtomicU64::new(indices.end));
        let missed = AtomicU64::new(0);
        let found = self.pool.broadcast(|worker| {
            if worker.index() >= most_workers {
                return None;
            }
            while Instant::now() < deadline && !self.cancel().is_requested() {
                let index = next.fetch_add(1, Relaxed);
                if index >= end.load(Relaxed) {
                    break;
                }
                let hit = attempt(index);
                if self.cancel().is_requested() {
                    break;
                }
                if let Some(hit) = hit {
                    end.fetch_min(index, Relaxed);
                    return Some((index, hit));
                }
                missed.fetch_add(1, Relaxed);
            }
            None
        });
        match found.into_iter().flatten().min_by_key(|(index, _)| *index) {
            Some((index, hit)) => (Some(hit), index - indices.start + 1),
            None => (None, missed.into_inner()),
        }
    }
}
