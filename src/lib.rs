//! An online-judge style batch runner. The command line is the interface; see the README.

mod check;
mod cli;
mod companion;
mod console;
mod execute;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
mod generate;
mod model;
mod problem;
mod program;
mod report;
mod run;
mod sandbox;
mod shape;
mod solvers;
mod stress;
mod verify;

use std::process::ExitCode;

/// Runs `judge` with this process's arguments.
pub fn main() -> ExitCode {
    sandbox::loosen_own_limits();
    sandbox::avoid_name_service_plugins();
    sandbox::serve_if_asked()
        .or_else(program::precompile_if_asked)
        .unwrap_or_else(|| ExitCode::from(cli::execute() as u8))
}
