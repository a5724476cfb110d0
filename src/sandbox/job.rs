//! What a launcher is asked to run.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::stage::Staged;
use super::warm::WarmStart;
use crate::model::{Bytes, Limits};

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    #[serde(skip)]
    pub staged: Option<Staged>,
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
            inspects_itself: true,
            time: limits.time,
            cpu: Self::cut_off(limits.time),
            deadline: Self::deadline(limits.time),
            memory: limits.memory,
            stack: limits.memory,
            output: limits.output,
            scratch: limits.output.max(Bytes::mib(64)),
            ..Self::default()
        }
    }
}
