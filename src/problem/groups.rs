//! The `[[group]]` tables of `problem.toml`, which tell their cases by name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSet};
use serde::{Deserialize, Serialize};

use super::{Case, CaseSetup, Spec};
use crate::model::scoring::{self, Aggregate, Group, Member, Scoring, Worth};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct GroupTable {
    pub name: String,
    cases: Option<Vec<String>>,
    points: Option<f64>,
    #[serde(default)]
    aggregate: Sharing,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(skip_serializing)]
    pub generator: Option<PathBuf>,
    #[serde(default)]
    pub generator_args: Vec<String>,
    validator_args: Option<Vec<String>>,
    #[serde(skip)]
    globs: GlobSet,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sharing {
    /// The worst case's credit, times the points.
    #[default]
    Min,
    /// Each case has an equal share of the points.
    Sum,
}

impl GroupTable {
    /// Checks it, and makes it ready for use in the problem at `directory`.
    pub(super) fn complete(&mut self, directory: &Path) -> Result<()> {
        ensure!(!self.name.is_empty(), "expected a name");
        self.points.map(scoring::points).transpose()?;
        // The folder of its name may lie below another, as in `secret/small`.
        let own = [format!("**/{}/**", globset::escape(&self.name))];
        let globs = self.cases.as_deref().unwrap_or(&own).iter().map(|pattern| Glob::new(pattern));
        self.globs = GlobSet::new(globs.collect::<Result<Vec<_>, _>>().context("`cases`")?)?;
        self.generator = self.generator.take().map(|path| directory.join(path));
        Ok(())
    }

    pub(crate) fn holds(&self, case: &str) -> bool {
        Path::new(case).ancestors().any(|name| self.globs.is_match(name))
    }

    pub(super) fn idle_patterns(&self, cases: &[Case]) -> impl Iterator<Item = &String> + use<'_> {
        let names = cases.iter().flat_map(|case| Path::new(&case.name).ancestors());
        let used: HashSet<_> = names.flat_map(|name| self.globs.matches(name)).collect();
        self.cases
            .iter()
            .flatten()
            .zip(0..)
            .filter(move |(_, at)| !used.contains(at))
            .map(|(pattern, _)| pattern)
    }

    fn group(&self, cases: &[Case]) -> Group {
        let own = cases.iter().filter(|case| self.holds(&case.name));
        let group =
            Group::new(&self.name, own.map(|case| Member::Case(case.name.clone())).collect());
        let aggregate = match self.aggregate {
            Sharing::Min => Aggregate::Min,
            Sharing::Sum => Aggregate::Average,
        };
        Group { needs: self.needs.clone(), ..group.worth(self.points.unwrap_or(0.0), aggregate) }
    }
}

impl Spec {
    /// The setup of the pair of this name, which may be still to be generated.
    pub(crate) fn setup_for_name(&self, name: &str) -> CaseSetup {
        let mut setup = CaseSetup::clone(&self.setup);
        let tables = self.group_tables.iter().filter(|table| table.holds(name));
        let mut lists = tables.filter_map(|table| table.validator_args.clone());
        if let Some(first) = lists.next() {
            setup.validator_arguments.general = first;
        }
        setup.validator_arguments.further = lists.collect();
        setup.worth = Some(Worth::up_to(1.0));
        setup
    }

    /// Gives each case what its groups say.
    pub(super) fn set_up_by_groups(&self, cases: &mut [Case]) {
        let mut shared = HashMap::new();
        for case in cases.iter_mut().filter(|_| !self.group_tables.is_empty()) {
            let memberships: Vec<_> =
                self.group_tables.iter().map(|table| table.holds(&case.name)).collect();
            let setup = shared
                .entry(memberships)
                .or_insert_with(|| Arc::new(self.setup_for_name(&case.name)));
            case.setup = Some(Arc::clone(setup));
        }
    }

    /// How all the problem's `cases` are scored, if they are.
    pub(super) fn scoring_of(&self, cases: &[Case]) -> Option<Scoring> {
        if !self.group_tables.iter().any(|table| table.points.is_some() || !table.needs.is_empty())
        {
            return self.scoring.clone();
        }
        let groups = self.group_tables.iter().map(|table| Member::Group(table.group(cases)));
        // A lost case's name may be a guess, so it leaves the total open whichever groups hold it.
        let lost = cases.iter().filter(|case| case.is_lost());
        let members = groups.chain(lost.map(|case| Member::Case(case.name.clone()))).collect();
        Some(Scoring::sum(members, self.group_tables.iter().filter_map(|table| table.points).sum()))
    }
}
