//! Starts a program for little more than the cost of `posix_spawn`, confined before it runs.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::{self, DumpableBehavior, Pid, Resource, Rlimit, Signal};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};
use seccompiler::BpfProgram;

use super::broker::Broker;
use super::{filter, processes, ruleset};
use crate::model::Bytes;
use crate::sandbox::warm::pool::Servers;
use crate::sandbox::watch::Sample;
use crate::sandbox::wire::Partners;
use crate::sandbox::{Confinement, Denial, Job, MOST_OPEN_FILES, environment, launcher};

/// Each run that inspects itself leaves a rule behind, which later runs would pay for copying.
const RUNS_PER_RULESET: u32 = 32;
const CHILD_STACK: usize = 128 << 10;

/// Strings in the form that `execve` takes.
struct CStrings {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CStrings {
    fn new(strings: Vec<OsString>) -> Result<Self> {
        let owned = strings.into_iter().map(|string| CString::new(string.into_vec()));
        let owned = owned.collect::<Result<Vec<_>, _>>()?;
        let pointers = owned.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]);
        Ok(Self { pointers: pointers.collect(), _owned: owned })
    }
}

/// All that the child needs, made beforehand because it must not allocate.
pub(crate) struct Prepared {
    argv: CStrings,
    environment: CStrings,
    directory: Option<CString>,
    limits: [(Resource, Rlimit); 4],
    pub ruleset: Option<OwnedFd>,
    runs: u32,
    pub job: Job,
    pub signal_filter: Option<BpfProgram>,
    /// Puts the program in a process group of its own.
    pub group_password: Option<u64>,
    /// Stops the program for the launcher as it starts.
    pub tracing_password: Option<u64>,
}

#[cfg(forks)]
impl Prepared {
    /// The limits that its server lacks.
    pub(crate) fn limits_of_fork(&self) -> impl Iterator<Item = (Resource, Rlimit)> {
        self.limits.into_iter().filter(|(kind, _)| matches!(kind, Resource::Fsize | Resource::Cpu))
    }
}

pub(crate) struct Spawner {
    confinement: Confinement,
    landlock: i32,
    pub(crate) is_filtered: bool,
    pub(crate) broker: Option<Broker>,
    pub(crate) password: u64,
    stack: Vec<u128>,
    pub(crate) scratch: PathBuf,
    pub(crate) servers: Servers,
}

struct Launch<'a> {
    prepared: &'a mut Prepared,
    streams: &'a [OwnedFd; 3],
    failure: Option<io::Error>,
}

impl Spawner {
    pub(crate) fn new(confinement: Confinement, scratch: &Path) -> Result<Self> {
        process::set_child_subreaper(Some(process::getpid()))?;
        super::fix_addresses();
        // The first hash table asks for random keys, and the launcher cannot answer its own call.
        let _ = std::hash::RandomState::new();
        let is_confined = confinement != Confinement::None;
        let mut password = [0; 8];
        io::Read::read_exact(&mut std::fs::File::open("/dev/urandom")?, &mut password)?;
        let mut spawner = Self {
            confinement,
            landlock: if is_confined { ruleset::version() } else { 0 },
            is_filtered: is_confined && filter::is_available(),
            broker: None,
            password: u64::from_ne_bytes(password),
            stack: vec![0; CHILD_STACK / size_of::<u128>()],
            scratch: scratch.to_owned(),
            servers: Servers::default(),
        };
        if is_confined {
            let ceiling = process::getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
            let most = Some(ceiling.min(MOST_OPEN_FILES));
            process::setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most })?;
            set_no_new_privs(true)?;
            super::give_up_being_root();
            let [effective, permitted, inheritable] = [CapabilitySet::empty(); 3];
            set_capabilities(None, CapabilitySets { effective, permitted, inheritable })?;
            process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        }
        if spawner.is_filtered {
            let (password, scratch) = (spawner.password, scratch.to_owned());
            let listener = filter::install(confinement, spawner.landlock, password)?;
            spawner.broker = listener.map(|listener| Broker { listener, password, scratch });
        }
        Ok(spawner)
    }

    /// Whether the program is certain to be a single process.
    fn is_alone(&self) -> bool {
        self.is_filtered && self.confinement == Confinement::Threads
    }

    fn ruleset_for(&self, job: &Job) -> Result<Option<OwnedFd>> {
        (self.landlock > 0).then(|| ruleset::build(self.landlock, job, &self.scratch)).transpose()
    }

    pub(crate) fn prepare(&self, job: Job) -> Result<Prepared> {
        let directory = launcher::directory(&job, &self.scratch);
        let directory = directory.map(|path| CString::new(OsString::from(path).into_vec()));
        let brokers_signals = self.broker.is_some() && !self.is_alone();
        let filters_signals =
            self.is_filtered && self.landlock < ruleset::CONTROLS_SIGNALS && !brokers_signals;
        Ok(Prepared {
            argv: CStrings::new(job.argv.clone())?,
            environment: CStrings::new(environment::of(&job, &self.scratch))?,
            directory: directory.transpose()?,
            limits: launcher::resource_limits(&job),
            ruleset: self.ruleset_for(&job)?,
            runs: 0,
            signal_filter: filters_signals.then(filter::signals_to_self).transpose()?,
            group_password: (!self.is_alone()).then_some(self.password),
            tracing_password: None,
            job,
        })
    }

    pub(crate) fn count_run(&self, prepared: &mut Prepared) -> io::Result<()> {
        prepared.runs += u32::from(prepared.job.inspects_itself);
        if prepared.runs > RUNS_PER_RULESET {
            prepared.ruleset = self.ruleset_for(&prepared.job).map_err(io::Error::other)?;
            prepared.runs = 1;
        }
        Ok(())
    }

    pub(crate) fn spawn(
        &mut self,
        prepared: &mut Prepared,
        streams: &[OwnedFd; 3],
    ) -> io::Result<i32> {
        self.count_run(prepared)?;
        let mut launch = Launch { prepared, streams, failure: None };
        // SAFETY: the child has a stack of its own, and `CLONE_VFORK` suspends this process, which
        // has one thread, until the child has stopped using `launch`.
        let pid = unsafe {
            libc::clone(
                child,
                self.stack.as_mut_ptr_range().end.cast(),
                libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD,
                (&raw mut launch).cast(),
                self.password,
            )
        };
        check(pid.into())?;
        match launch.failure {
            None => Ok(pid),
            Some(failure) => {
                process::waitpid(Pid::from_raw(pid), process::WaitOptions::empty())?;
                Err(failure)
            }
        }
    }

    /// Readable while a program waits for [`Self::answer_call`].
    pub(crate) fn waiting_calls(&self) -> Option<BorrowedFd<'_>> {
        self.broker.as_ref().map(Broker::listener)
    }

    pub(crate) fn answer_call(&self, job: &Job) -> Option<Denial> {
        match self.broker.as_ref()?.serve()? {
            Denial::Reading(path) if job.readable.iter().any(|own| path.starts_with(own)) => None,
            denial => Some(denial),
        }
    }

    /// Lets the launcher remove files, for which it has to ask like its programs.
    pub(crate) fn retire(self) {
        let Some(broker) = self.broker else { return };
        let _ = std::thread::Builder::new().spawn(move || {
            loop {
                broker.serve();
            }
        });
    }

    /// The program and all that it started.
    fn family(&self) -> Vec<i32> {
        let mut family = processes::descendants(std::process::id());
        family.retain(|&pid| !self.is_server(pid));
        family
    }

    pub(crate) fn sample(&self, pid: i32, partners: Partners, memory_limit: Bytes) -> Sample {
        let mut pids = if self.is_alone() { Vec::new() } else { self.family() };
        if !pids.contains(&pid) {
            pids.push(pid);
        }
        processes::sample(&pids, partners, memory_limit)
    }

    /// Kills the program and all that it started. Returns whether there may be more to reap.
    pub(crate) fn kill(&self, pid: i32, is_alive: bool) -> bool {
        if self.is_alone() {
            return is_alive && send_kill(pid, self.password);
        }
        send_kill(-pid, self.password);
        let mut victims = self.family();
        victims.extend(is_alive.then_some(pid));
        let mut has_struck = false;
        for victim in victims {
            // A signal to a whole group also reaches the child that is being forked just now.
            let group =
                Pid::from_raw(victim).and_then(|victim| process::getpgid(Some(victim)).ok());
            if let Some(group) = group.filter(|&group| group != process::getpgrp()) {
                send_kill(-group.as_raw_pid(), self.password);
            }
            has_struck |= send_kill(victim, self.password);
        }
        has_struck
    }
}

/// With the password, because the launcher cannot answer its own calls.
pub(crate) fn send_signal(target: i32, signal: c_int, password: u64) -> bool {
    // SAFETY: the call takes no pointer.
    target.abs() > 1 && unsafe { libc::syscall(libc::SYS_kill, target, signal, password) } == 0
}

pub(crate) fn send_kill(target: i32, password: u64) -> bool {
    send_signal(target, libc::SIGKILL, password)
}

pub(crate) fn check(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

extern "C" fn child(launch: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes a `Launch` that nothing else touches while this runs.
    let launch = unsafe { &mut *launch.cast::<Launch>() };
    launch.failure = become_program(launch.prepared, launch.streams).err();
    127
}

/// Returns only on failure.
fn become_program(prepared: &mut Prepared, streams: &[OwnedFd; 3]) -> io::Result<()> {
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if let Some(password) = prepared.group_password {
        // SAFETY: the call takes no pointer.
        check(unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, password) })?;
    }
    if let Some(password) = prepared.tracing_password {
        let request = libc::PTRACE_TRACEME as libc::c_long;
        // SAFETY: this request takes no pointer.
        check(unsafe { libc::syscall(libc::SYS_ptrace, request, 0, 0, 0, password) })?;
    }
    for (stream, number) in streams.iter().zip(0..) {
        // SAFETY: the child has its own descriptor table, and the streams lie above 2.
        check(unsafe { libc::dup2(stream.as_raw_fd(), number) }.into())?;
    }
    if let Some(directory) = &prepared.directory {
        process::chdir(directory.as_c_str())?;
    }
    for (resource, limit) in prepared.limits {
        process::setrlimit(resource, limit)?;
    }
    if let Some(ruleset) = &prepared.ruleset {
        if prepared.job.inspects_itself {
            ruleset::grant_own_process(ruleset);
        }
        // SAFETY: the call takes no pointer.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })?;
    }
    if let Some(program) = &mut prepared.signal_filter {
        let mut room = [const { seccompiler::sock_filter { code: 0, jt: 0, jf: 0, k: 0 } }; 64];
        let filled = room.get_mut(..program.len()).ok_or(io::ErrorKind::InvalidInput)?;
        filled.clone_from_slice(program);
        filter::fill_in_pid(filled, process::getpid().as_raw_pid());
        seccompiler::apply_filter(filled).map_err(|_| io::Error::last_os_error())?;
    }
    let (argv, environment) = (&prepared.argv.pointers, &prepared.environment.pointers);
    // SAFETY: both arrays end in a null pointer, and their strings outlive the call.
    check(unsafe { libc::execve(argv[0], argv.as_ptr(), environment.as_ptr()) }.into())
}
