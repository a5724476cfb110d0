//! One run after another, each cancelled by the next change.

mod changes;
mod session;

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use changes::Changes;
pub(crate) use session::Session;

use crate::model::Cancel;

/// Saving is several changes in a row, between which the file may be missing or half written.
const QUIET: Duration = Duration::from_millis(60);
const LONGEST_SETTLING: Duration = Duration::from_secs(2);

enum News {
    Changed,
    Finished,
    Interrupted,
}

pub(crate) struct Watcher {
    sender: Sender<News>,
    news: Receiver<News>,
    session: Session,
}

impl Watcher {
    /// `warn` is told of changes that will be missed.
    pub(crate) fn new(warn: fn(&str)) -> Result<Self> {
        let (sender, news) = mpsc::channel();
        let of_changes = sender.clone();
        let changes = Changes::new(move || drop(of_changes.send(News::Changed)), warn)?;
        Ok(Self { sender, news, session: Session::new(changes) })
    }

    /// What makes `repeat` return.
    pub(crate) fn stopper(&self) -> impl FnOnce() + Send + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(News::Interrupted))
    }

    /// Calls `run` again and again. `paths` and `folders` are watched even while it fails.
    pub(crate) fn repeat(
        self,
        paths: &[PathBuf],
        folders: &[PathBuf],
        run: impl Fn(&Cancel, &mut Session) + Sync,
    ) {
        let Self { sender, news, mut session } = self;
        loop {
            session.begin_run(paths, folders);
            let cancel = Cancel::default();
            let mut reason = std::thread::scope(|scope| {
                scope.spawn(|| {
                    run(&cancel, &mut session);
                    let _ = sender.send(News::Finished);
                });
                let first = news.recv();
                cancel.flag().store(true, Relaxed);
                first
            });
            while matches!(reason, Ok(News::Finished)) {
                reason = news.recv();
            }
            if !matches!(reason, Ok(News::Changed)) || !settle(&news) {
                return;
            }
        }
    }
}

/// Waits until the files are quiet. False if judge is interrupted.
fn settle(news: &Receiver<News>) -> bool {
    let started = Instant::now();
    while let Ok(item) = news.recv_timeout(QUIET) {
        if matches!(item, News::Interrupted) {
            return false;
        }
        if started.elapsed() > LONGEST_SETTLING {
            break;
        }
    }
    true
}
