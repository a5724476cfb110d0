//! The flags that say something about a problem, and become its `Settings`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values;
use crate::files::plain_file_name;
use crate::model::{Bytes, Layout, Protocol, Tolerance};
use crate::problem::Settings;
use crate::solvers::{self, Solver};

#[derive(Args)]
#[command(next_help_heading = "The problem")]
pub(super) struct ProblemFlags {
    /// A built-in solver
    #[arg(long, value_name = "NAME", value_parser = solvers::find)]
    solver: Option<&'static dyn Solver>,
    /// Other cases than the problem's
    #[arg(long, value_name = "DIR")]
    testdata: Option<PathBuf>,
    /// CPU time for each case [default: the problem's, or 2]
    #[arg(short, long, value_name = "SECONDS", value_parser = values::seconds)]
    time_limit: Option<Duration>,
    /// Peak resident memory [default: the problem's, or 256]
    #[arg(long, value_name = "MIB", value_parser = values::mebibytes)]
    memory_limit: Option<Bytes>,
    /// Size of the output [default: the problem's, or 256]
    #[arg(long, value_name = "MIB", value_parser = values::mebibytes)]
    output_limit: Option<Bytes>,
    /// What must be equal [default: lines, and in a drawing the columns too]
    #[arg(long, value_name = "HOW", value_parser = values::layout())]
    compare: Option<Layout>,
    /// Accept numbers within this absolute or relative error
    #[arg(long, value_name = "E", value_parser = values::tolerance)]
    tolerance: Option<Tolerance>,
    /// Ignore the case of ASCII letters
    #[arg(long)]
    ignore_case: bool,
    /// Keep the text of Python's input("…") out of the output, and let a last "press Enter" pass
    #[arg(long)]
    ignore_prompts: bool,
    /// Leave the encoding and line ends of test files alone
    #[arg(long)]
    raw: bool,
    /// An input without an answer does not fail the run
    #[arg(long)]
    allow_missing: bool,
    /// The checker needs no answer files
    #[arg(long)]
    no_answers: bool,
    /// The program reads this file instead of standard input
    #[arg(long, value_name = "NAME", value_parser = plain_file_name)]
    input_file: Option<String>,
    /// The program writes this file instead of standard output
    #[arg(long, value_name = "NAME", value_parser = plain_file_name)]
    output_file: Option<String>,
    /// A program that decides whether an output is right
    #[arg(long, value_name = "SOURCE")]
    checker: Option<PathBuf>,
    /// A program that talks with the submission
    #[arg(long, value_name = "SOURCE")]
    interactor: Option<PathBuf>,
    /// A program that decides whether an input is valid
    #[arg(long, value_name = "SOURCE")]
    validator: Option<PathBuf>,
    /// How those programs are called [default: testlib]
    #[arg(long, value_parser = values::protocol())]
    protocol: Option<Protocol>,
    /// CPU time for each run of those programs [default: the problem's, or 10]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    checker_time_limit: Option<Duration>,
    /// The language of the sources, whatever their names say
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// A library that compilers and interpreters may read
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// A folder that a package's links may lead into
    #[arg(long, value_name = "DIR")]
    links_into: Vec<PathBuf>,
}

impl ProblemFlags {
    pub(super) fn settings(&self) -> Settings {
        Settings {
            solver: self.solver,
            testdata: self.testdata.clone(),
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            output_limit: self.output_limit,
            compare: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case,
            ignore_prompts: self.ignore_prompts,
            raw: self.raw,
            allow_missing: self.allow_missing,
            no_answers: self.no_answers,
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            validator: self.validator.clone(),
            protocol: self.protocol,
            checker_time_limit: self.checker_time_limit,
            language: self.language.clone(),
            include: self.include.clone(),
            links_into: self.links_into.clone(),
            ..Settings::default()
        }
    }
}
