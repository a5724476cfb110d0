//! What a launcher is asked to run, and the facts that it reports.

use std::ffi::OsString;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Bytes, Limits, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Confinement {
    /// Limits only.
    None,
    /// For submissions: threads, but no new processes.
    Threads,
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
    pub readable: Vec<OsString>,
    /// The CPU time at which the program is stopped.
    pub cpu: Duration,
    /// The sum of CPU time and idle time at which it is stopped.
    pub deadline: Duration,
    pub memory: Bytes,
    pub stack: Bytes,
    pub output: Bytes,
    /// Whether standard error counts towards `output`.
    pub bounds_stderr: bool,
    /// For all files in the scratch directory together, and for any one file.
    pub scratch: Bytes,
}

impl Job {
    /// The slack shows whether a time limit was missed narrowly.
    fn cut_off(limit: Duration) -> Duration {
        limit * 3 / 2
    }

    pub(crate) fn misses_narrowly(cpu: Duration, limit: Duration) -> bool {
        (limit..Self::cut_off(limit)).contains(&cpu)
    }

    pub(crate) fn new(argv: Vec<OsString>, limits: Limits) -> Self {
        Self {
            argv,
            environment: None,
            stays_here: false,
            readable: Vec::new(),
            cpu: Self::cut_off(limits.time),
            deadline: limits.time * 2 + Duration::from_secs(1),
            memory: limits.memory,
            stack: limits.memory,
            output: limits.output,
            bounds_stderr: false,
            scratch: limits.output.max(Bytes::mib(64)),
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

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Exit {
    pub ending: Ending,
    pub stop: Option<Stop>,
    pub usage: Usage,
}
