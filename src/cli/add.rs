//! `judge add`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::flags::SandboxFlag;
use crate::commands::add::{self, Added, Request};
use crate::commands::browser::{self, News};
use crate::commands::input::Input;
use crate::console::{self, STRONG, Stream, paint};
use crate::model::{Cancel, Status, text};
use crate::{files, problem};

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
    /// Keep the problem's statement too; without --input, only that
    #[arg(long, value_name = "FILE", conflicts_with = "listen")]
    statement: Option<PathBuf>,
    /// The case's name [default: the next number]
    #[arg(long, conflicts_with = "listen", value_parser = case_name)]
    name: Option<String>,
    #[command(flatten)]
    listening: ListenFlags,
    #[command(flatten)]
    sandbox: SandboxFlag,
}

#[derive(Args)]
#[command(next_help_heading = "From the browser")]
struct ListenFlags {
    /// Receive problems from Competitive Companion, each into a folder of TARGET
    #[arg(long)]
    listen: bool,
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

fn case_name(name: &str) -> Result<String> {
    let name = files::plain_file_name(name)?;
    ensure!(!problem::is_stray(name.as_bytes()), "a case of that name would be hidden");
    Ok(name)
}

fn show(news: News) -> Result<()> {
    match news {
        News::Listening(port) => Stream::Err.line(format!(
            "Listening on 127.0.0.1:{port}. Press Competitive Companion's button on a problem or a contest."
        ))?,
        News::Refused(why) => console::warn(&format!("refused a request: {why}")),
        News::Received { name, saved: Err(error) } => console::error(&format!("{name}: {error:#}")),
        News::Received { name, saved: Ok(saved) } => {
            let folder = text::visible(text::path(&saved.folder));
            let summary = text::visible(&saved.summary);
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

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    if let ListenFlags { listen: true, port, once, ref template } = arguments.listening {
        let root = arguments.target.as_deref().unwrap_or(Path::new(""));
        return browser::listen(root, port, template, once, cancel, show);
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
    let engine = &arguments.sandbox.engine(cancel)?;
    if let Some(statement) = arguments.statement.as_deref().map(|path| Input::at(Some(path))) {
        let has_case = arguments.input.is_some()
            || arguments.answer.is_some()
            || arguments.reference.is_some();
        let is_shared =
            has_case && [Some(request.input), request.answer].contains(&Some(statement));
        ensure!(!is_shared, "the statement needs a file of its own");
        let path = add::add_statement(engine, request.target, statement, ask)?;
        Stream::Out.line(text::visible(format!("Added {}", text::path(path))))?;
        if !has_case {
            return Ok(Status::Passed);
        }
    }
    let Added { input, answer, has_answer, failure } = add::add(engine, &request, ask)?;
    if let Some(error) = &failure {
        console::error(&format!("{error:#}"));
    }
    let rest = if has_answer { " and " } else { ", without an answer; that goes in " };
    let line = format!("Added {}{rest}{}", text::path(input), text::path(answer));
    Stream::Out.line(text::visible(line))?;
    Ok(if failure.is_some() { Status::Trouble } else { Status::Passed })
}
