//! `judge run`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use globset::Glob;

use super::flags::{DiagnosisFlags, Given, MachineFlags, ReuseFlags};
use super::problem_flags::{self, LanguageFlag, MissingFlag, ProblemFlags};
use super::report::ReportFlags;
use super::watch;
use crate::commands::run::{Request, Work};
use crate::commands::watch::Session;
use crate::console;
use crate::discover::{HandIn, HandIns, Library, Pattern, Repository};
use crate::engine::Engine;
use crate::files::real_path;
use crate::model::{Cancel, Shard, Status, text};
use crate::problem::{Selection, Settings};

pub(super) const EXAMPLES: &str = "Examples:
  judge run problems/triangles             a built-in solver
  judge run problems/tetris sol.cpp        a submission
  judge run some-folder-of-pairs sol.py    no configuration needed
  judge run verify/ --problems DIR -I .    a library's tests, each on the problem that it names
  judge run problems -s entries/           a contest, with standings
  judge run problems -s download.zip --gradebook grades.csv --feedback out/";

#[derive(Args)]
pub(super) struct Arguments {
    /// Problems, packages, folders of pairs or input files; and sources to judge on them
    #[arg(value_name = "TARGET|SOURCE")]
    paths: Vec<PathBuf>,
    /// A submission, or a folder or a zip of them; PROBLEM=PATH ties it to one problem
    #[arg(short, long, value_name = "PATH", value_parser = PathBufValueParser::new().map(HandIn::parse))]
    submission: Vec<HandIn>,
    /// The layout below -s, such as '{problem}/{person}/{attempt}/*'
    #[arg(long, value_name = "PATTERN", requires = "submission")]
    entries: Option<Pattern>,
    /// Judge each source on the problem that it names, which is in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["submission", "command"])]
    problems: Option<PathBuf>,
    /// Your own command, split as a shell would; limited, not confined
    #[arg(short, long, value_name = "CMD")]
    command: Option<String>,
    /// Only the cases whose names match
    #[arg(long, value_name = "GLOB")]
    filter: Vec<Glob>,
    /// Stop each submission at its first failure; with scores, skip what cannot change the score
    #[arg(long)]
    fail_fast: bool,
    /// Judge again whenever a source, a setting or a case changes
    #[arg(long, conflicts_with = "shard")]
    watch: bool,
    /// Run part K (from 1) of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    reuse: ReuseFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    missing: MissingFlag,
    #[command(flatten)]
    language: LanguageFlag,
    #[command(flatten)]
    diagnosis: DiagnosisFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Arguments {
    fn library(&self, repository: Option<&Repository>) -> Option<Library> {
        let root = repository.map(|own| own.folder.clone());
        let root = root.or(self.problems.is_some().then(|| ".".into()))?;
        let tests = repository.map(|own| own.tests.clone()).filter(|tests| !tests.is_empty());
        Some(Library {
            is_demanded: self.problems.is_some() || self.paths.is_empty() && tests.is_some(),
            tests: tests.unwrap_or(vec![root.clone()]),
            problems: self.problems.clone().or(repository.and_then(|own| own.problems.clone())),
            root,
        })
    }

    fn request(&self, given: Given, repository: Option<&Repository>) -> Result<Request<'_>> {
        let (library, usual) = (self.library(repository), Repository::default());
        let repository = repository.unwrap_or(&usual);
        let (baseline, gates) = self.reports.comparison(repository)?;
        ensure!(gates.is_empty() || baseline.is_some(), "--fail-on needs a --baseline");
        let handed_in = self.submission.iter().map(|given| real_path(&given.path)).collect();
        let flags = self.language.over(self.missing.over(self.problem.settings()));
        let flags = repository.beneath(Settings { handed_in, ..flags })?;
        let has_pages = self.reports.class.has_pages();
        let rerun_flags = [
            given.words(|flag| flag.get_help_heading() == Some(problem_flags::HEADING)),
            given.words(|flag| flag.get_id() == "sandbox" || flag.get_id() == "cold"),
            given.words(|flag| flag.get_id() == "debug" || flag.get_id() == "problems"),
        ];
        Ok(Request {
            paths: &self.paths,
            library,
            hand_ins: HandIns {
                given: self.submission.clone(),
                pattern: self.entries.clone(),
                is_for_one_person: self.reports.class.gradescope.is_some(),
                organisers_files: self.reports.paths().map(|path| real_path(path)).collect(),
            },
            command: self.command.as_deref(),
            mode: self.machine.mode(),
            selection: Selection {
                flags,
                filters: self.filter.clone(),
                allows_no_cases: false,
                defers_data: true,
            },
            fail_fast: self.fail_fast || repository.fail_fast,
            shard: self.shard,
            baseline,
            gates,
            has_pages,
            diagnosing: self.diagnosis.diagnosing(self.reports.shows_faults()),
            rerun_flags: rerun_flags.concat(),
        })
    }
}

pub(super) fn execute(arguments: &Arguments, given: Given, cancel: &Cancel) -> Result<Status> {
    let Arguments { paths, submission, watch, reuse, machine, reports, .. } = arguments;
    // No file among other people's work may change how it is graded.
    let repository = if submission.is_empty() { Repository::around(paths)? } else { None };
    let request = &arguments.request(given, repository.as_ref())?;
    let judge = |engine: &Engine, session: Option<&mut Session>| {
        reuse.apply_to(engine, repository.as_ref().is_some_and(|own| own.reuse));
        let work = Work::gather(engine, request)?;
        for note in &work.matched.notes {
            console::note(&text::visible(note));
        }
        let mut outputs = reports.outputs(&work.matched.problems, &[])?;
        let (report, saving) = work.judge(session, |report, awaits_diagnoses| {
            if *watch {
                watch::clear_early_line();
            }
            // A class's diagnoses are for the pages, and would bury the verdicts.
            if awaits_diagnoses && !reports.shows_faults() {
                outputs.announce(report);
            }
        })?;
        Ok(outputs.deliver(report, saving))
    };
    match watch {
        true => {
            let folders: Vec<_> = submission.iter().map(|given| given.path.clone()).collect();
            watch::execute(paths, &folders, machine, cancel, judge)
        }
        false => judge(&machine.engine(cancel)?, None),
    }
}
