//! What the formats of other judges share. Such a package may come from a stranger.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::files;
use crate::problem::Spec;

fn refuse_escaping_links(directory: &Path) -> Result<()> {
    let root = directory.canonicalize()?;
    for entry in WalkDir::new(directory).min_depth(1) {
        let entry = entry.with_context(|| files::cannot_read(directory))?;
        let (path, kind) = (entry.path(), entry.file_type());
        if kind.is_symlink() {
            let leaves = path.canonicalize().is_ok_and(|real| !real.starts_with(&root));
            ensure!(
                !leaves,
                "{}: this link leaves the package, which is not allowed",
                path.display()
            );
        } else {
            ensure!(
                kind.is_file() || kind.is_dir(),
                "{}: a package may not hold devices or pipes",
                path.display()
            );
        }
    }
    Ok(())
}

/// The defaults for a package, once it is known to hold only its own files.
pub(super) fn open(directory: &Path, testdata: PathBuf) -> Result<Spec> {
    refuse_escaping_links(directory)?;
    let mut spec = Spec::in_directory(directory, testdata);
    spec.policy.is_read_only = true;
    spec.policy.trusts_inputs = true;
    spec.policy.has_opaque_answers = true;
    spec.build.examples_stand_alone = true;
    Ok(spec)
}
