//! `judge shape`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::{MachineFlags, ShapeFlags};
use crate::commands::shape::{self, Described};
use crate::console::{self, FAINT, Stream, paint};
use crate::discover::targets_or_default;
use crate::files;
use crate::model::{Cancel, Status, text};
use crate::problem::{Selection, Settings};
use crate::search::{Basis, Description};
use crate::shape::Gaps;

/// A longer input is described in words.
const SHOWN_BYTES: usize = 1 << 10;

#[derive(Args)]
pub(super) struct Arguments {
    /// A problem, a folder of cases, or inputs [default: the cases here]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    #[command(flatten)]
    shape: ShapeFlags,
    /// Show inputs as `stress` would try them, small and large
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "5", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    draw: Option<u32>,
    /// Write those into this folder, as 1.in and so on
    #[arg(long, value_name = "DIR", requires = "draw")]
    save: Option<PathBuf>,
    /// Chooses the inputs
    #[arg(long, value_name = "N", default_value = "1", requires = "draw")]
    seed: u64,
    /// Draw only inputs of this group
    #[arg(long, value_name = "NAME", requires = "draw")]
    group: Option<String>,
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

/// The shape, with what could not be read as comments, so that the text can be saved and completed.
pub(super) fn annotated(description: &Description) -> String {
    let own = if matches!(description.basis, Basis::Stated) { "stated" } else { "cases" };
    let mut text = description.shape.text_with_origins(own);
    if let Basis::Statement { gaps: Gaps { unread, dropped, unread_of_groups, .. }, .. } =
        &description.basis
    {
        text.extend(
            dropped.iter().map(|fact| format!("# Dropped, since a case contradicts it: {fact}\n")),
        );
        text.extend(unread.iter().map(|constraint| format!("# Not read: {constraint}\n")));
        let rows = unread_of_groups.iter().filter(|(_, row)| !unread.contains(row));
        text.extend(rows.map(|(group, row)| format!("# Not read, of the group {group}: {row}\n")));
    }
    text::visible_lines(&text)
}

fn draw(arguments: &Arguments, described: &Described, count: usize, cancel: &Cancel) -> Result<()> {
    let paths =
        arguments.save.as_ref().map(|folder| shape::paths_for(folder, count)).transpose()?;
    let mut drawn = 0;
    described.draw(count, arguments.seed, arguments.group.as_deref(), |input| {
        cancel.check()?;
        drawn += 1;
        if let Some(paths) = &paths {
            return files::create(&paths[drawn - 1], input);
        }
        let portrait = (input.len() > SHOWN_BYTES)
            .then(|| described.description.shape.portrait(input))
            .flatten();
        Stream::Out
            .line(paint(FAINT, format!("input {drawn}:{}", text::after(" ", portrait.as_ref()))))?;
        let lines = if portrait.is_some() { 3 } else { 60 };
        Stream::Out.print(&console::quoted(&text::head(input, lines).unwrap_or_default()))
    })?;
    if let Some(folder) = &arguments.save {
        Stream::Out.line(format!(
            "Saved {} in {}",
            text::count(drawn, "input"),
            text::visible(text::path(folder))
        ))?;
    }
    if drawn < count {
        console::note(&format!("only {} could be drawn", text::count(drawn, "different input")));
    }
    Ok(())
}

pub(super) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let (testdata, links_into) = (arguments.testdata.clone(), arguments.links_into.clone());
    let flags = arguments.shape.over(Settings { testdata, links_into, ..Settings::default() })?;
    let selection = Selection { allows_no_cases: true, flags, ..Selection::default() };
    let (engine, targets) =
        (arguments.machine.engine(cancel)?, targets_or_default(&arguments.targets));
    let described = shape::describe(&engine, &targets, &selection)?;
    let Described { description, is_overruled, .. } = &described;
    let inputs = text::count(description.inputs.len(), "input");
    match arguments.draw {
        Some(count) => draw(arguments, &described, count as usize, cancel)?,
        None => Stream::Out.print(&annotated(description))?,
    }
    let origin = match &description.basis {
        Basis::Stated => return Ok(Status::Passed),
        Basis::Statement { name, .. } => {
            format!("read from {}, and checked on {inputs}", text::visible(name))
        }
        Basis::Cases => format!("inferred from {inputs}"),
    };
    let remark = match description.unread().len() {
        _ if *is_overruled => "; problem.toml states a shape, which is used instead".into(),
        0 if matches!(&description.basis, Basis::Statement { gaps, .. } if gaps.rests_on_samples) => {
            "; the layout or a limit rests on the samples alone".into()
        }
        0 => String::new(),
        count => format!(
            "; {} could not be read, and --where FACT adds one",
            text::count(count, "constraint")
        ),
    };
    console::note(&(origin + &remark));
    Ok(Status::Passed)
}
