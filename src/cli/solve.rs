//! `judge solve`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::commands::input::Input;
use crate::commands::solve::solve;
use crate::console::Stream;
use crate::model::Status;

#[derive(Args)]
pub(super) struct Arguments {
    /// A built-in solver's name, or a problem that has one
    problem: PathBuf,
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// Draw the best move after the answer
    #[arg(long)]
    explain: bool,
}

pub(super) fn execute(Arguments { problem, file, explain }: &Arguments) -> Result<Status> {
    Stream::Out.print(&solve(problem, Input::at(file.as_deref()), *explain)?)?;
    Ok(Status::Passed)
}
