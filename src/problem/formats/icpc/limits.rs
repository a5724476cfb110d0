//! A package's limits, and the several places where its time limit may be.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::MANIFEST;
use super::domjudge::{INI, Ini};
use crate::files;
use crate::model::{Bytes, Limits, Warning, seconds, text};
use crate::problem::formats::yaml::Table;
use crate::problem::notes::Notes;
use crate::problem::{Spec, TimeLimit};

const KEYS: &str = "time_limit time_resolution time_multipliers time_multiplier time_safety_margin \
    memory output code compilation_time compilation_memory validation_time validation_memory \
    validation_output validation_passes";
const DOT_FILE: &str = ".timelimit";

fn mebibytes(count: f64) -> Result<Bytes> {
    Bytes::checked_mib(count.ceil() as u64)
}

fn multiplier(factor: f64) -> Result<f64> {
    ensure!((1.0..=1000.0).contains(&factor), "expected 1 to 1000, found {factor}");
    Ok(factor)
}

fn stated_time(path: &Path, stated: Option<&str>) -> Result<Option<Duration>> {
    let parse = |stated: &str| {
        let expected =
            || format!("expected a number of seconds, found `{}`", text::clipped(stated, 40));
        seconds(stated.trim().parse().ok().with_context(expected)?)
    };
    stated.map(parse).transpose().with_context(|| path.display().to_string())
}

pub(super) fn apply(
    manifest: &Table,
    ini: &Ini,
    directory: &Path,
    is_legacy: bool,
    spec: &mut Spec,
    notes: &mut Notes,
) -> Result<()> {
    let limits = manifest.table("limits")?;
    limits.warn_of_unknown_keys(KEYS, &mut notes.warnings);
    let memory = |key| anyhow::Ok(limits.number(key, mebibytes)?.unwrap_or(Bytes::mib(2048)));
    let time = |key| anyhow::Ok(limits.number(key, seconds)?.unwrap_or(Duration::from_secs(60)));
    spec.limits.memory = memory("memory")?;
    spec.limits.output = limits.number("output", mebibytes)?.unwrap_or(Bytes::mib(8));
    spec.build.limits = Limits {
        time: time("compilation_time")?,
        memory: memory("compilation_memory")?,
        ..Limits::COMPILER
    };
    spec.helper_limits = Limits {
        time: time("validation_time")?,
        memory: memory("validation_memory")?,
        output: limits.number("validation_output", mebibytes)?.unwrap_or(Limits::HELPER.output),
    };
    spec.build.code_limit = limits.number("code", |kib| Ok(Bytes::kib(kib.min(1e9) as u64)))?;

    let factor = |legacy_key, legacy_default, key, default| match is_legacy {
        true => anyhow::Ok(limits.number(legacy_key, multiplier)?.unwrap_or(legacy_default)),
        false => Ok(limits.table("time_multipliers")?.number(key, multiplier)?.unwrap_or(default)),
    };
    spec.timeout_margin = Some(factor("time_safety_margin", 2.0, "time_limit_to_tle", 1.5)?);

    let dot_file = directory.join(DOT_FILE);
    let dotted =
        dot_file.exists().then(|| files::read_text(&dot_file, Bytes::kib(64))).transpose()?;
    let places = [
        (MANIFEST, limits.number("time_limit", seconds)?),
        (INI, stated_time(&directory.join(INI), ini.get("timelimit"))?),
        (DOT_FILE, stated_time(&dot_file, dotted.as_deref())?),
    ];
    let mut stated = places.into_iter().filter_map(|(place, time)| Some((place, time?)));
    if let Some((place, time)) = stated.next() {
        spec.limits.time = time;
        spec.time_limit = TimeLimit::StatedIn(place);
        for (other, _) in stated.filter(|(_, other)| *other != time) {
            let file = directory.join(other).display().to_string();
            notes.warnings.push(Warning::TimeLimitsDiffer { file, used: place });
        }
        return Ok(());
    }
    let multiplier = factor("time_multiplier", 5.0, "ac_to_time_limit", 2.0)?;
    let step = limits.number("time_resolution", seconds)?.unwrap_or(Duration::from_secs(1));
    spec.time_limit = TimeLimit::Derived { multiplier, step };
    Ok(())
}
