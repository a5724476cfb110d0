//! Finds the headers and modules that a source names among the files beside it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex_lite::Regex;

use super::Language;
use crate::files;

/// Belong to any folder that is imported.
const FOLDER_MODULES: [&str; 3] = ["__init__", "mod", "index"];
const DEEPEST: usize = 6;
const MOST: usize = 500;

struct Search<'a> {
    language: &'a Language,
    imports: Regex,
    words: HashSet<String>,
}

impl Search<'_> {
    fn note_imports(&mut self, source: &[u8]) {
        let source = String::from_utf8_lossy(source);
        for import in self.imports.find_iter(&source) {
            let words = import.as_str().split(|c: char| !c.is_alphanumeric() && !"_-+".contains(c));
            self.words.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
        }
    }

    fn is_named(&self, name: &str) -> bool {
        name.split(['.', ' ']).all(|word| self.words.contains(word))
    }

    /// A link counts as what it points to, so that none can bring test data in.
    fn is_source(&self, path: &Path) -> bool {
        let has_extension = |path: &Path| {
            path.extension().is_some_and(|own| {
                self.language.companions.iter().any(|known| own == known.as_str())
            })
        };
        has_extension(path)
            && path.canonicalize().is_ok_and(|real| real.is_file() && has_extension(&real))
    }

    fn collect(&self, folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
        for path in files::children(folder).unwrap_or_default() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let belongs_to_folder = depth > 0 && FOLDER_MODULES.contains(&&*stem);
            if !self.is_named(&stem) && !belongs_to_folder {
                continue;
            }
            if self.is_source(&path) {
                found.push(path);
            } else if depth < DEEPEST && found.len() < MOST && path.is_dir() {
                self.collect(&path, depth + 1, found);
            }
        }
    }
}

/// The companions of `source` in `folders`, the nearest first: each one's path below its folder,
/// its own path and its text. Only these are shown to the compiler, and only these key the cache.
pub(crate) fn find(
    own_path: &Path,
    source: &[u8],
    language: &Language,
    folders: &[PathBuf],
) -> Result<BTreeMap<PathBuf, (PathBuf, Vec<u8>)>> {
    let mut companions = BTreeMap::new();
    if language.imports.is_empty() {
        return Ok(companions);
    }
    let mut search =
        Search { language, imports: Regex::new(&language.imports)?, words: HashSet::new() };
    search.note_imports(source);
    loop {
        let known = companions.len();
        for folder in folders {
            let mut found = Vec::new();
            search.collect(folder, 0, &mut found);
            for path in found.into_iter().filter(|path| path != own_path) {
                let name = path.strip_prefix(folder)?.to_owned();
                // One that cannot be read may be a neighbour's, named by chance.
                if !companions.contains_key(&name)
                    && companions.len() < MOST
                    && let Ok(text) = files::read(&path, super::bundle::LARGEST_SOURCE)
                {
                    let text = files::clean_bytes(text);
                    search.note_imports(&text);
                    companions.insert(name, (path, text));
                }
            }
        }
        if companions.len() == known {
            return Ok(companions);
        }
    }
}
