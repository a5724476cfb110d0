//! What a machine or container can lack: memory, room on a disk, or leave to run programs from it.
//! What breaks for that is not a program's fault.

use std::path::Path;
use std::sync::OnceLock;

use bstr::ByteSlice;

use super::{Ending, Outcome};
use crate::model::Bytes;

/// A file system may refuse a write while a few blocks are left.
const NO_ROOM: Bytes = Bytes::kib(64);
/// How a shell reports a child that was killed.
const KILLED: Ending = Ending::Status(128 + libc::SIGKILL);

static EARLIER_KILLS: OnceLock<Option<u64>> = OnceLock::new();

/// How many processes Linux has killed for lack of memory, in the machine or in any container.
fn kills_for_memory() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

/// Must be called before a program starts.
pub(super) fn note_earlier_kills() {
    EARLIER_KILLS.get_or_init(kills_for_memory);
}

/// To find a user without `HOME`, the C library would load this machine's plug-ins for other sources
/// than `/etc/passwd`. They crash a static binary.
pub(crate) fn avoid_name_service_plugins() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: both strings are terminated and static, and no other thread exists yet.
        unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
    }
}

fn room_in(folder: &Path) -> Option<Bytes> {
    // Some file systems that have no bound report no blocks at all.
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    let is_root = rustix::process::geteuid().is_root();
    let blocks = if is_root { disk.f_bfree } else { disk.f_bavail };
    let has_inodes = disk.f_files == 0 || disk.f_ffree > 0;
    Some(Bytes(if has_inodes { blocks.saturating_mul(disk.f_frsize) } else { 0 }))
}

fn full_disk(scratch: &Path) -> String {
    let folder = scratch.parent().unwrap_or(scratch).display();
    format!("the disk of {folder} filled up (TMPDIR says where programs write)")
}

/// Why a file that a program has just written to `scratch` may have been cut short.
pub(crate) fn lack_of_room(scratch: &Path) -> Option<String> {
    (room_in(scratch)? < NO_ROOM).then(|| full_disk(scratch))
}

/// Whether the file system of `path` is mounted `noexec`.
pub(crate) fn forbids_programs(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    let forbids =
        |disk: rustix::fs::StatVfs| disk.f_flag.contains(rustix::fs::StatVfsMountFlags::NOEXEC);
    #[cfg(not(target_os = "linux"))]
    let forbids = |_| false;
    rustix::fs::statvfs(path).is_ok_and(forbids)
}

/// What the machine lacked, if that may be why a program failed. `said` is what it printed, in lower
/// case, and it was allowed to write `files` to `scratch`.
pub(super) fn excuse(
    outcome: &Outcome,
    said: &[u8],
    scratch: &Path,
    files: Bytes,
) -> Option<String> {
    let was_killed = [Ending::Signal(libc::SIGKILL), KILLED].contains(&outcome.ending)
        || ["killed", "sigkill"].iter().any(|mark| said.contains_str(mark));
    if was_killed && EARLIER_KILLS.get().is_some_and(|&earlier| kills_for_memory() > earlier) {
        return Some("this machine or container ran out of memory (a lower -j needs less)".into());
    }
    let lacked_room = said.contains_str("no space left on device") && room_in(scratch)? <= files;
    lacked_room.then(|| full_disk(scratch))
}
