//! A file that looks like a case or a submission, and is not judged.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::text;

/// It is stored in the JSON report as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct LeftOut {
    pub path: String,
    /// Follows "not judged, since". It is the same for files that are left out alike.
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contestant: Option<String>,
    /// It was handed in to be judged, and nothing was judged in its place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_attention: bool,
}

impl LeftOut {
    pub(crate) const NO_INPUT: &str = "the answer has no input";
    pub(crate) const NO_PROBLEM: &str = "the path names no problem";
    pub(crate) const IMPORTED: &str = "another source imports it";
    pub(crate) const OTHER_WORK: &str =
        "it is named after something else, and its owner has a source for the problem";
    pub(crate) const SPARE_HEADER: &str = "it is a header that no submission includes";
    /// The cause follows.
    pub(crate) const UNOPENED: &str = "it cannot be unpacked";

    /// Whether it is an archive, which may hold any work.
    pub(crate) fn is_unopened(&self) -> bool {
        self.reason.starts_with(Self::UNOPENED)
    }

    pub(crate) fn new(path: &Path, reason: impl Into<String>) -> Self {
        Self { path: text::path(path), reason: reason.into(), ..Self::default() }
    }
}
