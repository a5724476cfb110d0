//! A request to stop the work in progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};

/// Clones share one request.
#[derive(Clone, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Setting it makes the request, which even a signal handler may do.
    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.is_requested(), "interrupted");
        Ok(())
    }

    /// Withdraws the request, so that new work can start. Returns whether there was one.
    pub(crate) fn take(&self) -> bool {
        self.0.swap(false, Relaxed)
    }
}
