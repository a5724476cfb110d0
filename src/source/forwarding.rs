//! A C or C++ header that lies in a library is read there, even if a source names it by a relative
//! path. A copy would be another file to `#pragma once`.

use std::path::{Path, PathBuf};

use super::Bundle;

/// What takes the place of the header at `real`, if the search of `libraries` leads to it.
pub(super) fn text_for(real: &Path, libraries: &[PathBuf]) -> Option<Vec<u8>> {
    let is_first = |name: &&Path| {
        let first = libraries.iter().find_map(|library| library.join(name).canonicalize().ok());
        first.as_deref() == Some(real)
    };
    let mut names = libraries.iter().filter_map(|library| real.strip_prefix(library).ok());
    let name = names.find(is_first)?.to_str().filter(|name| !name.contains(['>', '\n']))?;
    Some(format!("#include <{name}>\n").into_bytes())
}

impl Bundle {
    /// `readable` is all that the compiler may read.
    pub(crate) fn forward_to(&mut self, libraries: &[PathBuf], readable: &[PathBuf]) {
        if !self.language.family.is_c() || libraries.is_empty() {
            return;
        }
        for (name, original) in &self.originals {
            // Those beside the source may be its own, or a grader's.
            if name.starts_with("..")
                && let Ok(real) = original.canonicalize()
                && readable.iter().any(|folder| real.starts_with(folder))
                && let Some(text) = text_for(&real, libraries)
            {
                self.files.insert(name.clone(), text);
            }
        }
    }
}
