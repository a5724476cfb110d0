//! Cases whose input is gone. Each stays a case, with a fault, so that no run passes without it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::naming::{self, Naming};
use crate::files;
use crate::problem::notes::Alias;
use crate::problem::{Case, Spec, tidy};

fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err()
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
        (is_absent(&input) || input.is_dir()).then_some(Self { input, sign })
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

/// What people call a program's output. Any other name is taken for that of a case.
const OUTPUT_WORDS: &str = "actual debug got log main mine my nohup out output program result \
    results slurm sol solution stdout temp tmp user";

/// The words of a file's name, without its digits and its extension.
fn words(path: &Path) -> Vec<String> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = stem.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

fn is_letter(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| matches!(stem.as_encoded_bytes(), [b'a'..=b'z']))
}

fn is_output_word(word: &str) -> bool {
    OUTPUT_WORDS.split_whitespace().any(|known| known == word)
}

/// Tells an answer that has lost its input from a program's output, such as `my.out`.
pub(super) struct Answers {
    folders: HashSet<PathBuf>,
    names: HashSet<String>,
    /// The words in the names of the cases.
    words: HashSet<String>,
    /// Beside `b.out`, `a.out` is a case too.
    has_letters: bool,
}

impl Answers {
    pub(super) fn of(cases: &[Case]) -> Self {
        let files = || cases.iter().map(|case| case.answer.as_ref().unwrap_or(&case.input));
        Self {
            folders: files().filter_map(|file| file.parent()).map(Path::to_owned).collect(),
            names: files().map(|file| files::file_name(file)).collect(),
            words: files().flat_map(|file| words(file)).collect(),
            has_letters: files().any(|file| is_letter(file)),
        }
    }

    fn is_output(&self, file: &Path) -> bool {
        let folder = file.parent().unwrap_or(file);
        let has_answer_folders = self.folders.iter().any(|one| naming::is_answer_folder(one));
        if !naming::may_be_output(file) || has_answer_folders && naming::is_answer_folder(folder) {
            return false;
        }
        let is_named_so =
            words(file).iter().any(|word| is_output_word(word) && !self.words.contains(word))
                || file.ends_with("a.out") && !self.has_letters;
        // As after `./a.out < tests/1.in > 1.out`, or with `out/1.out` in place of that.
        let is_beside_the_cases = naming::is_answer_folder(folder)
            || self.folders.iter().all(|one| one.starts_with(folder));
        let is_of_a_case = !self.folders.contains(folder)
            && is_beside_the_cases
            && self.names.contains(&files::file_name(file));
        is_named_so || is_of_a_case || files::is_prebuilt(file)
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
