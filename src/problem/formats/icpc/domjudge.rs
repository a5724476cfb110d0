//! What DOMjudge adds to the format: a file of settings, and expectations in a source's comment.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use crate::files;
use crate::model::Bytes;
use crate::model::Verdict::{self, Ac, Ce, Rte, Tle, Wa};

pub(super) const INI: &str = "domjudge-problem.ini";

/// A file that does not exist has no settings.
pub(super) struct Ini(HashMap<String, String>);

impl Ini {
    pub(super) fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(INI);
        let content =
            if path.exists() { files::read_text(&path, Bytes::kib(64))? } else { String::new() };
        let setting = |line: &str| {
            let (key, value) = line.split(';').next()?.split_once('=')?;
            Some((key.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned()))
        };
        Ok(Self(content.lines().filter_map(setting).collect()))
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(super) fn is_interactive(&self) -> bool {
        self.get("special_run").is_some_and(|program| program != "run")
    }

    /// It names a program of the server's, other than the usual one.
    pub(super) fn calls_for_validator(&self) -> bool {
        self.is_interactive()
            || self.get("special_compare").is_some_and(|program| program != "compare")
    }

    pub(super) fn validator_flags(&self) -> Vec<String> {
        let flags = self.get("special_compare_args").unwrap_or_default();
        flags.split_whitespace().map(str::to_owned).collect()
    }
}

/// What follows `mark` on its line, in capitals, in a source or in any file of a directory.
fn annotation(source: &Path, mark: &str) -> Option<String> {
    let names = if source.is_dir() { files::files_below(source).ok()? } else { Vec::new() };
    let paths = names.iter().map(|name| source.join(name)).chain([PathBuf::from(source)]);
    paths.map(|path| files::start_of(&path, Bytes::mib(1)).to_ascii_uppercase()).find_map(
        |content| Some(content.split_once_str(mark)?.1.lines().next()?.to_str_lossy().into_owned()),
    )
}

/// The verdicts that `@EXPECTED_RESULTS@` allows the whole submission.
pub(super) fn expected_results(source: &Path) -> Option<Vec<Verdict>> {
    let list = annotation(source, "@EXPECTED_RESULTS@:")
        .or_else(|| annotation(source, "@EXPECTED_SCORE@:"))?;
    let mut listed = Vec::new();
    for word in list.split(|c: char| !c.is_ascii_alphabetic() && !"-_".contains(c)) {
        let verdict = match word.replace(['-', '_'], "").as_str() {
            "CORRECT" | "ACCEPTED" => Ac,
            "WRONGANSWER" | "NOOUTPUT" => Wa,
            "TIMELIMIT" | "TIMELIMITEXCEEDED" => Tle,
            "RUNERROR" | "RUNTIMEERROR" | "OUTPUTLIMIT" | "MEMORYLIMIT" => Rte,
            "COMPILERERROR" => Ce,
            _ => continue,
        };
        if !listed.contains(&verdict) {
            listed.push(verdict);
        }
    }
    Some(listed).filter(|listed| !listed.is_empty())
}

pub(super) fn expected_score(source: &Path) -> Option<f64> {
    annotation(source, "@EXPECTED_SCORE@:")?.split_whitespace().next()?.parse().ok()
}
