//! `judge add`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::flags::SandboxFlag;
use super::listen::{self, ListenFlags};
use crate::commands::add::{self, Added, Request};
use crate::commands::input::Input;
use crate::console::{self, STRONG, Stream, paint};
use crate::files::plain_file_name;
use crate::model::{Cancel, Status, text};
use crate::problem;

#[derive(Args)]
pub(super) struct Arguments {
    /// A problem, a folder of pairs, or the source that the case is for [default: here]
    target: Option<PathBuf>,
    /// The input; `-` is standard input [default: what you paste]
    #[arg(long, value_name = "FILE", conflicts_with = "listen")]
    input: Option<PathBuf>,
    /// The right answer; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["listen", "reference"])]
    answer: Option<PathBuf>,
    /// A program that prints the right answer
    #[arg(long, value_name = "SOURCE", conflicts_with = "listen")]
    reference: Option<PathBuf>,
    /// The case's name [default: the next number]
    #[arg(long, conflicts_with = "listen", value_parser = case_name)]
    name: Option<String>,
    #[command(flatten)]
    listening: ListenFlags,
    #[command(flatten)]
    sandbox: SandboxFlag,
}

fn case_name(name: &str) -> Result<String> {
    let name = plain_file_name(name)?;
    ensure!(!problem::is_stray(name.as_bytes()), "a case of that name would be hidden");
    Ok(name)
}

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    if arguments.listening.listen {
        let root = arguments.target.as_deref().unwrap_or(Path::new(""));
        return listen::execute(root, &arguments.listening, cancel);
    }
    let request = Request {
        target: &arguments.target.clone().unwrap_or_else(problem::default_target),
        input: Input::at(arguments.input.as_deref()),
        answer: arguments.answer.as_deref().map(|path| Input::at(Some(path))),
        reference: arguments.reference.clone(),
        name: arguments.name.as_deref(),
    };
    let ask =
        |what: &str| Stream::Err.line(paint(STRONG, format!("Paste {what}, then press Ctrl-D:")));
    let Added { input, answer, has_answer, failure } =
        add::add(&arguments.sandbox.engine(cancel)?, &request, ask)?;
    if let Some(error) = &failure {
        console::error(&format!("{error:#}"));
    }
    let rest = if has_answer { " and " } else { ", without an answer; that goes in " };
    let line = format!("Added {}{rest}{}", text::path(input), text::path(answer));
    Stream::Out.line(text::visible(line))?;
    Ok(if failure.is_some() { Status::Trouble } else { Status::Passed })
}
