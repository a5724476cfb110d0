//! `judge gen`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::flags::{JuryFlags, MachineFlags, ProblemFlags};
use crate::console::{self, Stream};
use crate::generate::{Change, Writer};
use crate::model::{Status, text};
use crate::run::{Jury, Session};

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

pub(crate) fn execute(arguments: &Arguments) -> Result<Status> {
    let selection = arguments.jury.selection(&arguments.problem);
    let (problems, sandbox) =
        arguments.machine.load(std::slice::from_ref(&arguments.target), &selection)?;
    let session = Session::new(&sandbox);
    let mut status = Status::Passed;
    for problem in &problems {
        let name = text::visible(&problem.name);
        let referee = session.referee(problem)?;
        ensure!(
            problem.package.is_none(),
            "{name} is an ICPC package, and judge writes nothing inside one"
        );
        let is_built_in =
            problem.unpacked.as_ref().is_some_and(|copy| problem.testdata.starts_with(copy));
        ensure!(
            !is_built_in,
            "{name} is the copy built into judge; `judge init` writes one that can be changed"
        );
        ensure!(
            !problem.recipes.is_empty() || !problem.cases.is_empty(),
            "nothing to generate for {name}: it has no inputs in {} and no [[generate]] tables",
            problem.scope.display()
        );

        let outcomes = Writer {
            problem,
            jury: &Jury::with_validators(&session, &referee)?,
            force: arguments.force,
        }
        .write_all()?;
        crate::CANCEL.check()?;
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
