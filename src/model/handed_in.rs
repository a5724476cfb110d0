//! What is known of a submission that was found in a folder or a download.

use serde::{Deserialize, Serialize};

/// It is stored in the JSON report as it is, among the fields of a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HandedIn {
    /// The number that Moodle or Canvas gives the person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contestant_id: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// Its place from 1, if the person has several for the problem.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    /// It is named after something else, and no attempt: the person has a source for the problem.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub other_work: bool,
    /// Equal for sources that are the same apart from layout and comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_hash: Option<String>,
}
