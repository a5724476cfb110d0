//! The files that a build read beside its bundle. It is reused only while they stay as they were.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::file_hashes;
use crate::files::Stamp;
use crate::language::patterns;

/// Where a compiler lists what it read, in the form of a Makefile's rule.
pub(crate) const RULES: &str = ".inputs";
/// Where Clang lists it, one path to a line.
pub(crate) const LINES: &str = ".headers";
/// A build that could have read more files than this is never reused.
const MOST_FILES: usize = 50_000;
/// Nor is one that could have read deeper than this.
const DEEPEST: usize = 64;
/// A larger file of a library is not read, and counts by its stamp.
const LARGEST_HASHED: u64 = 1 << 20;
/// They are large, change with every commit, and hold nothing for a program.
const HISTORIES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dependencies {
    files: BTreeSet<OsString>,
    /// Any file below these may have been read.
    trees: BTreeSet<OsString>,
    /// A file below these matters if it is named like one that was read, which it could shadow.
    searched: BTreeSet<OsString>,
    /// More names that were looked for.
    sought: BTreeSet<OsString>,
    /// Of the state of all that. `None` matches no state.
    pub digest: Option<[u8; 32]>,
    /// A file in one of these counts by its contents and its place in it, so a new checkout is as good.
    libraries: Vec<PathBuf>,
}

/// What counts of a file.
#[derive(Serialize)]
enum State {
    Stamp(Option<Stamp>),
    Contents(Option<[u8; 32]>),
    Present,
}

/// The number of the first library that holds `path`, and its place in that. Without one, the path itself.
pub(crate) fn numbered(path: &Path, libraries: &[PathBuf]) -> (Option<usize>, OsString) {
    let mut places = libraries.iter().enumerate();
    let place =
        places.find_map(|(number, library)| Some((Some(number), path.strip_prefix(library).ok()?)));
    let (number, path) = place.unwrap_or((None, path));
    (number, path.into())
}

/// The prerequisites in a Makefile's rules.
fn prerequisites(rules: &[u8]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for rule in rules.replace("\\\n", " ").lines().filter(|line| !line.starts_with(b"#")) {
        let Some((_, list)) = rule.split_once_str(": ") else { continue };
        let list = list.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
        for word in list.split_str(" ").filter(|word| !word.is_empty()) {
            found.push(word.replace("\0", " ").to_path_lossy().into_owned());
        }
    }
    found
}

/// The files outside `scratch` that the compiler in `folder` says it read, if it says.
pub(crate) fn listed_by_compiler(folder: &Path, scratch: &Path) -> Option<Vec<PathBuf>> {
    let [rules, lines] = [RULES, LINES].map(|name| fs::read(folder.join(name)).ok());
    rules.as_ref().or(lines.as_ref())?;
    let mut read = prerequisites(&rules.unwrap_or_default());
    read.extend(lines.unwrap_or_default().lines().map(|line| line.to_path_lossy().into_owned()));
    let is_own = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.starts_with(scratch));
    let mut outside = Vec::new();
    for path in read {
        if path.is_absolute() && !path.starts_with(scratch) {
            outside.push(path);
        } else if !is_own(&folder.join(&path)) {
            outside.extend(folder.join(path).canonicalize());
        }
    }
    Some(outside)
}

impl Dependencies {
    pub(crate) fn with_libraries(libraries: &[PathBuf]) -> Self {
        Self { libraries: libraries.to_vec(), ..Self::default() }
    }

    /// The files that were read in the libraries.
    pub(crate) fn in_libraries(&self) -> impl Iterator<Item = PathBuf> {
        let all = self.files.iter().map(PathBuf::from);
        all.filter(|path| self.libraries.iter().any(|library| path.starts_with(library)))
    }

    pub(crate) fn add_file(&mut self, path: impl Into<PathBuf>) {
        self.files.insert(path.into().into());
    }

    pub(crate) fn has_file_named(&self, name: &Path) -> bool {
        self.files.iter().any(|file| Path::new(file).ends_with(name))
    }

    pub(crate) fn add_tree(&mut self, path: &Path) {
        self.trees.insert(path.into());
    }

    pub(crate) fn add_searched(&mut self, folder: &Path) {
        self.searched.insert(folder.into());
    }

    pub(crate) fn add_sought(&mut self, name: impl AsRef<Path>) {
        self.sought.extend(name.as_ref().iter().map(OsStr::to_owned));
    }

    /// A header that `code` asks about matters even while it is absent. If a macro makes its name,
    /// it may be any file of the `libraries`.
    pub(crate) fn add_optional_headers(&mut self, code: &[u8], libraries: &[PathBuf]) {
        if code.contains_str("__has_include") {
            let question = r#"__has_include\w*\s*\(\s*[<"]([^>"\n]+)"#;
            for name in patterns::all_groups(question, &code.to_str_lossy()) {
                self.add_sought(name);
            }
            if patterns::has(r"__has_include\w*\s*\(\s*\w", &code.to_str_lossy()) {
                libraries.iter().for_each(|library| self.add_tree(library));
            }
        }
    }

    pub(crate) fn forget_below(&mut self, folder: &Path) {
        for paths in [&mut self.files, &mut self.searched] {
            paths.retain(|path| !Path::new(path).starts_with(folder));
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        self.trees.extend(other.trees.iter().cloned());
        self.searched.extend(other.searched.iter().cloned());
        self.sought.extend(other.sought.iter().cloned());
    }

    /// The files below the trees and the searched folders that matter, unless they are too many. With
    /// each comes whether it may have been read, rather than only shadow another.
    fn found(&self) -> Option<Vec<(PathBuf, bool)>> {
        let read = self.files.iter().flat_map(|file| Path::new(file).iter());
        let names: HashSet<&OsStr> =
            read.chain(self.sought.iter().map(OsString::as_os_str)).collect();
        let mut found = Vec::new();
        let roots = self.trees.iter().map(|root| (root, true));
        for (root, is_whole) in roots.chain(self.searched.iter().map(|root| (root, false))) {
            let matters = |entry: &walkdir::DirEntry| {
                let name = entry.file_name();
                let is_history = HISTORIES.iter().any(|history| name == *history);
                entry.depth() == 0 || if is_whole { !is_history } else { names.contains(name) }
            };
            let walk = WalkDir::new(root).follow_links(true).max_depth(DEEPEST).into_iter();
            for entry in walk.filter_entry(matters).flatten() {
                if entry.depth() == DEEPEST || found.len() > MOST_FILES {
                    return None;
                }
                if entry.file_type().is_file() {
                    let may_be_read = is_whole || self.sought.contains(entry.file_name());
                    found.push((entry.into_path(), may_be_read));
                }
            }
        }
        Some(found)
    }

    /// A digest of the present state, and the time of the latest change.
    fn survey(&self) -> Option<([u8; 32], Duration)> {
        let found = self.found()?;
        let read = self.files.iter().map(|file| (Path::new(file), true));
        let (mut states, mut latest) = (BTreeSet::new(), Duration::ZERO);
        for (path, may_be_read) in read.chain(found.iter().map(|(path, is)| (path.as_path(), *is)))
        {
            let (meta, place) = (path.metadata().ok(), numbered(path, &self.libraries));
            let is_small =
                meta.as_ref().is_some_and(|it| it.is_file() && it.len() <= LARGEST_HASHED);
            let state = match place.0 {
                Some(_) if !may_be_read => State::Present,
                Some(_) if is_small => State::Contents(file_hashes::of_small(path)),
                _ => State::Stamp(meta.as_ref().map(Stamp::from)),
            };
            // After the reading, so that a change during that shows.
            let stamp = match state {
                State::Contents(_) => Stamp::of(path),
                _ => meta.as_ref().map(Stamp::from),
            };
            latest = latest.max(stamp.map_or(Duration::ZERO, |stamp| stamp.changed));
            states.insert(postcard::to_stdvec(&(place, state)).ok()?);
        }
        Some((super::digest(&states).ok()?, latest))
    }

    /// Notes the present state. A file that changed since `started` may have been read before or
    /// after its change, so then no state is the right one.
    pub(crate) fn seal(&mut self, started: SystemTime) {
        let is_settled = |latest: Duration| SystemTime::UNIX_EPOCH + latest <= started;
        self.digest =
            self.survey().filter(|(_, latest)| is_settled(*latest)).map(|(digest, _)| digest);
    }

    /// Tells apart dependencies that are in the same state now, but would notice different changes.
    pub(crate) fn key(&self) -> String {
        let Self { digest, trees, searched, sought, libraries, files: _ } = self;
        format!("{digest:?} {trees:?} {searched:?} {sought:?} {libraries:?}")
    }

    pub(crate) fn are_unchanged(&self) -> bool {
        self.digest.is_some() && self.survey().map(|(digest, _)| digest) == self.digest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_may_be_continued_repeated_and_escaped() {
        let rules = b"a.o: /x/a\\ b.h \\\n /x/c$$.h\n\n# env-dep: X\n/x/d.rs:\nb.o: e\\#.h\n";
        assert_eq!(prerequisites(rules), ["/x/a b.h", "/x/c$.h", "e#.h"].map(PathBuf::from));
    }
}
