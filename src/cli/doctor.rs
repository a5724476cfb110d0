//! `judge doctor`.

use anyhow::Result;

use crate::cache;
use crate::commands::doctor::{self, Toolchain};
use crate::console::{self, DOUBTFUL, GOOD, STRONG, Stream, paint};
use crate::model::{Cancel, Status, Unbuilt, text};
use crate::{language, sandbox};

/// A row for each toolchain that was found or configured, and then one for the rest.
fn toolchain_rows(toolchains: Vec<Toolchain>) -> Vec<Vec<String>> {
    let (mut rows, mut absent) = (Vec::new(), Vec::new());
    for (language, tried) in toolchains {
        let (state, detail) = match tried {
            Ok((tool, version)) => {
                let version = text::clipped(version.unwrap_or_default(), 60);
                (paint(GOOD, "ok"), text::visible(format!("{version} ({})", tool.display())))
            }
            Err(Unbuilt::NoToolchain(_)) if !language.is_configured => {
                absent.push(language.id);
                continue;
            }
            Err(Unbuilt::NoToolchain(why)) => {
                (paint(DOUBTFUL, "missing"), text::message(why.as_bytes()))
            }
            Err(failure) => (paint(DOUBTFUL, "broken"), text::message(failure.reason().as_bytes())),
        };
        rows.push(vec![format!("  {}", text::visible(&language.name)), state, detail]);
    }
    if !absent.is_empty() {
        rows.push(vec!["  the rest".into(), paint(DOUBTFUL, "missing"), absent.join(", ")]);
    }
    rows
}

pub(super) fn execute(cancel: &Cancel) -> Result<Status> {
    let toolchains = toolchain_rows(doctor::toolchains(cancel)?);
    let guards = sandbox::guards().map(|guard| match guard.enforced_by {
        Some(feature) => {
            vec![format!("  {}", guard.against), paint(GOOD, "enforced"), feature.into()]
        }
        None => vec![format!("  {}", guard.against), paint(DOUBTFUL, "not enforced")],
    });
    let shown = |path: Option<std::path::PathBuf>| {
        path.map_or("none".into(), |path| text::visible(path.display().to_string()))
    };
    let for_programs = |folder: Option<std::path::PathBuf>| {
        let is_noexec = folder.as_deref().is_some_and(sandbox::forbids_programs);
        let remark = if is_noexec { paint(DOUBTFUL, " (mounted noexec)") } else { String::new() };
        shown(folder) + &remark
    };
    let stack = sandbox::stack_ceiling().map_or("as large as the memory limit".into(), |most| {
        format!("at most {most} (ulimit -Hs)")
    });
    let addresses = match sandbox::can_fix_addresses() {
        true => "the same in every run".into(),
        false => paint(DOUBTFUL, "random, since this system does not let judge fix them"),
    };
    let places = [
        ("configuration", shown(language::config_path())),
        ("build cache", for_programs(cache::location())),
        ("scratch", for_programs(Some(std::env::temp_dir()))),
        ("stack", stack),
        ("addresses", addresses),
    ];
    let sections = [
        ("Toolchains", toolchains),
        ("The sandbox, against", guards.to_vec()),
        ("This machine", places.map(|(name, value)| vec![format!("  {name}"), value]).to_vec()),
    ];
    for (heading, rows) in sections {
        Stream::Out.print(&format!(
            "{}\n{}",
            paint(STRONG, heading),
            console::table(&rows, |_| false)
        ))?;
    }
    Ok(Status::Passed)
}
