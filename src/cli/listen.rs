//! `judge add --listen`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Result, ensure};
use clap::Args;

use super::signals;
use crate::commands::browser::{Delivery, Parsed, Saved, Server, Template};
use crate::console::{self, STRONG, Stream, paint};
use crate::files;
use crate::model::{Cancel, Status, text};

#[derive(Args)]
#[command(next_help_heading = "From the browser")]
pub(super) struct ListenFlags {
    /// Receive problems from Competitive Companion, each into a folder of TARGET
    #[arg(long)]
    pub listen: bool,
    /// [default: the first free one of those that the extension tries]
    #[arg(long, value_name = "N", requires = "listen")]
    port: Option<u16>,
    /// End after one problem or one contest
    #[arg(long, requires = "listen")]
    once: bool,
    /// Copied into each folder [default: template.* beside config.toml]
    #[arg(long, value_name = "FILE", requires = "listen")]
    template: Vec<PathBuf>,
}

fn show(name: &str, Saved { folder, summary, warnings, .. }: &Saved) -> Result<()> {
    let (folder, name) = (text::visible(text::path(folder)), text::clipped(name, 80));
    Stream::Out.print(&format!(
        "{}  {name}: {}\n",
        paint(STRONG, &folder),
        text::visible(summary)
    ))?;
    warnings.iter().for_each(|warning| console::warn(&format!("{folder}: {warning}")));
    Ok(())
}

pub(super) fn execute(root: &Path, flags: &ListenFlags, cancel: &Cancel) -> Result<Status> {
    ensure!(
        root.is_dir() || !root.exists(),
        "{}: expected a directory for the problems",
        root.display()
    );
    let templates = Template::all(&flags.template)?;
    let server = Server::bind(flags.port)?;
    let (sender, deliveries) = mpsc::channel::<Option<Delivery>>();
    let port = server.port;
    server.start(&sender)?;
    signals::on_interrupt(cancel, move || drop(sender.send(None)))?;
    Stream::Err.print(&format!("Listening on 127.0.0.1:{port}. Press Competitive Companion's button on a problem or a contest.\n"))?;

    let (mut status, mut batches) = (Status::Passed, HashMap::new());
    for delivery in deliveries.into_iter().map_while(|delivery| delivery) {
        let parsed = delivery
            .body
            .as_ref()
            .map_err(String::clone)
            .and_then(|body| Parsed::from_json(body).map_err(|error| format!("{error:#}")));
        let parsed = match parsed {
            Ok(parsed) => parsed,
            Err(why) => {
                let why = text::clipped(why, 300);
                console::warn(&format!("refused a request: {why}"));
                delivery.answer("400 Bad Request", &why);
                continue;
            }
        };
        // How many have come, and the first source among them.
        let id = parsed.batch.as_ref().map(|batch| batch.id.clone());
        let (count, first): &mut (usize, Option<PathBuf>) = batches.entry(id.clone()).or_default();
        *count += 1;
        match parsed.save(root, &templates) {
            Ok(saved) => {
                show(&parsed.name, &saved)?;
                delivery.answer("200 OK", "saved");
                *first = first.take().or(saved.source);
            }
            Err(error) => {
                console::error(&format!("{}: {error:#}", text::clipped(&parsed.name, 80)));
                delivery.answer("500 Internal Server Error", "not saved");
                status = Status::Trouble;
            }
        }
        if parsed.batch.as_ref().is_none_or(|batch| *count >= batch.size) {
            if let Some((_, Some(source))) = batches.remove(&id) {
                let command =
                    shell_words::join(["judge", "run", "--watch", &files::as_argument(&source)]);
                Stream::Out.print(&format!("Try: {}\n", text::visible(command)))?;
            }
            if flags.once {
                break;
            }
        }
    }
    Ok(status)
}
