//! A warm start: a run is forked from a process that has already started, and that waits.
//!
//! That process is a *server*: a compiled program before its first instruction, or Python before it
//! opens its script. `pool` says which runs get one, `tracer` brings it to that point, and `steps`
//! are all that it does from then on. `docs/sandbox.md` says what keeps a fork equal to a cold start.

#[cfg(all(forks, target_arch = "aarch64"))]
#[path = "aarch64.rs"]
mod machine;
#[cfg(all(forks, target_arch = "x86_64"))]
#[path = "x86_64.rs"]
mod machine;
#[cfg(forks)]
mod page;
#[cfg_attr(not(forks), path = "no_pool.rs")]
pub(super) mod pool;
#[cfg(forks)]
mod server;
#[cfg(forks)]
mod steps;
#[cfg(forks)]
mod tracer;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::{Exit, Job, Stop};
use crate::model::Usage;

/// The names and texts of the modules that make an interpreter wait.
pub(crate) const WARM_HOOK: [(&str, &str); 2] = [
    ("sitecustomize.py", include_str!("hook.py")),
    ("judge_forks.py", include_str!("judge_forks.py")),
];

/// Where a server waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Hold {
    /// At the executable's entry point, once its libraries are loaded.
    Entry,
    /// Where Python is about to open its script.
    Script {
        /// How many words of `argv` lead up to the script, itself included.
        words: usize,
        /// The folder that holds [`WARM_HOOK`].
        hook: OsString,
        /// Modules that may be imported ahead, sorted.
        imports: Vec<String>,
        /// The script is a [`Staged`](super::Staged) one, so other programs have the same command.
        is_shared: bool,
    },
}

/// Says that a program may start warm. All its jobs share it, so once one of them comes near a
/// limit, they all start cold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WarmStart {
    pub(super) hold: Hold,
    /// A launcher does not get it, so that its job can stay the same from one program to the next.
    #[serde(skip)]
    state: Arc<State>,
}

#[derive(Debug, Default)]
struct State {
    program: OsString,
    is_lost: AtomicBool,
}

impl PartialEq for WarmStart {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state)
    }
}

/// How a run was started.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Start {
    Cold,
    Warm,
    /// So near a limit that a cold start might have ended on its other side.
    WarmNearLimit,
}

impl WarmStart {
    pub(crate) fn new(program: &Path, hold: Hold) -> Self {
        Self { hold, state: State { program: program.into(), is_lost: false.into() }.into() }
    }

    /// Whether a warm run has come near a limit. All later runs start cold.
    pub(crate) fn is_lost(&self) -> bool {
        self.state.is_lost.load(Relaxed)
    }

    pub(super) fn note(&self, start: Start) {
        log::debug!("{}: start: {start:?}", self.state.program.display());
        self.state.is_lost.fetch_or(start == Start::WarmNearLimit, Relaxed);
    }
}

/// Adds what starting the server took to a warm run's own usage.
pub(super) fn charge(exit: &mut Exit, start_up: Usage, job: &Job) -> Start {
    let usage = &mut exit.usage;
    usage.cpu += start_up.cpu;
    usage.wall += start_up.cpu;
    // A fork holds only those of the server's pages that it has touched, or that are private.
    let most_memory = usage.memory.unwrap_or_default() + start_up.memory.unwrap_or_default();
    usage.memory = usage.memory.max(start_up.memory);
    let is_far_over = exit.stop == Some(Stop::Cpu) && job.cpu > job.time;
    // A compiled program's fork and its cold start differ by less than two cold starts do.
    let is_script = job.warm_start.as_ref().is_some_and(|start| start.hold != Hold::Entry);
    let is_near = is_script && usage.cpu >= job.time * 3 / 4 && !is_far_over
        || most_memory.0 >= job.memory.0 / 10 * 9;
    if is_near { Start::WarmNearLimit } else { Start::Warm }
}
