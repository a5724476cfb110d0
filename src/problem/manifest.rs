//! `problem.toml`. Flags that describe a problem are turned into one of these too.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Problem, TimeLimit};
use crate::files;
use crate::model::{
    self, Bytes, LanguageChanges, Layout, NamedFile, Protocol, Signature, Tolerance,
};
use crate::solvers::{self, FULL_SIZE, Solver};

pub(crate) const FILE_NAME: &str = "problem.toml";
const MOST_GENERATED: u32 = 1_000_000;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Manifest {
    pub title: Option<String>,
    pub source: Option<String>,
    #[serde(deserialize_with = "solver")]
    pub solver: Option<&'static dyn Solver>,
    pub testdata: Option<PathBuf>,
    #[serde(deserialize_with = "seconds")]
    pub time_limit: Option<Duration>,
    #[serde(deserialize_with = "mebibytes")]
    pub memory_limit: Option<Bytes>,
    #[serde(deserialize_with = "mebibytes")]
    pub output_limit: Option<Bytes>,
    #[serde(deserialize_with = "seconds")]
    pub checker_time_limit: Option<Duration>,
    pub compare: Option<Layout>,
    #[serde(deserialize_with = "tolerance")]
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
    pub raw: bool,
    pub allow_missing: bool,
    #[serde(deserialize_with = "file_name")]
    pub input_file: Option<String>,
    #[serde(deserialize_with = "file_name")]
    pub output_file: Option<String>,
    pub files_optional: bool,
    #[serde(deserialize_with = "signature")]
    pub signature: Option<Signature>,
    pub protocol: Option<Protocol>,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub generator: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    #[serde(skip)]
    pub language: Option<String>,
    #[serde(skip)]
    pub include: Vec<PathBuf>,
    pub generate: Vec<Recipe>,
    pub languages: BTreeMap<String, LanguageChanges>,
}

/// A `[[generate]]` table: a numbered series of cases.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    pub name: String,
    pub seed: u64,
    pub count: Option<u32>,
    /// For a built-in generator.
    pub size: Option<u32>,
    /// For a generator program, after the seed.
    #[serde(default)]
    pub args: Vec<String>,
}

impl Recipe {
    /// The name and the seed of each case.
    pub(crate) fn cases(&self) -> impl Iterator<Item = (String, u64)> {
        (0..self.count.unwrap_or(1)).map(|index| {
            let number = self.count.map(|_| format!("-{}", index + 1)).unwrap_or_default();
            (format!("{}{number}", self.name), self.seed.wrapping_add(index.into()))
        })
    }

    fn check(&self) -> Result<()> {
        let is_shown = |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
        ensure!(
            !self.name.is_empty() && Path::new(&self.name).components().all(is_shown),
            "expected a name below the test data, such as `secret/random`"
        );
        ensure!(
            (1..=MOST_GENERATED).contains(&self.count.unwrap_or(1)),
            "expected a count from 1 to {MOST_GENERATED}"
        );
        ensure!(
            (1..=FULL_SIZE).contains(&self.size.unwrap_or(1)),
            "expected a size from 1 to {FULL_SIZE}"
        );
        Ok(())
    }
}

pub(crate) fn plain_file_name(name: &str) -> Result<String> {
    ensure!(
        Path::new(name).file_name().is_some_and(|last| last == name) && !name.contains('\0'),
        "expected a file name without a directory, found `{name}`"
    );
    Ok(name.to_owned())
}

/// Checking while reading lets the error name the line.
macro_rules! checked {
    ($($name:ident: $raw:ty => $checked:ty = $check:expr;)*) => {$(
        fn $name<'de, D: Deserializer<'de>>(source: D) -> Result<Option<$checked>, D::Error> {
            $check(<$raw>::deserialize(source)?).map(Some).map_err(D::Error::custom)
        }
    )*};
}

checked! {
    seconds: f64 => Duration = model::seconds;
    mebibytes: u64 => Bytes = Bytes::checked_mib;
    tolerance: f64 => Tolerance = Tolerance::either;
    solver: String => &'static dyn Solver = |name: String| solvers::find(&name);
    signature: String => Signature = |text: String| text.parse::<Signature>();
    file_name: String => String = |name: String| plain_file_name(&name);
}

impl Manifest {
    pub(super) fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(FILE_NAME);
        let mut manifest: Self = files::read_toml(&path)?;
        let place = path.display();
        for recipe in &manifest.generate {
            recipe
                .check()
                .map_err(|why| why.context(format!("{place}: [[generate]] `{}`", recipe.name)))?;
        }
        ensure!(
            !manifest.languages.values().any(LanguageChanges::needs_trust),
            "{place}: `locate` and `readable` reach outside the sandbox, so only your own config.toml may set them"
        );
        let Self { testdata, checker, interactor, validator, generator, reference, .. } =
            &mut manifest;
        for named in
            [testdata, checker, interactor, validator, generator, reference].into_iter().flatten()
        {
            *named = directory.join(&*named);
        }
        Ok(manifest)
    }

    /// Overrides whatever this manifest states.
    pub(super) fn apply(&self, problem: &mut Problem) {
        fn set<T: Clone>(field: &mut T, stated: &Option<T>) {
            if let Some(value) = stated {
                field.clone_from(value);
            }
        }
        fn fill<T: Clone>(field: &mut Option<T>, stated: &Option<T>) {
            *field = stated.clone().or(field.take());
        }
        set(&mut problem.testdata, &self.testdata);
        set(&mut problem.limits.time, &self.time_limit);
        set(&mut problem.time_limit, &self.time_limit.map(|_| TimeLimit::Plain));
        set(&mut problem.limits.memory, &self.memory_limit);
        set(&mut problem.limits.output, &self.output_limit);
        set(&mut problem.helper_limits.time, &self.checker_time_limit);
        set(&mut problem.protocol, &self.protocol);
        set(&mut problem.checkers, &self.checker.clone().map(|path| vec![path]));
        set(&mut problem.validators, &self.validator.clone().map(|path| vec![path]));
        fill(&mut problem.solver, &self.solver);
        fill(&mut problem.build.signature, &self.signature);
        fill(&mut problem.interactor, &self.interactor);
        fill(&mut problem.generator, &self.generator);
        fill(&mut problem.reference, &self.reference);
        let named = |name: &Option<String>| {
            name.clone().map(|name| NamedFile { name, is_optional: self.files_optional })
        };
        fill(&mut problem.build.files.input, &named(&self.input_file));
        fill(&mut problem.build.files.output, &named(&self.output_file));
        fill(&mut problem.build.language, &self.language);
        problem.build.libraries.extend(self.include.clone());
        problem.raw |= self.raw;
        problem.allow_missing |= self.allow_missing;
        problem.recipes.extend(self.generate.iter().cloned());
        problem.build.languages.extend(self.languages.clone());

        if self.compare.is_some() || self.tolerance.is_some() || self.ignore_case {
            let setups = problem.cases.iter_mut().filter_map(|case| case.setup.as_mut());
            let of_cases = setups.filter_map(|setup| Arc::make_mut(setup).comparison.as_mut());
            for comparison in of_cases.chain([&mut problem.comparison]) {
                set(&mut comparison.layout, &self.compare);
                fill(&mut comparison.tolerance, &self.tolerance);
                comparison.ignore_case |= self.ignore_case;
            }
        }
    }
}
