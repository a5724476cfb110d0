//! An online-judge style batch runner. The command line is the interface; see the README.

mod build;
mod cache;
mod cli;
mod commands;
mod compare;
mod console;
mod discover;
mod engine;
mod execute;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
mod grading;
mod language;
mod model;
mod problem;
mod record;
mod report;
mod sandbox;
mod search;
mod shape;
mod solvers;
mod source;

use std::process::ExitCode;

/// Runs `judge` with this process's arguments.
pub fn main() -> ExitCode {
    sandbox::loosen_own_limits();
    sandbox::avoid_name_service_plugins();
    build::precompile_if_asked().unwrap_or_else(|| ExitCode::from(cli::execute() as u8))
}
