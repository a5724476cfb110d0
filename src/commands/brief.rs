//! Gathers what lies around a problem and tells of its inputs: the statement, `--where`, a brute force.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::input::Input;
use crate::engine::Engine;
use crate::files;
use crate::model::{Bytes, Tolerance, text};
use crate::problem::{Problem, Settings, above, statements};
use crate::search::Brief;
use crate::shape::{LARGEST_STATEMENT, Statement, Terms};

/// Of a source, for its constants.
const SOURCE_START: Bytes = Bytes::kib(256);

pub(super) fn read_statement(input: Input) -> Result<Vec<u8>> {
    let (name, read) = (input.name(), files::read_at_most(input.open()?, LARGEST_STATEMENT));
    let bytes = read.with_context(|| format!("cannot read {name}"))?;
    let bytes = bytes.with_context(|| {
        format!("{name}: larger than the {LARGEST_STATEMENT} that a statement may be")
    })?;
    ensure!(
        !bytes.starts_with(b"%PDF") && !bytes.starts_with(b"PK\x03\x04"),
        "{name}: judge reads Markdown, LaTeX, HTML and plain text; paste this statement's text into statement.txt"
    );
    let is_odd = |c: &char| c.is_control() && !c.is_whitespace();
    let odd = files::decode(&bytes).chars().filter(is_odd).count();
    ensure!(
        odd <= bytes.len() / 50,
        "{name}: it is not text; a statement is Markdown, LaTeX, HTML or plain text"
    );
    ensure!(!bytes.trim_ascii().is_empty(), "{name}: the statement is empty");
    Ok(bytes)
}

/// The source `brute.*` beside `source`.
fn brute_force(engine: &Engine, source: &Path) -> Result<Option<PathBuf>> {
    let languages = engine.languages()?;
    let is_it = |path: &PathBuf| {
        path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("brute"))
            && path.file_name() != source.file_name()
            && languages.of(path).is_some()
            && path.extension().is_some()
    };
    let all: Vec<_> =
        files::children(&above(source)).unwrap_or_default().into_iter().filter(is_it).collect();
    ensure!(
        all.len() < 2,
        "{} may each be the brute force; --reference SOURCE chooses one",
        text::some_of(&all.iter().map(text::path).collect::<Vec<_>>(), 5)
    );
    Ok(all.first().map(|path| crate::problem::tidy(path)))
}

/// What the statement says of judging, where neither the problem nor a flag does. Each comes with a few words.
fn settings_of(terms: Terms, problem: &Problem, flags: &Settings) -> (Settings, Vec<String>) {
    let spec = &problem.spec;
    let is_bare = spec.directory().is_none();
    let compares_plainly =
        spec.listed.is_none() && spec.checkers.is_empty() && !flags.states_comparison();
    let tolerance =
        terms.tolerance.filter(|_| compares_plainly && spec.setup.comparison.tolerance.is_none());
    let settings = Settings {
        time_limit: terms.time_limit.filter(|_| is_bare && flags.time_limit.is_none()),
        memory_limit: terms.memory_limit.filter(|_| is_bare && flags.memory_limit.is_none()),
        tolerance: tolerance.and_then(|error| Tolerance::either(error).ok()),
        ignore_case: terms.ignores_case && compares_plainly,
        ..Settings::default()
    };
    let words = [
        settings.time_limit.map(|time| format!("a time limit of {}", text::duration(time))),
        settings.memory_limit.map(|memory| format!("a memory limit of {memory}")),
        tolerance.map(|error| format!("a tolerance of {error:e}")),
        settings.ignore_case.then(|| "any letter case".into()),
    ];
    (settings, words.into_iter().flatten().collect())
}

/// What a command is to do with the inputs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose<'a> {
    Describing,
    /// A source, or else a command.
    Testing(Option<&'a Path>),
    Hardening,
}

/// Changes `problem` by what it finds. `note` is told what applies to the programs.
pub(crate) fn gather(
    engine: &Engine,
    problem: &mut Problem,
    flags: &Settings,
    purpose: Purpose,
    mut note: impl FnMut(String),
) -> Result<Brief> {
    let source = if let Purpose::Testing(source) = purpose { source } else { None };
    let mut brief = Brief { facts: flags.facts.clone(), ..Brief::default() };
    if let Some(stated) = problem.spec.shape.as_deref().filter(|_| !brief.facts.is_empty()) {
        problem.spec.shape = Some(Arc::new(brief.over(stated.clone())?));
    }
    if problem.spec.solver.is_some() && flags.statement.is_none() {
        return Ok(brief);
    }
    if let Some(source) =
        source.filter(|_| problem.spec.reference.is_none() && problem.spec.solver.is_none())
        && let Some(path) = brute_force(engine, source)?
    {
        note(format!("the reference is {}", text::path(&path)));
        problem.spec.reference = Some(path);
    }
    let examples =
        problem.spec.examples.iter().filter(|own| purpose == Purpose::Hardening && own.must_pass());
    for path in source
        .into_iter()
        .chain(problem.spec.reference.as_deref())
        .chain(examples.map(|own| &*own.path))
    {
        brief.landmarks.read(&files::decode(&files::start_of(path, SOURCE_START)));
    }
    let Some(path) = statements::of(problem, source) else { return Ok(brief) };
    let input = Input::at(Some(&path));
    let bytes = match read_statement(input) {
        Err(error) if problem.spec.statement.is_none() => {
            engine.warn(&format!("{error:#}"));
            return Ok(brief);
        }
        read => read?,
    };
    let spec = &problem.spec;
    let statement = match spec.rendered_statement.as_ref().filter(|_| spec.statement.is_none()) {
        Some(text) => Statement::new(text),
        None => Statement::new(&files::decode(&spec.build.constants.substitute(&bytes))),
    };
    let name = if input == Input::Standard {
        "the statement".into()
    } else {
        text::path(problem.place_of(&crate::problem::tidy(&path)))
    };
    let terms = statement.terms();
    let (settings, words) = settings_of(terms, problem, flags);
    if !words.is_empty() && purpose != Purpose::Describing {
        note(format!("from {name}: {}", words.join(", ")));
    }
    problem.spec = settings.over(std::mem::take(&mut problem.spec), Path::new(""));
    let spec = &problem.spec;
    brief.lacks_checker = terms.has_several_answers
        && spec.checkers.is_empty()
        && spec.listed.is_none()
        && spec.task.has_plain_answers();
    brief.landmarks.read(&statement.text());
    if spec.shape.is_some() && flags.statement.is_some() {
        note(format!("the stated shape is used, rather than the constraints of {name}"));
    }
    brief.statement = Some((name, statement));
    Ok(brief)
}
