//! Cases whose input is gone. Each stays a case, with a fault, so that no run passes without it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::naming::{self, Naming};
use crate::files;
use crate::problem::{Case, Problem, tidy};

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

fn is_numbered(path: &Path) -> bool {
    files::file_name(path).contains(|c: char| c.is_ascii_digit())
}

/// An input that is not there, and how that is known.
pub(crate) struct Loss {
    pub input: PathBuf,
    message: String,
}

impl Loss {
    fn new(input: PathBuf, message: String) -> Option<Self> {
        is_absent(&input).then_some(Self { input, message })
    }

    pub(crate) fn of_answer(answer: &Path, input: PathBuf) -> Option<Self> {
        let message =
            format!("{} has no input; restore that, or remove the answer", tidy(answer).display());
        Self::new(input, message)
    }

    /// For a file such as `2.in.gz`.
    pub(crate) fn of_compressed(path: &Path, is_input: impl Fn(&Path) -> bool) -> Option<Self> {
        let input = path.with_extension("");
        if !naming::is_compressed(path) || !is_input(&input) {
            return None;
        }
        Self::new(input, format!("{} is compressed; unpack it", tidy(path).display()))
    }

    pub(crate) fn into_case(self, name: String) -> Case {
        let fault = Some(self.message.into());
        Case { name, input: self.input, answer: None, fault, setup: None }
    }
}

impl Case {
    /// Gives a case that a package lists a fault, if its input is neither there nor to be made.
    pub(crate) fn check_presence(&mut self) {
        let making = self.setup.as_ref().and_then(|setup| setup.making.as_ref());
        let is_made = making.is_some_and(|making| making.generator.is_some());
        if self.fault.is_none() && !is_made && is_absent(&self.input) {
            self.fault = Some(format!("{} is missing", self.input.display()).into());
        }
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.fault.is_some() && is_absent(&self.input)
    }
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

    /// None for an output: a name with `out` and no number, among cases that all have one.
    pub(super) fn loss(&self, naming: Naming, answer: &Path) -> Option<Loss> {
        let input = naming.input_of(answer)?;
        let beside = answer.parent().and_then(|folder| self.folders.get(folder));
        let are_numbered = beside.copied().unwrap_or_else(|| self.folders.values().all(|all| *all));
        let is_output = are_numbered
            && !is_numbered(answer)
            && files::file_name(answer).to_lowercase().contains("out");
        let hidden_input = input.with_file_name(format!(".{}", files::file_name(&input)));
        Loss::of_answer(answer, input).filter(|_| !is_output || hidden_input.exists())
    }
}

impl Problem {
    /// Adds the cases that `problem.toml` names and the test data lacks: the first of each
    /// `[[generate]]` table, and those that a group lists. Returns whether there are any.
    pub(crate) fn add_promised_cases(&mut self) -> bool {
        let (spec, count) = (&self.spec, self.cases.len());
        let loss = |name: &str, why: &str| {
            let input = spec.testdata.join(format!("{name}.in"));
            let message = format!("{} is missing; {why}", tidy(&input).display());
            let loss = Loss::new(input, message).filter(|loss| loss.input.starts_with(&self.scope));
            Some(loss?.into_case(name.to_owned()))
        };
        for recipe in &spec.recipes {
            let mut cases = recipe.cases();
            self.cases.extend(cases.find_map(|(name, _)| loss(&name, "`judge gen` writes it")));
        }
        for table in spec.group_tables.iter().filter(|_| self.scope == spec.testdata) {
            let why = format!("the group `{}` lists it", table.name);
            let idle: Vec<_> = table.idle_patterns(&self.cases).collect();
            let names = idle.into_iter().filter(|pattern| globset::escape(pattern) == **pattern);
            self.cases.extend(names.filter_map(|name| loss(name, &why)));
        }
        self.cases.len() > count
    }
}
