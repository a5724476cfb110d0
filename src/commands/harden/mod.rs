//! `judge harden`: searches, saves the new cases, and writes the result.

mod account;
mod save;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use account::{Account, Section};
use anyhow::{Result, ensure};
use askama::Template;
use itertools::Itertools;

use super::{brief, problem_file_guard};
use crate::discover::{Finder, HandIns, Matched, only_problem};
use crate::engine::Engine;
use crate::files;
use crate::model::{Status, text};
use crate::problem::Selection;
use crate::report::ResultFile;
use crate::search::{self, Order, Validity};

pub(crate) struct Request<'a> {
    /// The problem, and sources to try besides its own.
    pub paths: &'a [PathBuf],
    pub hand_ins: HandIns,
    pub selection: Selection,
    pub seed: u64,
    pub time: Duration,
    pub most_mutants: usize,
    pub most_cases: usize,
    /// The user vouches for inputs that nothing else does.
    pub trusts: bool,
    pub trusts_reference: bool,
    pub save: Option<&'a Path>,
    pub json: Option<(&'a Path, ResultFile)>,
    pub html: Option<(&'a Path, ResultFile)>,
    /// The command that makes this request again.
    pub repeat: String,
}

pub(crate) enum News<'a> {
    Note(String),
    Ended(&'a Account<'a>),
}

/// Why the new cases may be unfair.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doubt {
    OnlySamples,
    /// The inputs were not made to keep these constraints, so a failure accuses nobody.
    Unread,
    NeedsChecker,
}

pub(crate) fn run(
    engine: &Engine,
    request: &Request,
    tell: impl Fn(News) -> Result<()>,
) -> Result<Status> {
    let Request { selection, json, html, .. } = request;
    request.save.map(save::check_folder).transpose()?;
    let Matched { problems, runs, mut notes, .. } =
        Finder::new(engine, selection)?.match_up(request.paths, &request.hand_ins, true, None)?;
    let mut problem = only_problem(problems)?;
    for (path, _) in json.iter().chain(html) {
        problem_file_guard::check(path, std::slice::from_ref(&problem))?;
    }
    if !request.hand_ins.given.is_empty() {
        ensure!(!runs.is_empty(), "there is no source for {} in what -s names", problem.name);
        engine.admit_entries()?;
    }
    let brief =
        brief::gather(engine, &mut problem, &selection.flags, brief::Purpose::Hardening, |note| {
            notes.push(note)
        })?;
    notes.into_iter().try_for_each(|note| tell(News::Note(note)))?;
    // An interrupt must leave time to show and save the best so far.
    let _saving = files::Saving::begin();
    let found = search::harden(&Order {
        engine,
        problem: &problem,
        brief: &brief,
        entries: &runs.into_iter().map(|run| run.submission).collect_vec(),
        is_shape_given: selection.flags.shape.is_some(),
        trusts_reference: request.trusts_reference,
        seed: request.seed,
        time: request.time,
        most_mutants: request.most_mutants,
        most_cases: request.most_cases,
    })?;

    // What fails from here on does not keep the rest from happening.
    let doubt = match found.validity {
        _ if request.trusts => None,
        _ if brief.lacks_checker => Some(Doubt::NeedsChecker),
        Validity::Samples if brief.leaves_unread(found.description.as_ref()) => Some(Doubt::Unread),
        Validity::Samples => Some(Doubt::OnlySamples),
        _ => None,
    };
    let (mut files, folder) = (Vec::new(), request.save.filter(|_| doubt.is_none()));
    let saved = folder.iter().try_for_each(|folder| {
        found.cases.iter().try_for_each(|case| {
            save::case(engine, case, folder, &problem).map(|own| files.push(own))
        })
    });
    let account = Account::new(&found, text::visible(&problem.name), doubt, files, request);
    let told = tell(News::Ended(&account));
    let written = json.iter().try_for_each(|(_, file)| file.write(&account.summary()));
    html.iter().try_for_each(|(_, file)| file.fill(account.render()?))?;
    saved.and(told).and(written)?;
    Ok(if account.is_found() { Status::Failed } else { Status::Passed })
}
