//! Answers the few system calls that Landlock and a filter are too blunt to decide.
//!
//! The kernel suspends such a call and asks the launcher. A call that is let through still faces
//! Landlock, so nothing is gained by changing a path after the launcher has read it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use libc::{c_int, c_long};
use rustix::process::{Pid, getpgid, getpgrp};

use super::{filter, processes};
use crate::sandbox::Denial;

/// Where the C library keeps named semaphores.
const SEMAPHORES: &[u8] = b"/dev/shm/";
/// Where programs make their temporary files if they do not heed `TMPDIR`.
const SHARED_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];
/// Runtimes look into these unasked, and do without what they are denied.
const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];
const PAGE: u64 = 4096;

enum Answer {
    Proceed,
    /// Landlock decides, and denies this unless the job may read the file.
    LeaveToLandlock(Denial),
    Return(i64),
    Fail(c_int),
    Deny(Denial),
    Give(File),
}

struct Call {
    id: u64,
    thread: u32,
    number: c_long,
    arguments: [u64; 6],
}

pub(crate) struct Broker {
    pub listener: OwnedFd,
    pub password: u64,
    pub scratch: PathBuf,
}

impl Call {
    fn int(&self, index: usize) -> c_int {
        self.arguments[index] as c_int
    }

    fn path(&self, index: usize) -> Option<PathBuf> {
        let memory = File::open(format!("/proc/{}/mem", self.thread)).ok()?;
        let mut bytes = [0; PAGE as usize];
        let length = memory.read_at(&mut bytes, self.arguments[index]).ok()?;
        let end = memchr::memchr(0, &bytes[..length])?;
        Some(std::ffi::OsStr::from_bytes(&bytes[..end]).into())
    }

    /// A descriptor of the caller's, or its directory, as the launcher can name it.
    fn handle(&self, descriptor: c_int) -> PathBuf {
        match descriptor {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread).into(),
            _ => format!("/proc/{}/fd/{descriptor}", self.thread).into(),
        }
    }
}

fn is_semaphore(path: &Path) -> bool {
    // An older glibc, such as 2.31, first makes one under six random characters.
    let name = path.as_os_str().as_bytes().strip_prefix(SEMAPHORES);
    name.is_some_and(|name| name.starts_with(b"sem.") || name.len() == 6)
}

/// The scratch file that stands in for a file of a shared folder.
fn stand_in(path: &Path, scratch: &Path) -> Option<PathBuf> {
    let is_shared = SHARED_FOLDERS.map(Path::new).contains(&path.parent()?);
    let name = [".shared-".as_ref(), path.file_name()?].join("".as_ref());
    is_shared.then(|| scratch.join(name))
}

fn open(path: &Path, flags: c_int) -> io::Result<File> {
    let access = flags & libc::O_ACCMODE;
    let mut options = File::options();
    options.read(access != libc::O_WRONLY).write(access != libc::O_RDONLY);
    options.mode(0o600).custom_flags(flags).open(path)
}

/// `tmpfile`, `mkstemp` and `sem_open` insist on shared folders, and get scratch files instead.
/// The call's argument at `index` is the path, which starts from `folder`.
fn answer_open(call: &Call, folder: c_int, index: usize, scratch: &Path) -> Option<Answer> {
    let (path, flags) = (call.path(index), call.int(index + 1));
    if flags & libc::O_TMPFILE == libc::O_TMPFILE || path.as_deref().is_some_and(is_semaphore) {
        return open(scratch, libc::O_TMPFILE | libc::O_RDWR).ok().map(Answer::Give);
    }
    let path = path?;
    // With the second flag, the broker would not be asked when the file is opened again.
    let is_fresh = flags & (libc::O_EXCL | libc::O_CLOEXEC) == libc::O_EXCL;
    if let Some(own) = stand_in(&path, scratch).filter(|own| is_fresh || own.is_file()) {
        if flags & libc::O_EXCL != 0 && own.exists() {
            return Some(Answer::Fail(libc::EEXIST));
        }
        // With that flag the launcher would be asking itself.
        return Some(match open(&own, flags & !libc::O_EXCL | libc::O_NOFOLLOW) {
            Ok(file) => Answer::Give(file),
            Err(error) => Answer::Fail(error.raw_os_error()?),
        });
    }
    if KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
        return None;
    }
    let path = call.handle(folder).join(path);
    let real = match path.canonicalize() {
        Ok(real) => real,
        Err(_) if flags & libc::O_CREAT == 0 => return None,
        Err(_) => path.parent()?.canonicalize().ok()?.join(path.file_name()?),
    };
    let only_reads = flags & (libc::O_ACCMODE | libc::O_CREAT) == libc::O_RDONLY;
    let denial = if only_reads { Denial::Reading } else { Denial::Writing };
    let is_reportable = !real.starts_with(scratch) && real.to_str().is_some();
    is_reportable.then(|| Answer::LeaveToLandlock(denial(real)))
}

fn answer_unlink(path: Option<PathBuf>, scratch: &Path) -> Option<Answer> {
    let path = path?;
    // The launcher cannot answer its own call to remove a file, but it can rename one.
    let is_done = is_semaphore(&path)
        || std::fs::rename(stand_in(&path, scratch)?, scratch.join(".removed")).is_ok();
    is_done.then_some(Answer::Return(0))
}

/// Rust's hash tables get the same keys, and so the same order, in every run.
fn give_hash_keys(call: &Call) -> Option<Answer> {
    let memory = File::options().write(true).open(format!("/proc/{}/mem", call.thread)).ok()?;
    memory.write_all_at(&filter::HASH_KEYS, call.arguments[0]).ok()?;
    Some(Answer::Return(filter::HASH_KEYS.len() as i64))
}

/// Lets a signal through if it can only reach what the launcher started.
fn signal(call: &Call) -> Answer {
    let mut family = processes::descendants(std::process::id());
    let group_of = |pid: i32| getpgid(Some(Pid::from_raw(pid)?)).ok();
    // Servers that wait to be forked stay in the launcher's own group.
    family.retain(|&pid| group_of(pid) != Some(getpgrp()));
    let target = call.int(0);
    let is_family = if target > 0 {
        family.iter().any(|pid| Path::new(&format!("/proc/{pid}/task/{target}")).exists())
    } else {
        // The launcher has a session of its own, so no stranger shares a group with its family.
        let group = Pid::from_raw(target.saturating_neg()).or(group_of(call.thread as i32));
        let is_theirs = group.is_some() && family.iter().any(|&pid| group_of(pid) == group);
        target != -1 && is_theirs
    };
    let is_gone = target > 0 && !Path::new(&format!("/proc/{target}")).exists();
    match (is_family, is_gone) {
        (true, _) => Answer::Proceed,
        (_, true) => Answer::Fail(libc::ESRCH),
        _ => Answer::Fail(libc::EPERM),
    }
}

impl Broker {
    pub(crate) fn listener(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    /// Answers one waiting call. Returns what it was, if it was denied.
    pub(crate) fn serve(&self) -> Option<Denial> {
        // SAFETY: the structure is plain data, which the kernel wants zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // The caller may have been interrupted or killed since it asked.
        self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice).ok()?;
        let (number, arguments) = (notice.data.nr.into(), notice.data.args);
        let call = Call { id: notice.id, thread: notice.pid, number, arguments };
        let is_own = call.thread == std::process::id();
        let answer = if is_own { Answer::Proceed } else { self.decide(&call) };
        let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match &answer {
            Answer::Proceed | Answer::LeaveToLandlock(_) => {
                reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32
            }
            Answer::Return(value) => reply.val = *value,
            Answer::Fail(error) => reply.error = -error,
            Answer::Deny(_) => reply.error = -libc::ENOSYS,
            Answer::Give(file) => match self.give(&call, file) {
                Ok(descriptor) => reply.val = descriptor.into(),
                Err(error) => reply.error = -error.raw_os_error().unwrap_or(libc::EMFILE),
            },
        }
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply);
        match answer {
            Answer::Deny(denial) | Answer::LeaveToLandlock(denial) => Some(denial),
            _ => None,
        }
    }

    fn decide(&self, call: &Call) -> Answer {
        let scratch = &self.scratch;
        let or_proceed = |answer: Option<Answer>| answer.unwrap_or(Answer::Proceed);
        let link = |index| match call.path(index) {
            Some(path) if is_semaphore(&path) => Answer::Return(0),
            _ => Answer::Proceed,
        };
        let at = |folder, path| Some(call.handle(folder).join(call.path(path)?));
        match call.number {
            libc::SYS_clone => Answer::Deny(Denial::Process),
            libc::SYS_socket => Answer::Deny(Denial::Network),
            libc::SYS_mmap | libc::SYS_shmget => Answer::Deny(Denial::SharedMemory),
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_tgkill => signal(call),
            libc::SYS_openat => or_proceed(answer_open(call, call.int(0), 1, scratch)),
            libc::SYS_linkat => link(1),
            libc::SYS_unlinkat => or_proceed(answer_unlink(call.path(1), scratch)),
            libc::SYS_getrandom => or_proceed(give_hash_keys(call)),
            libc::SYS_fchmod => self.set_mode(Some(call.handle(call.int(0))), call.int(1)),
            libc::SYS_fchmodat => self.set_mode(at(call.int(0), 1), call.int(2)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_fork | libc::SYS_vfork => Answer::Deny(Denial::Process),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => or_proceed(answer_open(call, libc::AT_FDCWD, 0, scratch)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => link(0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink => or_proceed(answer_unlink(call.path(0), scratch)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => self.set_mode(at(libc::AT_FDCWD, 0), call.int(1)),
            number => match filter::NAMED.iter().find(|(named, _)| *named == number) {
                Some(&(_, name)) => Answer::Deny(Denial::Call(name.into())),
                None => Answer::Fail(libc::ENOSYS),
            },
        }
    }

    /// Changes a regular scratch file, and only pretends for anything else.
    fn set_mode(&self, path: Option<PathBuf>, mode: c_int) -> Answer {
        let Some(file) = path.and_then(|path| open(&path, libc::O_PATH).ok()) else {
            return Answer::Return(0);
        };
        // The handle is checked and changed, so the program cannot swap the file in between.
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        let is_scratch = std::fs::read_link(&handle).is_ok_and(|it| it.starts_with(&self.scratch));
        if is_scratch && file.metadata().is_ok_and(|meta| meta.is_file() && meta.nlink() > 0) {
            // Judge must still be able to read what a program leaves.
            filter::set_mode(&handle, mode as u32 & 0o777 | 0o600, self.password);
        }
        Answer::Return(0)
    }

    fn give(&self, call: &Call, file: &File) -> io::Result<c_int> {
        let mut gift = libc::seccomp_notif_addfd {
            id: call.id,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: libc::O_CLOEXEC as u32,
        };
        self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift)
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<c_int> {
        // SAFETY: each caller passes the structure that its request reads and writes.
        let result = unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw mut *argument) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }
}
