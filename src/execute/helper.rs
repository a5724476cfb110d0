//! Runs a problem's own programs: checkers, validators and generators.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::batch::{STDERR_LINES, exit_of, open_left_file, write_into};
use super::verdict::Execution;
use super::{Input, Referee, SHORT_LINES, SHORT_SIZE, Trial};
use crate::check::protocol::{self, Ruling};
use crate::files;
use crate::model::{Bytes, CaseResult, Protocol, Verdict, text};
use crate::program::Program;
use crate::sandbox::{self, Cell, Ending, Job, Outcome, Stop};

/// Room for copies of the input, the answer and the output.
const SCRATCH: Bytes = Bytes::mib(16 << 10);
const LONGEST_MESSAGE: u64 = 16 << 10;
const LONGEST_SEARCHED: u64 = 64 << 20;

/// The files that a checker or an interactor is given. They are copies, so that it reads the same
/// clean text as the submission, and can harm nothing.
pub(super) struct Papers {
    pub input: PathBuf,
    pub answer: PathBuf,
    pub output: PathBuf,
    feedback: PathBuf,
}

impl Papers {
    pub(super) fn arguments(&self, protocol: Protocol, trial: &Trial) -> Vec<OsString> {
        let paths = match protocol {
            Protocol::Testlib => [&self.input, &self.output, &self.answer],
            Protocol::Icpc => [&self.input, &self.answer, &self.feedback],
        };
        let extra = trial.setup.checker_arguments.iter();
        paths.into_iter().map(Into::into).chain(extra.map(Into::into)).collect()
    }

    fn feedback(&self, most: u64) -> Vec<u8> {
        let mut all = Vec::new();
        for name in ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"] {
            if let Some(file) = open_left_file(&self.feedback.join(name)) {
                let _ = file.take(most).read_to_end(&mut all);
                all.push(b'\n');
            }
        }
        all
    }
}

impl Referee<'_> {
    pub(super) fn helper_job(&self, program: &Program, arguments: Vec<OsString>) -> Job {
        let mut job = program.job(self.spec.helper_limits);
        job.argv.extend(arguments);
        Job { scratch: SCRATCH, cpu: self.spec.helper_limits.time, ..job }
    }

    pub(super) fn lay_out(&self, cell: &Cell, trial: &Trial) -> Result<Papers> {
        let [input, answer, output, feedback] =
            ["case.in", "case.ans", "case.out", "feedback/"].map(|name| cell.scratch().join(name));
        write_into(&input, &mut Input::prepare(self.spec, trial)?.reader()?)?;
        write_into(
            &answer,
            &mut trial.answer.unwrap_or(super::Data::Generated(b"")).open(self.spec.raw)?,
        )?;
        fs::create_dir(&feedback).with_context(|| files::cannot_write(&feedback))?;
        Ok(Papers { input, answer, output, feedback })
    }

    /// The exit status of a helper, or how it went wrong.
    fn status_of(&self, program: &Program, outcome: &Outcome) -> Result<i32, String> {
        let limits = self.spec.helper_limits;
        if let (None, Ending::Status(status)) = (outcome.stop, outcome.ending) {
            return Ok(status);
        }
        let memory_bound = program.job(limits).memory;
        let execution =
            Execution { exit: exit_of(outcome), limits, memory_bound, says_out_of_memory: false };
        Err(execution.failure().map_or_else(|| outcome.ending.to_string(), |(_, message)| message))
    }

    /// `AC`, `WA` or `JE`, with what the checker or interactor said.
    pub(super) fn ruling(
        &self,
        role: &str,
        program: &Program,
        outcome: &Outcome,
        papers: &Papers,
    ) -> CaseResult {
        let stderr = program.with_original_names(&outcome.stderr);
        let feedback = papers.feedback(LONGEST_MESSAGE);
        let said = if feedback.trim_ascii().is_empty() { &stderr } else { &feedback }.trim_ascii();
        let status = self.status_of(program, outcome);
        let mut result = match status
            .clone()
            .map(|status| protocol::of_checker(self.spec.protocol, status, &stderr))
        {
            Ok(Ruling::Accepts) if said.is_empty() => CaseResult::new(Verdict::Ac),
            Ok(Ruling::Accepts) => CaseResult::because(Verdict::Ac, said),
            Ok(Ruling::Rejects) if said.is_empty() => {
                CaseResult::because(Verdict::Wa, format!("rejected by the {role}"))
            }
            Ok(Ruling::Rejects) => CaseResult::because(Verdict::Wa, said),
            _ => {
                let hint = match (self.spec.protocol, &status) {
                    (Protocol::Testlib, Ok(42 | 43)) => " (is it meant for --protocol icpc?)",
                    (Protocol::Testlib, Ok(7)) => " (points are not supported yet)",
                    (Protocol::Icpc, Ok(_)) => " (42 accepts, 43 rejects)",
                    _ => "",
                };
                let cause =
                    status.map_or_else(|cause| cause, |status| format!("exit status {status}"));
                let words = text::tail(said, 1).map(|line| format!(": {line}")).unwrap_or_default();
                let message =
                    format!("the {role} {} failed: {cause}{hint}{words}", program.path.display());
                let mut result = CaseResult::because(Verdict::Je, message);
                result.evidence().stderr = text::tail(&stderr, STDERR_LINES);
                result
            }
        };
        self.note_sought_messages(&mut result, papers);
        result
    }

    /// A message is cut short for showing, but an example may expect any part of the whole.
    fn note_sought_messages(&self, result: &mut CaseResult, papers: &Papers) {
        let rules = self
            .spec
            .examples()
            .unwrap_or_default()
            .iter()
            .flat_map(|example| &example.expectations);
        let sought: Vec<_> = rules.filter_map(|rule| rule.message.as_ref()).collect();
        if !sought.is_empty() {
            let whole = papers.feedback(LONGEST_SEARCHED);
            result.evidence().messages_found =
                sought.into_iter().filter(|text| whole.contains_str(text)).cloned().collect();
        }
    }

    pub(super) fn run_checkers(&self, trial: &Trial, output: &mut dyn Read) -> Result<CaseResult> {
        let mut result = CaseResult::new(Verdict::Ac);
        let mut cell = self.sandbox.cell(sandbox::Confinement::Processes)?;
        let papers = self.lay_out(&cell, trial)?;
        write_into(&papers.output, output)?;
        let chosen = trial.setup.checker.as_ref();
        for checker in self
            .checkers
            .iter()
            .filter(|one| chosen.is_none_or(|name| files::is_called(&one.path, name)))
        {
            let stdin = if self.spec.protocol == Protocol::Icpc {
                &papers.output
            } else {
                Path::new("/dev/null")
            };
            let job = self.helper_job(checker, papers.arguments(self.spec.protocol, trial));
            let outcome = cell.start(&job, files::open(stdin)?)?.finish()?;
            result = self.ruling("checker", checker, &outcome, &papers);
            if result.verdict != Verdict::Ac {
                let mut start = Vec::new();
                open_left_file(&papers.output)
                    .map(|file| file.take(SHORT_SIZE.0 * 4).read_to_end(&mut start));
                result.evidence().output = text::head(&start, SHORT_LINES);
                break;
            }
        }
        Ok(result)
    }

    /// Why `validator` refuses the input, if it does. `as_saved` skips the cleaning.
    pub(crate) fn objection(
        &self,
        validator: &Program,
        trial: &Trial,
        as_saved: bool,
    ) -> Result<Option<String>> {
        let setup = trial.setup;
        let names = [validator.path.file_name(), validator.path.file_stem(), Some("".as_ref())];
        let own = names.into_iter().find_map(|name| setup.validator_arguments.get(name?.to_str()?));
        let arguments = own.into_iter().flatten().chain(&setup.arguments).map(Into::into).collect();
        let stdin = match as_saved {
            true => sandbox::sealed_file(BufReader::new(trial.input.open(true)?))?,
            false => Input::prepare(self.spec, trial)?.as_file()?,
        };
        let mut cell = self.sandbox.cell(validator.confinement())?;
        let mut running = cell.start(&self.helper_job(validator, arguments), stdin)?;
        let mut said = Vec::new();
        running.by_ref().take(LONGEST_MESSAGE).read_to_end(&mut said)?;
        let outcome = running.finish()?;
        said.extend(validator.with_original_names(&outcome.stderr));
        let (name, input) = (validator.path.display(), trial.input.name());
        let words = text::tail(&said, 3)
            .map(|lines| format!(": {}", text::message(lines.as_bytes())))
            .unwrap_or_default();
        Ok(match self.status_of(validator, &outcome) {
            Ok(status) if protocol::is_valid_input(self.spec.protocol, status) => None,
            Err(cause) if outcome.stop.is_some_and(|stop| stop != Stop::Cancelled) => {
                Some(format!("the validator {name} failed on {input}: {cause}"))
            }
            _ => Some(format!("{input} is refused by {name} ({}){words}", outcome.ending)),
        })
    }

    /// What `generator` prints for a seed.
    pub(crate) fn generate(
        &self,
        generator: &Program,
        seed: u64,
        arguments: &[String],
    ) -> Result<Vec<u8>> {
        let arguments = [seed.to_string()].into_iter().chain(arguments.iter().cloned());
        let mut cell = self.sandbox.cell(generator.confinement())?;
        let job = self.helper_job(generator, arguments.map(Into::into).collect());
        let mut running = cell.start(&job, File::open("/dev/null")?)?;
        let mut input = Vec::new();
        running.read_to_end(&mut input)?;
        let outcome = running.finish()?;
        let cause = match self.status_of(generator, &outcome) {
            Ok(0) => return Ok(input),
            Ok(_) => outcome.ending.to_string(),
            Err(cause) => cause,
        };
        let stderr = text::tail(&generator.with_original_names(&outcome.stderr), STDERR_LINES)
            .map(|text| format!("\n{text}"));
        bail!(
            "the generator {} failed on seed {seed}: {cause}{}",
            generator.path.display(),
            stderr.unwrap_or_default()
        )
    }
}
