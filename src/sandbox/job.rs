//! What a launcher is asked to run, and the facts that it reports.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::warm::{Start, WarmStart};
use crate::model::{Bytes, Limits, Usage};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Confinement {
    /// Limits only.
    #[default]
    None,
    /// For submissions: threads, but no new processes.
    Threads,
    /// For submissions in a language that works by starting processes. They stay in one process
    /// group, which one signal ends.
    Group,
    /// For compilers and a problem's own programs.
    Processes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Job {
    /// The first is the path of the executable.
    pub argv: Vec<OsString>,
    /// `None` keeps judge's environment. Otherwise `HOME` and `TMPDIR` are added to these.
    pub environment: Option<Vec<OsString>>,
    /// Run in judge's directory rather than in the scratch directory.
    pub stays_here: bool,
    /// Where to run below the scratch directory.
    pub subdirectory: Option<OsString>,
    pub readable: Vec<OsString>,
    /// Whether it may read `/proc/self`, which costs a little for each run.
    pub inspects_itself: bool,
    /// Whether it may make symbolic links. Whoever reads what it leaves must not follow them.
    pub makes_links: bool,
    /// The CPU time that it may use.
    pub time: Duration,
    /// The CPU time at which the program is stopped.
    pub cpu: Duration,
    /// The sum of CPU time and idle time at which it is stopped.
    pub deadline: Duration,
    pub memory: Bytes,
    pub stack: Bytes,
    /// It touches all of a bounded stack as it starts, which would count as its memory.
    pub fills_stack: bool,
    pub output: Bytes,
    /// Whether standard error counts towards `output`.
    pub bounds_stderr: bool,
    /// For all files in the scratch directory together, and for any one file.
    pub scratch: Bytes,
    pub warm_start: Option<WarmStart>,
}

impl Job {
    /// The slack shows whether a time limit was missed narrowly.
    fn cut_off(limit: Duration) -> Duration {
        limit * 3 / 2
    }

    /// For CPU time and idle time together.
    pub(crate) fn deadline(limit: Duration) -> Duration {
        limit * 2 + Duration::from_secs(1)
    }

    pub(crate) fn misses_narrowly(cpu: Duration, limit: Duration) -> bool {
        (limit..Self::cut_off(limit)).contains(&cpu)
    }

    pub(crate) fn new(argv: Vec<OsString>, limits: Limits) -> Self {
        Self {
            argv,
            environment: None,
            stays_here: false,
            subdirectory: None,
            readable: Vec::new(),
            inspects_itself: true,
            makes_links: false,
            time: limits.time,
            cpu: Self::cut_off(limits.time),
            deadline: Self::deadline(limits.time),
            memory: limits.memory,
            stack: limits.memory,
            fills_stack: false,
            output: limits.output,
            bounds_stderr: false,
            scratch: limits.output.max(Bytes::mib(64)),
            warm_start: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Status(i32),
    Signal(i32),
}

impl Ending {
    pub(crate) fn is_success(self) -> bool {
        self == Self::Status(0)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(f, "exit status {status}"),
            Self::Signal(signal) => {
                let meaning = match signal {
                    libc::SIGSEGV | libc::SIGBUS => " (bad memory access or stack overflow)",
                    libc::SIGFPE => " (arithmetic error, such as division by zero)",
                    libc::SIGABRT => " (abort, failed assertion or uncaught exception)",
                    _ => "",
                };
                match signal_hook::low_level::signal_name(signal) {
                    Some(name) => write!(f, "killed by {name}{meaning}"),
                    None => write!(f, "killed by signal {signal}"),
                }
            }
        }
    }
}

/// Why a program was stopped, or would have been had it not ended first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stop {
    Cpu,
    Idle,
    Memory,
    Output,
    Scratch,
    Tasks,
    /// The machine gave it so little time that it reached no limit.
    Starved,
    Cancelled,
}

/// Something that a program tried and the sandbox refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Denial {
    Process,
    Network,
    SharedMemory,
    /// A system call, by its name.
    Call(String),
    Reading(PathBuf),
    Writing(PathBuf),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Exit {
    pub ending: Ending,
    pub stop: Option<Stop>,
    pub usage: Usage,
}

/// All that a launcher says of a run.
#[derive(Serialize, Deserialize)]
pub(super) struct Account {
    pub exit: Exit,
    /// The last one.
    pub denied: Option<Denial>,
    /// Standard input is a file, and it was not read.
    pub ignored_input: bool,
    /// It failed, and Linux killed some process for lack of memory while it ran.
    pub saw_memory_kill: bool,
    pub start: Start,
}
