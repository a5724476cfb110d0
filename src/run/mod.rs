//! The engine: it gets problems and submissions ready, runs their cases, and settles the results.

mod diagnose;
mod engine;
pub(crate) mod fingerprint;
mod hashes;
mod jury;
mod ledger;
mod making;
mod plan;
mod prepare;
mod reads;
mod reuse;
mod schedule;
pub(crate) mod score;
mod search;
pub(crate) mod settle;
pub(crate) mod submissions;
mod time_limit;

pub(crate) use diagnose::Suspect;
pub(crate) use engine::{Engine, Event};
pub(crate) use jury::Jury;
pub(crate) use plan::{
    FailFast, Judged, Original, Outcome, Plan, PlannedRun, SourceCode, Submission,
};
pub(crate) use prepare::Prepared;
pub(crate) use reuse::{Reuse, Subject};
pub(crate) use schedule::{Assignment, RunResult};
