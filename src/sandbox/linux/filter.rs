//! Seccomp: the system calls that a confined program may make. All others fail with `ENOSYS`.

use std::collections::BTreeMap;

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
    SYS_dup3, SYS_pipe2, SYS_copy_file_range, SYS_splice,
    // Memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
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
    SYS_timerfd_create, SYS_timerfd_settime,
    // Questions.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getpgid, SYS_getsid, SYS_getpriority,
    SYS_getrusage, SYS_getcpu, SYS_getrandom, SYS_capget, SYS_uname, SYS_sysinfo, SYS_times,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday,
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
    SYS_arch_prctl, SYS_getrlimit, SYS_setrlimit, SYS_sendfile, SYS_fadvise64,
];
/// `renameat`, `sendfile`, `getrlimit`, `setrlimit` and `fadvise64` in the generic numbering.
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[38, 71, 163, 164, 223];

/// Landlock does not cover these. They report success and do nothing, because linkers and `cp`
/// would stop at an error.
const IGNORED: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];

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

/// Filters the launcher and all that it starts. The launcher gets past the ban on new processes
/// and process groups by passing `password` in the third argument, which those calls ignore.
pub(crate) fn install(confinement: Confinement, landlock: i32, password: u64) -> Result<()> {
    let with_password = || -> Result<SeccompRule> {
        Ok(SeccompRule::new(vec![SeccompCondition::new(
            2,
            SeccompCmpArgLen::Qword,
            Eq,
            password,
        )?])?)
    };
    let mut rules = always(&[ALLOWED, ALLOWED_HERE, IGNORED].concat());
    let mut allow = |call: c_long, when: Vec<SeccompRule>| rules.insert(call as _, when);

    let needed = if confinement == Confinement::Threads { CLONE_THREAD } else { 0 };
    let ordinary = masked(0, needed | NAMESPACES | CLONE_PARENT, needed)?;
    allow(SYS_clone, vec![ordinary, with_password()?]);
    allow(SYS_setpgid, vec![with_password()?]);
    #[cfg(target_arch = "x86_64")]
    if confinement == Confinement::Processes {
        allow(SYS_fork, Vec::new());
        allow(SYS_vfork, Vec::new());
    }
    // Shared anonymous pages can stay allocated without being resident.
    allow(SYS_mmap, vec![masked(3, MAP_SHARED, 0)?, masked(3, MAP_ANONYMOUS, 0)?]);
    allow(SYS_prlimit64, one_of(0, &[0])?);
    // A connected pair reaches nobody else. Runtimes use one as a pipe.
    let pair = |kind| rule(&[(0, Eq, AF_UNIX), (1, MaskedEq(0xf), kind)]);
    allow(SYS_socketpair, vec![pair(SOCK_STREAM)?, pair(SOCK_SEQPACKET)?]);
    let requests = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    allow(SYS_ioctl, one_of(1, &requests.map(|request| request as c_int))?);
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETPIPE_SZ];
    allow(SYS_fcntl, one_of(1, &commands)?);
    let mut options = one_of(0, &[PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS])?;
    options.push(rule(&[(0, Eq, PR_SET_PDEATHSIG), (1, Eq, SIGKILL)])?);
    allow(SYS_prctl, options);
    if landlock < ruleset::CONTROLS_TRUNCATION {
        let harmless = |flags: u8| -> Result<Vec<SeccompRule>> {
            let writing = [O_WRONLY, O_RDWR].map(|mode| masked(flags, O_ACCMODE, mode));
            writing.into_iter().chain([masked(flags, O_TRUNC, 0)]).collect()
        };
        allow(SYS_openat, harmless(2)?);
        #[cfg(target_arch = "x86_64")]
        allow(SYS_open, harmless(1)?);
    }

    let (pass, pretend) = (SeccompAction::Allow, SeccompAction::Errno(0));
    seccompiler::apply_filter(&compile(always(IGNORED), pretend, pass.clone())?)?;
    Ok(seccompiler::apply_filter(&compile(rules, pass, SeccompAction::Errno(ENOSYS as u32))?)?)
}

/// For kernels whose Landlock cannot scope signals. Each run puts its id in place of [`OWN_PID`].
pub(crate) fn signals_to_self() -> Result<BpfProgram> {
    let to_others = rule(&[(0, Ne, OWN_PID as c_int)])?;
    let rules = [SYS_kill, SYS_tkill, SYS_tgkill].map(|call| (call as _, vec![to_others.clone()]));
    compile(rules.into(), SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)
}
