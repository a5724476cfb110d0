//! Judge's end of a launcher, and the scratch directory that goes with it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use rustix::fs::Dir;

use super::outcome::Clues;
use super::stage::{self, Stage};
use super::warm::Start;
use super::wire::{self, Order, Partners, Reply};
use super::{Confinement, Exit, Job, Sandbox, Stop, launcher, os, watch};
use crate::files;

pub(super) struct Parts {
    pub confinement: Confinement,
    launcher: Child,
    socket: UnixStream,
    scratch: PathBuf,
    listing: Dir,
    stage: Option<Stage>,
    last_job: Job,
    /// The job that the launcher has, as it was sent.
    last_sent: Vec<u8>,
    last_reader: i32,
    /// A job was started and its end has not been heard.
    is_busy: bool,
}

impl Parts {
    pub(super) fn start(confinement: Confinement) -> Result<Self> {
        os::check_system()?;
        let folder = files::private_directory()
            .context("cannot make a scratch directory (TMPDIR says where)")?;
        let scratch = folder.path().canonicalize()?;
        let listing = Dir::new(File::open(&scratch)?)?;
        let (socket, far_end) = UnixStream::pair()?;
        let mut command = Command::new(os::own_executable()?);
        command.arg(launcher::SUBCOMMAND).arg(format!("{confinement:?}")).arg(&scratch);
        command.stdin(OwnedFd::from(far_end)).stdout(Stdio::null()).stderr(Stdio::null());
        let launcher = command.spawn().context("cannot start a launcher")?;
        let _ = folder.keep();
        Ok(Self {
            confinement,
            launcher,
            socket,
            scratch,
            listing,
            stage: None,
            last_job: Job::default(),
            last_sent: Vec::new(),
            last_reader: 0,
            is_busy: false,
        })
    }

    /// The job as the launcher needs it, unless it has that already.
    fn news_of(&mut self, job: &Job) -> Result<Option<Box<Job>>> {
        if self.last_job == *job {
            return Ok(None);
        }
        self.last_job = Job::default();
        let mut own = job.clone();
        if let Some(staged) = own.staged.take() {
            let stage = self.stage.take().map_or_else(|| Stage::new(&self.scratch), Ok)?;
            self.stage.insert(stage).take(staged, own.argv.iter_mut().chain(&mut own.readable))?;
        }
        let earlier = std::mem::replace(&mut self.last_sent, postcard::to_stdvec(&own)?);
        self.last_job = job.clone();
        Ok((earlier != self.last_sent).then(|| own.into()))
    }

    pub(super) fn served_this_thread(&self) -> bool {
        self.last_reader == os::thread_id()
    }

    fn has_files(&mut self) -> bool {
        self.listing.rewind();
        // A directory that was removed lists nothing, not even `.` and `..`.
        self.listing.by_ref().take(3).count() != 2
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        // The launcher ends its program, if it has one, and then itself.
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        let _ = self.launcher.wait();
        stage::remove_with(&self.scratch);
    }
}

/// Dropping a workspace empties its scratch directory and keeps the launcher for the next job.
pub(crate) struct Workspace<'a> {
    parts: Option<Parts>,
    pub(super) sandbox: &'a Sandbox,
    /// Whether the directory is known to be empty.
    is_tidy: std::cell::Cell<bool>,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(parts: Parts, sandbox: &'a Sandbox) -> Self {
        Self { parts: Some(parts), sandbox, is_tidy: false.into() }
    }

    fn parts(&self) -> &Parts {
        self.parts.as_ref().expect("present until dropped")
    }

    fn parts_mut(&mut self) -> &mut Parts {
        self.parts.as_mut().expect("present until dropped")
    }

    pub(crate) fn scratch(&self) -> &Path {
        // The caller may put files there.
        self.is_tidy.set(false);
        self.location()
    }

    /// The scratch directory, for one who puts nothing there.
    pub(super) fn location(&self) -> &Path {
        &self.parts().scratch
    }

    /// Names this workspace to the other side of a dialogue.
    pub(crate) fn id(&self) -> u32 {
        self.parts().launcher.id()
    }

    /// The one that was started last.
    pub(super) fn job(&self) -> &Job {
        &self.parts().last_job
    }

    /// What the last job has printed, as it would be from any other workspace.
    pub(super) fn without_own_paths(&self, printed: Vec<u8>) -> Vec<u8> {
        let stage = self.parts().stage.as_ref().filter(|_| !printed.is_empty());
        stage.map(|stage| stage.without_own_path(&printed)).unwrap_or(printed)
    }

    pub(super) fn send(
        &mut self,
        other: Option<u32>,
        job: &Job,
        ends: [BorrowedFd; 3],
    ) -> Result<()> {
        self.is_tidy.set(false);
        let job = match &job.warm_start {
            Some(warm_start) if warm_start.is_lost() => {
                warm_start.note(Start::Cold);
                &Job { warm_start: None, ..job.clone() }
            }
            _ => job,
        };
        let parts = self.parts_mut();
        let news = parts.news_of(job)?;
        parts.last_reader = os::thread_id();
        parts.is_busy = true;
        let partners = Partners { reader: parts.last_reader, launcher: other };
        let order = Order::Start(news, partners);
        wire::send(&parts.socket, &order, &ends).context("lost the launcher")
    }

    /// The names of the first few files in the scratch directory.
    pub(super) fn left_files(&self) -> Vec<String> {
        if self.is_tidy.get() {
            return Vec::new();
        }
        let is_file = |_: &Path, kind: std::fs::FileType| kind.is_file();
        let left = files::children_where(&self.parts().scratch, is_file).unwrap_or_default();
        left.iter().take(8).map(|path| files::file_name(path)).collect()
    }

    pub(super) fn socket(&self) -> BorrowedFd<'_> {
        self.parts().socket.as_fd()
    }

    pub(super) fn cancel(&self) {
        // If the launcher is gone, the wait for its reply says so.
        let _ = wire::send(&self.parts().socket, &Order::Cancel, &[]);
    }

    pub(super) fn receive_exit(&mut self) -> io::Result<(Exit, Clues)> {
        let parts = self.parts_mut();
        let (reply, _) = wire::receive::<Reply>(&parts.socket)
            .map_err(|_| io::Error::other("the launcher ended unexpectedly"))?;
        let (mut exit, clues, start) = reply.map_err(io::Error::other)?;
        parts.is_busy = false;
        if let Some(warm_start) = &parts.last_job.warm_start {
            warm_start.note(start);
        }
        let has_files = parts.has_files();
        if has_files && watch::overfills(&parts.scratch, Default::default(), &parts.last_job) {
            exit.stop.get_or_insert(Stop::Scratch);
        }
        self.is_tidy.set(!has_files);
        Ok((exit, clues))
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        if let Some(parts) = self.parts.take()
            && !parts.is_busy
            && (self.is_tidy.get() || files::empty_directory(&parts.scratch).is_ok())
        {
            self.sandbox.spare.lock().push(parts);
        }
    }
}
