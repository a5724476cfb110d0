//! A test case, and the settings that may differ between the cases of a problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::model::scoring::{Member, Worth};
use crate::model::{Comparison, WholeCheck};
use crate::shape::Shape;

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
    /// Whether a contestant who fails it may see it, if the package says. Otherwise its name does.
    #[serde(skip)]
    pub is_shown: Option<bool>,
    pub arguments: Vec<String>,
    pub checker_arguments: Vec<String>,
    /// The name of the one checker that applies, if not all do.
    pub checker: Option<String>,
    /// An output that the statement shows, and that must be accepted.
    #[serde(skip)]
    pub shown_output: Option<PathBuf>,
    pub validator_arguments: ValidatorArguments,
    /// Those of its `[[generate]]` table and its groups, which the input must fit besides the problem's.
    pub shapes: Vec<Arc<Shape>>,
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
    /// The SHA-256 of its input and of its answer, if the package states them.
    pub published: Option<(String, String)>,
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
    /// Of what it must print.
    pub sha256: Option<String>,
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
        self.is_shown.unwrap_or_else(|| is_sample_name(name))
    }
}

impl Case {
    /// How its input is made, if the package does not hold it.
    pub(crate) fn generation(&self) -> Option<&Generation> {
        self.setup.as_ref()?.making.as_ref()?.generator.as_ref()
    }

    /// The hashes by which it is known before it is made.
    pub(crate) fn published(&self) -> Option<&(String, String)> {
        self.setup.as_ref()?.making.as_ref()?.published.as_ref()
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

    pub(super) fn as_member(&self) -> Member {
        Member::Case(self.name.clone())
    }
}
