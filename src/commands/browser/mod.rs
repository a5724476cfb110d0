//! Receives problems from the Competitive Companion browser extension, which posts each as JSON to
//! a few ports of this machine.

mod folder;
mod server;

use anyhow::{Context, Result};
pub(crate) use folder::{Saved, Template};
use serde::Deserialize;
pub(crate) use server::{Delivery, Server};

/// What the extension sends. All of it comes from a web page, and is only ever text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Parsed {
    pub name: String,
    url: Option<String>,
    interactive: Option<bool>,
    /// In MB, which judges mean as MiB.
    memory_limit: Option<f64>,
    /// In milliseconds.
    time_limit: Option<f64>,
    tests: Vec<Sample>,
    input: Option<Channel>,
    output: Option<Channel>,
    pub batch: Option<Batch>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

/// A stream, a named file, or the newest file that matches a pattern.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Channel {
    #[serde(rename = "type")]
    kind: String,
    file_name: Option<String>,
}

/// The problems of a contest are sent one by one.
#[derive(Clone, Deserialize)]
pub(crate) struct Batch {
    pub id: String,
    pub size: usize,
}

impl Parsed {
    pub(crate) fn from_json(body: &[u8]) -> Result<Self> {
        serde_json::from_slice(body)
            .context("it is not a problem as Competitive Companion sends it")
    }
}
