//! `judge try`.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::diagnosis::DiagnosisFlags;
use super::flags::MachineFlags;
use super::problem_flags::ProblemFlags;
use crate::console::{self, FAINT, Stream, paint, style_of};
use crate::engine::{Assignment, Prepared, Submission, Suspect};
use crate::execute::{Data, Runner, Streamed, Trial};
use crate::model::{Bytes, Cancel, CaseResult, Limits, Status, Unbuilt, Verdict, text};
use crate::sandbox::relay;
use crate::{discover, files};

/// Without `-t`, so that a slow but plain method can finish.
const LEAST_TIME: Duration = Duration::from_secs(10);
const LARGEST_PIPED: Bytes = Bytes::mib(1024);

#[derive(Args)]
pub(crate) struct Arguments {
    /// A source, or a directory that is one program
    source: PathBuf,
    /// What it reads [default: standard input]
    input: Option<PathBuf>,
    #[command(flatten)]
    diagnosis: DiagnosisFlags,
    #[command(flatten)]
    problem: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

/// All of an input that cannot be opened twice.
pub(super) fn read_whole(path: Option<&Path>) -> Result<Vec<u8>> {
    let (file, name) = match path {
        Some(path) => (files::open(path)?, path.display().to_string()),
        None => (io::stdin().as_fd().try_clone_to_owned()?.into(), "standard input".to_owned()),
    };
    let too_large = || format!("{name}: larger than the {LARGEST_PIPED} that it may be");
    ensure!(file.metadata()?.len() <= LARGEST_PIPED.0, too_large());
    let read = files::read_at_most(file, LARGEST_PIPED);
    read.with_context(|| format!("cannot read {name}"))?.with_context(too_large)
}

fn is_redirected_file() -> bool {
    let stdin = io::stdin().as_fd().try_clone_to_owned().map(std::fs::File::from);
    stdin.and_then(|file| file.metadata()).is_ok_and(|meta| meta.is_file())
}

/// `stated` is the time that the problem allows.
fn closing_line(result: &CaseResult, stated: Option<Duration>) -> String {
    let usage = result.usage;
    let mut line = format!(
        "{} CPU, {} wall, {} memory",
        text::duration(usage.cpu),
        text::duration(usage.wall),
        usage.memory.unwrap_or_default()
    );
    if let Some(limit) = stated.filter(|&limit| usage.cpu > limit) {
        line += &format!("; the problem allows {}", text::duration(limit));
    }
    paint(FAINT, line) + "\n"
}

fn show_diagnosis(diagnosis: Option<String>) -> Result<()> {
    Stream::Err.print(&diagnosis.map(|lines| console::quoted(&lines)).unwrap_or_default())
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    let Arguments { source, diagnosis, .. } = arguments;
    let flags = &arguments.problem.settings();
    source.metadata().with_context(|| files::cannot_read(source))?;
    let path = arguments.input.as_deref().filter(|path| *path != Path::new("-"));
    if let Some(path) = path {
        let meta = path.metadata().with_context(|| files::cannot_read(path))?;
        ensure!(!meta.is_dir(), "{}: expected an input file, found a directory", path.display());
    }
    let engine = arguments.machine.engine(cancel)?;
    let problem = discover::alone(source, flags)?;
    let spec = &problem.spec;
    let time = flags.time_limit.unwrap_or(spec.limits.time.max(LEAST_TIME));
    let limits = Limits { time, ..spec.limits };
    let referee = engine.referee(&problem)?;
    let prepared = Prepared {
        problem: &problem,
        referee,
        limits,
        time_origin: None,
        objections: Default::default(),
    };
    let mut submission = Submission::named(source.clone(), spec);
    diagnosis.apply_to(&mut submission);
    let runner = engine.runners(&[Assignment::new(&prepared, &submission, &[])])?.pop();
    let program = match runner.context("nothing was built")? {
        Ok(Runner::Program(program)) => program,
        Ok(_) => bail!("{} is no program", source.display()),
        Err(Unbuilt::CompileError(message)) => {
            let badge = paint(style_of(Verdict::Ce), Verdict::Ce);
            Stream::Err
                .print(&format!("{badge}\n{}", console::quoted(&text::visible_lines(&message))))?;
            return Ok(Status::Failed);
        }
        Err(failure) => bail!("{}", failure.reason()),
    };

    let is_live = path.is_none() && !is_redirected_file() && !program.reads_named_file();
    let is_typed = path.is_none() && io::stdin().is_terminal();
    if is_typed {
        Stream::Err.print(&(paint(FAINT, "Type the input; Ctrl-D ends it.") + "\n"))?;
    }
    let file = path.filter(|path| path.is_file());
    let held = if is_live || file.is_some() { Vec::new() } else { read_whole(path)? };
    let input = file.map_or(Data::Memory(&held), Data::File);
    let trial = Trial { input, ..Trial::generated(spec, b"", None) };
    let Streamed { mut result, typed, ends_mid_line } =
        prepared.referee.stream(&program, &trial, is_live)?;

    let (verdict, mut shown) =
        (result.verdict, String::from(if ends_mid_line { "\n" } else { "" }));
    if let Some(message) = &result.message {
        shown += &format!("{} {message}\n", paint(style_of(verdict), verdict));
    }
    Stream::Err.print(&shown)?;
    if let Some(cut) = relay::cut_line(typed.as_ref().unwrap_or(&held)).filter(|_| is_typed) {
        console::warn(&format!("{cut}; give a file, or a pipe from the clipboard"));
    }
    let mut found = result.evidence().diagnosis.take();
    let input = if is_live { typed.as_deref().map(Data::Memory) } else { Some(input) };
    if let Some(input) = input.filter(|_| diagnosis.wants_rerun(true, false)) {
        let (referee, trial) = (&prepared.referee, Trial { input, ..trial });
        found = engine
            .diagnose(&[Suspect { referee, submission: &submission, trial, verdict, limits }])?
            .pop();
    }
    show_diagnosis(found.and_then(|found| found.text()))?;
    let is_comparable = spec.directory().is_some() && !program.program.is_slowed_by_checks();
    let stated = (is_comparable && verdict == Verdict::Ac).then_some(spec.limits.time);
    Stream::Err.print(&closing_line(&result, stated))?;
    Ok(match verdict {
        Verdict::Ac => Status::Passed,
        Verdict::Je => Status::Trouble,
        _ => Status::Failed,
    })
}
