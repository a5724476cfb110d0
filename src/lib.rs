mod files;
mod model;
mod solvers;
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
