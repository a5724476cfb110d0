//! Runs a submission on one input, through standard streams or named files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::verdict::Execution;
use super::{Input, Observed, Referee, Trial};
use crate::build::program::Program;
use crate::files;
use crate::model::{Bytes, CaseResult, Limits, NamedFile, NamedFiles, Verdict, text};
use crate::problem::{Spec, Task};
use crate::sandbox::{self, Exit, Job, Outcome, WarmStart, Workspace};

pub(super) const STDERR_LINES: usize = 12;
/// Of a checked build, whose standard error is what its author asked to see.
const DEBUG_LINES: usize = 90;

/// A program with the terms that it runs under.
pub(crate) struct LimitedProgram {
    pub program: Program,
    pub limits: Limits,
    job: Job,
    files: NamedFiles,
}

impl LimitedProgram {
    pub(crate) fn new(program: Program, spec: &Spec, limits: Limits) -> Self {
        let limits = program.with_room_for_checks(limits);
        let mut files = spec.build.files.clone();
        files.input.take_if(|file| file.is_optional && !program.mentions_files.0);
        files.output.take_if(|file| file.is_optional && !program.mentions_files.1);
        let mut job = program.job(limits);
        let brings_files =
            spec.listed.iter().flatten().any(|case| spec.setup_of(case).files.is_some());
        if job.stays_here && (files.input.is_some() || files.output.is_some() || brings_files) {
            // Cases that run side by side cannot share one directory's files.
            job.stays_here = false;
            let is_named = |word: &Path| {
                [&files.input, &files.output]
                    .into_iter()
                    .flatten()
                    .any(|file| word == Path::new(&file.name))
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

    /// The job for one case, whose own files are put into `workspace`.
    pub(super) fn job_for(&self, trial: &Trial, workspace: &Workspace) -> Result<Cow<'_, Job>> {
        let mut job = Cow::Borrowed(&self.job);
        if !trial.setup.arguments.is_empty() {
            job.to_mut().argv.extend(trial.setup.arguments.iter().map(Into::into));
        }
        if let size @ Bytes(1..) = self.program.lay_out_files(|| workspace.scratch())? {
            job.to_mut().scratch = job.scratch + size;
        }
        if let Some(folder) = &trial.setup.files {
            job.to_mut().scratch = job.scratch + files::copy_tree(folder, workspace.scratch())?;
        }
        Ok(job)
    }

    /// What `run` gives. If a warm start has come near a limit, a cold one decides.
    pub(super) fn cold_if_near<T>(&self, run: impl Fn() -> T) -> T {
        let warm_start = self.job.warm_start.as_ref().filter(|warm_start| !warm_start.is_lost());
        let first = run();
        if warm_start.is_some_and(WarmStart::is_lost) { run() } else { first }
    }

    /// Puts the input where the program looks for it, and returns its standard input.
    pub(super) fn supply(
        &self,
        input: &Input,
        job: &mut Cow<Job>,
        workspace: &Workspace,
    ) -> Result<File> {
        if let Input::AsItIs(path) = input {
            // For programs that open `/dev/stdin`.
            job.to_mut().readable.push(path.canonicalize()?.into());
        }
        Ok(match &self.files.input {
            None => input.as_file()?,
            Some(NamedFile { name, is_optional }) => {
                job.to_mut().scratch = job.scratch
                    + write_into(&workspace.scratch().join(name), &mut input.reader()?)?;
                if *is_optional { input.as_file()? } else { File::open("/dev/null")? }
            }
        })
    }

    pub(crate) fn reads_named_file(&self) -> bool {
        self.files.input.is_some()
    }

    pub(super) fn execution(&self, exit: Exit) -> Execution {
        Execution {
            exit,
            limits: self.limits,
            memory_bound: self.job.memory,
            says_out_of_memory: false,
        }
    }

    pub(super) fn execution_of(&self, outcome: &Outcome) -> Execution {
        let says_out_of_memory = self.program.says_out_of_memory(outcome);
        Execution { says_out_of_memory, ..self.execution(outcome.exit()) }
    }

    pub(super) fn stderr_excerpt(&self, outcome: &Outcome) -> Option<String> {
        let lines = if self.program.is_checked() { DEBUG_LINES } else { STDERR_LINES };
        let printed = self.program.own_words(&outcome.stderr);
        text::tail(&self.program.with_original_names(printed), lines)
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
        submission: &LimitedProgram,
        input: &Input,
        trial: &Trial,
    ) -> Result<Observed> {
        if !self.checkers.is_empty() || trial.setup.whole_check.is_some() {
            return self
                .run_checked(submission, input, trial, |output| self.rule_on(trial, output, None));
        }
        let rule = |output: &mut dyn Read| self.rule_on(trial, output, input.in_memory());
        let (outcome, ruling) = self.run_program(submission, input, trial, rule)?;
        Ok(Observed::new(outcome, Some(ruling.unwrap_or_else(|absence| absence))))
    }

    /// `check` waits for a clean end, so that it never judges half an output.
    pub(super) fn run_checked(
        &self,
        submission: &LimitedProgram,
        input: &Input,
        trial: &Trial,
        check: impl FnOnce(&mut dyn Read) -> Result<CaseResult>,
    ) -> Result<Observed> {
        let (outcome, kept) = self.run_program(submission, input, trial, spool)?;
        let ruling = match kept {
            _ if !submission.execution_of(&outcome).is_clean() => None,
            Ok(mut kept) => Some(check(&mut kept)?),
            Err(absence) => Some(absence),
        };
        Ok(Observed::new(outcome, ruling))
    }

    /// What `submission` prints for an input. Any failure of it is an error.
    pub(crate) fn output_of(&self, submission: &LimitedProgram, trial: &Trial) -> Result<Vec<u8>> {
        submission.cold_if_near(|| self.output_of_one_run(submission, trial))
    }

    fn output_of_one_run(&self, submission: &LimitedProgram, trial: &Trial) -> Result<Vec<u8>> {
        if let Task::Interactive { interactor } = &self.task {
            return self.notes_of(interactor, submission, trial);
        }
        let input = Input::prepare(self.spec, trial)?;
        let (outcome, output) = self.run_program(submission, &input, trial, |output| {
            let mut all = Vec::new();
            output.read_to_end(&mut all)?;
            Ok(all)
        })?;
        let message = match (submission.execution_of(&outcome).failure(), output) {
            (None, Ok(output)) => return Ok(output),
            (Some((verdict, message)), _) => submission.program.explain(verdict, message, &outcome),
            (_, Err(absence)) => absence.message.unwrap_or_default(),
        };
        let stderr = submission.stderr_excerpt(&outcome).map(|text| format!("\n{text}"));
        let path = submission.program.path.display();
        bail!("{path} failed on {}: {message}{}", trial.input.name(), stderr.unwrap_or_default())
    }

    /// Runs the program and gives its output to `consume`, or says why there is none to give.
    fn run_program<T>(
        &self,
        submission: &LimitedProgram,
        input: &Input,
        trial: &Trial,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<(Outcome, Result<T, CaseResult>)> {
        let mut workspace = self.sandbox.workspace(submission.program.confinement())?;
        let mut job = submission.job_for(trial, &workspace)?;
        let stdin = submission.supply(input, &mut job, &workspace)?;
        let mut running = workspace.start(&job, stdin)?;
        let Some(NamedFile { name, is_optional }) = &submission.files.output else {
            let consumed = consume(&mut running)?;
            return Ok((running.finish()?, Ok(consumed)));
        };
        let printed = is_optional.then(|| spool(&mut running)).transpose()?;
        let outcome = running.finish()?;
        // Few programs notice that a write has failed.
        if let Some(lack) =
            sandbox::lack_of_room(workspace.scratch()).filter(|_| outcome.stop.is_none())
        {
            bail!("{lack}, so {name} may be incomplete");
        }
        let output = match (open_left_file(&workspace.scratch().join(name)), printed) {
            (Some(file), _) if file.metadata()?.len() > submission.limits.output.0 => {
                Err(CaseResult::because(
                    Verdict::Ole,
                    format!("wrote more than {} to {name}", submission.limits.output),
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
