//! Stands between a program and the user's terminal, which the program itself never holds.

use std::fs::File;
use std::io::{self, IsTerminal, PipeWriter, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use crate::model::Bytes;

/// How soon the end of the program is noticed.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

fn pseudo_terminal() -> io::Result<(File, OwnedFd)> {
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
    // The real terminal adds the carriage returns.
    let mut settings = termios::tcgetattr(&theirs)?;
    settings.make_raw();
    termios::tcsetattr(&theirs, OptionalActions::Now, &settings)?;
    Ok((ours.into(), theirs))
}

/// Judge's end and the program's. Runtimes send each line at once only to what is a terminal.
pub(crate) fn channel_like(destination: impl IsTerminal) -> io::Result<(File, OwnedFd)> {
    if destination.is_terminal()
        && let Ok(ends) = pseudo_terminal()
    {
        return Ok(ends);
    }
    let (reader, writer) = io::pipe()?;
    Ok((OwnedFd::from(reader).into(), writer.into()))
}

/// Whether judge's standard output and standard error are one terminal, pipe or file.
pub(crate) fn share_a_destination() -> bool {
    let identity = |stream| rustix::fs::fstat(stream).ok().map(|stat| (stat.st_dev, stat.st_ino));
    let (out, errors) = (io::stdout(), io::stderr());
    identity(out.as_fd()).is_some_and(|own| Some(own) == identity(errors.as_fd()))
}

/// A complaint, if the terminal has dropped the end of a line of this, which it does in silence.
pub(crate) fn cut_line(typed: &[u8]) -> Option<String> {
    let longest = if cfg!(target_os = "linux") { 4095 } else { 1023 };
    let at = typed.split(|&byte| byte == b'\n').position(|line| line.len() == longest)?;
    Some(format!("the terminal has cut line {} at {longest} bytes", at + 1))
}

/// False once the program has ended.
fn wait_until(stream: impl AsFd, event: PollFlags, has_ended: &AtomicBool) -> bool {
    while !has_ended.load(Relaxed) {
        if let Ok(1..) = poll(&mut [PollFd::new(&stream, event)], Some(&TICK)) {
            return true;
        }
    }
    false
}

/// Copies standard input to a program until either ends. Returns it, unless it passed `most`.
pub(crate) fn feed(mut pipe: PipeWriter, most: Bytes, has_ended: &AtomicBool) -> Option<Vec<u8>> {
    let (mut recorded, mut buffer) = (Some(Vec::new()), vec![0; 64 << 10]);
    while wait_until(io::stdin(), PollFlags::IN, has_ended)
        && let Ok(length @ 1..) = rustix::io::read(io::stdin(), &mut buffer[..])
    {
        let mut unsent = &buffer[..length];
        if let Some(all) = &mut recorded {
            all.extend_from_slice(unsent);
        }
        recorded.take_if(|all| all.len() as u64 > most.0);
        while !unsent.is_empty() && wait_until(&pipe, PollFlags::OUT, has_ended) {
            match pipe.write(unsent) {
                Ok(sent) => unsent = &unsent[sent..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(_) => return recorded,
            }
        }
    }
    recorded
}
