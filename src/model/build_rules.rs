//! What a problem says about how programs are built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Bytes, Constants, LanguageChanges, Limits, Signature};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct NamedFiles {
    pub input: Option<NamedFile>,
    pub output: Option<NamedFile>,
}

impl NamedFiles {
    pub(crate) fn has(&self, name: &Path) -> bool {
        self.input.iter().chain(&self.output).any(|file| name == Path::new(&file.name))
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NamedFile {
    pub name: String,
    /// Only a source that mentions the name uses the file, and it may use the stream instead.
    pub is_optional: bool,
}

/// How a format builds a problem's own programs in C++. The user's libraries and flags do not apply to them.
#[derive(Clone, Debug)]
pub(crate) struct OwnPrograms {
    pub flags: &'static [&'static str],
    /// The folder of those that are submissions.
    pub solutions: PathBuf,
    /// They may include what lies in this folder.
    pub headers: PathBuf,
    /// The name and text of one that counts as lying in the problem's directory.
    pub made_header: (&'static str, String),
    /// What is appended to some of them, by their real paths.
    pub endings: BTreeMap<PathBuf, &'static str>,
}

/// Serialised for the fingerprint. Paths are skipped, because a build's hash covers their contents.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct BuildRules {
    /// The compiler's, if the problem states them.
    pub limits: Option<Limits>,
    pub languages: BTreeMap<String, LanguageChanges>,
    pub signature: Option<Signature>,
    pub files: NamedFiles,
    pub constants: Constants,
    /// The largest submission.
    pub code_limit: Option<Bytes>,
    /// The languages that submissions may use, if not all.
    pub allowed_languages: Option<Vec<String>>,
    /// The package's own judge does. What a program finds in unset memory depends on it.
    pub links_statically: bool,
    /// What the package's own judge defines, in place of `ONLINE_JUDGE`.
    pub macros: Vec<&'static str>,
    /// A source's language is told as the ICPC format tells it, and C++ is that of its tools.
    pub has_icpc_languages: bool,
    /// The files beside one of the problem's own submissions are other submissions.
    pub examples_stand_alone: bool,
    /// The id that `--language` gives to the submissions that the user names.
    pub language: Option<String>,
    /// By language: what a repository adds to the flags of submissions.
    pub added_flags: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    pub own_programs: Option<OwnPrograms>,
    /// The libraries of `-I`.
    #[serde(skip)]
    pub libraries: Vec<PathBuf>,
    /// The problem's directory.
    #[serde(skip)]
    pub home: Option<PathBuf>,
    /// Holds a folder for each language, whose files are copied over every submission.
    #[serde(skip)]
    pub included: Option<PathBuf>,
    /// Those in a submission's language, and the headers, are compiled with it and start it.
    #[serde(skip)]
    pub graders: Vec<PathBuf>,
    /// What a grader calls the submission, without an extension.
    pub graded_name: String,
    /// A C or C++ submission is compiled as if it began by including this.
    pub graded_header: Option<String>,
    /// With that header, a submission's `main` is otherwise ignored.
    pub keeps_graded_main: bool,
    /// Python's `input` prints no prompt in a submission, and its last pause needs no line.
    pub ignores_prompts: bool,
    /// What C, C++ and Python submissions print is sent at once.
    pub unbuffers_submissions: bool,
    /// Likewise for this program of the problem's.
    #[serde(skip)]
    pub unbuffered_helper: Option<PathBuf>,
}
