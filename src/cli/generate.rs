//! `judge gen`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{JuryFlags, MachineFlags};
use super::problem_flags::ProblemFlags;
use crate::commands::generate::{self, Tally};
use crate::commands::shape;
use crate::console::{self, Stream};
use crate::model::{Cancel, Status, text};

#[derive(Args)]
pub(super) struct Arguments {
    /// A problem, a directory of problems, or a folder of inputs
    target: PathBuf,
    /// Replace files that differ from what is generated
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    jury: JuryFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let engine = arguments.machine.engine(cancel)?;
    let selection = arguments.jury.selection(arguments.problem.settings())?;
    let mut status = Status::Passed;
    for problem in &mut engine.load(std::slice::from_ref(&arguments.target), &selection)? {
        shape::state_for_generating(&engine, problem, &selection.flags)?;
        let Tally { written, unchanged, refused, errors, is_idle } =
            generate::write_cases(&engine, problem, arguments.force)?;
        let mut errors: Vec<_> = errors.iter().map(|error| format!("{error:#}")).collect();
        errors.dedup();
        errors.truncate(10);
        if !refused.is_empty() {
            let paths: Vec<_> = refused.iter().map(text::path).collect();
            let paths = text::some_of(&paths, 10);
            errors.push(format!("left alone because they differ (--force replaces them): {paths}"));
        }
        for error in errors {
            console::error(&error);
            status = Status::Trouble;
        }
        let (name, written) = (text::visible(&problem.name), text::count(written, "file"));
        Stream::Out.line(format!("{name}: {written} written, {unchanged} unchanged"))?;
        if is_idle {
            console::note(&format!(
                "{name} has nothing to generate. {}",
                generate::HOW_TO_GIVE_WORK
            ));
        }
    }
    Ok(status)
}
