//! `judge solve`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use crate::console::Stream;
use crate::files;
use crate::model::Status;
use crate::problem::{self, Selection};
use crate::solvers::{self, Solver};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A built-in solver's name, or a problem that has one
    problem: PathBuf,
    /// The input [default: standard input]
    file: Option<PathBuf>,
    /// Draw the best move after the answer
    #[arg(long)]
    explain: bool,
}

fn solver(name: &Path) -> Result<&'static dyn Solver> {
    solvers::find(&name.to_string_lossy()).or_else(|unknown| {
        if !name.exists() {
            return Err(unknown);
        }
        let problems = problem::load(
            &[name.to_owned()],
            &Selection { allows_no_cases: true, ..Selection::default() },
            &Default::default(),
        )?;
        let only = problems
            .first()
            .filter(|_| problems.len() == 1)
            .and_then(|problem| problem.spec.solver);
        only.with_context(|| format!("{} is not a problem with a built-in solver", name.display()))
    })
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Status> {
    let solver = solver(&arguments.problem)?;
    let (name, source): (_, Box<dyn Read>) =
        match arguments.file.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => (path.display().to_string(), Box::new(files::open(path)?)),
            None => ("standard input".into(), Box::new(std::io::stdin())),
        };
    let most = solver.largest_file();
    let input = files::read_at_most(source, most).with_context(|| format!("cannot read {name}"))?;
    let input = input.with_context(|| {
        format!("{name}: larger than the {most} that a {} input may be", solver.name())
    })?;
    let input = files::clean_bytes(input);
    let mut shown = solver.answer(&input).context(name)?;
    if arguments.explain {
        shown += &format!("\n{}", solver.explain(&input, None)?);
    }
    Stream::Out.print(&shown)?;
    Ok(Status::Passed)
}
