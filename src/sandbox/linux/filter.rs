//! Seccomp: the system calls that a confined program may make. All others fail with `ENOSYS`.

use std::collections::BTreeMap;
use std::os::fd::{FromRawFd, OwnedFd};

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    TargetArch,
};

use super::ruleset;
use crate::sandbox::Confinement;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Files. Landlock decides which.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_preadv2, SYS_pwritev2, SYS_openat, SYS_close, SYS_close_range, SYS_lseek, SYS_fstat,
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat,
    SYS_renameat2, SYS_linkat, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_umask, SYS_dup,
    SYS_dup3, SYS_pipe2, SYS_copy_file_range, SYS_splice, SYS_flock, SYS_symlinkat,
    // Memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect, SYS_get_mempolicy,
    // Threads, and waiting.
    SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_nanosleep, SYS_clock_nanosleep, SYS_ppoll, SYS_pselect6,
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_restart_syscall,
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid,
    // Signals and timers. Landlock, or `signals_to_self`, decides to whom.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_kill, SYS_tkill, SYS_tgkill, SYS_setitimer,
    SYS_getitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_timer_getoverrun, SYS_signalfd4,
    // Questions.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getpgid, SYS_getsid, SYS_getpriority,
    SYS_getrusage, SYS_getcpu, SYS_getrandom, SYS_capget, SYS_uname, SYS_sysinfo, SYS_times,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getsockname, SYS_getpeername, SYS_getsockopt,
    SYS_shutdown,
    // For the launcher, which is under this filter too. They can only take rights away.
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self, SYS_seccomp,
    SYS_recvmsg, SYS_recvfrom, SYS_sendto,
];

/// Older calls that only x86-64 has, and those that `libc` names only there.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir,
    SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_dup2, SYS_pipe, SYS_poll,
    SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_alarm, SYS_pause, SYS_time, SYS_getpgrp,
    SYS_arch_prctl, SYS_getrlimit, SYS_setrlimit, SYS_sendfile, SYS_fadvise64, SYS_symlink,
];
/// `renameat`, `sendfile`, `getrlimit`, `setrlimit` and `fadvise64` in the generic numbering.
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[38, 71, 163, 164, 223];

/// Landlock does not cover these. They report success and do nothing, because linkers and `cp`
/// would stop at an error. The broker makes the changes of mode that are safe.
const CHANGES_MODE: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];
/// Pretended as well. Mono and .NET stop if they cannot schedule their threads.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    SYS_utimensat, SYS_fchown, SYS_fchownat, SYS_sched_setscheduler, SYS_sched_setparam,
    SYS_sched_setaffinity, SYS_mlock, SYS_munlock, SYS_mlockall, SYS_munlockall,
    SYS_sync, SYS_syncfs, SYS_readahead,
];
#[cfg(target_arch = "x86_64")]
const IGNORED_HERE: &[c_long] = &[SYS_utime, SYS_utimes, SYS_futimesat, SYS_chown, SYS_lchown];
#[cfg(not(target_arch = "x86_64"))]
const IGNORED_HERE: &[c_long] = &[];
/// Ordinary programs do make these calls, and their authors are told by name that they are denied.
pub(super) const NAMED: &[(c_long, &str)] = &[
    (SYS_inotify_init1, "inotify_init1"),
    (SYS_memfd_create, "memfd_create"),
    (SYS_mknodat, "mknodat"),
    (SYS_mq_open, "mq_open"),
    (SYS_msgget, "msgget"),
    (SYS_semget, "semget"),
    (SYS_setpriority, "setpriority"),
    (SYS_truncate, "truncate"),
    (SYS_vmsplice, "vmsplice"),
];
/// What Rust's standard library asks for, once in each thread, as the keys of its hash tables.
pub(super) const HASH_KEYS: [u8; 16] = [0; 16];
/// Programs do without these if the file system lacks them, but not if the kernel does.
const UNSUPPORTED: &[c_long] = &[
    SYS_fallocate,
    SYS_getxattr,
    SYS_lgetxattr,
    SYS_fgetxattr,
    SYS_listxattr,
    SYS_llistxattr,
    SYS_flistxattr,
];
const FORKS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    SYS_fork,
    #[cfg(target_arch = "x86_64")]
    SYS_vfork,
];
/// `sem_open` makes a file, links it and unlinks it.
const LINKS: &[c_long] = &[
    SYS_linkat,
    SYS_unlinkat,
    #[cfg(target_arch = "x86_64")]
    SYS_link,
    #[cfg(target_arch = "x86_64")]
    SYS_unlink,
];
/// The calls that open a file, and which argument holds their flags.
const OPENS: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];
/// `PR_SVE_SET_VL`, `PR_SVE_GET_VL`, `PR_GET_TAGGED_ADDR_CTRL` and `PR_SME_GET_VL`, for AArch64.
const VECTOR_OPTIONS: [c_int; 4] = [50, 51, 56, 64];
/// No call that the launcher makes with the password has this many arguments.
const PASSWORD_OF_CHMOD: u8 = 4;

const NAMESPACES: c_int = CLONE_NEWNS
    | CLONE_NEWUSER
    | CLONE_NEWPID
    | CLONE_NEWNET
    | CLONE_NEWIPC
    | CLONE_NEWUTS
    | CLONE_NEWCGROUP;

/// Stands for the program's own process id in [`signals_to_self`].
pub(crate) const OWN_PID: u32 = 0x7fff_fff1;

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

fn architecture() -> Result<TargetArch> {
    Ok(std::env::consts::ARCH.try_into()?)
}

pub(crate) fn is_available() -> bool {
    // SAFETY: the null program is never read. A kernel with filters answers `EFAULT`.
    unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, 0_usize) };
    std::io::Error::last_os_error().raw_os_error() == Some(EFAULT) && architecture().is_ok()
}

/// Holds when all of its tests of 32-bit arguments do.
fn rule(tests: &[(u8, SeccompCmpOp, c_int)]) -> Result<SeccompRule> {
    let condition = |(index, test, value): &(u8, SeccompCmpOp, c_int)| {
        SeccompCondition::new(*index, SeccompCmpArgLen::Dword, test.clone(), *value as u32 as u64)
    };
    Ok(SeccompRule::new(tests.iter().map(condition).collect::<Result<_, _>>()?)?)
}

fn one_of(index: u8, values: &[c_int]) -> Result<Vec<SeccompRule>> {
    values.iter().map(|&value| rule(&[(index, Eq, value)])).collect()
}

fn masked(index: u8, mask: c_int, value: c_int) -> Result<SeccompRule> {
    rule(&[(index, MaskedEq(mask as u32 as u64), value)])
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call as _, Vec::new())).collect()
}

fn compile(rules: Rules, matched: SeccompAction, others: SeccompAction) -> Result<BpfProgram> {
    Ok(SeccompFilter::new(rules, others, matched, architecture()?)?.try_into()?)
}

fn password_test(index: u8, test: SeccompCmpOp, password: u64) -> Result<SeccompRule> {
    Ok(SeccompRule::new(vec![SeccompCondition::new(
        index,
        SeccompCmpArgLen::Qword,
        test,
        password,
    )?])?)
}

/// The first versions of Landlock would let it empty any of the user's files.
fn allows_truncate(landlock: i32) -> bool {
    landlock >= ruleset::CONTROLS_TRUNCATION
}

/// The calls that the kernel carries out without asking anyone.
fn allowed(confinement: Confinement, landlock: i32, password: u64) -> Result<Rules> {
    let pretended = [CHANGES_MODE, IGNORED, IGNORED_HERE, UNSUPPORTED].concat();
    let mut rules = always(&[ALLOWED, ALLOWED_HERE, &pretended].concat());
    if allows_truncate(landlock) {
        rules.extend(always(&[SYS_truncate]));
    }
    if confinement != Confinement::Threads {
        rules.extend(always(FORKS));
    }
    let mut allow = |call: c_long, when: Vec<SeccompRule>| rules.insert(call as _, when);

    let needed = if confinement == Confinement::Threads { CLONE_THREAD } else { 0 };
    let ordinary = masked(0, needed | NAMESPACES | CLONE_PARENT, needed)?;
    allow(SYS_clone, vec![ordinary, password_test(2, Eq, password)?]);
    if confinement == Confinement::Processes {
        allow(SYS_setpgid, Vec::new());
        allow(SYS_setsid, Vec::new());
    } else {
        allow(SYS_setpgid, vec![password_test(2, Eq, password)?]);
    }
    // Descriptors in flight would count towards no limit.
    allow(SYS_sendmsg, vec![password_test(3, Eq, password)?]);
    allow(SYS_ptrace, vec![password_test(4, Eq, password)?]);
    // Shared anonymous pages can stay allocated without being resident.
    allow(SYS_mmap, vec![masked(3, MAP_SHARED, 0)?, masked(3, MAP_ANONYMOUS, 0)?]);
    allow(SYS_prlimit64, one_of(0, &[0])?);
    // Sanitizers ask for it, and turn the random placement of their own memory off.
    allow(SYS_personality, one_of(0, &[-1, 0, ADDR_NO_RANDOMIZE])?);
    // A connected pair reaches nobody else. Runtimes use one as a pipe.
    let pair = |kind| rule(&[(0, Eq, AF_UNIX), (1, MaskedEq(0xf), kind)]);
    allow(SYS_socketpair, vec![pair(SOCK_STREAM)?, pair(SOCK_SEQPACKET)?]);
    let streams = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    // Only the launcher holds a descriptor that takes these.
    let answers = [SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_IOCTL_NOTIF_ADDFD];
    let requests: Vec<_> =
        streams.iter().chain(&answers).map(|&request| request as c_int).collect();
    allow(SYS_ioctl, one_of(1, &requests)?);
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETPIPE_SZ];
    let locks = [F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW];
    allow(SYS_fcntl, one_of(1, &[&commands[..], &locks].concat())?);
    let own = [PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS, PR_GET_DUMPABLE];
    let mut options = one_of(0, &[own, VECTOR_OPTIONS].concat())?;
    options.push(rule(&[(0, Eq, PR_SET_PDEATHSIG), (1, Eq, SIGKILL)])?);
    allow(SYS_prctl, options);
    if landlock < ruleset::CONTROLS_TRUNCATION {
        for &(call, flags) in OPENS {
            let writing = [O_WRONLY, O_RDWR].map(|mode| masked(flags, O_ACCMODE, mode));
            allow(
                call,
                writing.into_iter().chain([masked(flags, O_TRUNC, 0)]).collect::<Result<_>>()?,
            );
        }
    }
    if landlock == 0 {
        // Nothing else would keep a program from leaving a link for judge to follow.
        rules.remove(&(SYS_symlinkat as _));
        #[cfg(target_arch = "x86_64")]
        rules.remove(&SYS_symlink);
    }
    Ok(rules)
}

/// The calls that the broker always denies. It is asked only so that the denial can be reported.
fn reported(confinement: Confinement, landlock: i32) -> Result<Rules> {
    let mut calls: Vec<_> = NAMED.iter().map(|&(call, _)| call).chain([SYS_shmget]).collect();
    calls.retain(|&call| call != SYS_truncate || !allows_truncate(landlock));
    let mut rules = always(&calls);
    rules.insert(SYS_socket as _, one_of(0, &[AF_INET, AF_INET6])?);
    let shared = MAP_SHARED | MAP_ANONYMOUS;
    rules.insert(SYS_mmap as _, vec![masked(3, shared, shared)?]);
    if confinement == Confinement::Threads {
        rules.extend(always(FORKS));
    }
    Ok(rules)
}

/// The calls that the broker decides, or carries out itself.
fn brokered(confinement: Confinement, landlock: i32, password: u64) -> Result<Rules> {
    let mut rules = reported(confinement, landlock)?;
    rules.extend(always(LINKS));
    for &(call, flags) in OPENS {
        let fresh = masked(flags, O_ACCMODE | O_CREAT | O_EXCL, O_RDWR | O_CREAT | O_EXCL)?;
        let nameless = O_TMPFILE | O_EXCL;
        let mut asked = vec![fresh, masked(flags, nameless, nameless)?];
        if confinement == Confinement::Threads {
            // A C program's own opens. The loader's and the launcher's all have this flag.
            asked.push(masked(flags, O_CLOEXEC, 0)?);
        }
        rules.insert(call as _, asked);
    }
    let for_hash_keys = [(1, Eq, HASH_KEYS.len() as c_int), (2, Eq, GRND_INSECURE as c_int)];
    rules.insert(SYS_getrandom as _, vec![rule(&for_hash_keys)?]);
    if confinement == Confinement::Threads {
        let no_thread =
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, MaskedEq(CLONE_THREAD as u64), 0)?;
        let no_password = SeccompCondition::new(2, SeccompCmpArgLen::Qword, Ne, password)?;
        rules.insert(SYS_clone as _, vec![SeccompRule::new(vec![no_thread, no_password])?]);
        return Ok(rules);
    }
    rules.extend(without_password(CHANGES_MODE, PASSWORD_OF_CHMOD, password)?);
    if landlock < ruleset::CONTROLS_SIGNALS {
        rules.extend(without_password(&[SYS_kill, SYS_tkill, SYS_tgkill], 2, password)?);
    }
    Ok(rules)
}

fn without_password(calls: &[c_long], index: u8, password: u64) -> Result<Rules> {
    let rule = password_test(index, Ne, password)?;
    Ok(calls.iter().map(|&call| (call as _, vec![rule.clone()])).collect())
}

/// Sends the calls of `rules` to the returned descriptor. A process can have only one such
/// listener, and some container managers have taken it.
fn listen(rules: Rules) -> Result<Option<OwnedFd>> {
    // seccompiler has no name for this action, so it replaces one that is not used.
    let mut program = compile(rules, SeccompAction::Trace(0), SeccompAction::Allow)?;
    for instruction in &mut program {
        if u32::from(instruction.code) == BPF_RET | BPF_K && instruction.k == SECCOMP_RET_TRACE {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let header = sock_fprog { len: program.len().try_into()?, filter: program.as_mut_ptr().cast() };
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: both crates give an instruction the kernel's layout, and a result that is not an
    // error is a new descriptor.
    Ok(unsafe {
        let listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &raw const header);
        (listener >= 0).then(|| OwnedFd::from_raw_fd(listener as c_int))
    })
}

/// Filters the launcher and all that it starts, and returns where the broker is asked. The
/// launcher gets past some rules by passing `password` in an argument that the call ignores.
pub(crate) fn install(
    confinement: Confinement,
    landlock: i32,
    password: u64,
) -> Result<Option<OwnedFd>> {
    let mut allowed = allowed(confinement, landlock, password)?;
    let mut ignored = always(&[IGNORED, IGNORED_HERE].concat());
    // Kernels with Landlock have all that the broker uses.
    let listener =
        if landlock > 0 { listen(brokered(confinement, landlock, password)?)? } else { None };
    if listener.is_some() {
        // An error from any filter outranks asking, so these must pass the list.
        for (call, when) in reported(confinement, landlock)? {
            allowed.entry(call).or_default().extend(when);
        }
        if confinement == Confinement::Threads {
            allowed.entry(SYS_clone as _).or_default().push(masked(0, CLONE_THREAD, 0)?);
        }
    }
    if listener.is_none() || confinement == Confinement::Threads {
        ignored.extend(always(CHANGES_MODE));
    }
    let fail = |error: c_int| SeccompAction::Errno(error as u32);
    for (rules, error) in [(ignored, 0), (always(UNSUPPORTED), EOPNOTSUPP)] {
        seccompiler::apply_filter(&compile(rules, fail(error), SeccompAction::Allow)?)?;
    }
    seccompiler::apply_filter(&compile(allowed, SeccompAction::Allow, fail(ENOSYS))?)?;
    Ok(listener)
}

/// Changes a file's mode from the launcher.
pub(crate) fn set_mode(path: &str, mode: u32, password: u64) {
    if let Ok(path) = std::ffi::CString::new(path) {
        // SAFETY: the string outlives the call.
        unsafe { syscall(SYS_fchmodat, AT_FDCWD, path.as_ptr(), mode, 0, password) };
    }
}

/// For kernels whose Landlock cannot scope signals. Each run puts its id in place of [`OWN_PID`].
pub(crate) fn signals_to_self() -> Result<BpfProgram> {
    let to_others = rule(&[(0, Ne, OWN_PID as c_int)])?;
    let rules = [SYS_kill, SYS_tkill, SYS_tgkill].map(|call| (call as _, vec![to_others.clone()]));
    compile(rules.into(), SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)
}

pub(crate) fn fill_in_pid(program: &mut [seccompiler::sock_filter], pid: i32) {
    for instruction in program.iter_mut().filter(|instruction| instruction.k == OWN_PID) {
        instruction.k = pid as u32;
    }
}
