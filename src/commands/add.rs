//! Adds one case to a problem, named like its neighbours.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, bail, ensure};

use super::brief;
use super::input::Input;
use crate::discover::Finder;
use crate::engine::{Engine, Jury};
use crate::execute::Data;
use crate::files;
use crate::problem::statements::{self, READABLE};
use crate::problem::{self, Selection, Settings, tidy};
use crate::sandbox::relay;

pub(crate) struct Request<'a> {
    /// A problem, a folder, or the source that the case is for.
    pub target: &'a Path,
    pub input: Input<'a>,
    pub answer: Option<Input<'a>>,
    pub reference: Option<PathBuf>,
    pub name: Option<&'a str>,
}

pub(crate) struct Added {
    pub input: PathBuf,
    /// Where the answer is, or would go.
    pub answer: PathBuf,
    pub has_answer: bool,
    /// Why the reference gave none. What was pasted is kept even so.
    pub failure: Option<Error>,
}

/// A file as it is, or text with its last line ended.
fn read(input: Input, prompt: impl FnOnce() -> Result<()>) -> Result<Vec<u8>> {
    if input.is_typed() {
        prompt()?;
    }
    let mut content = input.read()?;
    if input.is_typed()
        && let Some(cut) = relay::cut_line(&content)
    {
        bail!("{cut}, so no case was added; give a file, or a pipe from the clipboard");
    }
    let has_open_line = content.last().is_some_and(|&last| last != b'\n') && !content.contains(&0);
    if input == Input::Standard && has_open_line {
        content.push(b'\n');
    }
    Ok(content)
}

/// Keeps a statement beside the cases of `target`, where the searches find it.
pub(crate) fn add_statement(
    engine: &Engine,
    target: &Path,
    statement: Input,
    ask: impl Fn(&str) -> Result<()>,
) -> Result<PathBuf> {
    let selection = Selection { allows_no_cases: true, ..Selection::default() };
    let (problem, prefix) = Finder::new(engine, &selection)?.problem_to_add_to(target)?;
    let cases = if problem.scope.is_file() { &problem.spec.testdata } else { &problem.scope };
    let (folder, stem) =
        match (problem.spec.directory(), target.file_stem().filter(|_| !prefix.is_empty())) {
            (_, Some(source)) => {
                (cases.as_path(), format!("{}_statement", source.to_string_lossy()))
            }
            (directory, None) => (directory.unwrap_or(cases), "statement".into()),
        };
    if let Some(old) = statements::named(folder, &stem) {
        bail!(
            "{} exists, so no statement was added; edit it, or remove it first",
            tidy(&old).display()
        );
    }
    if statement.is_typed() {
        ask("the statement")?;
    }
    let kind =
        if let Input::File(path) = statement { statements::kind_of(path, &READABLE) } else { None };
    let path = tidy(&folder.join(format!("{stem}.{}", kind.map_or("txt", |kind| READABLE[kind]))));
    files::create(&path, &brief::read_statement(statement)?).map(|()| path)
}

/// `ask` is told what a person at the terminal is to paste next.
pub(crate) fn add(
    engine: &Engine,
    request: &Request,
    ask: impl Fn(&str) -> Result<()>,
) -> Result<Added> {
    let is_pasted = request.input.is_typed();
    ensure!(
        is_pasted || request.input != Input::Standard || request.answer != Some(Input::Standard),
        "standard input can hold the input or the answer, but not both; give one as a file"
    );
    let flags = Settings { reference: request.reference.clone(), ..Settings::default() };
    let selection = Selection { flags, allows_no_cases: true, ..Selection::default() };
    let (problem, prefix) = Finder::new(engine, &selection)?.problem_to_add_to(request.target)?;
    let folder = if problem.scope.is_file() { &problem.spec.testdata } else { &problem.scope };
    // The next name of a generated series is `judge gen`'s to write.
    let is_generated = |name: &str| problem.spec.recipes.iter().any(|recipe| recipe.makes(name));
    let mut neighbours = problem.cases.clone();
    neighbours.retain(|case| !is_generated(&case.name) && !case.is_lost());
    let paths = || problem::paths_of_new_case(&neighbours, folder, &prefix, request.name);
    // All that can fail is tried before anything is typed.
    paths()?;
    let answer_file = request.answer.filter(|answer| *answer != Input::Standard);
    let mut answer = answer_file.map(Input::read).transpose()?;
    let needs_jury = request.reference.is_some() || problem.spec.validates_inputs();
    let referee = needs_jury.then(|| engine.referee(&problem)).transpose()?;
    let jury =
        referee.as_ref().map(|referee| Jury::with_validators(engine, referee)).transpose()?;

    let input = read(request.input, || ask("the input"))?;
    ensure!(
        !input.is_empty() || request.input != Input::Standard,
        "the input is empty, so no case was added; --input FILE reads a file"
    );
    let mut failure = None;
    match (&jury, request.answer) {
        (Some(jury), _) if request.reference.is_some() => match jury.answer(Data::Memory(&input)) {
            Ok(output) => answer = Some(output),
            Err(error) if is_pasted => failure = Some(error),
            Err(error) => return Err(error),
        },
        (_, Some(Input::Standard)) => answer = Some(read(Input::Standard, || ask("the answer"))?),
        (_, None) if is_pasted => {
            let pasted = read(Input::Standard, || ask("the answer, if you have it"))?;
            answer = (!pasted.trim_ascii().is_empty()).then_some(pasted);
        }
        _ => {}
    }
    engine.cancel().check()?;
    // Again, since pasting takes a while.
    let [input_path, answer_path] = paths()?.map(|path| tidy(&path));
    let name = problem::case_name(&tidy(&problem.spec.testdata), &input_path);
    if let Some(Err(objection)) = jury.map(|jury| jury.validate(&input, Some(&name))) {
        engine.warn(&format!("no run will accept this input: {objection:#}"));
    }
    let _saving = files::Saving::begin();
    // The answer comes first, so that `judge run --watch` never sees half a case.
    if let Some(answer) = &answer {
        files::create(&answer_path, answer)?;
    }
    if let Err(error) = files::create(&input_path, &input) {
        if answer.is_some() {
            let _ = std::fs::remove_file(&answer_path);
        }
        return Err(error);
    }
    Ok(Added { input: input_path, answer: answer_path, has_answer: answer.is_some(), failure })
}
