//! The one description of a problem, whatever its format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::{Example, GroupTable, Recipe};
use crate::model::scoring::{Scoring, Worth};
use crate::model::{
    BuildRules, Comparison, LeftOut, Limits, Protocol, TestlibPoints, Warning, WholeCheck,
};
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
    /// After the seed.
    pub generator_args: Vec<String>,
    pub policy: Policy,
    /// The groups of `listed`, if they give a score. They change no case's result, and count as
    /// the problem's.
    #[serde(skip)]
    pub scoring: Option<Scoring>,
    /// The groups of pairs, which are told by their names once they are found.
    pub group_tables: Vec<GroupTable>,
    /// How much slower than the limit a submission must be that is meant to time out.
    pub timeout_margin: Option<f64>,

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
    /// Holds test data that came in an archive.
    #[serde(skip)]
    pub unpacked: Option<tempfile::TempDir>,
    #[serde(skip)]
    pub generator: Option<PathBuf>,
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
    /// The real paths of what `-s` names. Nothing in them is a case.
    #[serde(skip)]
    pub handed_in: Vec<PathBuf>,
    /// The cases in their order, if the format lists them. Otherwise they are the pairs found.
    #[serde(skip)]
    pub listed: Option<Vec<Case>>,
    #[serde(skip)]
    pub left_out: Vec<LeftOut>,
    /// Breaches of the format that do not stop judging. `judge verify` reports them.
    #[serde(skip)]
    pub faults: Vec<String>,
    /// Why it cannot be judged. Other problems of the same run still are.
    #[serde(skip)]
    pub refusal: Option<String>,
    /// Things that the user should know, one line each.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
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
    /// Validators get inputs with their line ends cleaned, since it may have been made on Windows.
    pub validates_clean_text: bool,
    /// A slow example within the margin is a fault, rather than a warning.
    pub enforces_margin: bool,
    /// It must have an example that is accepted.
    pub needs_accepted: bool,
    /// A shown output that is not accepted is a fault, rather than a warning.
    pub vouches_for_shown_outputs: bool,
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

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// Why the case cannot be judged.
    pub fault: Option<Box<str>>,
    pub setup: Option<Arc<CaseSetup>>,
}

/// What may differ between the cases of a problem.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct CaseSetup {
    pub comparison: Comparison,
    /// Takes the place of `comparison`.
    pub whole_check: Option<WholeCheck>,
    /// None if it gives no score.
    pub worth: Option<Worth>,
    /// For a case that looks at the source: the static validator's arguments.
    pub static_arguments: Option<Vec<String>>,
    /// The checker's whole command line, with `{input_file}`, `{output_file}` and `{answer_file}`.
    pub checker_template: Option<Vec<String>>,
    #[serde(skip)]
    pub making: Option<Making>,
    /// The statement shows it, whatever its name.
    #[serde(skip)]
    pub is_shown: bool,
    pub arguments: Vec<String>,
    pub checker_arguments: Vec<String>,
    /// The name of the one checker that applies, if not all do.
    pub checker: Option<String>,
    /// An output that the statement shows, and that must be accepted.
    #[serde(skip)]
    pub shown_output: Option<PathBuf>,
    pub validator_arguments: ValidatorArguments,
    /// Copied into the submission's directory.
    #[serde(skip)]
    pub files: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct ValidatorArguments {
    /// By a validator's file name, with or without its extension.
    pub by_name: BTreeMap<String, Vec<String>>,
    /// For the validators that are not named.
    pub general: Vec<String>,
    /// The validators run once more with each of these, for the case's other groups.
    pub further: Vec<Vec<String>>,
}

impl ValidatorArguments {
    pub(super) fn for_all(general: Vec<String>) -> Self {
        Self { general, ..Self::default() }
    }

    /// The arguments of each run of `validator`.
    pub(crate) fn runs_of(&self, validator: &Path) -> impl Iterator<Item = &Vec<String>> {
        let names = [validator.file_name(), validator.file_stem()];
        let own = names.into_iter().find_map(|name| self.by_name.get(name?.to_str()?));
        [own.unwrap_or(&self.general)].into_iter().chain(&self.further)
    }
}

/// How a package makes a case that it does not hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Making {
    /// Without one, the input is there and only the answer is missing.
    pub generator: Option<Generation>,
    /// The reference's output is the answer.
    pub needs_answer: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Generation {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub stdin: Option<PathBuf>,
    /// The input is in the file of this name that it writes, rather than on standard output.
    pub file: Option<String>,
    /// It prints the answer on standard error.
    pub prints_answer: bool,
}

/// Test data for the problem's own programs: each is a case, and what must come of it.
#[derive(Clone, Debug)]
pub(crate) enum Probe {
    InvalidInput(Case),
    /// With the output to judge.
    InvalidOutput(Case, PathBuf),
    ValidOutput(Case, PathBuf),
}

/// As `sample/1`, `example2` and `test/sample-1` are. A doubtful case is secret.
pub(crate) fn is_sample_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_general =
        |part: &&str| ["test", "tests", "data", "testdata", "in", "input"].contains(part);
    let first = name.split('/').find(|part| !is_general(part)).unwrap_or_default();
    let mut words = first.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    matches!(words.next(), Some("sample" | "samples" | "example" | "examples"))
        // `sample-mean.01` is named after its problem.
        && words.all(|word| word.len() == 1 || is_general(&word) || ["case", "cases"].contains(&word))
        && !["secret", "hidden", "private"].iter().any(|word| name.contains(word))
}

impl CaseSetup {
    /// Whether contestants may see the case of this name.
    pub(crate) fn is_sample(&self, name: &str) -> bool {
        self.is_shown || is_sample_name(name)
    }
}

impl Case {
    /// Words an error about the case. A path in the cache would mean nothing to the user.
    pub(crate) fn describe(&self, error: &anyhow::Error) -> String {
        let (message, making) =
            (format!("{error:#}"), self.setup.as_ref().and_then(|setup| setup.making.as_ref()));
        match making.and_then(|making| making.generator.as_ref()) {
            Some(_) => message.replace(
                &*self.input.to_string_lossy(),
                &format!("the generated case {}", self.name),
            ),
            None => message,
        }
    }

    pub(super) fn new(
        name: String,
        input: PathBuf,
        answer: Option<PathBuf>,
        setup: CaseSetup,
    ) -> Self {
        Self { name, input, answer, fault: None, setup: Some(setup.into()) }
    }

    /// Whether it has no input, since it looks at the submission's source.
    pub(crate) fn is_static(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.static_arguments.is_some())
    }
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
