//! Ctrl-C and its relatives: work stops, and what finished is still reported.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::model::Cancel;

/// `nohup` ignores a signal on purpose.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: `sigaction` is plain data, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// From now on an interrupt only makes this request. A second Ctrl-C ends judge at once.
pub(crate) fn defer(cancel: &Cancel) -> Result<()> {
    static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
    // A second set of handlers would take the first Ctrl-C for the second.
    if IS_DEFERRED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, cancel.flag())?;
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)) {
        signal_hook::flag::register(signal, cancel.flag())?;
    }
    Ok(())
}
