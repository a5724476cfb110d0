//! Receives problems from the Competitive Companion browser extension, which posts each as JSON to
//! a few ports of this machine.

mod folder;
mod message;
mod server;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Error, Result, ensure};
use folder::{Saved, Template};
use message::Message;
use server::{Delivery, Server};

use crate::model::{Status, text};

pub(crate) enum News<'a> {
    /// Why a request is no problem from the extension.
    Refused(&'a str),
    Saved {
        name: &'a str,
        saved: &'a Saved,
    },
    NotSaved {
        name: &'a str,
        error: Error,
    },
    /// The last problem of a contest has come, or one that is in none.
    Complete {
        first_source: &'a Path,
    },
}

/// What has come of one contest.
#[derive(Default)]
struct Contest {
    problems: usize,
    first_source: Option<PathBuf>,
}

pub(crate) struct Listener<'a> {
    pub port: u16,
    root: &'a Path,
    templates: Vec<Template>,
    /// `None` ends the listening.
    sender: Sender<Option<Delivery>>,
    deliveries: Receiver<Option<Delivery>>,
}

impl<'a> Listener<'a> {
    /// Each problem gets a folder in `root`.
    pub(crate) fn start(root: &'a Path, port: Option<u16>, templates: &[PathBuf]) -> Result<Self> {
        ensure!(
            root.is_dir() || !root.exists(),
            "{}: expected a directory for the problems",
            root.display()
        );
        let (templates, server) = (Template::all(templates)?, Server::bind(port)?);
        let (sender, deliveries) = mpsc::channel();
        let port = server.port;
        server.start(&sender)?;
        Ok(Self { port, root, templates, sender, deliveries })
    }

    /// What makes `receive` return.
    pub(crate) fn stopper(&self) -> impl FnOnce() + Send + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(None))
    }

    /// Saves problems as they come; with `once`, only one problem or one contest.
    pub(crate) fn receive(self, once: bool, tell: impl Fn(News) -> Result<()>) -> Result<Status> {
        let (mut status, mut contests) = (Status::Passed, HashMap::<_, Contest>::new());
        while let Ok(Some(delivery)) = self.deliveries.recv() {
            let read = |body: &[u8]| Message::from_json(body).map_err(|error| format!("{error:#}"));
            let message = match delivery.body.as_deref().map_err(String::clone).and_then(read) {
                Ok(message) => message,
                Err(why) => {
                    let why = text::clipped(why, 300);
                    tell(News::Refused(&why))?;
                    delivery.answer("400 Bad Request", &why);
                    continue;
                }
            };
            let id = message.batch.as_ref().map(|batch| batch.id.clone());
            let mut contest = contests.remove(&id).unwrap_or_default();
            contest.problems += 1;
            let name = &text::clipped(&message.name, 80);
            match message.save(self.root, &self.templates) {
                Ok(saved) => {
                    tell(News::Saved { name, saved: &saved })?;
                    delivery.answer("200 OK", "saved");
                    contest.first_source = contest.first_source.or(saved.source);
                }
                Err(error) => {
                    tell(News::NotSaved { name, error })?;
                    delivery.answer("500 Internal Server Error", "not saved");
                    status = Status::Trouble;
                }
            }
            if message.batch.is_some_and(|batch| contest.problems < batch.size) {
                contests.insert(id, contest);
                continue;
            }
            if let Some(first_source) = &contest.first_source {
                tell(News::Complete { first_source })?;
            }
            if once {
                break;
            }
        }
        Ok(status)
    }
}
