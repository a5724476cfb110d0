//! The `[[group]]` tables of `problem.toml`, which tell their cases by name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSet};
use serde::{Deserialize, Serialize};

use super::maker::Level;
use super::{Arguments, Case, GeneratorStyle};
use crate::model::scoring::{self, Aggregate, Group};
use crate::shape::Shape;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct GroupTable {
    pub name: String,
    cases: Option<Vec<String>>,
    pub(super) points: Option<f64>,
    #[serde(default)]
    aggregate: Sharing,
    #[serde(default)]
    pub needs: Vec<String>,
    #[serde(skip_serializing)]
    pub generator: Option<PathBuf>,
    #[serde(default)]
    pub generator_args: Arguments,
    generator_style: Option<GeneratorStyle>,
    #[serde(default, deserialize_with = "super::maker::read_shape")]
    pub shape: Option<Arc<Shape>>,
    pub(super) validator_args: Option<Arguments>,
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

    pub(super) fn level(&self) -> Level<'_> {
        Level {
            generator: self.generator.as_deref(),
            arguments: &self.generator_args.0,
            style: self.generator_style,
            shape: self.shape.as_deref(),
        }
    }

    pub(crate) fn holds(&self, case: &str) -> bool {
        Path::new(case).ancestors().any(|name| self.globs.is_match(name))
    }

    /// Where a new case called `name` may lie so that the group holds it, the plainest first.
    pub(crate) fn places_for(&self, name: &str) -> Vec<String> {
        let of_pattern = |pattern: &String| match pattern.trim_start_matches("**/").rsplit_once('*')
        {
            Some((start, end)) => format!("{}{name}{end}", start.trim_end_matches('*')),
            None => format!("{pattern}/{name}"),
        };
        let places =
            self.cases.iter().flatten().map(of_pattern).chain([format!("{}/{name}", self.name)]);
        places.filter(|place| !place.contains(['*', '?', '[', '{'])).collect()
    }

    /// Those of its `cases` that match none of these.
    pub(super) fn idle_patterns<'c>(
        &self,
        cases: impl IntoIterator<Item = &'c Case>,
    ) -> Vec<&String> {
        let Some(patterns) = &self.cases else { return Vec::new() };
        let names = cases.into_iter().flat_map(|case| Path::new(&case.name).ancestors());
        let used: HashSet<_> = names.flat_map(|name| self.globs.matches(name)).collect();
        (0..patterns.len()).filter(|at| !used.contains(at)).map(|at| &patterns[at]).collect()
    }

    pub(super) fn group(&self, cases: &[Case]) -> Group {
        let own = cases.iter().filter(|case| self.holds(&case.name));
        let group = Group::new(&self.name, own.map(Case::as_member).collect());
        let aggregate = match self.aggregate {
            Sharing::Min => Aggregate::Min,
            Sharing::Sum => Aggregate::Average,
        };
        Group { needs: self.needs.clone(), ..group.worth(self.points.unwrap_or(0.0), aggregate) }
    }
}
