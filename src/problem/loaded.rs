//! A problem as a command gets it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::cases::find::{self, Found, Place};
use super::notes::Alias;
use super::{Case, Spec, tidy};
use crate::model::scoring::Scoring;
use crate::model::{LeftOut, Warning};

/// A problem, and the cases of it that were asked for.
#[derive(Default)]
pub(crate) struct Problem {
    pub spec: Spec,
    pub name: String,
    /// Where it was loaded from, as a command line names that.
    pub target: PathBuf,
    pub chosen_by: ChosenBy,
    /// The part of the test data that the target means.
    pub scope: PathBuf,
    pub cases: Vec<Case>,
    /// None also if only some of the cases are selected.
    pub scoring: Option<Scoring>,
    /// Things that the user should know, one line each.
    pub warnings: Vec<Warning>,
    /// What in the target looks like a case, or like settings, and is not used.
    pub left_out: Vec<LeftOut>,
    /// Why it cannot be judged. Other problems of the same run still are.
    pub refusal: Option<String>,
    /// Where a bundled problem or an archive was unpacked. Removed with the problem.
    pub unpacked: Option<Arc<TempDir>>,
    /// Likewise for an archive inside the problem that holds its test data.
    pub unpacked_data: Option<TempDir>,
    /// Its cases are still to be made.
    pub lacks_data: bool,
    /// They keep its generated cases in the cache.
    pub made_data: Vec<crate::cache::Pin>,
    /// The real paths of what `-s` names. Nothing in them is a case.
    pub handed_in: Vec<PathBuf>,
}

/// What selects a problem's cases on a command line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ChosenBy {
    #[default]
    Target,
    /// A source with no target. The target would select other problems' cases too.
    Source,
    /// A source that names it.
    Claim,
}

impl Problem {
    /// The pairs in `scope`, which is a folder or an input file of the test data.
    pub(super) fn pairs_in(&self, scope: &Path, alias: &Alias) -> anyhow::Result<Found> {
        let (root, raw) = (&self.spec.testdata, self.spec.raw);
        let probes = &self.spec.probe_folders;
        anyhow::ensure!(
            !probes.iter().any(|folder| crate::files::real_path(scope).starts_with(folder)),
            "{} is no case, but a test of the validator or the checker; `judge verify` on the problem runs it",
            scope.display()
        );
        let handed_in = &[&self.handed_in[..], probes].concat();
        let mut found = find::cases(&Place { root, scope, raw, handed_in, alias })?;
        self.spec.set_up_by_groups(&mut found.cases);
        Ok(found)
    }

    /// What a message calls one of its folders, of which an unpacked copy would tell nothing.
    pub(crate) fn place_of<'a>(&'a self, folder: &'a Path) -> &'a Path {
        let is_unpacked = self.unpacked.as_ref().is_some_and(|own| folder.starts_with(own.path()));
        if is_unpacked { &self.target } else { folder }
    }

    /// Its cases, with those that a filter or a narrower target has left out.
    pub(crate) fn all_cases(&self) -> Vec<Case> {
        let spec = &self.spec;
        let scope = if spec.directory().is_some() { &spec.testdata } else { &self.scope };
        let all = match &spec.listed {
            _ if self.chosen_by == ChosenBy::Source => return self.cases.clone(),
            Some(listed) => listed.clone(),
            None => self.pairs_in(scope, &Alias::None).unwrap_or_default().cases,
        };
        let inputs: HashSet<_> = all.iter().map(|case| &case.input).collect();
        if self.cases.iter().all(|case| inputs.contains(&case.input) || case.is_lost()) {
            all
        } else {
            self.cases.clone()
        }
    }

    /// The folders of a bare target, if there are several and every case lies in one of them.
    pub(crate) fn bare_folders(&self) -> Vec<PathBuf> {
        Some(self.top_folders()).filter(|all| all.len() > 1).unwrap_or_default()
    }

    /// The same, even if there is only one.
    pub(crate) fn top_folders(&self) -> Vec<PathBuf> {
        let is_whole = tidy(&self.scope) == tidy(&self.target);
        // This spares listing the cases again.
        let has_loose = self.cases.iter().any(|case| !case.name.contains('/'));
        if self.spec.directory().is_some() || self.unpacked.is_some() || !is_whole || has_loose {
            return Vec::new();
        }
        let folder_of = |case: Case| Some(tidy(&self.target.join(case.name.split_once('/')?.0)));
        let folders: Option<BTreeSet<_>> = self.all_cases().into_iter().map(folder_of).collect();
        let do_exist = |all: &BTreeSet<PathBuf>| all.iter().all(|one| one.is_dir());
        folders.filter(do_exist).into_iter().flatten().collect()
    }
}
