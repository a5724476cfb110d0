//! `judge add`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::flags::MachineFlags;
use super::listen::{self, ListenFlags};
use super::try_once::read_whole;
use crate::console::{self, STRONG, Stream, paint};
use crate::discover::{self, Share};
use crate::engine::{Engine, Jury};
use crate::execute::Data;
use crate::files::{self, plain_file_name};
use crate::language::Languages;
use crate::model::{Cancel, Status, text};
use crate::problem::{self, Problem, Selection, Settings, bundled};
use crate::sandbox::relay;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A problem, a folder of pairs, or the source that the case is for [default: here]
    target: Option<PathBuf>,
    /// The input; `-` is standard input [default: what you paste]
    #[arg(long, value_name = "FILE", conflicts_with = "listen")]
    input: Option<PathBuf>,
    /// The right answer; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["listen", "reference"])]
    answer: Option<PathBuf>,
    /// A program that prints the right answer
    #[arg(long, value_name = "SOURCE", conflicts_with = "listen")]
    reference: Option<PathBuf>,
    /// The case's name [default: the next number]
    #[arg(long, conflicts_with = "listen", value_parser = case_name)]
    name: Option<String>,
    #[command(flatten)]
    listening: ListenFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

fn case_name(name: &str) -> Result<String> {
    let name = plain_file_name(name)?;
    ensure!(!problem::is_stray(name.as_bytes()), "a case of that name would be hidden");
    Ok(name)
}

/// `None` is standard input.
fn file_of(flag: &Option<PathBuf>) -> Option<&Path> {
    flag.as_deref().filter(|path| *path != Path::new("-"))
}

/// A file as it is, or text with its last line ended.
fn read(file: Option<&Path>, prompt: &str) -> Result<Vec<u8>> {
    let is_typed = file.is_none() && io::stdin().is_terminal();
    if is_typed {
        Stream::Err.print(&format!("{}\n", paint(STRONG, prompt)))?;
    }
    let mut content = read_whole(file)?;
    if let Some(cut) = relay::cut_line(&content).filter(|_| is_typed) {
        bail!("{cut}, so no case was added; give a file, or a pipe from the clipboard");
    }
    if file.is_none() && !content.is_empty() && !content.ends_with(b"\n") && !content.contains(&0) {
        content.push(b'\n');
    }
    Ok(content)
}

impl Arguments {
    /// The problem with the cases that the new one joins, and what its name must start with.
    fn problem(&self, engine: &Engine) -> Result<(Problem, String)> {
        let languages = Languages::of_user()?;
        let named = self.target.clone().unwrap_or_else(problem::default_target);
        let source = Some(&named).filter(|path| !path.is_dir() && languages.of(path).is_some());
        let target = match source {
            Some(source) => {
                ensure!(source.exists(), "{}: no such source", files::cannot_read(source));
                let own_folder = source.parent().filter(|folder| !folder.as_os_str().is_empty());
                let here = Path::new(".");
                let is_shared =
                    problem::is_problem(here) || !discover::test_folders_in(here).is_empty();
                let own_folder = own_folder.filter(|_| !is_shared).unwrap_or(Path::new("."));
                discover::target_beside(source).unwrap_or(own_folder.to_owned())
            }
            None => named.clone(),
        };
        let flags = Settings { reference: self.reference.clone(), ..Settings::default() };
        let selection = Selection { flags, allows_no_cases: true, ..Selection::default() };
        // A folder that is still to be made has no cases to imitate.
        let is_a_name = problem::is_problem(&Path::new("problems").join(&target))
            || bundled::names().any(|name| Path::new(name) == target);
        if !target.exists() && !is_a_name {
            let mut problem = discover::alone(&target.join("source"), &selection.flags)?;
            problem.spec.reference.clone_from(&self.reference);
            return Ok((Problem { scope: target, ..problem }, String::new()));
        }
        let mut problems = engine.load(std::slice::from_ref(&target), &selection)?;
        let shown = target.display();
        ensure!(
            problems.len() == 1,
            "{shown} holds {} problems: name the one that the case is for",
            problems.len()
        );
        let mut problem = problems.remove(0);
        if let Some(refusal) = &problem.refusal {
            bail!("{refusal}");
        }
        ensure!(
            problem.unpacked.is_none()
                && problem.spec.listed.is_none()
                && !problem.spec.policy.is_read_only,
            "judge writes nothing into {shown}, which is a package; add the case to a folder, and judge that with --testdata"
        );
        let Some(source) = source else {
            let sources = discover::sources_in(&target, &languages);
            let has_rivals = |source: &&PathBuf| {
                let share = Share::for_adding(source, &problem, &languages);
                share.is_some_and(|share| !share.others.is_empty())
            };
            if let Some(source) = sources.iter().find(has_rivals) {
                bail!(
                    "{shown} has the cases of several problems: name the source, as in `judge add {}`",
                    source.display()
                );
            }
            return Ok((problem, String::new()));
        };
        let share = Share::for_adding(source, &problem, &languages);
        share.iter().for_each(|share| share.apply(&mut problem));
        Ok((problem, share.map(|share| share.label + "_").unwrap_or_default()))
    }
}

pub(crate) fn execute(arguments: &Arguments, cancel: &Cancel) -> Result<Status> {
    if arguments.listening.listen {
        let root = arguments.target.as_deref().unwrap_or(Path::new(""));
        return listen::execute(root, &arguments.listening, cancel);
    }
    let (input_file, answer_file) = (file_of(&arguments.input), file_of(&arguments.answer));
    let is_typed = io::stdin().is_terminal();
    ensure!(
        is_typed || input_file.is_some() || arguments.answer.is_none() || answer_file.is_some(),
        "standard input can hold the input or the answer, but not both; give one as a file"
    );
    let engine = arguments.machine.engine(cancel)?;
    let (problem, prefix) = arguments.problem(&engine)?;
    let folder = if problem.scope.is_file() { &problem.spec.testdata } else { &problem.scope };
    // The next name of a generated series is `judge gen`'s to write.
    let is_generated = |name: &str| problem.spec.recipes.iter().any(|recipe| recipe.makes(name));
    let mut neighbours = problem.cases.clone();
    neighbours.retain(|case| !is_generated(&case.name) && !case.is_lost());
    let paths =
        || problem::paths_of_new_case(&neighbours, folder, &prefix, arguments.name.as_deref());
    // All that can fail is tried before anything is typed.
    paths()?;
    let given_answer = answer_file.map(|file| read(Some(file), "")).transpose()?;
    let needs_jury = arguments.reference.is_some() || !problem.spec.validators.is_empty();
    let referee = needs_jury.then(|| engine.referee(&problem)).transpose()?;
    let jury =
        referee.as_ref().map(|referee| Jury::with_validators(&engine, referee)).transpose()?;

    let input = read(input_file, "Paste the input, then press Ctrl-D:")?;
    ensure!(
        !input.is_empty() || input_file.is_some(),
        "the input is empty, so no case was added; --input FILE reads a file"
    );
    let mut status = Status::Passed;
    let answer = match &jury {
        Some(jury) if arguments.reference.is_some() => {
            // What was pasted is kept even so.
            let answer = jury.answer(Data::Memory(&input));
            if answer.is_err() && (input_file.is_some() || !is_typed) {
                return answer.map(|_| status);
            }
            answer
                .inspect_err(|error| {
                    console::error(&format!("{error:#}"));
                    status = Status::Trouble;
                })
                .ok()
        }
        _ if given_answer.is_some() => given_answer,
        _ if arguments.answer.is_some() => {
            Some(read(None, "Paste the answer, then press Ctrl-D:")?)
        }
        _ if is_typed && input_file.is_none() => {
            let typed = read(None, "Paste the answer, if you have it, then press Ctrl-D:")?;
            Some(typed).filter(|typed| !typed.trim_ascii().is_empty())
        }
        _ => None,
    };
    cancel.check()?;
    if let Some(Err(objection)) = jury.map(|jury| jury.validate(&input, None)) {
        console::warn(&format!("no run will accept this input: {objection:#}"));
    }

    // Again, since pasting takes a while.
    let [input_path, answer_path] =
        paths()?.map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned());
    let _saving = files::Saving::begin();
    // The answer comes first, so that `judge run --watch` never sees half a case.
    answer.iter().try_for_each(|answer| files::create(&answer_path, answer))?;
    if let Err(error) = files::create(&input_path, &input) {
        let _ = answer.map(|_| std::fs::remove_file(&answer_path));
        return Err(error);
    }
    let rest = if answer.is_some() { " and " } else { ", without an answer; that goes in " };
    let line = format!("Added {}{rest}{}", text::path(&input_path), text::path(&answer_path));
    Stream::Out.print(&(text::visible(line) + "\n"))?;
    Ok(status)
}
