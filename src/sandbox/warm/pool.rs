//! Which runs are forked from a server. Whatever goes wrong with one, the run starts cold.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;
use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};

use super::Hold;
use super::server::Server;
use super::steps::UNCONFINED;
use super::tracer::{Held, Tracee};
use crate::model::{Bytes, Usage, text};
use crate::sandbox::os::spawn::{Prepared, Spawner};
use crate::sandbox::{Ending, Job};

const MOST_SERVERS: usize = 16;
const MOST_CANDIDATES: usize = 64;
/// A fork imports one of these in a fraction of a millisecond.
const LIGHT_MODULES: &str = "__future__ array bisect cmath heapq itertools math operator";
const HEAD_START: Timespec = Timespec { tv_sec: 0, tv_nsec: 5_000_000 };
/// The CPU time of forking adds up in a server, and each fork sets its own limits.
const ENDLESS: Duration = Duration::from_secs(1 << 30);

/// All that a server takes from the way that it is started.
#[derive(Clone, PartialEq)]
struct Kind {
    hold: Hold,
    job: Job,
    /// Python notes once whether standard input can seek.
    reads_pipe: bool,
}

#[derive(Default)]
pub(crate) struct Servers {
    /// The one that was used last is first.
    waiting: VecDeque<(Kind, Server)>,
    /// With their runs so far, or `None` if they cannot have a server.
    candidates: VecDeque<(Kind, Option<u32>)>,
    /// The commands and environments that are known to heed the hook.
    heeding: Vec<(Vec<OsString>, Option<Vec<OsString>>)>,
}

impl Kind {
    fn of(job: &Job, streams: &[OwnedFd; 3]) -> Option<Self> {
        let hold = job.warm_start.as_ref()?.hold.clone();
        let is_pipe = |stream| {
            rustix::fs::fstat(stream)
                .is_ok_and(|meta| FileType::from_raw_mode(meta.st_mode) == FileType::Fifo)
        };
        let ([input, output, errors], mut argv) = (streams, job.argv.clone());
        let reads_pipe = is_pipe(input);
        let is_usual = match &hold {
            Hold::Entry => true,
            Hold::Script { words, is_shared, .. } => {
                argv.truncate(if *is_shared { usize::MAX } else { *words });
                (reads_pipe || rustix::fs::tell(input) == Ok(0))
                    && is_pipe(output)
                    && is_pipe(errors)
            }
        };
        let job = Job {
            argv,
            environment: job.environment.clone(),
            subdirectory: job.subdirectory.clone(),
            readable: job.readable.clone(),
            cpu: ENDLESS,
            scratch: Bytes::mib(1 << 30),
            warm_start: None,
            staged: None,
            time: ENDLESS,
            deadline: ENDLESS,
            ..*job
        };
        is_usual.then_some(Self { hold, job, reads_pipe })
    }

    /// For fewer runs, a server does not pay.
    fn runs_without(&self) -> u32 {
        let is_light = |name: &String| text::is_among(LIGHT_MODULES, name);
        match &self.hold {
            Hold::Entry => 8,
            Hold::Script { is_shared: true, imports, .. } if imports.is_empty() => 1,
            Hold::Script { is_shared: true, imports, .. } if imports.iter().all(is_light) => 40,
            Hold::Script { .. } => 3,
        }
    }

    fn imports(&self) -> &[String] {
        match &self.hold {
            Hold::Entry => &[],
            Hold::Script { imports, .. } => imports,
        }
    }

    fn shared_script(&self) -> Option<&OsStr> {
        let Hold::Script { words, is_shared: true, .. } = self.hold else { return None };
        Some(self.job.argv.get(words - 1)?)
    }

    /// Only if other programs share it.
    fn take_imports(&mut self) -> Vec<String> {
        let Hold::Script { imports, is_shared: true, .. } = &mut self.hold else {
            return Vec::new();
        };
        std::mem::take(imports)
    }

    /// Whether its forks only have to import some more to be those of `wanted`.
    fn leads_to(&self, wanted: &Self) -> bool {
        self.imports().iter().all(|name| wanted.imports().contains(name))
            && (&self.job, self.reads_pipe) == (&wanted.job, wanted.reads_pipe)
    }

    /// The job that starts the server. A fork can only narrow what this may read.
    fn job_of_server(&self) -> Option<Job> {
        let mut job = Job { inspects_itself: false, ..self.job.clone() };
        let Hold::Script { hook, .. } = &self.hold else { return Some(job) };
        let environment = job.environment.as_mut()?;
        let mut entry = [OsString::from("PYTHONPATH="), hook.clone()].join("".as_ref());
        let is_path = |entry: &&mut OsString| entry.as_encoded_bytes().starts_with(b"PYTHONPATH=");
        match environment.iter_mut().find(is_path) {
            Some(own) => {
                entry.push(own.to_str()?.replacen("PYTHONPATH=", ":", 1));
                *own = entry;
            }
            None => environment.push(entry),
        }
        // Each fork would otherwise look up the same functions. The hook takes this away again.
        if !environment.iter().any(|entry| entry.as_encoded_bytes().starts_with(b"LD_BIND_NOW=")) {
            environment.push("LD_BIND_NOW=judge".into());
        }
        job.readable.extend([hook.clone(), "/proc".into()]);
        Some(job)
    }
}

impl Servers {
    fn process(&self, pid: i32) -> Option<&Held> {
        let mut processes = self.waiting.iter().map(|(_, server)| &server.process);
        processes.find(|process| process.pid() == Some(pid))
    }

    /// Counts a run without a server of its own kind, and says whether it is time for one.
    fn has_earned_server(&mut self, kind: &Kind) -> bool {
        let known = self.candidates.iter().position(|(other, _)| other == kind);
        let known = known.and_then(|at| self.candidates.remove(at));
        let (kind, runs) = known.unwrap_or_else(|| (kind.clone(), Some(0)));
        let has_earned = runs >= Some(kind.runs_without());
        // A server that has had to give way earns its place again.
        self.candidates.push_front((kind, runs.map(|runs| if has_earned { 0 } else { runs + 1 })));
        self.candidates.truncate(MOST_CANDIDATES);
        has_earned
    }

    fn give_up(&mut self, kind: Kind) {
        self.candidates.retain(|(other, _)| *other != kind);
        self.candidates.push_front((kind, None));
    }

    fn put_first(&mut self, place: Option<usize>) -> bool {
        let found = place.and_then(|place| self.waiting.remove(place));
        found.map(|found| self.waiting.push_front(found)).is_some()
    }
}

impl Spawner {
    fn start_server(&mut self, kind: &Kind, job: Job, deaths: &UnixStream) -> Result<Server> {
        let mut prepared = self.prepare(job)?;
        // These are for each fork to take on.
        (prepared.signal_filter, prepared.group_password) = (None, None);
        prepared.tracing_password = Some(self.password);
        let input: OwnedFd = match kind.reads_pipe {
            true => io::pipe()?.0.into(),
            false => std::fs::File::open("/dev/null")?.into(),
        };
        let (socket, far_end) =
            socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        let pid = self.spawn(&mut prepared, &[input, far_end.try_clone()?, far_end])?;
        let (process, started) = (Held::new(pid, self.password), Instant::now());
        let most_memory = kind.job.memory;
        let tracee = Tracee { process, pid, socket, spawner: self, deaths, most_memory, started };
        Ok(Server::of(tracee, &kind.hold, kind.shared_script())?)
    }

    /// An interpreter that ignores the hook must not get to run the program.
    fn new_server(&mut self, kind: &Kind, deaths: &UnixStream) -> Result<Server> {
        let job = kind.job_of_server().context("no environment")?;
        if let Some(script) = kind.shared_script().map(Path::new) {
            let aside = script.with_extension("aside");
            std::fs::rename(script, &aside)?;
            let server = self.start_server(kind, job, deaths);
            return std::fs::rename(aside, script).map_err(Into::into).and(server);
        }
        let (_, interpreter) = job.argv.split_last().context("no script")?;
        let setting = (interpreter.to_vec(), job.environment.clone());
        if kind.hold != Hold::Entry && !self.servers.heeding.contains(&setting) {
            let argv = [interpreter, &["/dev/null".into()]].concat();
            self.start_server(kind, Job { argv, ..job.clone() }, deaths)?;
            self.servers.heeding.push(setting);
        }
        self.start_server(kind, job, deaths)
    }

    /// Puts a server first that serves `kind`, if there is one or it is time for one.
    fn find_server(&mut self, kind: &Kind, deaths: &UnixStream) -> bool {
        let own = self.servers.waiting.iter().position(|(other, _)| other == kind);
        if self.servers.put_first(own) {
            return true;
        }
        if self.servers.has_earned_server(kind) {
            match self.new_server(kind, deaths) {
                Ok(server) => {
                    self.servers.waiting.push_front((kind.clone(), server));
                    self.servers.waiting.truncate(MOST_SERVERS);
                    return true;
                }
                Err(_) => self.servers.give_up(kind.clone()),
            }
        }
        false
    }

    /// A shared script gets the plain server, unless there is one with more of its imports.
    fn find_best_server(&mut self, mut kind: Kind, deaths: &UnixStream) -> bool {
        let mut wanted = kind.take_imports();
        if !self.find_server(&kind, deaths) {
            return false;
        }
        wanted.retain(|name| !text::is_among(&self.servers.waiting[0].1.modules, name));
        let (Hold::Script { imports, .. }, false) = (&mut kind.hold, wanted.is_empty()) else {
            return true;
        };
        *imports = wanted;
        self.find_server(&kind, deaths) || {
            let kinds = self.servers.waiting.iter().map(|(other, _)| other).enumerate();
            let fitting = kinds.filter(|(_, other)| other.leads_to(&kind));
            let nearest = fitting.max_by_key(|(_, other)| other.imports().len());
            self.servers.put_first(nearest.map(|(place, _)| place))
        }
    }

    /// Finds or starts a server for the job, and says whether there is one.
    pub(crate) fn warm_up(
        &mut self,
        job: &Job,
        streams: &[OwnedFd; 3],
        deaths: &UnixStream,
    ) -> bool {
        // Without Landlock, a fork could read the password in its server's memory.
        let can_fork = !self.is_filtered || self.broker.is_some();
        let Some(kind) = Kind::of(job, streams).filter(|_| can_fork) else { return false };
        // The scratch directory is the home, where Python may look for modules as it starts.
        if kind.hold != Hold::Entry && self.scratch.join(".local").exists() {
            return false;
        }
        self.servers.waiting.retain(|(_, server)| server.process.pid().is_some());
        self.find_best_server(kind, deaths)
    }

    /// Starts the prepared job after [`Self::warm_up`]. Returns it, and its server's start-up.
    pub(crate) fn spawn_warm(
        &mut self,
        prepared: &mut Prepared,
        streams: &[OwnedFd; 3],
        deaths: &UnixStream,
    ) -> Result<Option<(i32, Usage)>> {
        self.count_run(prepared)?;
        let (kind, server) = self.servers.waiting.pop_front().context("no server")?;
        let own = prepared.job.argv[kind.job.argv.len()..].iter();
        let arguments: Vec<_> = own.flat_map(|word| [word.as_encoded_bytes(), b"\0"]).collect();
        // Most runs are over by then, which saves waking up for the fork's id. In a dialogue the
        // launcher's copies of the streams must close at once.
        let wait_for_news = || {
            let sources = [deaths.as_fd()].into_iter().chain(self.waiting_calls());
            let mut watched: Vec<_> =
                sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
            let _ = (!kind.reads_pipe).then(|| poll(&mut watched, Some(&HEAD_START)));
        };
        let forked =
            server.fork(prepared, &arguments.concat(), streams, self.password, wait_for_news);
        let Some(pid) = forked.context("the process that forks the program has ended")? else {
            self.servers.give_up(kind);
            return Ok(None);
        };
        let start_up = server.start_up;
        self.servers.waiting.push_front((kind, server));
        Ok(Some((pid, start_up)))
    }

    /// Fails if the fork that has ended so never became the program.
    pub(crate) fn check_fork(&self, ending: Ending) -> Result<()> {
        let latest = self.servers.waiting.front().filter(|_| ending == Ending::Status(UNCONFINED));
        latest.and_then(|(_, server)| server.complaint()).map_or(Ok(()), |why| Err(why.into()))
    }

    pub(crate) fn is_server(&self, pid: i32) -> bool {
        self.servers.process(pid).is_some()
    }

    /// Whether a child that was reaped was a server, and no part of the program.
    pub(crate) fn was_server(&self, pid: i32) -> bool {
        self.servers.process(pid).inspect(|process| process.let_go()).is_some()
    }
}
