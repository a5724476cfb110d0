//! Runs a submission on one input, through standard streams or named files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Input, Referee, Trial, verdict};
use crate::files;
use crate::model::{Bytes, CaseResult, Limits, NamedFile, NamedFiles, Usage, Verdict, text};
use crate::problem::Problem;
use crate::program::Program;
use crate::sandbox::{Cell, Job, Outcome};

pub(super) const STDERR_LINES: usize = 12;

/// A program with the terms that it runs under.
pub(crate) struct Entrant {
    pub program: Program,
    pub limits: Limits,
    job: Job,
    files: NamedFiles,
}

impl Entrant {
    pub(crate) fn new(program: Program, problem: &Problem, limits: Limits) -> Self {
        let mut files = problem.build.files.clone();
        files.input.take_if(|file| file.is_optional && !program.mentions_files.0);
        files.output.take_if(|file| file.is_optional && !program.mentions_files.1);
        let mut job = program.job(limits);
        let brings_files = problem
            .cases
            .iter()
            .any(|case| case.setup.as_ref().is_some_and(|setup| setup.files.is_some()));
        if job.stays_here && (files.input.is_some() || files.output.is_some() || brings_files) {
            // Cases that run side by side cannot share one directory's files.
            job.stays_here = false;
            let is_named = |word: &Path| {
                [&files.input, &files.output].into_iter().flatten().any(|file| word == &file.name)
            };
            for word in job
                .argv
                .iter_mut()
                .filter(|word| Path::new(word).is_file() && !is_named(word.as_ref()))
            {
                *word = std::path::absolute(&*word).map_or(word.clone(), Into::into);
            }
        }
        Self { program, limits, job, files }
    }

    /// The job for one case, whose own files are put into `cell`.
    pub(super) fn job_for(&self, trial: &Trial, cell: &Cell) -> Result<Cow<'_, Job>> {
        let mut job = Cow::Borrowed(&self.job);
        if let Some(setup) = trial.setup.filter(|setup| !setup.arguments.is_empty()) {
            job.to_mut().argv.extend(setup.arguments.iter().map(Into::into));
        }
        if let Some(folder) = trial.setup.and_then(|setup| setup.files.as_ref()) {
            job.to_mut().scratch = job.scratch + files::copy_tree(folder, cell.scratch())?;
        }
        Ok(job)
    }

    pub(super) fn is_within_limits(&self, usage: Usage) -> bool {
        usage.cpu <= self.limits.time && usage.memory <= Some(self.job.memory)
    }

    pub(super) fn failure(&self, outcome: &Outcome) -> Option<CaseResult> {
        let found = verdict::of_run(
            outcome,
            self.limits,
            self.job.memory,
            self.program.says_out_of_memory(outcome),
        );
        found.map(|(verdict, message)| CaseResult::because(verdict, message))
    }

    /// Adds what the run used and, if it did not pass, the end of its standard error.
    pub(super) fn annotate(&self, mut result: CaseResult, outcome: &Outcome) -> CaseResult {
        result.usage = outcome.usage;
        if let Some(message) = result.message.take_if(|_| result.verdict.blames_submission()) {
            result.message = Some(match &outcome.excuse {
                Some(excuse) if self.failure(outcome).is_some() => {
                    let failure = std::mem::replace(&mut result.verdict, Verdict::Je);
                    format!("{excuse}, so the submission's {failure} does not count")
                }
                _ => self.program.explain(result.verdict, message, outcome),
            });
        }
        if result.verdict != Verdict::Ac && !outcome.stderr.is_empty() {
            let stderr = self.program.with_original_names(&outcome.stderr);
            result
                .evidence()
                .stderr
                .get_or_insert(text::tail(&stderr, STDERR_LINES).unwrap_or_default());
        }
        result
    }
}

/// Opens a file that a program left, unless it is a link or something else that could mislead.
pub(super) fn open_left_file(path: &Path) -> Option<File> {
    path.symlink_metadata().ok().filter(|meta| meta.is_file()).and_then(|_| File::open(path).ok())
}

pub(super) fn write_into(path: &Path, content: &mut dyn Read) -> Result<Bytes> {
    let copied = File::create(path).and_then(|mut file| io::copy(content, &mut file));
    Ok(Bytes(copied.with_context(|| files::cannot_write(path))?))
}

impl Referee<'_> {
    pub(super) fn run_batch(
        &self,
        entrant: &Entrant,
        input: &Input,
        trial: &Trial,
    ) -> Result<CaseResult> {
        let (outcome, output) = if self.checkers.is_empty() {
            self.run_entrant(entrant, input, trial, |output| self.examine(trial, output))?
        } else {
            // The checker waits for a clean end, so that it never judges half an output.
            let (outcome, kept) = self.run_entrant(entrant, input, trial, spool)?;
            let examined = match kept {
                Ok(_) if let Some(failure) = entrant.failure(&outcome) => Err(failure),
                Ok(mut kept) => Ok(self.examine(trial, &mut kept)?),
                Err(failure) => Err(failure),
            };
            (outcome, examined)
        };
        let result = entrant.failure(&outcome).unwrap_or_else(|| match output {
            Ok(examined) => examined.conclude(input.instance()),
            Err(failure) => failure,
        });
        Ok(entrant.annotate(result, &outcome))
    }

    /// What `entrant` prints for an input. Any failure of it is an error.
    pub(crate) fn output_of(&self, entrant: &Entrant, trial: &Trial) -> Result<Vec<u8>> {
        let input = Input::prepare(self.problem, trial)?;
        let (outcome, output) = self.run_entrant(entrant, &input, trial, |output| {
            let mut all = Vec::new();
            output.read_to_end(&mut all)?;
            Ok(all)
        })?;
        let failure = match (entrant.failure(&outcome), output) {
            (None, Ok(output)) => return Ok(output),
            (Some(failure), _) | (_, Err(failure)) => entrant.annotate(failure, &outcome),
        };
        let stderr =
            failure.evidence.and_then(|evidence| evidence.stderr).map(|text| format!("\n{text}"));
        let (path, message) = (entrant.program.path.display(), failure.message.unwrap_or_default());
        bail!("{path} failed on {}: {message}{}", trial.input.name(), stderr.unwrap_or_default())
    }

    /// Runs the program and gives its output to `consume`, or says why there is none to give.
    fn run_entrant<T>(
        &self,
        entrant: &Entrant,
        input: &Input,
        trial: &Trial,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<(Outcome, Result<T, CaseResult>)> {
        let mut cell = self.sandbox.cell(entrant.program.confinement())?;
        let mut job = entrant.job_for(trial, &cell)?;
        if let Input::AsItIs(path) = input {
            // For programs that open `/dev/stdin`.
            job.to_mut().readable.push(path.canonicalize()?.into());
        }
        let stdin = match &entrant.files.input {
            None => input.as_file()?,
            Some(NamedFile { name, is_optional }) => {
                job.to_mut().scratch =
                    job.scratch + write_into(&cell.scratch().join(name), &mut input.reader()?)?;
                if *is_optional { input.as_file()? } else { File::open("/dev/null")? }
            }
        };
        let mut running = cell.start(&job, stdin)?;
        let Some(NamedFile { name, is_optional }) = &entrant.files.output else {
            let consumed = consume(&mut running)?;
            return Ok((running.finish()?, Ok(consumed)));
        };
        let printed = is_optional.then(|| spool(&mut running)).transpose()?;
        let outcome = running.finish()?;
        let output = match (open_left_file(&cell.scratch().join(name)), printed) {
            (Some(file), _) if file.metadata()?.len() > entrant.limits.output.0 => {
                Err(CaseResult::because(
                    Verdict::Ole,
                    format!("wrote more than {} to {name}", entrant.limits.output),
                ))
            }
            (Some(mut file), _) => Ok(consume(&mut file)?),
            (None, Some(mut printed)) => Ok(consume(&mut printed)?),
            (None, None) => {
                Err(CaseResult::because(Verdict::Wa, format!("the program did not write {name}")))
            }
        };
        Ok((outcome, output))
    }
}

/// Keeps an output for later, in memory while it is small.
fn spool(output: &mut dyn Read) -> Result<tempfile::SpooledTempFile> {
    let mut kept = tempfile::spooled_tempfile(1 << 20);
    io::copy(output, &mut kept).and_then(|_| kept.rewind()).context("cannot keep the output")?;
    Ok(kept)
}
