//! The commands that search for inputs: the flags that they share, and what they print.

mod describe;
pub(super) mod harden;
pub(super) mod shrink;
pub(super) mod stress;
pub(super) mod worst;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::flags::{DiagnosisFlags, Given, MachineFlags};
use super::problem_flags::{LanguageFlag, ProblemFlags};
use super::values;
use crate::commands::search::{self, Among, CaseFiles, News, Request};
use crate::console::{self, Stream};
use crate::files;
use crate::model::{Cancel, Status, text};
use crate::problem::{Selection, Settings};
use crate::report::ResultFile;

#[derive(Args)]
struct Subject {
    /// The problem [default: the cases beside the source], and the source to test
    #[arg(value_name = "TARGET|SOURCE", required_unless_present = "command")]
    paths: Vec<PathBuf>,
    /// Test your own command instead of a source; limited, not confined
    #[arg(short, long, value_name = "CMD")]
    command: Option<String>,
}

#[derive(Args)]
struct SharedFlags {
    /// How long to shrink a failing input
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::seconds)]
    shrink_time: Duration,
    /// Write the failing case as PATH.in and PATH.out
    #[arg(long, value_name = "PATH")]
    save: Option<PathBuf>,
    /// Let --save replace a case
    #[arg(long, requires = "save")]
    force: bool,
    /// Write the result for programs; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    diagnosis: DiagnosisFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    language: LanguageFlag,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Args)]
struct Results {
    /// Write the result for programs; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the result as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

type Destination<'a> = Option<(&'a Path, ResultFile)>;

impl Results {
    /// The arguments are the kinds of the two files.
    fn files(
        &self,
        json: &'static str,
        page: &'static str,
    ) -> Result<(Destination<'_>, Destination<'_>)> {
        let json =
            self.json.as_deref().map(|path| ResultFile::new(path, json).map(|file| (path, file)));
        let html =
            self.html.as_deref().map(|path| ResultFile::page(path, page).map(|file| (path, file)));
        Ok((json.transpose()?, html.transpose()?))
    }

    fn stream_for_people(json: &Destination, html: &Destination) -> Stream {
        let mut streams = json.iter().chain(html).map(|(_, file)| file.stream_for_people());
        streams.find(|stream| matches!(stream, Stream::Err)).unwrap_or(Stream::Out)
    }
}

impl SharedFlags {
    fn settings(&self) -> Settings {
        self.language.over(self.problem.settings())
    }
}

impl Subject {
    fn with(&self, machine: &MachineFlags, selection: Selection) -> search::Subject<'_> {
        search::Subject {
            paths: &self.paths,
            command: self.command.as_deref(),
            mode: machine.mode(),
            selection,
        }
    }
}

fn random_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000
}

/// The words of a command that makes the same search. `seed` is one that was random, unless it was given.
fn repeating(
    given: Given,
    paths: &[PathBuf],
    command: Option<&String>,
    seed: Option<u64>,
) -> Vec<String> {
    let mut words = vec!["judge".to_owned(), given.command.get_name().to_owned()];
    words.extend(paths.iter().map(|path| files::as_argument(path)));
    words.extend(command.into_iter().flat_map(|command| ["-c".to_owned(), command.clone()]));
    let left_out = ["command", "save", "force", "json", "html", "jobs", "seed"];
    words.extend(given.words(|flag| !left_out.contains(&flag.get_id().as_str())));
    match seed {
        Some(seed) => words.extend(["--seed".to_owned(), seed.to_string()]),
        None => words.extend(given.words(|flag| flag.get_id() == "seed")),
    }
    words
}

/// One of the two commands, as it was given.
struct Invocation<'a> {
    subject: &'a Subject,
    flags: &'a SharedFlags,
    selection: Selection,
    among: Among,
    seed: u64,
}

impl Invocation<'_> {
    fn execute(self, given: Given, cancel: &Cancel) -> Result<Status> {
        let Self { subject, flags, selection, among, seed } = self;
        let engine = &flags.machine.engine(cancel)?;
        let result_file =
            |path| ResultFile::new(path, "result of a search").map(|file| (path, file));
        let request = Request {
            words: repeating(
                given,
                &subject.paths,
                subject.command.as_ref(),
                matches!(among, Among::Generated(..)).then_some(seed),
            ),
            subject: subject.with(&flags.machine, selection),
            among,
            seed,
            shrink_time: flags.shrink_time,
            diagnosing: flags.diagnosis.diagnosing(false),
            save: flags.save.as_ref().map(|name| CaseFiles::new(name, flags.force)).transpose()?,
            json: flags.json.as_deref().map(result_file).transpose()?,
        };
        let people = request.json.as_ref().map_or(Stream::Out, |json| json.1.stream_for_people());
        search::run(engine, &request, |news| match news {
            News::Note(note) => {
                console::note(&text::visible(note));
                Ok(())
            }
            News::Ended(ending) => people.print(&describe::ending(ending, &request.among)),
            News::Diagnosed(diagnosis) => people.print(&describe::diagnosis(diagnosis)),
        })
    }
}
