//! The launcher process: starts each job, watches it, and leaves nothing behind.
//!
//! It is separate from judge because a child's peak memory starts at its parent's, and because the
//! system call filter is costly to install and can be inherited.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::excuses::{MemoryKills, forbids_programs};
use super::os::Prepared;
use super::outcome::Clues;
use super::own_process::forget_inheritance;
use super::warm::{self, Start};
use super::watch::Watch;
use super::wire::{self, Account, Order, Partners, Reply};
use super::{Confinement, Ending, Exit, Job, Stop, os, stage};
use crate::files;
use crate::model::{Bytes, Usage};

pub(crate) const SUBCOMMAND: &str = "__launcher";
const TICK: Duration = Duration::from_millis(10);
/// For compilers and helpers: a tree of processes costs more to sample, and their limits are loose.
const SLOW_TICK: Duration = Duration::from_millis(50);
const NO_SANDBOX: &str = "cannot set up the sandbox";
const USUAL_STACK: Bytes = Bytes::mib(8);

/// A launcher is the same executable started again. This runs before `main`, so that a program that
/// uses judge as a library, or its tests, need do nothing for that.
#[used]
// SAFETY: the section holds pointers to functions that return nothing, and the standard library
// has its arguments by the time that they are called.
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = serve_if_asked;

pub(super) extern "C" fn serve_if_asked() {
    let arguments: Vec<_> = std::env::args_os().skip(1).take(4).collect();
    let [subcommand, name, scratch] = &arguments[..] else { return };
    let kinds =
        [Confinement::None, Confinement::Threads, Confinement::Group, Confinement::Processes];
    let named = kinds.into_iter().find(|kind| *name == *format!("{kind:?}"));
    if let Some(confinement) = named.filter(|_| subcommand == SUBCOMMAND) {
        let _ = serve(confinement, scratch.as_ref());
        stage::remove_with(scratch.as_ref());
        std::process::exit(0);
    }
}

/// Only a hard limit binds programs. The others of judge's parent are lifted.
fn lift_soft_limits() {
    for resource in [Resource::As, Resource::Data, Resource::Nproc, Resource::Cpu] {
        let maximum = getrlimit(resource).maximum;
        let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
    }
}

fn serve(confinement: Confinement, scratch: &Path) -> Result<()> {
    // No terminal: Ctrl-C reaches judge alone, and programs cannot type into the user's shell.
    rustix::process::setsid()?;
    forget_inheritance();
    lift_soft_limits();
    let socket = &UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (deaths, notifier) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
    // On macOS, and with Rust 1.89, a reply to a judge that has gone raises this. The launcher must
    // live to tidy up. It is caught rather than ignored, which programs would inherit.
    signal_hook::flag::register(libc::SIGPIPE, Arc::new(AtomicBool::new(false)))?;
    let tick = if confinement == Confinement::Processes { SLOW_TICK } else { TICK };
    let mut launcher = os::Spawner::new(confinement, scratch).map(|spawner| Launcher {
        spawner,
        socket,
        deaths: &deaths,
        tick,
        scratch,
        kills: MemoryKills::count(),
    });
    // It only ever ends because judge hung up, perhaps by being killed.
    let ended = obey(socket, &mut launcher);
    if let Ok(launcher) = launcher {
        launcher.spawner.retire();
    }
    ended
}

fn obey(socket: &UnixStream, launcher: &mut Result<Launcher>) -> Result<()> {
    let mut prepared = None;
    loop {
        let (Order::Start(job, partners), streams) = wire::receive(socket)? else { continue };
        let run = || {
            let launcher = launcher.as_mut().map_err(|why| anyhow!("{NO_SANDBOX}: {why:#}"))?;
            if let Some(job) = job {
                prepared = None;
                prepared = Some(launcher.spawner.prepare(*job).context(NO_SANDBOX)?);
            }
            launcher.run(
                prepared.as_mut().context("no job to repeat")?,
                received(streams)?,
                partners,
            )
        };
        let reply: Reply = run().map_err(|error| format!("{error:#}"));
        wire::send(socket, &reply, &[])?;
    }
}

fn received(streams: Vec<OwnedFd>) -> Result<[OwnedFd; 3]> {
    let streams: [OwnedFd; 3] = streams.try_into().ok().context("too many open files")?;
    for stream in &streams {
        fcntl_setfd(stream, FdFlags::CLOEXEC)?;
    }
    Ok(streams)
}

/// Keeps the input if that is a file. A pipe must close with the program.
fn input_file(streams: [OwnedFd; 3]) -> Option<OwnedFd> {
    let [input, ..] = streams;
    rustix::fs::tell(&input).is_ok().then_some(input)
}

/// Where the job runs, unless it stays in judge's directory.
pub(super) fn directory(job: &Job, scratch: &Path) -> Option<PathBuf> {
    let mut directory = scratch.to_owned();
    directory.extend(&job.subdirectory);
    (!job.stays_here).then_some(directory)
}

/// Each thread reserves a whole stack, and the kernel refuses one that is larger than this.
fn installed_memory() -> u64 {
    // SAFETY: the call takes no pointer.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(pages).map_or(u64::MAX, |pages| pages * rustix::param::page_size() as u64)
}

pub(super) fn resource_limits(job: &Job) -> [(Resource, Rlimit); 4] {
    let limit = |resource, value: u64, may_be_raised: bool| {
        let ceiling = getrlimit(resource).maximum;
        let current = Some(ceiling.map_or(value, |ceiling| ceiling.min(value)));
        (resource, Rlimit { current, maximum: if may_be_raised { ceiling } else { current } })
    };
    let stack = match (job.fills_stack, getrlimit(Resource::Stack).maximum) {
        (true, None) => (Resource::Stack, Rlimit { current: None, maximum: None }),
        (true, Some(_)) => limit(Resource::Stack, USUAL_STACK.0, true),
        // Some programs ask for more stack and fail if refused. The memory limit still binds them.
        (false, _) => limit(Resource::Stack, job.stack.0.min(installed_memory() / 2), true),
    };
    [
        stack,
        limit(Resource::Fsize, job.scratch.0 + 1, false),
        limit(Resource::Core, 0, false),
        limit(Resource::Cpu, job.cpu.as_secs() + os::CPU_BACKSTOP_SLACK, false),
    ]
}

struct Launcher<'a> {
    spawner: os::Spawner,
    socket: &'a UnixStream,
    deaths: &'a UnixStream,
    tick: Duration,
    scratch: &'a Path,
    kills: MemoryKills,
}

/// Reaps one child, if any has ended or `flags` allow waiting.
fn reap(flags: i32) -> io::Result<Option<(i32, Ending, Usage)>> {
    let mut status = 0;
    // SAFETY: `rusage` is plain data, and both pointers are valid for the call.
    let (pid, used) = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        (libc::wait4(-1, &mut status, flags, &mut used), used)
    };
    if pid <= 0 {
        return if pid == 0 { Ok(None) } else { Err(io::Error::last_os_error()) };
    }
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let ending = match libc::WIFEXITED(status) {
        true => Ending::Status(libc::WEXITSTATUS(status)),
        false => Ending::Signal(libc::WTERMSIG(status)),
    };
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    let memory = Some(Bytes(used.ru_maxrss as u64 * unit));
    let cpu = time(used.ru_utime) + time(used.ru_stime);
    Ok(Some((pid, ending, Usage { cpu, wall: Duration::ZERO, memory })))
}

impl Launcher<'_> {
    fn start_cold(&mut self, prepared: &mut Prepared, streams: &[OwnedFd; 3]) -> Result<i32> {
        let mut attempts = 0;
        let error = loop {
            match self.spawner.spawn(prepared, streams) {
                Ok(pid) => return Ok(pid),
                // A launcher that was starting while judge wrote the file has not closed it yet.
                Err(error)
                    if error.kind() == io::ErrorKind::ExecutableFileBusy && attempts < 200 =>
                {
                    attempts += 1;
                    std::thread::sleep(TICK);
                }
                Err(error) => break error,
            }
        };
        let path = Path::new(&prepared.job.argv[0]);
        ensure!(
            !forbids_programs(path),
            "cannot start {}, since its disk is mounted noexec; set XDG_CACHE_HOME or TMPDIR to a folder on another",
            path.display()
        );
        Err(error).context(format!("cannot start {}", files::file_name(path)))
    }

    fn run(
        &mut self,
        prepared: &mut Prepared,
        streams: [OwnedFd; 3],
        partners: Partners,
    ) -> Result<Account> {
        let is_warm = prepared.job.warm_start.is_some()
            && self.spawner.warm_up(&prepared.job, &streams, self.deaths);
        self.kills.begin_run();
        let started = Instant::now();
        let fork =
            if is_warm { self.spawner.spawn_warm(prepared, &streams, self.deaths)? } else { None };
        let (pid, start_up) = match fork {
            Some((pid, start_up)) => (pid, Some(start_up)),
            None => (self.start_cold(prepared, &streams)?, None),
        };
        let job = &prepared.job;
        let input = input_file(streams);
        let (mut exit, mut clues) =
            self.follow(pid, Watch::new(job, self.scratch, started), partners)?;
        if start_up.is_some() {
            self.spawner.check_fork(exit.ending).context(NO_SANDBOX)?;
        }
        let start = start_up.map_or(Start::Cold, |start_up| warm::charge(&mut exit, start_up, job));
        clues.ignored_input = input.is_some_and(|input| rustix::fs::tell(input) == Ok(0));
        clues.saw_memory_kill = !exit.ending.is_success() && self.kills.have_risen();
        Ok((exit, clues, start))
    }

    fn note_other_death(&self, watch: &mut Watch, pid: i32, usage: Usage) {
        if !self.spawner.was_server(pid) {
            watch.orphans_cpu += usage.cpu;
        }
    }

    fn follow(&mut self, main: i32, mut watch: Watch, partners: Partners) -> Result<(Exit, Clues)> {
        let (mut stop, mut denied) = (None, None);
        let (ending, mut usage) = 'running: loop {
            let timeout = Timespec::try_from(self.tick.saturating_sub(watch.since_last_look()))?;
            let calls = self.spawner.waiting_calls();
            let sources =
                [self.deaths.as_fd(), self.socket.as_fd(), calls.unwrap_or(self.deaths.as_fd())];
            let mut watched = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            // macOS reports a repeated descriptor only in its last place, so the filler is left out.
            let count = 2 + usize::from(calls.is_some());
            // An interrupted wait is a death, which the next round finds.
            let _ = poll(&mut watched[..count], Some(&timeout));
            let [died, was_told, is_asked] = watched.map(|source| !source.revents().is_empty());
            if is_asked {
                denied = self.spawner.answer_call(watch.job).or(denied);
            }
            if died {
                let _notices = self.deaths.read(&mut [0; 64])?;
                while let Some((pid, ending, usage)) = reap(libc::WNOHANG)? {
                    if pid == main {
                        break 'running (ending, usage);
                    }
                    self.note_other_death(&mut watch, pid, usage);
                }
            }
            // Whether judge cancels or has gone, the program ends. The message is read afterwards.
            stop = was_told.then_some(Stop::Cancelled);
            if stop.is_none() && watch.since_last_look() >= self.tick {
                stop = watch.look(&self.spawner.sample(main, partners, watch.job.memory));
            }
            if stop.is_some() {
                self.spawner.kill(main, true);
                loop {
                    match reap(0)? {
                        Some((pid, ending, usage)) if pid == main => {
                            break 'running (ending, usage);
                        }
                        Some((pid, _, usage)) => self.note_other_death(&mut watch, pid, usage),
                        None => {}
                    }
                }
            }
        };
        usage.wall = watch.started.elapsed();
        while self.spawner.kill(main, false) {
            match reap(0) {
                Ok(Some((pid, _, usage))) => self.note_other_death(&mut watch, pid, usage),
                _ => break,
            }
        }
        let exit = Exit { ending, stop, usage: watch.complete(usage) };
        Ok((exit, Clues { denied, ..Clues::default() }))
    }
}
