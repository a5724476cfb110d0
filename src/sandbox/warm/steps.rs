//! All that a server does: it takes a page of steps and a run's streams from the launcher, and
//! forks. The fork then does to itself what the launcher does to a program before `exec`.

use libc::c_long;
use rustix::process::Rlimit;

use super::machine::Registers;
use super::page::{DATA, DATA_SIZE, Page, RESUME, Step};
use crate::sandbox::os::spawn::Prepared;
use crate::sandbox::os::{filter, ruleset};

/// Standard error is a socket to the launcher, until a fork gets its own streams.
pub(super) const LAUNCHER: u64 = 2;
/// A server has no other files open, so those that it is sent get these numbers.
const STREAMS: [u64; 3] = [3, 4, 5];
const RULESET: u64 = 6;
const OWN_FOLDER: u64 = 7;
/// The first that is free in a cold start.
const SCRIPT: u64 = 3;
const CONTROL_WORDS: usize = 8;
/// The status of a fork that could not be confined. It has then told the launcher why.
pub(super) const UNCONFINED: i32 = 127;

/// What is known of a process that waits.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub registers: Registers,
    pub start: Marks,
    pub within: Option<Within>,
}

/// The call that each fork returns from.
#[derive(Clone, Copy)]
pub(super) enum Within {
    /// It gives the run's arguments.
    Read { buffer: u64, size: u64 },
    /// It opens the script, whose path lies here.
    Open { path: u64 },
}

impl Waiting {
    /// The place and the size of the room for a run's arguments.
    pub(super) fn arguments(&self) -> (u64, u64) {
        if let Some(Within::Read { buffer, size }) = self.within { (buffer, size) } else { (0, 0) }
    }
}

/// The places that a process gets from the kernel as it starts, or names to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    /// The C library keeps the id of the main thread here.
    pub thread_id: Option<u64>,
    pub robust_list: Option<[u64; 2]>,
    pub random_bytes: Option<u64>,
}

/// A call and its arguments, and where its result goes if that matters.
struct Call(c_long, Vec<u64>, Option<u64>);

fn call(number: c_long, arguments: &[u64]) -> Call {
    Call(number, arguments.to_vec(), None)
}

struct Steps {
    page: Page,
    /// Of the step that waits for the launcher.
    receive: u64,
    result: u64,
    unused: u64,
}

impl Steps {
    fn step(&self, Call(call, given, result): Call, next: u64, if_failed: u64) -> Step {
        let mut arguments = [0; 5];
        arguments[..given.len()].copy_from_slice(&given);
        let result = result.unwrap_or(self.result);
        Step { call, arguments, result, if_zero: next, if_positive: next, if_failed }
    }

    /// Returns the first. Without `if_failed`, a failure is ignored.
    fn chain(&mut self, calls: Vec<Call>, last: u64, if_failed: Option<u64>) -> u64 {
        calls.into_iter().rev().fold(last, |next, mut call| {
            if if_failed.is_none() {
                call.2.get_or_insert(self.unused);
            }
            self.page.add_words(&self.step(call, next, if_failed.unwrap_or(next)).words())
        })
    }

    fn tell_result(&self) -> Call {
        call(libc::SYS_write, &[LAUNCHER, self.result, size_of::<i32>() as u64])
    }

    /// A new page replaces the old while the server waits in it, so these places never move.
    fn new(waiting: &Waiting, registers: Registers) -> (Self, u64) {
        let mut page = Page::new(&registers.saved());
        let [receive, result, unused] = [10, 1, 1].map(|words| page.add_words(&vec![0; words]));
        let (buffer, length) = waiting.arguments();
        let parts = page.add_words(&[DATA, DATA_SIZE as u64, buffer, length]);
        let control = page.add_words(&[0; CONTROL_WORDS]);
        let control_size = size_of::<[u64; CONTROL_WORDS]>() as u64;
        let message = page.add_words(&[0, 0, parts, 2, control, control_size, 0]);
        (Self { page, receive, result, unused }, message)
    }

    /// `fork` follows each message, and the server ends with the launcher.
    fn finish(mut self, message: u64, fork: Option<u64>) -> Option<(Vec<u8>, u64)> {
        let end = self.chain(vec![call(libc::SYS_exit_group, &[0])], self.receive, None);
        let receive = self.step(call(libc::SYS_recvmsg, &[LAUNCHER, message]), end, end);
        let receive = Step { if_positive: fork.unwrap_or(end), ..receive };
        self.page.replace_words(self.receive, &receive.words());
        Some((self.page.into_bytes()?, self.receive))
    }

    fn confinement(&mut self, prepared: &Prepared) -> Vec<Call> {
        let on_death = [libc::PR_SET_PDEATHSIG as u64, libc::SIGKILL as u64];
        let mut calls = vec![call(libc::SYS_prctl, &on_death)];
        calls.extend(prepared.group_password.map(|word| call(libc::SYS_setpgid, &[0, 0, word])));
        for (resource, Rlimit { current, maximum }) in prepared.limits_of_fork() {
            let limit = [current, maximum].map(|bound| bound.unwrap_or(libc::RLIM_INFINITY));
            let limit = self.page.add_words(&limit);
            calls.push(call(libc::SYS_prlimit64, &[0, resource as u64, limit]));
        }
        if prepared.ruleset.is_some() {
            calls.push(call(libc::SYS_landlock_restrict_self, &[RULESET]));
        }
        if let Some(program) = &prepared.signal_filter {
            let mut first = None;
            for step in program {
                let parts =
                    [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()];
                let place = self.page.add(&parts.concat());
                first.get_or_insert(place);
                if step.k == filter::OWN_PID {
                    let constant = place + std::mem::offset_of!(libc::sock_filter, k) as u64;
                    calls.push(Call(libc::SYS_getpid, Vec::new(), Some(constant)));
                }
            }
            let header = self.page.add_words(&[program.len() as u64, first.unwrap_or_default()]);
            calls.push(call(libc::SYS_seccomp, &[libc::SECCOMP_SET_MODE_FILTER.into(), 0, header]));
        }
        calls
    }

    /// What a fork can do without.
    fn comforts(&mut self, start: Marks, prepared: &Prepared) -> Vec<Call> {
        let mut calls = Vec::new();
        calls.extend(start.robust_list.map(|list| call(libc::SYS_set_robust_list, &list)));
        calls.extend(start.random_bytes.map(|place| call(libc::SYS_getrandom, &[place, 16])));
        if prepared.ruleset.is_some() && prepared.job.inspects_itself {
            let path = self.page.add(c"/proc/self".to_bytes_with_nul());
            let rule = self.page.add(&ruleset::rule_for_process(OWN_FOLDER as i32));
            let flags = (libc::O_PATH | libc::O_CLOEXEC) as u64;
            calls.extend([
                call(libc::SYS_openat, &[libc::AT_FDCWD as u64, path, flags]),
                call(libc::SYS_landlock_add_rule, &[RULESET, ruleset::PATH_BENEATH, rule]),
                call(libc::SYS_close, &[OWN_FOLDER]),
            ]);
        }
        calls
    }
}

/// The page that a server starts with, and its first step.
pub(super) fn first(waiting: &Waiting) -> Option<(Vec<u8>, u64)> {
    let (steps, message) = Steps::new(waiting, waiting.registers);
    steps.finish(message, None)
}

/// The page for one run. The server answers with the fork's id, or with an error.
pub(super) fn for_run(
    waiting: &Waiting,
    prepared: &Prepared,
    length_of_arguments: usize,
    password: u64,
) -> Option<Vec<u8>> {
    let registers = match waiting.within {
        Some(Within::Read { .. }) => waiting.registers.with_result(length_of_arguments as u64),
        Some(Within::Open { .. }) => waiting.registers.with_result(SCRIPT),
        None => waiting.registers,
    };
    let (mut steps, message) = Steps::new(waiting, registers);
    let close_all = || {
        let sent = STREAMS.into_iter().chain(prepared.ruleset.as_ref().map(|_| RULESET));
        sent.map(|descriptor| call(libc::SYS_close, &[descriptor])).collect::<Vec<_>>()
    };
    let give_up = vec![steps.tell_result(), call(libc::SYS_exit_group, &[UNCONFINED as u64])];
    let give_up = steps.chain(give_up, steps.receive, None);
    let (mut confinement, mut last) = (steps.confinement(prepared), close_all());
    if let Some(Within::Open { path }) = waiting.within {
        // It is opened while a failure can still be told.
        let (opened, flags) = (SCRIPT + last.len() as u64, libc::O_CLOEXEC as u64);
        confinement.push(call(libc::SYS_openat, &[libc::AT_FDCWD as u64, path, flags]));
        last.extend([
            call(libc::SYS_dup3, &[opened, SCRIPT, flags]),
            call(libc::SYS_close, &[opened]),
        ]);
    }
    confinement
        .extend(STREAMS.iter().zip(0..).map(|(&from, to)| call(libc::SYS_dup3, &[from, to])));
    let resume = steps.chain(last, RESUME, None);
    let confine = steps.chain(confinement, resume, Some(give_up));
    let comforts = steps.comforts(waiting.start, prepared);
    let in_fork = steps.chain(comforts, confine, None);
    let answer = close_all().into_iter().chain([steps.tell_result()]).collect();
    let in_server = steps.chain(answer, steps.receive, None);

    // The fork is the launcher's child, as a cold start is. Processors differ in the place of the last.
    let thread_id = waiting.start.thread_id;
    let keeps_id = thread_id.map_or(0, |_| libc::CLONE_CHILD_SETTID | libc::CLONE_CHILD_CLEARTID);
    let (flags, thread_id) =
        (libc::CLONE_PARENT | libc::SIGCHLD | keeps_id, thread_id.unwrap_or(0));
    let fork = call(libc::SYS_clone, &[flags as u64, 0, password, thread_id, thread_id]);
    let fork = Step { if_zero: in_fork, ..steps.step(fork, in_server, in_server) };
    let fork = steps.page.add_words(&fork.words());
    steps.finish(message, Some(fork)).map(|(page, _)| page)
}
