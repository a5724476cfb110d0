//! A file that looks like a case or a submission and is not judged, and every reason for that.

use std::path::Path;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumDiscriminants};

use super::{Sender, text};

/// It is stored in the JSON report as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct LeftOut {
    pub path: String,
    /// The words, which are only for people to read.
    pub reason: String,
    #[serde(default)]
    pub code: ReasonCode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contestant: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<Sender>,
    /// It was handed in to be judged, and nothing was judged in its place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_attention: bool,
}

impl LeftOut {
    pub(crate) fn new(path: &Path, reason: Reason) -> Self {
        let (path, words) = (text::path(path), reason.to_string());
        Self { path, reason: words, code: reason.into(), ..Self::default() }
    }

    pub(crate) fn may_be_for(&self, problem: &str) -> bool {
        self.problem.as_deref().is_none_or(|own| own == problem)
    }

    /// Whether it is an archive, which may hold any work.
    pub(crate) fn is_unopened(&self) -> bool {
        self.code == ReasonCode::Unopened
    }
}

/// Its words follow "not judged, since". Reports store the names of the variants, so they must stay.
#[derive(Clone, Debug, PartialEq, Display, EnumDiscriminants)]
#[strum_discriminants(name(ReasonCode), derive(Default, Hash, Serialize, Deserialize))]
#[strum_discriminants(serde(rename_all = "snake_case"))]
pub(crate) enum Reason {
    #[strum(to_string = "it is hidden")]
    Hidden,

    // Among test data.
    #[strum(to_string = "the answer has no input")]
    NoInput,
    #[strum(to_string = "no answer matches the input")]
    UnpairedInput,
    #[strum(to_string = "no input is left for the answer")]
    UnpairedAnswer,
    #[strum(to_string = "judge pairs no files of that kind; rename or unpack them")]
    UnknownNaming,
    #[strum(to_string = "it is not in the test data, {0}")]
    OutsideTestData(String),
    #[strum(to_string = "it belongs to none of the problems")]
    OutsideProblems,
    #[strum(to_string = "it has no problem.toml or other manifest")]
    NoManifest,
    #[strum(to_string = "it lies in another problem's test data")]
    NestedProblem,
    #[strum(to_string = "the problem is read as {0} instead")]
    OtherFormat(&'static str),
    #[strum(
        to_string = "judge does not read {0} settings, so their limits, checker and scores do not apply"
    )]
    UnreadSettings(&'static str),

    // In a package.
    #[strum(to_string = "the manifest does not list it")]
    Unlisted,
    #[strum(to_string = "only the main testset is judged")]
    OtherTestset,
    #[strum(to_string = "cases belong in data/sample or data/secret")]
    OutsideData,
    #[strum(to_string = "cases belong in sample/ or secret/")]
    OutsideGroups,
    #[strum(to_string = "the package format allows only letters, digits and _.- in names")]
    ForbiddenName,
    #[strum(to_string = "a package's inputs end in .in")]
    WrongExtension,
    #[strum(to_string = "no group has a static_validation_score")]
    UnusedStaticValidator,

    // Among a library's tests.
    #[strum(to_string = "{0}")]
    AbsentProblem(String),
    #[strum(to_string = "it is marked IGNORE")]
    MarkedIgnored,
    #[strum(to_string = "it names no problem, as `#define PROBLEM \"…\"` does")]
    NoClaim,

    // Among submissions.
    #[strum(to_string = "the path names no problem")]
    NoProblem,
    #[strum(
        to_string = "it does not fit {0}; give it with a -s of its own, or state the layout with --entries"
    )]
    Misfit(String),
    #[strum(to_string = "it is for a problem that is not judged")]
    OtherProblem,
    #[strum(to_string = "another source imports it")]
    Imported,
    #[strum(
        to_string = "it is named after something else, and its owner has a source for the problem"
    )]
    OtherWork,
    #[strum(to_string = "it is a header that no submission includes")]
    SpareHeader,
    #[strum(to_string = "its name is not that of a source, and its owner has one")]
    OwnerHasSource,
    #[strum(to_string = "it is not a source in a language that judge knows")]
    NotSource,
    #[strum(to_string = "it is empty")]
    EmptyFile,
    #[strum(to_string = "the folder is empty")]
    EmptyFolder,
    #[strum(to_string = "it cannot be read")]
    Unreadable,
    #[strum(to_string = "it is not a regular file")]
    SpecialFile,
    #[strum(to_string = "it is a link")]
    Link,
    #[strum(to_string = "it is a link to a folder; name it with -s")]
    LinkToFolder,
    #[strum(to_string = "it is a link to something other than a source")]
    LinkToOther,
    #[strum(to_string = "it cannot be unpacked: {0}")]
    Unopened(String),
    #[strum(to_string = "it is not a source, and cannot be unpacked")]
    UnopenedOther,
    #[strum(to_string = "it is an archive with no source in it")]
    ArchiveWithoutSource,
    #[strum(to_string = "it holds libraries or the products of a build")]
    BuildProducts,
    #[strum(to_string = "it is a compiler's list of dependencies")]
    DependencyList,
    #[strum(to_string = "it is a script that builds or runs")]
    BuildScript,
    #[strum(to_string = "it is a unit test")]
    UnitTest,

    /// A report of another version says no more, or has a code that this one does not know.
    #[strum(to_string = "it is not a submission by itself")]
    #[strum_discriminants(default)]
    #[strum_discriminants(serde(other))]
    Other,
}
