//! `judge gen`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{JuryFlags, MachineFlags};
use super::problem_flags::ProblemFlags;
use crate::commands::generate::{self, Change};
use crate::console::{self, Stream};
use crate::model::{Cancel, Status, text};

#[derive(Args)]
pub(crate) struct Arguments {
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

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let engine = arguments.machine.engine(cancel)?;
    let selection = arguments.jury.selection(&arguments.problem.settings())?;
    let mut status = Status::Passed;
    for problem in &engine.load(std::slice::from_ref(&arguments.target), &selection)? {
        let name = text::visible(&problem.name);
        let outcomes = generate::write_cases(&engine, problem, arguments.force)?;
        let with = |wanted| {
            let changes =
                outcomes.iter().flatten().flatten().filter(|(_, change)| *change == wanted);
            changes.map(|(path, _)| path.display().to_string()).collect::<Vec<_>>()
        };
        let mut errors: Vec<_> = outcomes
            .iter()
            .filter_map(|outcome| Some(format!("{:#}", outcome.as_ref().err()?)))
            .collect();
        errors.dedup();
        errors.truncate(10);
        let refused = with(Change::Refused);
        errors.extend((!refused.is_empty()).then(|| {
            format!(
                "left alone because they differ (--force replaces them): {}",
                text::some_of(&refused, 10)
            )
        }));
        errors.iter().for_each(|error| console::error(error));
        status = status.max(if errors.is_empty() { Status::Passed } else { Status::Trouble });
        let written = text::count(with(Change::Written).len(), "file");
        Stream::Out.print(&format!(
            "{name}: {written} written, {} unchanged\n",
            with(Change::Unchanged).len()
        ))?;
    }
    Ok(status)
}
