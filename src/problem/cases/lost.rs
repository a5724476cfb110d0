//! Cases whose input is gone. Each stays a case, with a fault, so that no run passes without it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::naming::{self, Naming};
use crate::files;
use crate::problem::notes::Alias;
use crate::problem::{Case, Spec, tidy};

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

fn is_numbered(path: &Path) -> bool {
    files::file_name(path).contains(|c: char| c.is_ascii_digit())
}

/// An input that is not there, and how that is known.
pub(in crate::problem) struct Loss {
    pub input: PathBuf,
    sign: Sign,
}

enum Sign {
    Answer(PathBuf),
    Compressed(PathBuf),
    Recipe,
    /// A name or a glob among the `cases` of a group.
    Group(String),
}

impl Loss {
    fn new(input: PathBuf, sign: Sign) -> Option<Self> {
        is_absent(&input).then_some(Self { input, sign })
    }

    pub(in crate::problem) fn of_answer(answer: &Path, input: PathBuf) -> Option<Self> {
        Self::new(input, Sign::Answer(answer.to_owned()))
    }

    /// For a file such as `2.in.gz`.
    pub(in crate::problem) fn of_compressed(
        path: &Path,
        is_input: impl Fn(&Path) -> bool,
    ) -> Option<Self> {
        let input = path.with_extension("");
        if !naming::is_compressed(path) || !is_input(&input) {
            return None;
        }
        Self::new(input, Sign::Compressed(path.to_owned()))
    }

    pub(in crate::problem) fn into_case(self, name: String, alias: &Alias) -> Case {
        let shown = |path: &Path| alias.of(&tidy(path)).display().to_string();
        let fault = match &self.sign {
            Sign::Answer(answer) => {
                format!("{} has no input; restore that, or remove the answer", shown(answer))
            }
            Sign::Compressed(path) => format!("{} is compressed; unpack it", shown(path)),
            Sign::Recipe => format!("{} is missing; `judge gen` writes it", shown(&self.input)),
            Sign::Group(group) => {
                format!("{} is missing; the group `{group}` lists it", shown(&self.input))
            }
        };
        Case { name, input: self.input, answer: None, fault: Some(fault.into()), setup: None }
    }
}

impl Case {
    pub(crate) fn is_lost(&self) -> bool {
        self.fault.is_some() && is_absent(&self.input)
    }
}

/// Gives each case that a package lists a fault, if its input is neither there nor to be made.
pub(in crate::problem) fn mark_absent(listed: &mut [Case], alias: &Alias) {
    for case in listed {
        if case.fault.is_none() && case.generation().is_none() && is_absent(&case.input) {
            case.fault = Some(format!("{} is missing", alias.of(&case.input).display()).into());
        }
    }
}

/// The cases in `scope` that `problem.toml` names and `found` lacks: the first of each `[[generate]]`
/// table, and one for each name or glob of a group that matches nothing.
pub(in crate::problem) fn promised(
    spec: &Spec,
    scope: &Path,
    found: &[Case],
    alias: &Alias,
) -> Vec<Case> {
    let case = |name: &str, sign| {
        let loss = Loss::new(spec.testdata.join(format!("{name}.in")), sign)?;
        loss.input.starts_with(scope).then(|| loss.into_case(name.to_owned(), alias))
    };
    let mut lost = Vec::new();
    for recipe in &spec.recipes {
        lost.extend(recipe.cases().find_map(|(name, _)| case(&name, Sign::Recipe)));
    }
    // A part of the test data does not show whether a glob matches nothing.
    if scope == spec.testdata {
        for table in &spec.group_tables {
            for pattern in table.idle_patterns(found.iter().chain(&lost)) {
                lost.extend(case(pattern, Sign::Group(table.name.clone())));
            }
        }
    }
    lost
}

/// Tells an answer that has lost its input from a program's output, such as `my.out`.
pub(super) struct Numbering {
    /// By the folder of the answers: whether all its cases have a number.
    folders: HashMap<PathBuf, bool>,
}

impl Numbering {
    pub(super) fn of(cases: &[Case]) -> Self {
        let mut folders = HashMap::new();
        for file in cases.iter().map(|case| case.answer.as_ref().unwrap_or(&case.input)) {
            let folder = file.parent().unwrap_or(file).to_owned();
            *folders.entry(folder).or_insert(true) &= is_numbered(file);
        }
        Self { folders }
    }

    /// A name with `out` and no number, among cases that all have one. But no program writes to a
    /// file such as `timeout.ans`, or into the folder that holds only answers.
    fn is_output(&self, file: &Path) -> bool {
        let folder = file.parent().unwrap_or(file);
        let are_numbered = match self.folders.get(folder) {
            Some(_) if naming::is_answer_folder(folder) => return false,
            Some(are_numbered) => *are_numbered,
            None => self.folders.values().all(|are_numbered| *are_numbered),
        };
        are_numbered && !is_numbered(file) && naming::may_be_output(file)
    }

    pub(super) fn loss(&self, naming: Naming, answer: &Path) -> Option<Loss> {
        let input = naming.input_of(answer)?;
        let hidden_input = input.with_file_name(format!(".{}", files::file_name(&input)));
        if self.is_output(answer) && !hidden_input.exists() {
            return None;
        }
        Loss::of_answer(answer, input)
    }
}
