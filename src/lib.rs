//! Builds programs and judges them on test cases: in parallel, under limits, and in a sandbox that
//! needs no root.
//!
//! An [`Engine`] judges a [`Source`] on a [`Problem`], and gives a [`Run`]. Sources and cases may be
//! in memory or in files. A wrong program is a run with a [`Verdict`]; an [`Error`] means that judge
//! could not do its job.
//!
//! ```
//! use judge::{Config, Engine, Problem, SandboxMode, Source, Verdict};
//!
//! let mut config = Config::default();
//! // These sources are our own, so they may also run on a system that cannot confine them.
//! config.sandbox = SandboxMode::Partial;
//! let engine = Engine::new(config)?;
//! let problem = Problem::new([("1 2\n", "3\n"), ("2 2\n", "4\n")])?;
//!
//! let adds = Source::text("python3", "print(sum(map(int, input().split())))");
//! assert_eq!(engine.judge(&problem, &adds)?.verdict, Verdict::Ac);
//!
//! // Jobs may come from any iterator, and each result arrives as soon as it is ready.
//! let jobs = (3..6).map(|guess| {
//!     (guess, problem.clone(), Source::text("python3", format!("print({guess})")))
//! });
//! engine.judge_all(jobs, |guess, run| {
//!     let cases = run.unwrap().cases;
//!     let passed = cases.iter().filter(|case| case.verdict == Verdict::Ac).count();
//!     assert_eq!(passed, if guess < 5 { 1 } else { 0 });
//! });
//! # Ok::<(), judge::Error>(())
//! ```
//!
//! The engine starts programs through copies of the current executable, which this crate takes over
//! before `main`. So link it into an executable that is not set-user-ID, and not into a shared library.
//!
//! The default feature `cli` adds the command line, which a library's user can turn off.
#![warn(missing_docs)]
// The lower modules also serve the commands, which are then left out.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
mod build;
mod cache;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod commands;
mod compare;
#[cfg(feature = "cli")]
mod console;
#[cfg(feature = "cli")]
mod datasets;
#[cfg(feature = "cli")]
mod discover;
mod engine;
mod execute;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "cli")]
mod grading;
mod language;
mod model;
mod problem;
#[cfg(feature = "cli")]
mod record;
#[cfg(feature = "cli")]
mod report;
mod sandbox;
#[cfg(feature = "cli")]
mod search;
mod shape;
mod solvers;
mod source;

pub use api::{CaseRun, Error, Problem, Run, Source};
pub use engine::{Config, Engine};
pub use model::Verdict;
pub use sandbox::Mode as SandboxMode;

/// Runs `judge` with this process's arguments.
#[cfg(feature = "cli")]
pub fn main() -> std::process::ExitCode {
    sandbox::own_process::loosen_own_limits();
    sandbox::own_process::avoid_name_service_plugins();
    build::precompile_if_asked().unwrap_or_else(|| (cli::execute() as u8).into())
}
