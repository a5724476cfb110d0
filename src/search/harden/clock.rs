//! Divides `--max-time` among the parts of the work. Each has a fixed amount to do, so a result
//! depends on the clock only if some part runs out of time.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::model::Cancel;

pub(super) struct Clock<'a> {
    end: Instant,
    cancel: &'a Cancel,
    /// With less than this left, no new pass begins.
    least: Duration,
    /// In this pass, and in an earlier one.
    is_cut_short: AtomicBool,
    was_cut_short: AtomicBool,
}

pub(super) struct Phase<'a> {
    clock: &'a Clock<'a>,
    end: Option<Instant>,
}

impl<'a> Clock<'a> {
    pub(super) fn new(time: Duration, cancel: &'a Cancel) -> Self {
        Self {
            end: Instant::now() + time,
            least: time / 8,
            cancel,
            is_cut_short: false.into(),
            was_cut_short: false.into(),
        }
    }

    /// `share` of the time that is left.
    pub(super) fn time(&self, share: f64) -> Duration {
        self.end.saturating_duration_since(Instant::now()).mul_f64(share)
    }

    pub(super) fn phase(&self, share: f64) -> Phase<'_> {
        Phase { clock: self, end: Some(Instant::now() + self.time(share)) }
    }

    /// For what no result can do without.
    pub(super) fn untimed(&self) -> Phase<'_> {
        Phase { clock: self, end: None }
    }

    pub(super) fn note_cut(&self, is_cut: bool) {
        self.is_cut_short.fetch_or(is_cut, Relaxed);
    }

    /// Ends a pass, and says whether it has left work that there is time for.
    pub(super) fn has_another_pass(&self) -> bool {
        let is_cut_short = self.is_cut_short.swap(false, Relaxed);
        self.was_cut_short.fetch_or(is_cut_short, Relaxed);
        is_cut_short && self.time(1.0) > self.least && !self.cancel.is_requested()
    }

    pub(super) fn is_cut_short(&self) -> bool {
        self.is_cut_short.load(Relaxed)
            || self.was_cut_short.load(Relaxed)
            || self.cancel.is_requested()
    }
}

impl Phase<'_> {
    /// Ask it before more work, which is then known to be left undone.
    pub(super) fn is_over(&self) -> bool {
        let is_over =
            self.end.is_some_and(|end| Instant::now() >= end) || self.clock.cancel.is_requested();
        self.clock.note_cut(is_over);
        is_over
    }
}
