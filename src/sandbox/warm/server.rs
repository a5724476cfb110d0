//! The launcher's end of a server: where it is held, and how a run is forked from it.
//!
//! A server is an ordinary child, started by `exec`, so it holds nothing of the launcher's memory.

use std::cell::Cell;
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use itertools::Itertools;
use libc::c_long;
use rustix::net::{RecvFlags, SendFlags, recv, send};

use super::Hold;
use super::machine::{BREAKPOINT, PAST_BREAKPOINT};
use super::steps::{self, LAUNCHER, Marks, Waiting, Within};
use super::tracer::{Held, Pause, Tracee, unexpected};
use crate::model::Usage;
use crate::sandbox::os::processes;
use crate::sandbox::os::spawn::{self, Prepared};

pub(super) struct Server {
    pub process: Held,
    socket: OwnedFd,
    waiting: Waiting,
    /// The length of the longest arguments so far, which later ones must cover.
    longest_arguments: Cell<usize>,
    pub start_up: Usage,
    /// Those that Python has imported, with spaces between them.
    pub modules: String,
}

/// A process at the point where it is held.
struct Start {
    waiting: Waiting,
    cpu: Duration,
    modules: String,
}

/// Whether a program may make this call before its entry point, and still be forked there. Any
/// other could tell one run from another, or outlast the start.
fn only_loads(call: c_long, arguments: [u64; 6], is_loaders: bool) -> bool {
    let is_no_stream = |index: usize| !(0..3).contains(&(arguments[index] as i32));
    let only_reads = |index: usize| arguments[index] as i32 == libc::O_RDONLY | libc::O_CLOEXEC;
    match call {
        libc::SYS_brk | libc::SYS_getrandom | libc::SYS_futex => true,
        libc::SYS_prlimit64 => arguments[2] == 0,
        _ if !is_loaders => false,
        libc::SYS_read | libc::SYS_pread64 | libc::SYS_close => is_no_stream(0),
        libc::SYS_fstat | libc::SYS_newfstatat => is_no_stream(0),
        libc::SYS_openat => only_reads(2),
        libc::SYS_mmap => arguments[3] as i32 & libc::MAP_SHARED == 0 && is_no_stream(4),
        libc::SYS_mprotect | libc::SYS_munmap | libc::SYS_faccessat | libc::SYS_uname => true,
        libc::SYS_set_tid_address | libc::SYS_set_robust_list | libc::SYS_rseq => true,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_access | libc::SYS_stat | libc::SYS_arch_prctl => true,
        _ => false,
    }
}

impl Marks {
    fn note(&mut self, call: c_long, [first, second, ..]: [u64; 6]) {
        match call {
            libc::SYS_set_tid_address => self.thread_id = Some(first),
            libc::SYS_set_robust_list => self.robust_list = Some([first, second]),
            _ => {}
        }
    }
}

fn hold_at_entry(tracee: &Tracee) -> io::Result<Start> {
    let told = tracee.begin()?;
    let [entry, loader, random_bytes] =
        [libc::AT_ENTRY, libc::AT_BASE, libc::AT_RANDOM].map(|key| told.get(&key).copied());
    let (entry, mut start) =
        (entry.ok_or_else(unexpected)?, Marks { random_bytes, ..Marks::default() });
    let displaced = tracee.replace(entry, BREAKPOINT)?;
    loop {
        match tracee.step()? {
            // The loader lies above the program and its libraries.
            Pause::Entering { call, arguments, place }
                if only_loads(call, arguments, loader.is_some_and(|loader| place >= loader)) =>
            {
                start.note(call, arguments)
            }
            Pause::Leaving { .. } => {}
            Pause::Signal(libc::SIGTRAP) => break,
            _ => return Err(unexpected()),
        }
    }
    let registers = tracee.registers()?;
    if registers.place() != entry + PAST_BREAKPOINT {
        return Err(unexpected());
    }
    tracee.replace(entry, &displaced)?;
    let waiting = Waiting { registers: registers.at(entry), start, within: None };
    Ok(Start { waiting, cpu: processes::cpu_time(tracee.pid)?, modules: String::new() })
}

/// Lets it run through its next call of this number, and returns that call's arguments.
fn finish_call(tracee: &Tracee, wanted: c_long) -> io::Result<[u64; 6]> {
    let mut entered = None;
    loop {
        match (tracee.step()?, entered) {
            (Pause::Entering { call, arguments, .. }, _) => {
                entered = (call == wanted).then_some(arguments)
            }
            (Pause::Leaving { .. }, Some(arguments)) => return Ok(arguments),
            (Pause::Leaving { .. }, None) => {}
            _ => return Err(unexpected()),
        }
    }
}

/// The other end of this talk is `hook.py`. It fails if the interpreter prints anything else.
/// A `shared` script has been moved out of its reach.
fn hold_at_script(
    tracee: &Tracee,
    imports: &[String],
    shared: Option<&OsStr>,
) -> io::Result<Start> {
    let say = |words: &str| send(&tracee.socket, words.as_bytes(), SendFlags::NOSIGNAL);
    tracee.begin()?;
    say(&format!("import {}", imports.join(" ")))?;
    let mut start = Marks::default();
    let greeting = loop {
        // Once the C library has started, following each call would only cost time.
        match if start.robust_list.is_none() { tracee.step()? } else { tracee.run()? } {
            Pause::Entering { call, arguments, .. } => start.note(call, arguments),
            Pause::Leaving { .. } => {}
            Pause::Said(greeting) if start.robust_list.is_some() => break greeting,
            _ => return Err(unexpected()),
        }
    };
    let (state, micros, modules) =
        greeting.splitn(3, ' ').collect_tuple().ok_or_else(unexpected)?;
    let cpu = Duration::from_micros(micros.parse().map_err(|_| unexpected())?);
    tracee.stop()?;
    say("held")?;
    let [LAUNCHER, buffer, size, ..] = finish_call(tracee, libc::SYS_read)? else {
        return Err(unexpected());
    };
    let within = match (state, shared) {
        ("done", Some(script)) => {
            let [_, path, ..] = finish_call(tracee, libc::SYS_openat)?;
            let expected = [script.as_encoded_bytes(), b"\0"].concat();
            (tracee.read(path, expected.len())? == expected).then_some(Within::Open { path })
        }
        ("done" | "ready", _) => Some(Within::Read { buffer, size }),
        _ => None,
    };
    let (registers, within) = (tracee.registers()?, Some(within.ok_or_else(unexpected)?));
    let waiting = Waiting { registers: registers.at(registers.place()), start, within };
    Ok(Start { waiting, cpu, modules: modules.into() })
}

/// Programs may not send descriptors, so this needs the password, which rustix cannot pass.
fn send_with(
    socket: &OwnedFd,
    message: &[u8],
    files: &[BorrowedFd],
    password: u64,
) -> io::Result<()> {
    let numbers: Vec<_> = files.iter().map(AsRawFd::as_raw_fd).take(4).collect();
    let size = size_of_val(&numbers[..]) as u32;
    let mut control = [0_u64; 8];
    let mut data =
        libc::iovec { iov_base: message.as_ptr().cast_mut().cast(), iov_len: message.len() };
    // SAFETY: `control` is aligned and has room for a header and four descriptors, and all that
    // `header` points to outlives the call.
    let sent = unsafe {
        let mut header: libc::msghdr = std::mem::zeroed();
        (header.msg_iov, header.msg_iovlen) = (&raw mut data, 1);
        header.msg_control = control.as_mut_ptr().cast();
        header.msg_controllen = libc::CMSG_SPACE(size) as _;
        let rights = libc::CMSG_FIRSTHDR(&header);
        ((*rights).cmsg_level, (*rights).cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
        (*rights).cmsg_len = libc::CMSG_LEN(size) as _;
        libc::CMSG_DATA(rights).copy_from(numbers.as_ptr().cast(), size as usize);
        let (socket, flags) = (socket.as_raw_fd(), libc::MSG_NOSIGNAL);
        libc::syscall(libc::SYS_sendmsg, socket, &raw const header, flags, password)
    };
    spawn::check(sent)
}

impl Server {
    /// Fails if the process holds what its forks would share.
    pub(super) fn of(tracee: Tracee, hold: &Hold, shared: Option<&OsStr>) -> io::Result<Self> {
        let Start { waiting, cpu, modules } = match hold {
            Hold::Entry => hold_at_entry(&tracee)?,
            Hold::Script { imports, .. } => hold_at_script(&tracee, imports, shared)?,
        };
        // With another C library than GNU's, a fork would keep the id of the server's thread.
        let own_id = tracee.pid.to_ne_bytes();
        let kept_id = waiting.start.thread_id.map(|place| tracee.read(place, own_id.len()));
        if kept_id.transpose()?.is_some_and(|id| id != own_id) || !processes::is_bare(tracee.pid) {
            return Err(unexpected());
        }
        let start_up = Usage { cpu, wall: cpu, memory: Some(processes::peak_memory(tracee.pid)) };
        // An interpreter has far more pages than a short run uses.
        if *hold == Hold::Entry {
            tracee.make_mappings_inheritable()?;
        }
        let (page, step) = steps::first(&waiting).ok_or_else(unexpected)?;
        tracee.hand_over(waiting.registers, &page, step)?;
        let Tracee { process, socket, .. } = tracee;
        Ok(Self { process, socket, waiting, longest_arguments: 0.into(), start_up, modules })
    }

    fn hear(&self, flags: RecvFlags) -> io::Result<Option<i32>> {
        let mut word = [0; size_of::<i32>()];
        let (length, _) = rustix::io::retry_on_intr(|| recv(&self.socket, &mut word[..], flags))?;
        Ok((length == word.len()).then_some(i32::from_ne_bytes(word)))
    }

    /// The program is running after this, unless it gives `None`. Each argument ends in a zero.
    pub(super) fn fork(
        &self,
        prepared: &Prepared,
        arguments: &[u8],
        streams: &[OwnedFd; 3],
        password: u64,
        wait_for_news: impl FnOnce(),
    ) -> io::Result<Option<i32>> {
        let room = self.waiting.arguments().1 as usize;
        let page = steps::for_run(&self.waiting, prepared, arguments.len(), password);
        let Some(mut message) = page.filter(|_| arguments.len() <= room) else { return Ok(None) };
        self.longest_arguments.set(self.longest_arguments.get().max(arguments.len()));
        let length = message.len() + self.longest_arguments.get();
        message.extend(arguments);
        message.resize(length, 0);
        let files: Vec<_> = streams.iter().chain(&prepared.ruleset).map(AsFd::as_fd).collect();
        if send_with(&self.socket, &message, &files, password).is_err() {
            return Ok(None);
        }
        wait_for_news();
        // A server that ends now may have left a fork, so the run cannot simply start cold.
        let answer = self.hear(RecvFlags::empty())?.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok((answer > 0).then_some(answer))
    }

    /// Why the latest fork could not be confined, if it could not.
    pub(super) fn complaint(&self) -> Option<io::Error> {
        let number = self.hear(RecvFlags::DONTWAIT).ok().flatten()?;
        Some(io::Error::from_raw_os_error(-number))
    }
}
