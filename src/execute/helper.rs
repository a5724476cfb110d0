//! Runs a problem's own programs that work on inputs and results: validators, generators and graders.

use std::ffi::OsString;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::batch::{STDERR_LINES, write_into};
use super::verdict::Execution;
use super::{Input, Referee, Trial};
use crate::build::program::Program;
use crate::compare::protocol;
use crate::files;
use crate::model::{Bytes, Protocol, text};
use crate::problem::Generation;
use crate::sandbox::{self, Ending, Job, Outcome, Stop, Workspace};
use crate::shape::LARGEST_INPUT;

/// Room for copies of the input, the answer and the output.
const SCRATCH: Bytes = Bytes::mib(16 << 10);
pub(super) const LONGEST_MESSAGE: u64 = 16 << 10;
/// What a generation leaves besides the files that the generator writes.
pub(crate) const PRINTED_INPUT: &str = "(input)";
pub(crate) const PRINTED_ANSWER: &str = "(answer)";

/// `job`, started by a shell that first obeys `script`, which ends in `exec "$@"` and redirections.
pub(super) fn through_shell(mut job: Job, script: String) -> Job {
    job.argv.splice(..0, ["/bin/sh".into(), "-c".into(), script.into(), "sh".into()]);
    Job { warm_start: None, ..job }
}

impl Referee<'_> {
    /// The job of a helper, whose own files are put into `workspace`.
    pub(super) fn helper_job(
        &self,
        program: &Program,
        arguments: impl IntoIterator<Item: Into<OsString>>,
        workspace: &Workspace,
    ) -> Result<Job> {
        program.lay_out_files(|| workspace.scratch())?;
        let mut job = program.job(self.spec.helper_limits);
        job.argv.extend(arguments.into_iter().map(Into::into));
        Ok(Job { scratch: SCRATCH, cpu: self.spec.helper_limits.time, ..job })
    }

    /// The exit status of a helper, or how it went wrong.
    pub(super) fn status_of(&self, program: &Program, outcome: &Outcome) -> Result<i32, String> {
        let limits = self.spec.helper_limits;
        if let (None, Ending::Status(status)) = (outcome.stop, outcome.ending) {
            return Ok(status);
        }
        let failure = Execution::new(outcome.exit(), limits, program.job(limits).memory).failure();
        Err(failure.map_or_else(|| outcome.ending.to_string(), |(_, message)| message))
    }

    /// Where the input departs from a stated shape, if it does.
    pub(crate) fn misfit(&self, trial: &Trial) -> Result<Option<Objection>> {
        let (mut shapes, name) = (self.spec.shapes_of(trial.setup).peekable(), trial.input.name());
        if shapes.peek().is_none() {
            return Ok(None);
        }
        let too_large = || format!("{name}: a shape checks inputs of up to {LARGEST_INPUT}");
        let input =
            trial.input.read_at_most(LARGEST_INPUT, self.spec.raw)?.with_context(too_large)?;
        let misfit = shapes.find_map(|shape| shape.read(&input).err());
        let message = misfit.map(|misfit| format!("{name} does not fit the shape: {misfit}"));
        Ok(message.map(|message| Objection { message, is_refusal: true }))
    }

    /// Why `validator` refuses the input, if it does. `as_saved` skips the cleaning.
    pub(crate) fn objection(
        &self,
        validator: &Program,
        trial: &Trial,
        as_saved: bool,
    ) -> Result<Option<Objection>> {
        for own in trial.setup.validator_arguments.runs_of(&validator.path) {
            let mut stdin = match as_saved {
                true => sandbox::sealed_file(BufReader::new(trial.input.open(true)?))?,
                false => Input::prepare(self.spec, trial)?.as_file()?,
            };
            let mut workspace = self.sandbox.workspace(validator.confinement())?;
            let mut arguments: Vec<_> =
                own.iter().chain(&trial.setup.arguments).map(OsString::from).collect();
            if self.spec.protocol == Protocol::Cms {
                let copy = workspace.scratch().join("case.in");
                write_into(&copy, &mut stdin)?;
                stdin = files::open(&copy)?;
                arguments.insert(0, copy.into());
            }
            let job = self.helper_job(validator, arguments, &workspace)?;
            if let Some(folder) = &trial.setup.files {
                files::copy_tree(folder, workspace.scratch())?;
            }
            let (outcome, mut said) = workspace.run(&job, stdin, LONGEST_MESSAGE)?;
            let (name, input) = (validator.path.display(), trial.input.name());
            let (message, is_refusal) = match self.status_of(validator, &outcome) {
                Ok(status) if protocol::is_valid_input(self.spec.protocol, status) => continue,
                Err(cause) if outcome.stop.is_some_and(|stop| stop != Stop::Cancelled) => {
                    (format!("the validator {name} failed on {input}: {cause}"), false)
                }
                _ => {
                    said.extend(validator.with_original_names(&outcome.stderr));
                    let words = text::tail(&said, 3).map(|lines| text::message(lines.as_bytes()));
                    let words = words.map(|words| format!(": {words}")).unwrap_or_default();
                    (format!("{input} is refused by {name} ({}){words}", outcome.ending), true)
                }
            };
            return Ok(Some(Objection { message, is_refusal }));
        }
        Ok(None)
    }

    /// Why a helper's work is of no use, unless it ended with status 0.
    fn failure_of(&self, program: &Program, outcome: &Outcome) -> Option<String> {
        let cause = match self.status_of(program, outcome) {
            Ok(0) => return None,
            Ok(_) => outcome.ending.to_string(),
            Err(cause) => cause,
        };
        let stderr = text::tail(&program.with_original_names(&outcome.stderr), STDERR_LINES);
        Some([cause].into_iter().chain(stderr).join("\n"))
    }

    /// What `generator` prints.
    pub(crate) fn generate(&self, generator: &Program, arguments: &[String]) -> Result<Vec<u8>> {
        let mut workspace = self.sandbox.workspace(generator.confinement())?;
        let job = self.helper_job(generator, arguments, &workspace)?;
        let (outcome, input) = workspace.run(&job, File::open("/dev/null")?, u64::MAX)?;
        if let Some(why) = self.failure_of(generator, &outcome) {
            let name = generator.path.display();
            bail!("the generator {name} failed on `{}`: {why}", shell_words::join(arguments));
        }
        Ok(input)
    }

    /// Runs a package's generator, and gives `keep` the directory of what it wrote and printed.
    pub(crate) fn generate_files<T>(
        &self,
        generator: &Program,
        Generation { arguments, stdin, prints_answer, .. }: &Generation,
        keep: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        let mut workspace = self.sandbox.workspace(generator.confinement())?;
        let job = self.helper_job(generator, arguments, &workspace)?;
        let answer = if *prints_answer { format!("2> '{PRINTED_ANSWER}'") } else { String::new() };
        let job = through_shell(job, format!("exec \"$@\" > '{PRINTED_INPUT}' {answer}"));
        let stdin = files::open(stdin.as_deref().unwrap_or("/dev/null".as_ref()))?;
        if let Some(why) = self.failure_of(generator, &workspace.run(&job, stdin, 0)?.0) {
            let name = generator.path.display();
            bail!("the generator {name} failed on `{}`: {why}", arguments.join(" "));
        }
        keep(workspace.scratch())
    }

    /// What the problem's grader prints for the lines of a group's results.
    pub(crate) fn aggregate(&self, words: &[String], lines: &str, group: &str) -> Result<String> {
        let Some(grader) = &self.aggregator else { bail!("the problem has no grader") };
        let mut workspace = self.sandbox.workspace(grader.confinement())?;
        let job = self.helper_job(grader, words, &workspace)?;
        let stdin = sandbox::sealed_file(lines.as_bytes())?;
        let (outcome, printed) = workspace.run(&job, stdin, LONGEST_MESSAGE)?;
        if let Some(why) = self.failure_of(grader, &outcome) {
            bail!("the grader {} failed on the group `{group}`: {why}", grader.path.display());
        }
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

/// Why an input is not known to be valid.
pub(crate) struct Objection {
    pub message: String,
    /// The validator said so, rather than exceeding a limit.
    pub is_refusal: bool,
}
