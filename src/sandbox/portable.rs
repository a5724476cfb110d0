//! Limits without confinement, for Unix systems other than Linux.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setrlimit};

use super::watch::Sample;
use super::wire::Partners;
use super::{Confinement, Denial, Job, environment, launcher};
use crate::model::Bytes;

/// Seconds. It only backs up `ps`, since on macOS it is a signal that a program can ignore.
pub(crate) const CPU_BACKSTOP_SLACK: u64 = 1;

pub(crate) fn enforcers() -> (Option<&'static str>, Option<&'static str>) {
    (None, None)
}

pub(crate) fn can_fix_addresses() -> bool {
    false
}

pub(crate) fn check_system() -> Result<()> {
    Ok(())
}

pub(crate) fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub(crate) fn thread_id() -> i32 {
    0
}

pub(crate) fn enlarge_pipe(_pipe: impl AsFd) {}

pub(crate) fn is_blocked_on_input(_launcher: u32) -> Option<bool> {
    Some(false)
}

/// A nameless file that holds `content`.
pub(crate) fn sealed_file(mut content: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut content, &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// A time as `ps` prints it: `1:02.50` on macOS, and `00:01:02` elsewhere.
fn clock_time(text: &str) -> Option<Duration> {
    let mut seconds = 0.0;
    for part in text.split(':') {
        seconds = seconds * 60.0 + part.parse::<f64>().ok()?;
    }
    Duration::try_from_secs_f64(seconds).ok()
}

pub(super) struct Spawner {
    scratch: PathBuf,
}

pub(super) struct Prepared {
    pub job: Job,
}

impl Spawner {
    pub(super) fn new(_confinement: Confinement, scratch: &Path) -> Result<Self> {
        Ok(Self { scratch: scratch.to_owned() })
    }

    pub(super) fn prepare(&self, job: Job) -> Result<Prepared> {
        Ok(Prepared { job })
    }

    pub(super) fn spawn(&self, prepared: &Prepared, streams: &[OwnedFd; 3]) -> io::Result<i32> {
        let (job, scratch, [stdin, stdout, stderr]) = (&prepared.job, &self.scratch, streams);
        let mut command = Command::new(&job.argv[0]);
        command.args(&job.argv[1..]).env_clear().process_group(0);
        command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        for entry in environment::of(job, scratch) {
            if let Some((name, value)) = entry.as_bytes().split_once_str("=") {
                command.env(name.to_os_str_lossy(), value.to_os_str_lossy());
            }
        }
        if let Some(directory) = launcher::directory(job, scratch) {
            command.current_dir(directory);
        }
        let limits = launcher::resource_limits(job);
        let apply =
            move || Ok(limits.into_iter().try_for_each(|(kind, to)| setrlimit(kind, to))?);
        // SAFETY: `setrlimit` neither allocates nor takes a lock.
        Ok(unsafe { command.pre_exec(apply) }.spawn()?.id() as i32)
    }

    pub(super) fn waiting_calls(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub(super) fn answer_call(&self, _job: &Job) -> Option<Denial> {
        None
    }

    pub(super) fn retire(self) {}

    pub(super) fn sample(&self, pid: i32, _partners: Partners, _limit: Bytes) -> Sample {
        let columns = ["-o", "state=", "-o", "rss=", "-o", "time=", "-p", &pid.to_string()];
        let listing = Command::new("ps").args(columns).output().map(|output| output.stdout);
        let listing = String::from_utf8(listing.unwrap_or_default()).unwrap_or_default();
        let mut fields = listing.split_whitespace();
        // Runnable, or waiting for a disk, which macOS calls `U`.
        let is_busy = fields.next().is_some_and(|state| state.starts_with(['R', 'D', 'U']));
        let memory = Bytes::kib(fields.next().and_then(|kib| kib.parse().ok()).unwrap_or(0));
        let cpu = fields.next().and_then(clock_time).unwrap_or_default();
        Sample { cpu, memory, is_busy, ..Sample::default() }
    }

    /// Kills the program's group. Returns whether there may be more children to reap.
    pub(super) fn kill(&self, pid: i32, is_alive: bool) -> bool {
        if let Some(leader) = Pid::from_raw(pid) {
            let _ = kill_process_group(leader, Signal::KILL);
            if is_alive {
                // It may have moved to another group.
                let _ = kill_process(leader, Signal::KILL);
            }
        }
        false
    }
}
