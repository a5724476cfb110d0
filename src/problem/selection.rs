//! What the command line adds to the targets.

use std::path::Path;

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};

use super::{Problem, Settings};

#[derive(Default)]
pub(crate) struct Selection {
    pub flags: Settings,
    pub filters: Vec<Glob>,
    /// For commands that make their own inputs.
    pub allows_no_cases: bool,
    /// Cases with published hashes are not made yet, since the caller may not need them.
    pub defers_data: bool,
}

/// Naming a folder selects what is in it.
fn selects(globs: &GlobSet, name: &str) -> bool {
    Path::new(name).ancestors().any(|name| globs.is_match(name))
}

impl Selection {
    /// Whether a case's name passes the filters. A filter that matches no whole name among
    /// `problems` matches the last parts of names instead.
    pub(crate) fn name_filter(
        &self,
        problems: &[Problem],
    ) -> Result<impl Fn(&str) -> bool + use<>> {
        let widened = |filter: &Glob| {
            let whole = GlobSet::new([filter])?;
            let mut cases = problems.iter().flat_map(|problem| &problem.cases);
            if cases.any(|case| selects(&whole, &case.name)) {
                return Ok(filter.clone());
            }
            Glob::new(&format!("**/{}", filter.glob().trim_end_matches('/')))
        };
        let globs: Result<Vec<_>, _> = self.filters.iter().map(widened).collect();
        let globs = globs.and_then(GlobSet::new).context("bad --filter")?;
        Ok(move |name: &str| globs.is_empty() || selects(&globs, name))
    }
}
