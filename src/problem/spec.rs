//! The one description of a problem, whatever its format.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde::Serialize;

use super::maker::Level;
use super::{Case, CaseSetup, Example, GeneratorStyle, GroupTable, Maker, Probe, Recipe};
use crate::model::scoring::{Member, Scoring, Worth};
use crate::model::{BuildRules, Limits, Protocol, TestlibPoints};
use crate::shape::Shape;
use crate::solvers::Solver;

/// A format's module reads it, the flags are applied to it, and then it never changes.
///
/// The fingerprint hashes it as it serialises, so a new field counts unless it is skipped. Paths
/// are skipped because they differ between machines; the fingerprint takes their contents.
#[derive(Default, Serialize)]
pub(crate) struct Spec {
    pub task: Task<PathBuf>,
    pub limits: Limits,
    pub time_limit: TimeLimit,
    pub helper_limits: Limits,
    pub build: BuildRules,
    /// For a case that has no setup of its own.
    pub setup: Arc<CaseSetup>,
    pub raw: bool,
    pub allow_missing: bool,
    /// The checker gets an empty answer for a case that has none.
    pub no_answers: bool,
    pub protocol: Protocol,
    pub solver: Option<&'static dyn Solver>,
    /// Only a stated one.
    pub shape: Option<Arc<Shape>>,
    pub generator_args: Vec<String>,
    pub generator_style: GeneratorStyle,
    pub policy: Policy,
    /// The groups of `listed`, if they give a score. They change no case's result, and count as
    /// the problem's.
    #[serde(skip)]
    pub scoring: Option<Scoring>,
    /// The groups of pairs, which are told by their names once they are found.
    pub group_tables: Vec<GroupTable>,
    /// How much slower than the limit a submission must be that is meant to time out.
    pub timeout_margin: Option<f64>,

    /// These two are for people.
    #[serde(skip)]
    pub title: Option<String>,
    #[serde(skip)]
    pub source: Option<String>,
    /// An output must satisfy all of them.
    #[serde(skip)]
    pub checkers: Vec<PathBuf>,
    #[serde(skip)]
    pub validators: Vec<PathBuf>,
    /// Looks at a submission's source.
    #[serde(skip)]
    pub static_validator: Option<PathBuf>,
    /// Makes a group's result of its members'.
    #[serde(skip)]
    pub aggregator: Option<PathBuf>,
    #[serde(skip)]
    pub probes: Vec<Probe>,
    /// The real paths of the folders among the pairs that hold them.
    #[serde(skip)]
    pub probe_folders: Vec<PathBuf>,
    #[serde(skip)]
    pub generator: Option<PathBuf>,
    /// Only a stated one.
    #[serde(skip)]
    pub statement: Option<PathBuf>,
    /// The text of its own statement, if that file is only a template.
    #[serde(skip)]
    pub rendered_statement: Option<String>,
    #[serde(skip)]
    pub reference: Option<PathBuf>,
    #[serde(skip)]
    pub recipes: Vec<Recipe>,
    #[serde(skip)]
    pub examples: Vec<Example>,
    /// Why they cannot be read. It stops only the commands that need them.
    #[serde(skip)]
    pub examples_error: Option<String>,
    #[serde(skip)]
    pub testdata: PathBuf,
    /// The cases in their order, if the format lists them. Otherwise they are the pairs found.
    #[serde(skip)]
    pub listed: Option<Vec<Case>>,
    /// Breaches of the format that do not stop judging. `judge verify` reports them.
    #[serde(skip)]
    pub faults: Vec<String>,
}

/// What a submission has to do. `P` is a program: its source, or its build.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(bound = "")]
pub(crate) enum Task<P> {
    /// Read an input and print an output.
    #[default]
    Batch,
    Interactive {
        #[serde(skip)]
        interactor: P,
    },
    /// Run again on each input that the checker or the interactor leaves.
    MultiPass {
        most_passes: u32,
        #[serde(skip)]
        interactor: Option<P>,
    },
    /// Several copies of it talk with a manager at once.
    Communication {
        #[serde(skip)]
        manager: P,
        processes: usize,
        /// Each copy is given the names of two pipes, rather than having them as its streams.
        uses_fifos: bool,
    },
    /// Hand in the outputs. A program may still be run to make them.
    OutputOnly,
}

/// Where formats differ in how a problem is treated.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Policy {
    /// Judge writes nothing inside it.
    pub is_read_only: bool,
    /// Inputs are validated by `judge verify` alone, as on a contest's judge.
    pub trusts_inputs: bool,
    /// It calls for a checker or an interactor, which a flag may supply if it has none.
    pub needs_checker: bool,
    /// An answer file may hold facts for the checker rather than an output.
    pub has_opaque_answers: bool,
    /// An example is held to its first failure alone.
    pub first_failure_settles: bool,
    pub ignores_case_by_default: bool,
    /// An output with part credit is accepted, rather than wrong.
    pub accepts_part_credit: bool,
    /// A score that the checker has no right to give is its fault, rather than ignored.
    pub is_strict_about_scores: bool,
    pub testlib_points: TestlibPoints,
    /// Its own judge ends the last line of each answer, and of each input that is not generated.
    pub ends_last_lines: bool,
    /// Validators get inputs with their line ends cleaned, since it may have been made on Windows.
    pub validates_clean_text: bool,
    /// A slow example within the margin is a fault, rather than a warning.
    pub enforces_margin: bool,
    /// It must have an example that is accepted.
    pub needs_accepted: bool,
    /// A shown output that is not accepted is a fault, rather than a warning.
    pub vouches_for_shown_outputs: bool,
    /// Its checker or interactor finds the submitted files in its working directory.
    pub checks_among_sources: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) enum TimeLimit {
    /// By a flag, `problem.toml` or the default.
    #[default]
    Plain,
    StatedIn(&'static str),
    /// Still to be worked out: the slowest accepted time, multiplied and rounded up to a step.
    Derived {
        multiplier: f64,
        step: Duration,
    },
}

impl<P> Task<P> {
    /// The program that talks with the submission.
    pub(crate) fn interactor(&self) -> Option<&P> {
        match self {
            Self::Batch | Self::OutputOnly => None,
            Self::Interactive { interactor } | Self::Communication { manager: interactor, .. } => {
                Some(interactor)
            }
            Self::MultiPass { interactor, .. } => interactor.as_ref(),
        }
    }

    /// Whether a right program's output for an input can serve as its answer.
    pub(crate) fn has_plain_answers(&self) -> bool {
        matches!(self, Self::Batch | Self::OutputOnly)
    }

    /// The same task, with another interactor.
    pub(crate) fn with_interactor<Q>(&self, interactor: Option<Q>) -> Task<Q> {
        match (self, interactor) {
            (&Self::MultiPass { most_passes, .. }, interactor) => {
                Task::MultiPass { most_passes, interactor }
            }
            (&Self::Communication { processes, uses_fifos, .. }, Some(manager)) => {
                Task::Communication { manager, processes, uses_fifos }
            }
            (_, Some(interactor)) => Task::Interactive { interactor },
            (Self::OutputOnly, None) => Task::OutputOnly,
            (_, None) => Task::Batch,
        }
    }
}

impl Spec {
    /// Pairs in a folder, with every default.
    pub(crate) fn of_pairs(testdata: PathBuf) -> Self {
        Self {
            limits: Limits::SUBMISSION,
            helper_limits: Limits::HELPER,
            testdata,
            ..Self::default()
        }
    }

    /// The defaults for a problem whose manifest is in `directory`.
    pub(super) fn in_directory(directory: &Path, testdata: PathBuf) -> Self {
        let build = BuildRules { home: Some(directory.to_owned()), ..BuildRules::default() };
        Self { build, ..Self::of_pairs(testdata) }
    }

    /// Where its manifest is. Bare pairs have none.
    pub(crate) fn directory(&self) -> Option<&Path> {
        self.build.home.as_deref()
    }

    /// Whether a case without an answer file is incomplete.
    pub(crate) fn needs_answers(&self) -> bool {
        self.task.has_plain_answers() && !self.no_answers
    }

    pub(crate) fn setup_of<'a>(&'a self, case: &'a Case) -> &'a CaseSetup {
        case.setup.as_ref().unwrap_or(&self.setup)
    }

    /// Its own, and those of its listed cases and its probes.
    pub(super) fn setups(&mut self) -> impl Iterator<Item = &mut Arc<CaseSetup>> {
        let cases =
            self.listed.iter_mut().flatten().chain(self.probes.iter_mut().map(Probe::case_mut));
        cases.filter_map(|case| case.setup.as_mut()).chain([&mut self.setup])
    }

    /// The stated shapes that an input must fit, the narrowest first.
    pub(crate) fn shapes_of<'a>(&'a self, setup: &'a CaseSetup) -> impl Iterator<Item = &'a Shape> {
        setup.shapes.iter().chain(&self.shape).map(|shape| &**shape)
    }

    /// Whether it has a validator, or a shape of its own or of a group.
    pub(crate) fn validates_inputs(&self) -> bool {
        !self.validators.is_empty()
            || self.shape.is_some()
            || self.group_tables.iter().any(|table| table.shape.is_some())
    }

    fn groups_of(&self, case: &str) -> Vec<&GroupTable> {
        self.group_tables.iter().filter(|table| table.holds(case)).collect()
    }

    /// The setup of a pair in `groups`, which `recipe` makes.
    pub(crate) fn setup_in(&self, groups: &[&GroupTable], recipe: Option<&Recipe>) -> CaseSetup {
        let mut setup = CaseSetup::clone(&self.setup);
        if !self.group_tables.is_empty() {
            setup.worth = Some(Worth::up_to(1.0));
        }
        let mut lists = groups.iter().filter_map(|table| Some(table.validator_args.clone()?.0));
        if let Some(first) = lists.next() {
            setup.validator_arguments.general = first;
        }
        setup.validator_arguments.further = lists.collect();
        setup.shapes.extend(recipe.and_then(|recipe| recipe.shape.clone()));
        setup.shapes.extend(groups.iter().filter_map(|table| table.shape.clone()));
        setup
    }

    /// The setup of the pair of this name, which may be still to be generated.
    pub(crate) fn setup_for_name(&self, name: &str) -> CaseSetup {
        self.setup_in(&self.groups_of(name), self.recipes.iter().find(|recipe| recipe.makes(name)))
    }

    /// Gives each case what its groups and its `[[generate]]` table say.
    pub(super) fn set_up_by_groups(&self, cases: &mut [Case]) {
        let shaped: Vec<_> = self.recipes.iter().filter(|recipe| recipe.shape.is_some()).collect();
        if self.group_tables.is_empty() && shaped.is_empty() {
            return;
        }
        let mut shared: HashMap<Vec<bool>, Arc<CaseSetup>> = HashMap::new();
        for Case { name, setup, .. } in cases {
            let in_groups = self.group_tables.iter().map(|table| table.holds(name));
            let memberships = in_groups.chain(shaped.iter().map(|one| one.makes(name))).collect();
            let own = shared.entry(memberships).or_insert_with(|| self.setup_for_name(name).into());
            *setup = Some(Arc::clone(own));
        }
    }

    /// What makes the inputs of a table, of a group, or else of the problem.
    pub(crate) fn maker<'a>(
        &'a self,
        group: Option<&'a GroupTable>,
        recipe: Option<&'a Recipe>,
    ) -> Option<Maker<'a>> {
        let own = Level {
            generator: self.generator.as_deref(),
            arguments: &self.generator_args,
            style: Some(self.generator_style),
            shape: self.shape.as_deref(),
        };
        let narrower = [recipe.map(Recipe::level), group.map(GroupTable::level)];
        let [recipe, group] = narrower.map(Option::unwrap_or_default);
        Maker::of(&[recipe, group, own]).or(self.solver.map(|_| Maker::BuiltIn))
    }

    /// The first of the case's groups counts that says how to make it. One that has only
    /// arguments gives way to one with a generator.
    pub(crate) fn maker_of_case<'a>(&'a self, recipe: &'a Recipe, name: &str) -> Option<Maker<'a>> {
        let mut groups = self.groups_of(name);
        let has_generator = groups.iter().any(|table| table.generator.is_some());
        groups.retain(|table| {
            let has_arguments = !has_generator && !table.generator_args.0.is_empty();
            table.generator.is_some() || table.shape.is_some() || has_arguments
        });
        self.maker(groups.first().or(self.groups_of(name).first()).copied(), Some(recipe))
    }

    /// Its own, and those of its groups and tables.
    pub(crate) fn generators(&self) -> impl Iterator<Item = &PathBuf> {
        let of_groups = self.group_tables.iter().flat_map(|table| &table.generator);
        let of_recipes = self.recipes.iter().flat_map(|recipe| &recipe.generator);
        self.generator.iter().chain(of_groups).chain(of_recipes).unique()
    }

    /// How all the problem's `cases` are scored, if they are.
    pub(super) fn scoring_of(&self, cases: &[Case]) -> Option<Scoring> {
        let tables = &self.group_tables;
        if !tables.iter().any(|table| table.points.is_some() || !table.needs.is_empty()) {
            return self.scoring.clone();
        }
        let groups = tables.iter().map(|table| Member::Group(table.group(cases)));
        // A lost case's name may be a guess, so it leaves the total open whichever groups hold it.
        let lost = cases.iter().filter(|case| case.is_lost()).map(Case::as_member);
        let total = tables.iter().filter_map(|table| table.points).sum();
        Some(Scoring::sum(groups.chain(lost).collect(), total))
    }

    pub(crate) fn examples(&self) -> Result<&[Example]> {
        self.examples_error.as_ref().map_or(Ok(&self.examples), |why| Err(anyhow!("{why}")))
    }

    pub(super) fn set_examples(&mut self, read: Result<Vec<Example>>) {
        match read {
            Ok(examples) => self.examples = examples,
            Err(error) => self.examples_error = Some(format!("{error:#}")),
        }
    }

    /// The problem's own programs that take part in judging.
    pub(crate) fn helpers(&self) -> impl Iterator<Item = &PathBuf> {
        let single =
            [self.task.interactor(), self.static_validator.as_ref(), self.aggregator.as_ref()];
        self.checkers.iter().chain(&self.validators).chain(single.into_iter().flatten())
    }

    /// What programs must never read.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        self.directory().into_iter().chain([&*self.testdata]).map(|path| Path::new(".").join(path))
    }
}
