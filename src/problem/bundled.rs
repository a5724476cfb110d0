//! The problems that are built into the binary.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, include_dir};
use tempfile::TempDir;

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems");
static TESTDATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/testdata");

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    PROBLEMS.dirs().filter_map(|problem| problem.path().to_str())
}

/// The files of one problem, with their paths as in the repository.
pub(crate) fn files(name: &str) -> Vec<(PathBuf, &'static [u8])> {
    let mut found = Vec::new();
    for (top, tree) in [("problems", &PROBLEMS), ("testdata", &TESTDATA)] {
        let mut pending = Vec::from_iter(tree.get_entry(name));
        while let Some(entry) = pending.pop() {
            match entry {
                DirEntry::Dir(folder) => pending.extend(folder.entries().iter().rev()),
                DirEntry::File(file) => {
                    found.push((Path::new(top).join(file.path()), file.contents()))
                }
            }
        }
    }
    found
}

pub(super) fn unpack(name: &str) -> Result<TempDir> {
    let write = || -> std::io::Result<TempDir> {
        let root = crate::files::private_directory()?;
        for (path, content) in files(name) {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap_or(root.path()))?;
            std::fs::write(path, content)?;
        }
        Ok(root)
    };
    write().with_context(|| format!("cannot unpack the bundled problem {name} (TMPDIR says where)"))
}
