//! Which tests of a library are built from each of its headers.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use crate::discover::Library;
use crate::engine::{Engine, Plan};
use crate::files;
use crate::model::text;
use crate::record::Report;

pub(super) fn of(
    library: &Library,
    engine: &Engine,
    plan: &Plan,
    report: &Report,
) -> Result<BTreeMap<String, Vec<String>>> {
    let built = plan.runs.iter().zip(&report.runs).filter(|(_, run)| run.message.is_none());
    let sources: Vec<_> = built.filter_map(|(planned, _)| plan.source_of(planned)).collect();
    let mut tests = HashMap::<_, Vec<_>>::new();
    for (source, program) in sources.iter().zip(engine.build(&sources)?) {
        for file in program.iter().flat_map(|program| program.built_from()) {
            tests.entry(file).or_default().push(text::path(source.path));
        }
    }
    let entry = |header: std::path::PathBuf| {
        let mut own = tests.remove(&files::real_path(&header)).unwrap_or_default();
        own.sort();
        own.dedup();
        (text::path(header), own)
    };
    Ok(library.headers()?.into_iter().map(entry).collect())
}
