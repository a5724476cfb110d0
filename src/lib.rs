#![allow(dead_code, unused_imports)]
mod check;
mod files;
mod model;
mod problem;
mod sandbox;
mod solvers;
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
