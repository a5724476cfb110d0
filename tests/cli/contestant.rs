//! A contestant's loop: layouts, `judge try`, `judge add`, the listener and the watcher.

mod adding;
mod layouts;
mod listening;
mod terminal;
mod trying;
mod watching;

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// A judge that goes on running, and what it has printed on either stream.
struct Live {
    child: Child,
    chunks: Receiver<Vec<u8>>,
    unread: String,
}

impl Live {
    fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        Self::reading(command, reader)
    }

    fn reading(mut command: Command, mut reader: impl Read + Send + 'static) -> Self {
        let (child, (sender, chunks)) = (command.spawn().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self { child, chunks, unread: String::new() }
    }

    /// All that it prints up to and with `text`.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        loop {
            if let Some(at) = self.unread.find(text) {
                return self.unread.drain(..at + text.len()).collect();
            }
            match self.chunks.recv_timeout(Duration::from_secs(120)) {
                Ok(chunk) => self.unread += &String::from_utf8_lossy(&chunk),
                Err(_) => panic!("no `{text}` in:\n{}", self.unread),
            }
        }
    }

    fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    fn interrupt(&mut self) -> Option<i32> {
        let pid = rustix::process::Pid::from_child(&self.child);
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
        self.status()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
