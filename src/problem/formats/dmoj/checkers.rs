//! DMOJ's built-in checkers, and the programs that it bridges to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::files;
use crate::model::{Bridge, Layout, Tolerance, WholeCheck};
use crate::problem::CaseSetup;
use crate::problem::formats::package;
use crate::problem::formats::yaml::{Table, Value};

pub(super) const NEEDS_MODULES: &str = "needs DMOJ's own Python modules, so judge cannot run it";

#[derive(Clone, PartialEq)]
pub(super) struct Bridged {
    pub program: PathBuf,
    pub bridge: Bridge,
    pub template: Vec<String>,
}

/// The one source among the files under `key`. Its headers are found beside it.
pub(super) fn program(directory: &Path, table: &Table, key: &str) -> Result<PathBuf> {
    let is_harmless =
        |flag: &String| ["-O", "-std=", "-W", "-lm"].iter().any(|start| flag.starts_with(start));
    if let Some(flag) =
        table.words("flags")?.unwrap_or_default().iter().find(|flag| !is_harmless(flag))
    {
        bail!("{table}: flags: `{flag}` is not supported");
    }
    let mut names = table.words(key)?.unwrap_or_default();
    names.retain(|name| !files::is_header(name.as_ref()));
    let [name] = &names[..] else { bail!("{table}: {key}: expected one source, besides headers") };
    package::inside(directory, name).with_context(|| table.to_string())
}

pub(super) fn bridged(directory: &Path, table: &Table, is_interactor: bool) -> Result<Bridged> {
    let bridge = match table.text("type")?.unwrap_or("default") {
        "default" => Bridge::Default,
        "testlib" => Bridge::Testlib,
        "coci" => Bridge::Coci,
        "peg" => Bridge::Peg,
        other => bail!("{table}: type: expected default, testlib, coci or peg, found `{other}`"),
    };
    let usual = match bridge {
        Bridge::Default | Bridge::Coci if is_interactor => "{input_file} {answer_file}",
        Bridge::Peg => "{answer_file} {output_file} {input_file}",
        _ => "{input_file} {output_file} {answer_file}",
    };
    let template = shell_words::split(table.text("args_format_string")?.unwrap_or(usual));
    let template = template.with_context(|| format!("{table}: args_format_string"))?;
    Ok(Bridged { program: program(directory, table, "files")?, bridge, template })
}

fn tolerance(arguments: &Table, mode: &str) -> Result<Tolerance> {
    let error = 0.1_f64.powi(arguments.parsed("precision", Ok::<i16, _>)?.unwrap_or(6).into());
    ensure!(
        ["default", "absolute", "relative"].contains(&mode),
        "{arguments}: unknown error_mode `{mode}`"
    );
    Ok(Tolerance {
        absolute: (mode != "relative").then_some(error),
        relative: (mode != "absolute").then_some(error),
        covers_integers: true,
    })
}

fn line_points(arguments: &Table) -> Result<WholeCheck> {
    let words = arguments.words("point_distribution")?.unwrap_or(vec!["1".into()]);
    let points: Vec<f64> = words.iter().map(|word| word.parse().unwrap_or(f64::NAN)).collect();
    ensure!(
        points.iter().all(|points| (0.0..1e15).contains(points))
            && points.iter().sum::<f64>() > 0.0,
        "{arguments}: point_distribution: expected points that add up to more than 0"
    );
    Ok(WholeCheck::LinePoints {
        points,
        needs_all: arguments.flag("filler_lines_required")?.unwrap_or(true),
    })
}

/// Puts the `checker` of a case into its setup. Returns it if it is a program.
pub(super) fn apply(
    directory: &Path,
    case: &Table,
    setup: &mut CaseSetup,
) -> Result<Option<Bridged>> {
    let is_table = matches!(case.get("checker"), Some(Value::Map(_)));
    let checker = if is_table { case.table("checker")? } else { case.empty() };
    let name = if is_table { checker.text("name")? } else { case.text("checker")? };
    let arguments = checker.table("args")?;
    let name = name.unwrap_or("standard");
    setup.comparison.tolerance = match name {
        "floats" => {
            Some(tolerance(&arguments, arguments.text("error_mode")?.unwrap_or("default"))?)
        }
        "floatsabs" => Some(tolerance(&arguments, "absolute")?),
        "floatsrel" => Some(tolerance(&arguments, "relative")?),
        _ => None,
    };
    if name == "identical" {
        setup.comparison.layout = Layout::Exact;
    }
    setup.whole_check = Some(match name {
        "standard" | "identical" | "floats" | "floatsabs" | "floatsrel" => return Ok(None),
        "bridged" => return bridged(directory, &arguments, false).map(Some),
        "easy" => WholeCheck::Letters,
        "linecount" => WholeCheck::LineCount,
        "linematches" => line_points(&arguments)?,
        "rstripped" => WholeCheck::TrimmedLines {
            skips_empty: arguments.flag("filter_new_line")? == Some(true),
        },
        "sorted" if arguments.text("split_on")? != Some("whitespace") => WholeCheck::SortedLines,
        "sorted" | "unordered" => WholeCheck::SortedTokens,
        own if own.contains('.') => bail!("{case}: the checker {own} {NEEDS_MODULES}"),
        other => bail!("{case}: DMOJ has no checker `{other}` that judge knows"),
    });
    Ok(None)
}
