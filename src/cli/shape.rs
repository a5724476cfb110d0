//! `judge shape`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::flags::{MachineFlags, targets_or_default};
use crate::console::{self, Stream};
use crate::model::{Cancel, Status, text};
use crate::problem::{Selection, Settings};
use crate::search;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A problem, a folder of cases, or inputs [default: the cases here]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Other cases than the problem's
    #[arg(long, value_name = "DIR")]
    testdata: Option<PathBuf>,
    /// A folder that a package's links may lead into
    #[arg(long, value_name = "DIR")]
    links_into: Vec<PathBuf>,
    // A package's generators may have to make its cases first.
    #[command(flatten)]
    machine: MachineFlags,
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let (testdata, links_into) = (arguments.testdata.clone(), arguments.links_into.clone());
    let selection = Selection {
        flags: Settings { testdata, links_into, ..Settings::default() },
        ..Selection::default()
    };
    let problems = arguments
        .machine
        .engine(cancel)?
        .load(&targets_or_default(&arguments.targets), &selection)?;
    let [problem] = &problems[..] else {
        let names: Vec<_> = problems.iter().map(|problem| &problem.name).collect();
        bail!("expected one problem, found {}: {}", problems.len(), text::some_of(&names, 5))
    };
    let (shape, read, unread) = search::shape_of_all(problem)?;
    Stream::Out.print(&shape.to_string())?;
    if !unread.is_empty() {
        console::warn(&format!(
            "too large to read, so they may not fit: {}",
            text::some_of(&unread, 5)
        ));
    }
    let stated = if problem.spec.shape.is_some() {
        "; problem.toml states a shape, which is used instead"
    } else {
        ""
    };
    console::note(&format!("inferred from {}{stated}", text::count(read, "input")));
    Ok(Status::Passed)
}
