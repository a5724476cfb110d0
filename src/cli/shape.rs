//! `judge shape`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::MachineFlags;
use crate::commands::shape::{self, Inferred};
use crate::console::{self, Stream};
use crate::discover::targets_or_default;
use crate::model::{Cancel, Status, text};
use crate::problem::{Selection, Settings};

#[derive(Args)]
pub(super) struct Arguments {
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

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let (testdata, links_into) = (arguments.testdata.clone(), arguments.links_into.clone());
    let selection = Selection {
        flags: Settings { testdata, links_into, ..Settings::default() },
        ..Selection::default()
    };
    let (engine, targets) =
        (arguments.machine.engine(cancel)?, targets_or_default(&arguments.targets));
    let Inferred { shape, inputs, is_overruled } = shape::infer(&engine, &targets, &selection)?;
    Stream::Out.print(&shape.to_string())?;
    let remark =
        if is_overruled { "; problem.toml states a shape, which is used instead" } else { "" };
    console::note(&format!("inferred from {}{remark}", text::count(inputs, "input")));
    Ok(Status::Passed)
}
