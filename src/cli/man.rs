//! `judge man`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Command};

use crate::console::Stream;
use crate::files;
use crate::model::{Status, text};

#[derive(Args)]
pub(super) struct Arguments {
    /// Where the pages go, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn execute(arguments: &Arguments, judge: Command) -> Result<Status> {
    let mut judge = judge.disable_help_subcommand(true);
    // This names each subcommand's page.
    judge.build();
    let folder = &arguments.folder;
    std::fs::create_dir_all(folder).with_context(|| files::cannot_write(folder))?;
    let commands: Vec<_> = [&judge].into_iter().chain(judge.get_subcommands()).collect();
    for &command in &commands {
        let page = clap_mangen::Man::new(command.clone())
            .source(concat!("judge ", env!("CARGO_PKG_VERSION")));
        let mut roff = Vec::new();
        page.render(&mut roff)?;
        files::replace(&folder.join(page.get_filename()), &roff)?;
    }
    let written = text::count(commands.len(), "page");
    Stream::Out.line(format!("Wrote {written} in {}", text::visible(text::path(folder))))?;
    Ok(Status::Passed)
}
