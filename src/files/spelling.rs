//! One spelling for a path, and the repository that paths in reports start from.

use std::path::{Component, Path, PathBuf};

use super::real_path;

/// The nearest folder around the current one that has `.git`, or that is the workspace of a CI job.
pub(crate) fn repository_root() -> Option<PathBuf> {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map(|path| real_path(path.as_ref()));
    let is_root =
        |folder: &&Path| folder.join(".git").exists() || Some(*folder) == workspace.as_deref();
    std::env::current_dir().ok()?.ancestors().find(is_root).map(Path::to_owned)
}

/// A link keeps its own name, which may tell its language.
fn in_real_folder(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_path(&Path::new(".").join(folder)).join(name),
        _ => real_path(path),
    }
}

/// `path` from the root of the repository, if it lies in that.
pub(crate) fn in_repository(path: &Path) -> Option<PathBuf> {
    Some(in_real_folder(path).strip_prefix(repository_root()?).ok()?.to_owned())
}

/// The shortest way from the current folder to what lies below it or in its repository. Any other
/// path only loses its `.` parts.
pub(crate) fn shortest(path: &Path) -> PathBuf {
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    let from_here = || {
        let (here, real) = (std::env::current_dir().ok()?, in_real_folder(path));
        let (steps, common) =
            here.ancestors().enumerate().find(|(_, above)| real.starts_with(above))?;
        let is_near = steps == 0 || repository_root().is_some_and(|root| common.starts_with(root));
        let below = real.strip_prefix(common).ok().filter(|_| is_near)?;
        Some(std::iter::repeat_n(Component::ParentDir, steps).chain(below.components()).collect())
    };
    let is_direct = plain.components().all(|part| matches!(part, Component::Normal(_)));
    let short = if is_direct { plain } else { from_here().unwrap_or(plain) };
    if short.as_os_str().is_empty() { ".".into() } else { short }
}
