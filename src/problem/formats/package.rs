//! What the formats of other judges share. Such a package may come from a stranger.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::files;
use crate::problem::Spec;

/// `allowed` are the user's. Links in what a link leads to are checked too.
pub(crate) fn refuse_escaping_links(directory: &Path, allowed: &[PathBuf]) -> Result<()> {
    let mut roots = Vec::new();
    for root in allowed.iter().map(PathBuf::as_path).chain([directory]) {
        roots.push(root.canonicalize().with_context(|| files::cannot_read(root))?);
    }
    let (mut pending, mut walked) = (vec![directory.to_owned()], vec![directory.canonicalize()?]);
    while let Some(folder) = pending.pop() {
        for entry in WalkDir::new(&folder) {
            let entry = entry.with_context(|| files::cannot_read(directory))?;
            let (path, kind) = (entry.path(), entry.file_type());
            ensure!(
                kind.is_file() || kind.is_dir() || kind.is_symlink(),
                "{}: a package may not hold devices or pipes",
                path.display()
            );
            let Some(real) = kind.is_symlink().then(|| path.canonicalize().ok()).flatten() else {
                continue;
            };
            ensure!(
                roots.iter().any(|root| real.starts_with(root)),
                "{}: this link leaves the package; if you trust it, allow it with --links-into {}",
                path.display(),
                shell_words::quote(&real.parent().unwrap_or(&real).to_string_lossy())
            );
            if !walked.iter().any(|done| real.starts_with(done)) {
                walked.push(real.clone());
                pending.push(real);
            }
        }
    }
    Ok(())
}

pub(super) fn defaults(directory: &Path, testdata: PathBuf) -> Spec {
    let mut spec = Spec::in_directory(directory, testdata);
    spec.policy.is_read_only = true;
    spec.policy.trusts_inputs = true;
    spec.policy.has_opaque_answers = true;
    spec.build.examples_stand_alone = true;
    spec
}
