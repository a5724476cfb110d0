//! Flags that several subcommands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use globset::Glob;

use crate::console;
use crate::model::{self, Bytes, Layout, Protocol, Tolerance, text};
use crate::problem::{self, Manifest, Problem, Selection, plain_file_name};
use crate::program::Languages;
use crate::report::{Format, Outputs};
use crate::sandbox::{Mode, Sandbox, interrupt};
use crate::solvers::{self, Solver};

pub(crate) fn seconds(text: &str) -> Result<Duration> {
    model::seconds(
        text.strip_suffix('s')
            .unwrap_or(text)
            .parse()
            .ok()
            .context("expected seconds, such as 1.5")?,
    )
}

fn mebibytes(text: &str) -> Result<Bytes> {
    Bytes::checked_mib(text.parse().ok().context("expected a whole number of MiB, such as 256")?)
}

fn tolerance(text: &str) -> Result<Tolerance> {
    Tolerance::either(text.parse().ok().context("expected a number, such as 1e-6")?)
}

/// Each of these is also a key of `problem.toml`, which it overrides.
#[derive(Args)]
#[command(next_help_heading = "The problem")]
pub(crate) struct ProblemFlags {
    /// A built-in solver
    #[arg(long, value_name = "NAME", value_parser = solvers::find)]
    solver: Option<&'static dyn Solver>,
    /// Other cases than the problem's
    #[arg(long, value_name = "DIR")]
    testdata: Option<PathBuf>,
    /// CPU time for each case [default: the problem's, or 2]
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Peak resident memory [default: the problem's, or 256]
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    memory_limit: Option<Bytes>,
    /// Size of the output [default: the problem's, or 256]
    #[arg(long, value_name = "MIB", value_parser = mebibytes)]
    output_limit: Option<Bytes>,
    /// What must be equal [default: lines]
    #[arg(long, value_name = "HOW")]
    compare: Option<Layout>,
    /// Accept numbers within this absolute or relative error
    #[arg(long, value_name = "E", value_parser = tolerance)]
    tolerance: Option<Tolerance>,
    /// Ignore the case of ASCII letters
    #[arg(long)]
    ignore_case: bool,
    /// Leave the encoding and line ends of test files alone
    #[arg(long)]
    raw: bool,
    /// An input without an answer does not fail the run
    #[arg(long)]
    allow_missing: bool,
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
    #[arg(long)]
    protocol: Option<Protocol>,
    /// CPU time for each run of those programs [default: the problem's, or 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    checker_time_limit: Option<Duration>,
    /// The language of the sources, whatever their names say
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// A library that compilers and interpreters may read
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl ProblemFlags {
    pub(crate) fn selection(&self, filters: &[Glob]) -> Selection {
        let overrides = Manifest {
            solver: self.solver,
            testdata: self.testdata.clone(),
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            output_limit: self.output_limit,
            checker_time_limit: self.checker_time_limit,
            compare: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case,
            raw: self.raw,
            allow_missing: self.allow_missing,
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
            checker: self.checker.clone(),
            interactor: self.interactor.clone(),
            validator: self.validator.clone(),
            protocol: self.protocol,
            language: self.language.clone(),
            include: self.include.clone(),
            ..Manifest::default()
        };
        Selection { overrides, filters: filters.to_vec(), allows_no_cases: false }
    }

    /// The flags again, for a command that repeats a run.
    pub(crate) fn words(&self) -> Vec<String> {
        let path = |path: &Option<PathBuf>| path.as_deref().map(word_for);
        let time = |time: Option<Duration>| time.map(|time| time.as_secs_f64().to_string());
        let size = |size: Option<Bytes>| size.map(|size| size.as_mib().to_string());
        let valued = [
            ("--solver", self.solver.map(|solver| solver.name().to_owned())),
            ("--testdata", path(&self.testdata)),
            ("--time-limit", time(self.time_limit)),
            ("--memory-limit", size(self.memory_limit)),
            ("--output-limit", size(self.output_limit)),
            ("--compare", self.compare.and_then(value_name)),
            (
                "--tolerance",
                self.tolerance.and_then(|most| most.absolute).map(|most| format!("{most:e}")),
            ),
            ("--input-file", self.input_file.clone()),
            ("--output-file", self.output_file.clone()),
            ("--checker", path(&self.checker)),
            ("--interactor", path(&self.interactor)),
            ("--validator", path(&self.validator)),
            ("--protocol", self.protocol.and_then(value_name)),
            ("--checker-time-limit", time(self.checker_time_limit)),
        ];
        let switches = [
            ("--ignore-case", self.ignore_case),
            ("--raw", self.raw),
            ("--allow-missing", self.allow_missing),
        ];
        let valued = valued
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
            .flatten();
        valued
            .chain(
                switches.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag.to_owned()),
            )
            .collect()
    }
}

fn value_name(value: impl ValueEnum) -> Option<String> {
    Some(value.to_possible_value()?.get_name().to_owned())
}

/// A path as an argument, which must not look like a flag.
pub(crate) fn word_for(path: &Path) -> String {
    let word = path.display().to_string();
    if word.starts_with('-') { format!("./{word}") } else { word }
}

#[derive(Args)]
#[command(next_help_heading = "Making cases")]
pub(crate) struct JuryFlags {
    /// A program that prints an input, given a seed as its argument
    #[arg(long, value_name = "SOURCE")]
    pub generator: Option<PathBuf>,
    /// A program that prints the right answer
    #[arg(long, value_name = "SOURCE")]
    pub reference: Option<PathBuf>,
}

impl JuryFlags {
    pub(crate) fn selection(&self, problem: &ProblemFlags) -> Selection {
        let mut selection = Selection { allows_no_cases: true, ..problem.selection(&[]) };
        (selection.overrides.generator, selection.overrides.reference) =
            (self.generator.clone(), self.reference.clone());
        selection
    }
}

#[derive(Args)]
#[command(next_help_heading = "The machine")]
pub(crate) struct MachineFlags {
    /// How many cases run at once [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Whether programs are confined
    #[arg(long, value_name = "MODE", default_value = "auto")]
    pub sandbox: Mode,
}

impl MachineFlags {
    /// Starts the workers and finds the problems. From here on, Ctrl-C is an orderly stop.
    pub(crate) fn load(
        &self,
        targets: &[PathBuf],
        selection: &Selection,
    ) -> Result<(Vec<Problem>, std::sync::Arc<Sandbox>)> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or_else(cores, usize::from))
            .build_global()?;
        let default = [problem::default_target()];
        let problems =
            problem::load(if targets.is_empty() { &default } else { targets }, selection)?;
        interrupt::defer(&crate::CANCEL)?;
        problems
            .iter()
            .flat_map(|problem| &problem.warnings)
            .for_each(|warning| console::warn(&text::visible(warning)));
        let sandbox = std::sync::Arc::new(Sandbox::new(self.sandbox, crate::CANCEL.clone()));
        sandbox.hide(problems.iter().flat_map(Problem::secrets));
        Ok((problems, sandbox))
    }

    pub(crate) fn words(&self) -> Vec<String> {
        let mode = value_name(self.sandbox).filter(|_| self.sandbox != Mode::Auto);
        mode.into_iter().flat_map(|mode| ["--sandbox".to_owned(), mode]).collect()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reports (`-` is standard output)")]
pub(crate) struct ReportFlags {
    /// List every case, and show every failure
    #[arg(short, long)]
    verbose: bool,
    /// Everything, for programs and for `judge report`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// One page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// A summary for a CI job or a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// One row for each submission
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Compare with this JSON report, and fail only for new failures
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
}

impl ReportFlags {
    /// `read_reports` are JSON reports that only another JSON report may replace.
    pub(crate) fn outputs(
        &self,
        languages: &Languages,
        problems: &[Problem],
        read_reports: &[PathBuf],
    ) -> Result<Outputs> {
        let named = [
            (Format::Json, &self.json),
            (Format::Junit, &self.junit),
            (Format::Html, &self.html),
            (Format::Markdown, &self.markdown),
            (Format::Csv, &self.csv),
        ];
        let files =
            named.into_iter().filter_map(|(format, path)| Some((format, path.clone()?))).collect();
        let is_precious = |format: Format, path: &Path| {
            let is_read = |other: &PathBuf| other.canonicalize().ok() == path.canonicalize().ok();
            super::paths::is_judged_material(path, languages, problems)
                || format != Format::Json && read_reports.iter().chain(&self.baseline).any(is_read)
        };
        Outputs::new(files, self.verbose, is_precious)
    }
}
