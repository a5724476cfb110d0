//! What the formats of other judges share. Such a package may come from a stranger.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::files::{self, is_header};
use crate::model::Reason;
use crate::problem::cases::{naming, scan};
use crate::problem::notes::Notes;
use crate::problem::{Case, Spec, tidy};

/// In one package.
pub(super) const MOST_CASES: usize = 1_000_000;
/// A few lost cases are each `JE`. Many more mean that their stated number is wrong.
const MOST_LOST: usize = 1_000;

/// Folders whose inputs are examples or a program's own.
const NOT_FOR_CASES: [&str; 9] = [
    "att",
    "files",
    "gen",
    "sol",
    "solutions",
    "statement",
    "statement-sections",
    "statements",
    "testo",
];

/// `allowed` are the user's. Links in what a link leads to are checked too.
pub(crate) fn refuse_escaping_links(
    directory: &Path,
    allowed: &[PathBuf],
    unread: &[&str],
) -> Result<()> {
    let mut roots = Vec::new();
    for root in allowed.iter().map(PathBuf::as_path).chain([directory]) {
        roots.push(root.canonicalize().with_context(|| files::cannot_read(root))?);
    }
    let mut pending = vec![directory.to_owned()];
    let mut walked = HashSet::from([directory.canonicalize()?]);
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
            if real.is_file() && unread.iter().any(|name| path == directory.join(name)) {
                continue;
            }
            ensure!(
                roots.iter().any(|root| real.starts_with(root)),
                "{}: this link leaves the package; if you trust it, allow it with --links-into {}",
                path.display(),
                shell_words::quote(&real.parent().unwrap_or(&real).to_string_lossy())
            );
            if !real.ancestors().any(|above| walked.contains(above)) {
                walked.insert(real.clone());
                pending.push(real);
            }
        }
    }
    Ok(())
}

/// Refuses a `count` of cases far above the number that the package holds or can make.
pub(super) fn check_count(count: usize, at_hand: usize) -> Result<()> {
    ensure!(count <= MOST_CASES, "it has more than {MOST_CASES} tests");
    ensure!(
        count <= at_hand + MOST_LOST,
        "it should have {count} tests, but has at most {at_hand}"
    );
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

/// The file that a manifest names, which must lie in the package.
pub(super) fn inside(directory: &Path, name: &str) -> Result<PathBuf> {
    let stays = Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(stays && !name.is_empty(), "the path `{name}` leaves the package");
    Ok(tidy(&directory.join(name)))
}

/// The name that the case of `input` has as a bare pair.
pub(super) fn case_name(directory: &Path, input: &Path) -> String {
    naming::case_name(&tidy(directory), input)
}

/// Names the inputs in `folder` that the manifest does not list.
pub(super) fn note_unlisted(cases: &[Case], folder: &Path, notes: &mut Notes) {
    let mut listed = HashSet::new();
    for case in cases {
        let given = case.generation().and_then(|generation| generation.stdin.as_ref());
        listed.extend([Some(&case.input), case.answer.as_ref(), given].into_iter().flatten());
    }
    let inputs = scan::inputs_below(folder, &NOT_FOR_CASES.map(|name| folder.join(name)));
    for path in inputs.iter().filter(|path| !listed.contains(path)) {
        notes.leave_out(path, Reason::Unlisted);
    }
}

/// `graders`, and the headers that lie beside them.
pub(super) fn with_headers(graders: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut all = BTreeSet::new();
    for grader in graders {
        let folder = grader.parent().unwrap_or(&grader);
        all.extend(files::children_where(folder, |name, _| is_header(name))?);
        all.insert(grader);
    }
    Ok(Vec::from_iter(all))
}
