//! Problems and their cases, from manifests, ICPC packages or bare directories of pairs.

pub(crate) mod bundled;
mod expectation;
mod icpc;
mod locate;
mod manifest;
mod naming;
mod pairs;
mod selection;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use expectation::{Example, Expectation, examples};
pub(crate) use icpc::Package;
pub(crate) use locate::{default_target, is_archive, is_manifest, is_problem};
pub(crate) use manifest::{FILE_NAME as MANIFEST, Manifest, Recipe, plain_file_name};
pub(crate) use naming::{answer_path, is_input_name, is_test_file_name};
pub(crate) use selection::{Selection, load};

use crate::model::{BuildRules, Comparison, Limits, Protocol};
use crate::solvers::Solver;

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// Why the case cannot be judged.
    pub fault: Option<Box<str>>,
    pub setup: Option<Arc<CaseSetup>>,
}

/// What an ICPC package may set for a group of cases, or for one.
#[derive(Clone, Debug, Default)]
pub(crate) struct CaseSetup {
    pub arguments: Vec<String>,
    pub checker_arguments: Vec<String>,
    /// By the validator's name. The empty name stands for all.
    pub validator_arguments: BTreeMap<String, Vec<String>>,
    pub comparison: Option<Comparison>,
    /// Copied into the submission's directory.
    pub files: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TimeLimit {
    /// By a flag, a manifest or the default.
    Plain,
    StatedIn(&'static str),
    /// Still to be worked out: the slowest accepted time, multiplied and rounded up to a step.
    Derived {
        multiplier: f64,
        step: Duration,
    },
}

pub(crate) struct Problem {
    pub name: String,
    /// Names these cases on a command line.
    pub target: PathBuf,
    /// Holds the manifest.
    pub directory: Option<PathBuf>,
    pub testdata: PathBuf,
    /// The part of `testdata` that the target means.
    pub scope: PathBuf,
    pub cases: Vec<Case>,
    /// Every case, kept when only some are selected and the time limit depends on all.
    pub all_cases: Option<Vec<Case>>,
    /// Answers without an input.
    pub orphans: Vec<PathBuf>,
    pub solver: Option<&'static dyn Solver>,
    pub limits: Limits,
    pub time_limit: TimeLimit,
    pub helper_limits: Limits,
    pub build: BuildRules,
    pub comparison: Comparison,
    pub raw: bool,
    pub allow_missing: bool,
    pub protocol: Protocol,
    /// An output must satisfy all of them.
    pub checkers: Vec<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub validators: Vec<PathBuf>,
    pub generator: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    pub recipes: Vec<Recipe>,
    pub package: Option<Package>,
    /// Why it cannot be judged. Other problems of the same run still are.
    pub refusal: Option<String>,
    /// Things that the user should know, one line each.
    pub warnings: Vec<String>,
    /// Where a bundled problem or an archive was unpacked. Removed with the problem.
    pub unpacked: Option<tempfile::TempDir>,
}

/// The last part of a path, even if it is spelled `.` or `..`.
fn name_of(path: &Path) -> String {
    let real = || Path::new(".").join(path).canonicalize().unwrap_or_default();
    crate::files::file_name(&if path.file_name().is_some() { path.to_owned() } else { real() })
}

impl Problem {
    fn new(path: &Path, testdata: PathBuf) -> Self {
        Self {
            name: name_of(path),
            target: path.to_owned(),
            directory: None,
            scope: testdata.clone(),
            testdata,
            cases: Vec::new(),
            all_cases: None,
            orphans: Vec::new(),
            solver: None,
            limits: Limits::SUBMISSION,
            time_limit: TimeLimit::Plain,
            helper_limits: Limits::HELPER,
            build: BuildRules::default(),
            comparison: Comparison::default(),
            raw: false,
            allow_missing: false,
            protocol: Protocol::default(),
            checkers: Vec::new(),
            interactor: None,
            validators: Vec::new(),
            generator: None,
            reference: None,
            recipes: Vec::new(),
            package: None,
            refusal: None,
            warnings: Vec::new(),
            unpacked: None,
        }
    }

    pub(crate) fn comparison_for(&self, case: &Case) -> Comparison {
        case.setup.as_ref().and_then(|setup| setup.comparison).unwrap_or(self.comparison)
    }

    /// What programs must never read.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        self.directory.iter().chain([&self.testdata]).map(|path| Path::new(".").join(path))
    }
}
