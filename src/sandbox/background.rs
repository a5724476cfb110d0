//! A copy of judge that does one job for the cache, and that nobody waits for.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{launcher, os};

const NICENESS: i32 = 10;

/// It holds none of judge's streams open, and Ctrl-C does not reach it.
pub(crate) fn start(subcommand: &str, input: File) -> io::Result<()> {
    let mut command = Command::new(os::own_executable()?);
    command.arg0("judge").arg(subcommand).process_group(0);
    let mut child = command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // A judge that watches for edits would otherwise collect zombies.
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}

/// What [`start`] was given, if this process is that copy. No other thread may exist yet.
pub(crate) fn input_if_asked(subcommand: &str) -> Option<Vec<u8>> {
    std::env::args_os().nth(1).filter(|first| first == subcommand)?;
    launcher::forget_inheritance();
    let _ = rustix::process::nice(NICENESS);
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).ok()?;
    Some(input)
}
