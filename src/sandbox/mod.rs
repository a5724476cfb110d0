//! Runs programs under limits and confinement. All unsafe code lives here, and all that
//! differs between Unix systems.
//!
//! A [`Workspace`] is a scratch directory and a launcher: a small copy of judge that starts one
//! [`Job`] at a time, watches it, and reports its [`Outcome`]. `docs/sandbox.md` has the reasons.
#![allow(unsafe_code)]

mod environment;
mod excuses;
mod job;
mod launcher;
mod named_pipe;
mod outcome;
pub(crate) mod own_process;
pub(crate) mod relay;
mod running;
mod secrets;
mod stage;
mod warm;
mod watch;
mod wire;
mod workspace;

#[cfg(confines)]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(confines))]
#[path = "portable.rs"]
mod os;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
pub(crate) use excuses::{forbids_programs, inherited_shortfalls, lack_of_room, stack_ceiling};
pub(crate) use job::{Confinement, Job};
pub(crate) use named_pipe::NamedPipe;
pub(crate) use os::{can_fix_addresses, check_system, own_executable, sealed_file};
pub(crate) use outcome::{Denial, Ending, Excuse, Exit, Outcome, Stop};
use parking_lot::Mutex;
pub(crate) use running::{Running, pipe};
use secrets::Secrets;
pub(crate) use stage::Staged;
pub(crate) use warm::{Hold, WARM_HOOK, WarmStart};
pub(crate) use workspace::Workspace;

use crate::model::Cancel;

/// Bounds the kernel memory that a program can hold in pipes.
const MOST_OPEN_FILES: u64 = 512;

/// How far programs are confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumMessage, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// Use what the kernel offers, and say what is missing; refuse entries if it cannot hide files
    #[default]
    Auto,
    /// The same, but run other people's programs whatever is missing
    Partial,
    /// Refuse to run programs unless everything is enforced
    Required,
    /// Limit programs without confining them
    Off,
}

/// One thing that a confined program cannot do.
pub(crate) struct Guard {
    pub against: &'static str,
    /// The kernel feature that enforces it here.
    pub enforced_by: Option<&'static str>,
}

pub(crate) fn guards() -> [Guard; 6] {
    let (files, calls) = os::enforcers();
    [
        ("reading answers and other files", files),
        ("writing outside the scratch directory", files.and(calls).and(Some("Landlock, seccomp"))),
        ("changing the modes and times of files", calls),
        ("using the network", calls),
        ("signalling other processes", calls),
        ("starting processes", calls),
    ]
    .map(|(against, enforced_by)| Guard { against, enforced_by })
}

#[derive(Default)]
pub(crate) struct Sandbox {
    pub mode: Mode,
    /// Stops every running program.
    pub cancel: Cancel,
    /// Whether programs may be forked from a process that waits.
    pub starts_warm: bool,
    pub secrets: Secrets,
    memory_kills: AtomicUsize,
    spare: Mutex<Vec<workspace::Parts>>,
}

impl Sandbox {
    pub(crate) fn new(mode: Mode, cancel: Cancel) -> Self {
        // With musl, a program has no arguments before `main`.
        launcher::serve_if_asked();
        Self { mode, cancel, starts_warm: cfg!(forks), ..Self::default() }
    }

    /// Whether programs are kept from files, so that a build may find less than it would without.
    pub(crate) fn confines_files(&self) -> bool {
        self.mode != Mode::Off && os::enforcers().0.is_some()
    }

    /// Other people's programs must not be able to read the answers, unless the user allows it.
    pub(crate) fn admit_entries(&self) -> Result<()> {
        ensure!(
            self.mode != Mode::Auto || self.confines_files(),
            "this system cannot hide files from programs, so an entry could read the answers and \
             your own files (see `judge doctor`); to run them anyway, give --sandbox partial"
        );
        Ok(())
    }

    /// How many programs have been killed so far because the machine ran out of memory.
    pub(crate) fn memory_kills(&self) -> usize {
        self.memory_kills.load(Relaxed)
    }

    /// A line on what this machine cannot enforce, or an error if all of it is required.
    pub(crate) fn shortfall(&self) -> Result<Option<String>> {
        if self.mode == Mode::Off {
            return Ok(None);
        }
        let open = guards().into_iter().filter(|guard| guard.enforced_by.is_none());
        let open = open.map(|guard| guard.against).collect::<Vec<_>>().join(", ");
        let line = format!("the sandbox is not enforced here against {open} (see `judge doctor`)");
        ensure!(open.is_empty() || self.mode != Mode::Required, "--sandbox required, but {line}");
        Ok((!open.is_empty()).then_some(line))
    }

    /// A workspace with an empty scratch directory, for jobs of one kind.
    pub(crate) fn workspace(&self, wanted: Confinement) -> Result<Workspace<'_>> {
        let confinement = if self.mode == Mode::Off { Confinement::None } else { wanted };
        let spare = {
            let mut spare = self.spare.lock();
            // A launcher that stays with its thread also stays on its processor.
            let fitting = (0..spare.len()).filter(|&at| spare[at].confinement == confinement);
            let best = fitting.max_by_key(|&at| spare[at].served_this_thread());
            best.map(|at| spare.swap_remove(at))
        };
        Ok(Workspace::new(spare.map_or_else(|| workspace::Parts::start(confinement), Ok)?, self))
    }
}
