//! The command line: the flags of each subcommand, and what it prints. `commands` does the work.

mod add;
mod batch;
mod doctor;
mod export;
mod flags;
mod generate;
mod help;
mod init;
mod man;
mod problem_flags;
mod progress;
mod report;
mod run;
mod search;
mod shape;
mod solve;
mod try_once;
mod values;
mod verify;
mod watch;

use std::io::Write;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::flags::Given;
use crate::commands::signals;
use crate::console::{self, Stream};
use crate::model::{Cancel, Status, text};

const EXIT_STATUSES: &str = "Exit status: 0, everything passed. 1, a solver or submission failed. \
    2, judge could not do its job. 130, interrupted.";

/// Judges solutions against test data: in parallel, in a sandbox, and with the reason for each failure
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUSES, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge submissions on a problem's cases
    #[command(visible_alias = "test", after_help = run::EXAMPLES)]
    Run(Box<run::Arguments>),
    /// Run a source once, on a file or standard input, and show all that it prints
    Try(Box<try_once::Arguments>),
    /// Add a case: pasted, from files, or sent by the browser
    Add(add::Arguments),
    /// Judge many programs, such as a model's: JSON Lines in, JSON Lines out
    #[command(after_help = batch::EXAMPLES)]
    Batch(Box<batch::Arguments>),
    /// Print the answer for triangles or tetris; --explain draws it
    Solve(solve::Arguments),
    /// Check that a problem is sound: its inputs, answers and submissions
    Verify(verify::Arguments),
    /// Find the cases that a problem's tests lack, and write them
    Harden(Box<search::harden::Arguments>),
    /// Find an input that a submission fails: a small one, or one at the limits
    Stress(search::stress::Arguments),
    /// Reduce the first case that a submission fails to a small input
    Shrink(search::shrink::Arguments),
    /// Find the slowest valid input, and say how the time grows
    Worst(search::worst::Arguments),
    /// Print the shape of a problem's inputs, from its statement and its cases
    Shape(shape::Arguments),
    /// Write generated test data and missing answers
    Gen(generate::Arguments),
    /// Write a problem as an ICPC package, for Kattis, DOMjudge or BAPCtools
    Export(export::Arguments),
    /// Merge saved JSON reports and render them in any format
    Report(report::Arguments),
    /// Write out the bundled problems; --new NAME starts your own
    Init(init::Arguments),
    /// List the toolchains found, and what the sandbox enforces here
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    Man(man::Arguments),
}

fn command_line() -> clap::Command {
    help::arranged(Arguments::command())
}

fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line(), "judge", &mut script);
    Stream::Out.print_commands(&String::from_utf8(script)?)?;
    Ok(Status::Passed)
}

/// `JUDGE_LOG=debug` explains each guess. Its lines hold users' text, like any other.
fn start_log() {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("JUDGE_LOG", "off"))
        .format(|out, record| {
            let message = console::defused(&text::visible(record.args().to_string()));
            writeln!(out, "{}: {message}", record.level().as_str().to_lowercase())
        })
        .init();
}

fn dispatch(cancel: &Cancel) -> Result<Status> {
    let mut judge = command_line();
    let matches = judge.get_matches_mut();
    let command =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    let (name, matches) = matches.subcommand().context("no command")?;
    let given = Given { command: judge.find_subcommand(name).context("no command")?, matches };
    // These leave nothing behind if a signal simply kills them.
    if !matches!(command, Command::Solve(_) | Command::Completions { .. }) {
        signals::watch(cancel)?;
    }
    match command {
        Command::Run(arguments) => run::execute(&arguments, given, cancel),
        Command::Try(arguments) => try_once::execute(&arguments, cancel),
        Command::Add(arguments) => add::execute(&arguments, cancel),
        Command::Batch(arguments) => batch::execute(&arguments, cancel),
        Command::Solve(arguments) => solve::execute(&arguments),
        Command::Verify(arguments) => verify::execute(&arguments, cancel),
        Command::Harden(arguments) => search::harden::execute(&arguments, given, cancel),
        Command::Stress(arguments) => search::stress::execute(&arguments, given, cancel),
        Command::Shrink(arguments) => search::shrink::execute(&arguments, given, cancel),
        Command::Worst(arguments) => search::worst::execute(&arguments, given, cancel),
        Command::Shape(arguments) => shape::execute(&arguments, cancel),
        Command::Gen(arguments) => generate::execute(&arguments, cancel),
        Command::Export(arguments) => export::execute(&arguments, cancel),
        Command::Report(arguments) => report::execute(&arguments),
        Command::Init(arguments) => init::execute(&arguments),
        Command::Doctor => doctor::execute(cancel),
        Command::Completions { shell } => completions(shell),
        Command::Man(arguments) => man::execute(&arguments, command_line()),
    }
}

/// A wrong answer is a status. An error means that judge could not do its job.
pub(crate) fn execute() -> Status {
    start_log();
    let cancel = Cancel::default();
    match dispatch(&cancel) {
        Ok(Status::Interrupted) => Status::Interrupted,
        _ if cancel.take() => {
            console::note("interrupted");
            Status::Interrupted
        }
        Ok(status) => status,
        Err(error) => {
            console::error(&format!("{error:#}"));
            Status::Trouble
        }
    }
}
