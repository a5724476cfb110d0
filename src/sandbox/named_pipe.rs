//! A named pipe between two programs, kept so that what they see does not depend on timing.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Judge does not know which of the two programs writes, so it never takes a byte out.
pub(crate) struct NamedPipe {
    path: Box<Path>,
    /// It keeps what was written until the other side opens the pipe, and lets a write succeed
    /// whether or not that side has just left.
    reader: Option<File>,
    _writer: Option<File>,
}

fn open_end(path: &Path, writes: bool) -> io::Result<File> {
    File::options().read(!writes).write(writes).custom_flags(libc::O_NONBLOCK).open(path)
}

fn shows(end: &File, state: PollFlags) -> io::Result<bool> {
    let mut watched = [PollFd::new(end, state)];
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&Timespec::default())))?;
    Ok(watched[0].revents().contains(state))
}

impl NamedPipe {
    pub(crate) fn new(path: &Path) -> io::Result<Self> {
        let name = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: `name` is a terminated string that outlives the call. rustix has this on Linux only.
        if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { path: path.into(), reader: Some(open_end(path, false)?), _writer: None })
    }

    /// One whose reader never sees the end of its input.
    pub(crate) fn endless(path: &Path) -> io::Result<Self> {
        let pipe = Self::new(path)?;
        Ok(Self { _writer: Some(open_end(path, true)?), ..pipe })
    }

    /// Frees a program that would wait for ever. `is_deserted` says that one of the two has ended.
    pub(crate) fn tend(&mut self, is_deserted: bool) -> io::Result<()> {
        let Some(reader) = &self.reader else { return Ok(()) };
        let has_writer_left = shows(reader, PollFlags::HUP)?;
        if !has_writer_left && !is_deserted {
            return Ok(());
        }
        // Opening this end wakes a reader that is still opening the other. A program may have
        // removed the name.
        let Ok(writer) = open_end(&self.path, true) else { return Ok(()) };
        if !has_writer_left && !shows(&writer, PollFlags::OUT)? {
            // The side that is left has filled the pipe, and must learn that nobody reads.
            self.reader = None;
        }
        Ok(())
    }
}
