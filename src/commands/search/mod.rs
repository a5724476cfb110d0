//! `judge stress` and `judge shrink`: searches, saves the failure as a case, and diagnoses it.

mod save;
mod summary;
pub(crate) mod worst;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
pub(crate) use save::{CaseFiles, Saved};
use summary::Summary;

use super::diagnosis::Diagnosing;
use super::run::own_command;
use super::{brief, problem_file_guard};
use crate::discover::{self, Finder};
use crate::engine::{Engine, Submission};
use crate::files;
use crate::model::{Diagnosis, Status};
use crate::problem::{Problem, Selection};
use crate::report::ResultFile;
use crate::sandbox::Mode;
use crate::search::{self, Bounds, Brief, Focus, Outcome};

/// Where the first failure is looked for.
pub(crate) enum Among {
    Cases,
    Generated(Focus, Bounds),
}

/// The program to test, and the problem to test it on.
pub(crate) struct Subject<'a> {
    /// The problem, if it is named, and the source, unless there is a `command`.
    pub paths: &'a [PathBuf],
    pub command: Option<&'a str>,
    pub mode: Mode,
    pub selection: Selection,
}

pub(crate) struct Request<'a> {
    pub subject: Subject<'a>,
    pub among: Among,
    pub seed: u64,
    pub shrink_time: Duration,
    pub diagnosing: Diagnosing,
    pub save: Option<CaseFiles>,
    pub json: Option<(&'a Path, ResultFile)>,
    /// The words of a command that makes this request again.
    pub words: Vec<String>,
}

impl Subject<'_> {
    /// `results` are the files that will be written, and `notes` gets what the user should know.
    fn open(
        &self,
        engine: &Engine,
        results: &[&Path],
        notes: &mut Vec<String>,
    ) -> Result<(Problem, Submission, Brief)> {
        let (targets, sources) = discover::split(self.paths, engine.languages()?);
        ensure!(
            sources.len() + usize::from(self.command.is_some()) == 1,
            "expected one source file, or --command, to test; a brute force goes after --reference"
        );
        let mut finder = Finder::new(engine, &self.selection)?;
        let mut problem = finder.problem_to_test(&targets, sources.first())?;
        results
            .iter()
            .try_for_each(|path| problem_file_guard::check(path, std::slice::from_ref(&problem)))?;
        notes.append(&mut finder.notes);
        let purpose = brief::Purpose::Testing(sources.first().map(PathBuf::as_path));
        let brief = brief::gather(engine, &mut problem, &self.selection.flags, purpose, |note| {
            notes.push(note)
        })?;
        let submission = match self.command {
            Some(command) => own_command(engine, command, self.mode)?,
            None => Submission::named(sources[0].clone(), &problem.spec),
        };
        Ok((problem, submission, brief))
    }
}

pub(crate) enum News<'a> {
    Note(String),
    Ended(&'a Ending<'a>),
    Diagnosed(&'a Diagnosis),
}

/// What a search came to, and what has been done with that.
pub(crate) struct Ending<'a> {
    pub problem: &'a Problem,
    pub outcome: &'a Outcome,
    pub saved: Option<&'a Saved>,
    /// The command that gives this outcome again.
    pub repeat: String,
}

pub(crate) fn run(
    engine: &Engine,
    request: &Request,
    tell: impl Fn(News) -> Result<()>,
) -> Result<Status> {
    let (results, mut notes) =
        (Vec::from_iter(request.json.iter().map(|(path, _)| *path)), Vec::new());
    let (problem, mut submission, brief) = request.subject.open(engine, &results, &mut notes)?;
    let problem = &problem;
    let remark = request.diagnosing.apply_to(&mut submission).map(|remark| remark.to_string());
    notes.into_iter().chain(remark).try_for_each(|note| tell(News::Note(note)))?;
    let own = &search::Request::new(
        engine,
        problem,
        &submission,
        &brief,
        request.seed,
        request.shrink_time,
    );
    let outcome = &match &request.among {
        Among::Cases => search::shrink_case(own)?,
        Among::Generated(focus, bounds) => search::stress(own, focus, *bounds)?,
    };

    // What fails from here on does not keep the rest from happening.
    let (finding, saving) = (outcome.finding(), files::Saving::begin());
    // An input in doubt for an unread constraint is saved too, since only looking at it settles that.
    let kept = if let Outcome::Doubtful { finding, broken_fact: None, .. } = outcome {
        Some(&**finding)
    } else {
        finding
    };
    let saved =
        request.save.as_ref().zip(kept).map(|(files, found)| {
            files.save(&found.failure.input, found.failure.answer.as_deref())
        });
    let mut words = request.words.clone();
    // An unpacked example is gone by the time that the command is repeated.
    if problem.unpacked.is_none()
        && let Some(reference) = finding.and_then(|finding| finding.chosen_reference.as_ref())
    {
        words.extend(["--reference".to_owned(), files::as_argument(reference)]);
    }
    let repeat = shell_words::join(words);
    let case_files = saved.as_ref().and_then(|saved| saved.as_ref().ok());
    let ending = Ending { problem, outcome, saved: case_files, repeat };
    let told = tell(News::Ended(&ending));
    drop(saving);

    let wants_rerun = request.diagnosing.reruns(request.subject.command.is_none());
    let diagnosis = finding.and_then(|finding| match &finding.failure.result.evidence {
        Some(evidence) if finding.failure.is_of_checked_build => evidence.diagnosis.clone().map(Ok),
        _ => wants_rerun.then(|| own.diagnose(finding)),
    });
    let cause = diagnosis.as_ref().and_then(|diagnosis| diagnosis.as_ref().ok());
    let summary = Summary::new(&ending, cause, request.seed);
    let written = request.json.iter().try_for_each(|(_, file)| file.write(&summary));
    cause.map(News::Diagnosed).map(tell).transpose()?;
    saved.transpose()?;
    diagnosis.transpose()?;
    told.and(written)?;
    Ok(match outcome {
        Outcome::Passed(_) | Outcome::Doubtful { .. } => Status::Passed,
        Outcome::CompileError(_) | Outcome::Failed(_) => Status::Failed,
        Outcome::NeedsChecker(_) | Outcome::ReferenceAtFault(_) => Status::Trouble,
    })
}
