//! `judge stress` and `judge shrink`: the flags that they share, and their way from paths to a finding.

mod describe;
mod saving;
pub(super) mod shrink;
pub(super) mod stress;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;
use saving::SaveFlags;

use super::diagnosis::DiagnosisFlags;
use super::flags::{MachineFlags, Repeatable};
use super::{layout, paths};
use crate::console::{self, Stream};
use crate::files;
use crate::model::{Cancel, Status, text};
use crate::problem::settings::{Settings, parse_seconds};
use crate::problem::{self, Problem, Selection};
use crate::program::Languages;
use crate::run::{Engine, Submission};
use crate::stress::{Finding, Outcome, Request};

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
struct ShrinkTime {
    /// How long to shrink a failing input
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    shrink_time: Duration,
}

#[derive(Args)]
struct SharedFlags {
    #[command(flatten)]
    time: Repeatable<ShrinkTime>,
    #[command(flatten)]
    saving: SaveFlags,
    #[command(flatten)]
    diagnosis: Repeatable<DiagnosisFlags>,
    #[command(flatten)]
    problem: Repeatable<Settings>,
    #[command(flatten)]
    machine: MachineFlags,
}

/// One of the two commands, as it was given.
struct Hunt<'a> {
    name: &'static str,
    subject: &'a Subject,
    flags: &'a SharedFlags,
    /// Its own flags, for the command that repeats it.
    words: Vec<String>,
    selection: Selection,
    seed: u64,
    /// What it counts when all pass.
    noun: &'static str,
}

impl Hunt<'_> {
    fn repeat_command(&self, problem: &Problem, finding: Option<&Finding>) -> String {
        let (Subject { paths, command }, flags) = (self.subject, self.flags);
        let mut words = vec!["judge".to_owned(), self.name.to_owned()];
        words.extend(paths.iter().map(|path| files::as_argument(path)));
        words.extend(command.iter().flat_map(|command| ["-c".to_owned(), command.clone()]));
        let shared = [
            &flags.problem.words,
            &flags.machine.confinement.words,
            &flags.diagnosis.words,
            &flags.time.words,
        ];
        words.extend(shared.into_iter().flatten().chain(&self.words).cloned());
        // An unpacked example is gone by then.
        let reference = finding.and_then(|finding| finding.chosen_reference.as_ref());
        let reference = reference.filter(|_| problem.unpacked.is_none());
        words.extend(
            reference.iter().flat_map(|path| ["--reference".to_owned(), files::as_argument(path)]),
        );
        format!("Repeat: {}\n", text::visible(shell_words::join(words)))
    }

    fn problem(
        &self,
        engine: &Engine,
        mut targets: Vec<PathBuf>,
        sources: &[PathBuf],
        languages: &Languages,
    ) -> Result<Problem> {
        let is_here = problem::is_problem(".".as_ref());
        let makes_inputs =
            self.selection.flags.generator.is_some() || self.selection.flags.shape.is_some();
        let mut nowhere = None;
        if targets.is_empty() && is_here {
            targets.push(".".into());
        } else if targets.is_empty() && makes_inputs && self.selection.allows_no_cases {
            let directory = nowhere.insert(std::sync::Arc::new(files::private_directory()?));
            targets.push(directory.path().join("the problem"));
            std::fs::create_dir(&targets[0])?;
        }
        let mut problems = if targets.is_empty() {
            let has_cases = |source: &PathBuf| {
                problem::target_beside(source).is_some() || problem::holds_cases(".".as_ref())
            };
            let instead = if self.selection.allows_no_cases {
                ", or --generator and --reference"
            } else {
                ""
            };
            ensure!(sources.iter().any(has_cases), "expected a problem to test on{instead}");
            layout::load(engine, sources, languages, &self.selection)?.problems
        } else {
            engine.load(&targets, &self.selection)?
        };
        match (problems.pop(), problems.len()) {
            (Some(mut problem), 0) => {
                problem.unpacked = nowhere.or(problem.unpacked);
                Ok(problem)
            }
            (last, more) => bail!(
                "expected one problem to test on, found {}",
                more + usize::from(last.is_some())
            ),
        }
    }

    fn execute(
        &self,
        cancel: &Cancel,
        find: impl FnOnce(&Request) -> Result<Outcome>,
    ) -> Result<Status> {
        let (languages, flags) = (Languages::load()?, self.flags);
        let (targets, sources) = paths::split(&self.subject.paths, &languages);
        ensure!(
            sources.len() + usize::from(self.subject.command.is_some()) == 1,
            "expected one source file, or --command, to test; a brute force goes after --reference"
        );
        let saved_paths = flags.saving.paths()?;
        let engine = &flags.machine.engine(cancel)?;
        let problem = &self.problem(engine, targets, &sources, &languages)?;
        let mut submission = match &self.subject.command {
            Some(command) => super::run::own_command(command, flags.machine.mode(), &languages)?,
            None => Submission::named(sources[0].clone(), &problem.spec),
        };
        flags
            .diagnosis
            .flags
            .apply_to(&mut submission)
            .inspect(|remark| console::note(&text::visible(remark)));
        let shrink_time = flags.time.flags.shrink_time;
        let request = Request::new(engine, problem, &submission, self.seed, shrink_time);
        let outcome = find(&request)?;

        let _saving = files::Saving::begin();
        let shown = describe::outcome(&outcome, &problem.spec, self.noun);
        let (origin, finding) = match &outcome {
            Outcome::CompileError(_) => return Stream::Out.print(&shown).map(|()| Status::Failed),
            Outcome::Failed(origin, finding) => (origin, finding),
            Outcome::Passed(..) | Outcome::Doubtful { .. } => {
                let repeat =
                    self.selection.allows_no_cases.then(|| self.repeat_command(problem, None));
                return Stream::Out
                    .print(&(shown + &repeat.unwrap_or_default()))
                    .map(|()| Status::Passed);
            }
        };
        // Saved and shown even if the other fails.
        let saved = flags.saving.save(&finding.failure, saved_paths.as_ref());
        Stream::Out.print(
            &(shown
                + &self.repeat_command(problem, Some(finding))
                + saved.as_deref().unwrap_or_default()),
        )?;
        saved?;
        drop(_saving);
        if flags.diagnosis.flags.wants_rerun(self.subject.command.is_none(), false)
            && !cancel.is_requested()
        {
            Stream::Out
                .print(&describe::diagnosis(&request.diagnose(origin, &finding.failure)?))?;
        }
        Ok(Status::Failed)
    }
}
