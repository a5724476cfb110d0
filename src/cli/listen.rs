//! `judge add --listen`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::signals;
use crate::commands::browser::{Listener, News};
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

fn show(news: News) -> Result<()> {
    match news {
        News::Refused(why) => console::warn(&format!("refused a request: {why}")),
        News::NotSaved { name, error } => console::error(&format!("{name}: {error:#}")),
        News::Saved { name, saved } => {
            let (folder, summary) =
                (text::visible(text::path(&saved.folder)), text::visible(&saved.summary));
            Stream::Out.line(format!("{}  {name}: {summary}", paint(STRONG, &folder)))?;
            for warning in &saved.warnings {
                console::warn(&format!("{folder}: {warning}"));
            }
        }
        News::Complete { first_source } => {
            let words = ["judge", "run", "--watch", &files::as_argument(first_source)];
            Stream::Out.line(format!("Try: {}", text::visible(shell_words::join(words))))?;
        }
    }
    Ok(())
}

pub(super) fn execute(root: &Path, flags: &ListenFlags, cancel: &Cancel) -> Result<Status> {
    let listener = Listener::start(root, flags.port, &flags.template)?;
    signals::on_interrupt(cancel, listener.stopper())?;
    Stream::Err.line(format!(
        "Listening on 127.0.0.1:{}. Press Competitive Companion's button on a problem or a contest.",
        listener.port
    ))?;
    listener.receive(flags.once, show)
}
