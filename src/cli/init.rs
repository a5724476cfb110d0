//! `judge init`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::commands::init;
use crate::console::Stream;
use crate::files::plain_file_name;
use crate::model::{Status, text};

#[derive(Args)]
pub(super) struct Arguments {
    /// Where `problems` and `testdata` go
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Start a problem of your own instead, from a small working example
    #[arg(long, value_name = "NAME", value_parser = plain_file_name)]
    new: Option<String>,
    /// Replace files that differ
    #[arg(long)]
    force: bool,
}

pub(super) fn execute(Arguments { directory, new, force }: &Arguments) -> Result<Status> {
    let root = directory.strip_prefix(".").unwrap_or(directory);
    let written = text::count(init::write(root, new.as_deref(), *force)?, "file");
    let (command, target) = match new {
        None => ("run", root.join("problems")),
        Some(name) => ("verify", root.join("problems").join(name)),
    };
    let next = format!("Try: judge {command} {}", shell_words::quote(&target.to_string_lossy()));
    Stream::Out.line(format!("Wrote {written}. {}", text::visible(next)))?;
    Ok(Status::Passed)
}
