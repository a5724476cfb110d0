//! Controls a starting process through `ptrace`, until it has the stepper and is let go.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use libc::c_long;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{RecvFlags, recv};
use rustix::process::{Pid, WaitOptions, waitpid};

use super::machine::{self, Registers};
use super::page::{CODE, DATA, DATA_SIZE};
use crate::model::Bytes;
use crate::sandbox::Denial;
use crate::sandbox::os::processes;
use crate::sandbox::os::spawn::{self, Spawner};

/// A server that takes longer to start is given up on.
const PATIENCE: Duration = Duration::from_secs(10);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
const LONGEST_MESSAGE: usize = 64 << 10;
const GET_CALL: c_long = 0x420e;
const AT_CALL: i32 = libc::SIGTRAP | 0x80;

/// A child of the launcher, which is killed and reaped when this is dropped.
pub(crate) struct Held {
    pid: std::cell::Cell<Option<i32>>,
    password: u64,
}

pub(super) enum Pause {
    Entering {
        call: c_long,
        arguments: [u64; 6],
        place: u64,
    },
    Leaving {
        result: u64,
    },
    Signal(i32),
    /// It has written this to the launcher, and goes on.
    Said(String),
}

pub(super) struct Tracee<'a> {
    pub process: Held,
    pub pid: i32,
    pub socket: OwnedFd,
    pub spawner: &'a Spawner,
    /// Readable when a child has stopped or ended.
    pub deaths: &'a UnixStream,
    pub most_memory: Bytes,
    pub started: Instant,
}

pub(super) fn unexpected() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

fn stepper() -> &'static [u8] {
    unsafe extern "C" {
        static judge_stepper: u8;
        static judge_stepper_end: u8;
    }
    let (start, end) = (&raw const judge_stepper, &raw const judge_stepper_end);
    // SAFETY: the two labels enclose constant bytes of one section.
    unsafe { std::slice::from_raw_parts(start, end.addr() - start.addr()) }
}

impl Held {
    pub(super) fn new(pid: i32, password: u64) -> Self {
        Self { pid: Some(pid).into(), password }
    }

    pub(super) fn pid(&self) -> Option<i32> {
        self.pid.get()
    }

    /// Someone else reaps it, or has done so.
    pub(super) fn let_go(&self) {
        self.pid.set(None);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(pid) = self.pid() {
            spawn::send_kill(pid, self.password);
            // While it is traced, its stops are reported too.
            let wait = || waitpid(Pid::from_raw(pid), WaitOptions::empty());
            while rustix::io::retry_on_intr(wait)
                .is_ok_and(|end| end.is_some_and(|it| it.1.stopped()))
            {}
        }
    }
}

impl Tracee<'_> {
    /// # Safety
    /// `address` and `data` must be what the request reads or writes.
    unsafe fn ask(&self, request: c_long, address: usize, data: usize) -> io::Result<()> {
        let (pid, password) = (c_long::from(self.pid), self.spawner.password);
        // SAFETY: the caller vouches for the pointers.
        spawn::check(unsafe {
            libc::syscall(libc::SYS_ptrace, request, pid, address, data, password)
        })
    }

    fn order(&self, request: c_long, number: i32) -> io::Result<()> {
        // SAFETY: the requests that are given a number take no pointer.
        unsafe { self.ask(request, 0, number as usize) }
    }

    fn exchange_registers(&self, request: c_long, registers: &mut Registers) -> io::Result<()> {
        let iov_base = std::ptr::from_mut(registers).cast();
        let mut place = libc::iovec { iov_base, iov_len: size_of::<Registers>() };
        // SAFETY: `place` describes `registers`, which have the kernel's layout.
        unsafe { self.ask(request, libc::NT_PRSTATUS as usize, &raw mut place as usize) }
    }

    pub(super) fn registers(&self) -> io::Result<Registers> {
        // SAFETY: they are plain numbers.
        let mut registers = unsafe { std::mem::zeroed() };
        self.exchange_registers(libc::PTRACE_GETREGSET as c_long, &mut registers)?;
        Ok(registers)
    }

    fn set_registers(&self, mut registers: Registers) -> io::Result<()> {
        self.exchange_registers(libc::PTRACE_SETREGSET as c_long, &mut registers)
    }

    fn pause_at_call(&self) -> io::Result<Pause> {
        let mut words = [0_u64; 11];
        // SAFETY: the kernel writes no more than the size that it is given.
        unsafe { self.ask(GET_CALL, size_of_val(&words), &raw mut words as usize)? };
        let [kind, place, _stack, first, arguments @ .., _] = words;
        Ok(match kind.to_ne_bytes()[0] {
            1 => Pause::Entering { call: first as c_long, arguments, place },
            _ => Pause::Leaving { result: first },
        })
    }

    pub(super) fn wait(&self) -> io::Result<Pause> {
        loop {
            if let Some((_, status)) = waitpid(Pid::from_raw(self.pid), WaitOptions::NOHANG)? {
                return match status.stopping_signal() {
                    Some(AT_CALL) => self.pause_at_call(),
                    Some(signal) => Ok(Pause::Signal(signal)),
                    None => Err(unexpected()).inspect_err(|_| self.process.let_go()),
                };
            }
            let calls = self.spawner.waiting_calls();
            let sources = [self.deaths.as_fd(), self.socket.as_fd()].into_iter().chain(calls);
            let mut watched: Vec<_> =
                sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
            let is_quiet = poll(&mut watched, Some(&TICK)) == Ok(0);
            let is_ready =
                |index| watched.get(index).is_some_and(|it: &PollFd| !it.revents().is_empty());
            if self.started.elapsed() > PATIENCE
                || is_quiet && processes::peak_memory(self.pid) > self.most_memory
            {
                return Err(io::ErrorKind::TimedOut.into());
            }
            if is_ready(0) {
                let _notices = { self.deaths }.read(&mut [0; 64])?;
            }
            if is_ready(1) {
                let mut message = vec![0; LONGEST_MESSAGE];
                let (length, _) = recv(&self.socket, &mut message[..], RecvFlags::empty())?;
                return Ok(Pause::Said(String::from_utf8_lossy(&message[..length]).into_owned()));
            }
            if let Some(broker) = self.spawner.broker.as_ref().filter(|_| is_ready(2))
                && !matches!(broker.serve(), None | Some(Denial::Reading(_)))
            {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
        }
    }

    /// Waits for the end of its `exec`, and returns what the kernel has told it there.
    pub(super) fn begin(&self) -> io::Result<HashMap<u64, u64>> {
        let Pause::Signal(libc::SIGTRAP) = self.wait()? else { return Err(unexpected()) };
        self.order(libc::PTRACE_SETOPTIONS as c_long, libc::PTRACE_O_TRACESYSGOOD)?;
        let bytes = std::fs::read(format!("/proc/{}/auxv", self.pid))?;
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
        Ok(words.as_chunks().0.iter().map(|&[key, value]| (key, value)).collect())
    }

    /// Lets it run until it enters or leaves a system call.
    pub(super) fn step(&self) -> io::Result<Pause> {
        self.order(libc::PTRACE_SYSCALL as c_long, 0)?;
        self.wait()
    }

    pub(super) fn run(&self) -> io::Result<Pause> {
        self.order(libc::PTRACE_CONT as c_long, 0)?;
        self.wait()
    }

    pub(super) fn stop(&self) -> io::Result<()> {
        spawn::send_signal(self.pid, libc::SIGSTOP, self.spawner.password);
        let Pause::Signal(libc::SIGSTOP) = self.wait()? else { return Err(unexpected()) };
        Ok(())
    }

    fn memory(&self) -> io::Result<File> {
        File::options().read(true).write(true).open(format!("/proc/{}/mem", self.pid))
    }

    pub(super) fn read(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.memory()?.read_exact_at(&mut bytes, address).map(|()| bytes)
    }

    /// Returns what was there.
    pub(super) fn replace(&self, address: u64, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let earlier = self.read(address, bytes.len())?;
        self.memory()?.write_all_at(bytes, address).map(|()| earlier)
    }

    /// A fork gets the page tables of a mapped file only if the mapping has a page of its own.
    /// Without them it faults for each part of its libraries anew.
    pub(super) fn make_mappings_inheritable(&self) -> io::Result<()> {
        for line in std::fs::read(format!("/proc/{}/maps", self.pid))?.lines() {
            let Some((start, rest)) = line.split_once_str("-") else { continue };
            let start = start.to_str().ok().and_then(|hex| u64::from_str_radix(hex, 16).ok());
            let is_read_only = matches!(rest.fields().nth(1), Some(b"r--p" | b"r-xp"));
            if let Some(start) = start.filter(|_| is_read_only && rest.contains(&b'/')) {
                self.replace(start, &self.read(start, 1)?)?;
            }
        }
        Ok(())
    }

    /// Gives it the stepper and its first page, and lets it go. It runs none of its own code again.
    pub(super) fn hand_over(&self, registers: Registers, page: &[u8], step: u64) -> io::Result<()> {
        let displaced = self.replace(registers.place(), machine::SYSTEM_CALL)?;
        let flags = (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE) as u64;
        for (address, right, content) in
            [(CODE, libc::PROT_EXEC, stepper()), (DATA, libc::PROT_WRITE, page)]
        {
            let rights = (libc::PROT_READ | right) as u64;
            let arguments = [address, DATA_SIZE as u64, rights, flags, u64::MAX, 0];
            self.set_registers(registers.calling(libc::SYS_mmap, arguments))?;
            match (self.step()?, self.step()?) {
                (Pause::Entering { .. }, Pause::Leaving { result }) if result == address => {}
                _ => return Err(unexpected()),
            }
            self.replace(address, content)?;
        }
        self.replace(registers.place(), &displaced)?;
        self.set_registers(registers.at_step(step))?;
        self.order(libc::PTRACE_DETACH as c_long, 0)
    }
}
