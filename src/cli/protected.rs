//! The files that a report must not replace, however its path reaches them.

use std::path::{Path, PathBuf};

use crate::files;
use crate::problem::{self, Problem};
use crate::program::Languages;
use crate::report::Format;
use crate::run::submissions::guess;

const SETTINGS: &str = "toml yaml yml ini cfg conf timelimit";
/// Of languages that judge may not be set up for.
const SOURCES: &str =
    "sh bash lua swift r jl nim zig dart fs vb f90 ex erl clj awk tcl asm s ipynb";

pub(super) struct Protected<'a> {
    pub languages: &'a Languages,
    pub problems: &'a [Problem],
    /// Sources, and folders of them, that the command line names.
    pub named: Vec<PathBuf>,
    /// The reports that are being read.
    pub read: Vec<PathBuf>,
}

/// The files that a command may be naming, also inside quotes or after `=`.
pub(super) fn files_in_command(command: &str) -> Vec<PathBuf> {
    let words = shell_words::split(command).unwrap_or_default();
    let parts = command.split(|c: char| c.is_whitespace() || "\"'=<>|;&()".contains(c));
    words
        .iter()
        .map(String::as_str)
        .chain(parts)
        .map(PathBuf::from)
        .filter(|path| path.is_file())
        .collect()
}

fn has_extension(path: &Path, list: &str) -> bool {
    let name = files::file_name(path).to_lowercase();
    name.rsplit_once('.').is_some_and(|(_, own)| list.split(' ').any(|known| known == own))
}

fn lies_in(real: &Path, others: impl IntoIterator<Item = impl AsRef<Path>>) -> bool {
    others
        .into_iter()
        .any(|other| other.as_ref().canonicalize().is_ok_and(|other| real.starts_with(other)))
}

impl Protected<'_> {
    fn is_source(&self, path: &Path) -> bool {
        let is_code =
            |path: &Path| self.languages.of(path).is_some() || self.languages.is_companion(path);
        is_code(path)
            || has_extension(path, "txt") && is_code(&path.with_extension(""))
            || has_extension(path, SOURCES)
            || files::is_prebuilt(path)
            || guess::by_content(path, self.languages).is_some()
    }

    fn is_problems_program(&self, real: &Path) -> bool {
        self.problems.iter().map(|problem| &problem.spec).any(|spec| {
            let examples = spec.examples().unwrap_or_default().iter().map(|example| &example.path);
            let makers = spec.generator.iter().chain(&spec.reference);
            lies_in(
                real,
                spec.helpers()
                    .chain(makers)
                    .chain(examples)
                    .chain(&spec.build.libraries)
                    .chain(&spec.build.graders),
            )
        })
    }

    fn is_in_a_case(&self, real: &Path) -> bool {
        let mut cases = self.problems.iter().flat_map(|problem| &problem.cases);
        cases.any(|case| {
            let may_lead_there =
                |file: &&PathBuf| file.file_name() == real.file_name() || file.is_symlink();
            lies_in(real, case.answer.iter().chain([&case.input]).filter(may_lead_there))
        })
    }

    fn is_test_data(&self, path: &Path) -> bool {
        problem::is_input_name(path)
            || has_extension(path, "ans sol")
            || problem::is_archive(path)
            || problem::is_in_a_pair(&std::path::absolute(path).unwrap_or_default())
    }

    /// What `path` is, if a report of this format must not take its place.
    pub(super) fn what_is(&self, format: Format, path: &Path) -> Option<&'static str> {
        let real = files::real_path(path);
        let by_either_name = |test: &dyn Fn(&Path) -> bool| test(path) || test(&real);
        if !path.is_file() {
            // A new file could be taken for the answer that a case lacks.
            let is_among_cases =
                lies_in(&real, self.problems.iter().map(|problem| &problem.spec.testdata));
            return (is_among_cases && !path.exists() && problem::is_in_a_pair(&real))
                .then_some("test data");
        }
        if self.is_in_a_case(&real) {
            return Some("test data");
        }
        match Format::of_file(path) {
            Some(own) if own != format => return Some("a report of another kind"),
            Some(_) if !by_either_name(&|path| self.is_source(path)) => return None,
            _ => {}
        }
        let is_setting = |path: &Path| {
            has_extension(path, SETTINGS)
                || problem::is_manifest(path)
                || problem::judge_of_unread_manifest(path).is_some()
                || path.ends_with("statement.md")
        };
        let is_in_package = |folder: &Path| {
            problem::is_problem(folder)
                && ["data", "submissions"].iter().any(|part| real.starts_with(folder.join(part)))
        };
        if format != Format::Json && lies_in(&real, &self.read) {
            Some("a report that is being read")
        } else if by_either_name(&|path| self.is_source(path))
            || lies_in(&real, &self.named)
            || self.is_problems_program(&real)
        {
            Some("a source")
        } else if by_either_name(&is_setting) {
            Some("a setting")
        } else if by_either_name(&|path| self.is_test_data(path))
            || real.ancestors().any(is_in_package)
        {
            Some("test data")
        } else {
            None
        }
    }
}
