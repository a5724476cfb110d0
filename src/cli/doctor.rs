//! `judge doctor`.

use anyhow::Result;
use rayon::prelude::*;

use crate::build::{BuildSettings, Builder};
use crate::cache;
use crate::console::{self, DOUBTFUL, GOOD, STRONG, Stream, paint};
use crate::language::{self, Language};
use crate::model::{Cancel, Status, Unbuilt, text};
use crate::sandbox::{self, Mode, Sandbox, interrupt};

/// `None` for a language that is simply not installed.
fn toolchain_row(builder: &Builder, language: &Language) -> Option<Vec<String>> {
    let name = format!("  {}", text::visible(&language.name));
    let (state, detail) = match builder.try_toolchain(language) {
        Ok((tool, version)) => {
            let version = text::clipped(version.unwrap_or_default(), 60);
            (paint(GOOD, "ok"), text::visible(format!("{version} ({})", tool.display())))
        }
        Err(Unbuilt::NoToolchain(_)) if !language.is_configured => return None,
        Err(failure) => {
            let state =
                if matches!(failure, Unbuilt::NoToolchain(_)) { "missing" } else { "broken" };
            (paint(DOUBTFUL, state), text::message(failure.reason().as_bytes()))
        }
    };
    Some(vec![name, state, detail])
}

/// A row for each toolchain that was found, and then one for the rest.
fn toolchain_rows(builder: &Builder) -> Vec<Vec<String>> {
    let mut languages: Vec<_> =
        builder.languages.iter().filter(|language| !language.run.is_empty()).collect();
    languages.sort_by_key(|language| &language.name);
    let found: Vec<_> =
        languages.par_iter().map(|language| toolchain_row(builder, language)).collect();
    let (mut rows, mut absent) = (Vec::new(), Vec::new());
    for (language, row) in languages.iter().zip(found) {
        match row {
            Some(row) => rows.push(row),
            None => absent.push(language.id.as_str()),
        }
    }
    if !absent.is_empty() {
        rows.push(vec!["  the rest".into(), paint(DOUBTFUL, "missing"), absent.join(", ")]);
    }
    rows
}

pub(crate) fn execute(cancel: &Cancel) -> Result<Status> {
    interrupt::defer(cancel)?;
    sandbox::check_system()?;
    let sandbox = Sandbox::new(Mode::Auto, cancel.clone());
    let builder =
        Builder::new(sandbox.into(), language::Languages::of_user()?, BuildSettings::of_user())?;
    let toolchains = toolchain_rows(&builder);
    cancel.check()?;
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
