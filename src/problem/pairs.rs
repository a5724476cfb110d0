//! Walks a directory and pairs each input with its answer.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::naming::{self, Naming, Role};
use super::{Case, is_manifest};
use crate::files;
use crate::model::{natural_key, text};

struct Found {
    /// Equal for the files of one case. A hash, because there may be millions to sort.
    key: [u64; 2],
    naming: Naming,
    is_input: bool,
    path: PathBuf,
    fault: Option<&'static str>,
}

#[derive(Default)]
pub(crate) struct Pairs {
    pub cases: Vec<Case>,
    pub orphans: Vec<PathBuf>,
    /// Named like inputs of a naming that no pair here uses.
    pub unpaired: Vec<PathBuf>,
    pub manifests: Vec<PathBuf>,
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn found(path: PathBuf, fault: Option<&'static str>) -> Option<Found> {
    let (directory, name) = bytes(&path).rsplit_once_str("/").unwrap_or((b"", bytes(&path)));
    let (above, folder) = directory.rsplit_once_str("/").unwrap_or((b"", directory));
    let Role { naming, is_input, stem } = naming::role(folder, name)?;
    // `in/` and `out/` count as one folder.
    let folder = if naming::is_input_folder(folder).is_some() { b"\0" } else { folder };
    let key = [above, b"/", folder, b"/", &stem, &[0, naming as u8]].concat();
    let key = std::array::from_fn(|half| {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((half, &key))
    });
    Some(Found { key, naming, is_input, path, fault })
}

fn walk(start: &Path, depth: usize, manifests: &mut Vec<PathBuf>) -> Result<Vec<Found>> {
    let walker = WalkDir::new(start).min_depth(1).max_depth(depth).follow_links(true);
    let mut all = Vec::new();
    for entry in
        walker.into_iter().filter_entry(|e| !naming::is_stray(e.file_name().as_encoded_bytes()))
    {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if is_manifest(entry.path()) => manifests.push(entry.into_path()),
            Ok(entry) => {
                let fault = (!entry.file_type().is_file()).then_some("is not a regular file");
                all.extend(found(entry.into_path(), fault));
            }
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) if naming::is_stray(files::file_name(link).as_bytes()) => {}
                Some(link) if link.extension().is_none() && !naming::is_input_name(link) => {
                    bail!(
                        "{} is a link to nothing, and may have been a folder of cases",
                        link.display()
                    );
                }
                Some(link) => all.extend(found(link.to_owned(), Some("is a link to nothing"))),
                None => return Err(error).with_context(|| files::cannot_read(start)),
            },
        }
    }
    Ok(all)
}

fn case_name(root: &Path, input: &Path) -> String {
    let below = bytes(input.strip_prefix(root).unwrap_or(input));
    let name = match input.extension().map(|extension| extension.as_encoded_bytes()) {
        // The number of `task.in.1` or `I.1` is no extension.
        Some(extension) if !extension.first().is_some_and(u8::is_ascii_digit) => {
            &below[..below.len() - extension.len() - 1]
        }
        _ => below,
    };
    str::from_utf8(name).map_or_else(|_| text::visible(name), str::to_owned)
}

fn fault_of(input: &Found, answers: &[Found], raw: bool) -> Option<String> {
    let described = |file: &Found| Some(format!("{} {}", file.path.display(), file.fault?));
    if let Some(fault) = std::iter::once(input).chain(answers).find_map(described) {
        return Some(fault);
    }
    let (first, others) = answers.split_first().filter(|(_, others)| !others.is_empty())?;
    let tokens = |file: &Found| files::token_hash(&file.path, raw).ok();
    let other =
        others.iter().find(|other| tokens(first).is_none() || tokens(first) != tokens(other))?;
    Some(format!("the answer files {} and {} disagree", first.path.display(), other.path.display()))
}

/// A compiler's `a.out` is no answer.
fn is_compiled(path: &Path) -> bool {
    path.ends_with("a.out") && files::is_executable(path)
}

/// The cases in `scope`, a folder or an input file, named from `root`.
pub(crate) fn find(root: &Path, scope: &Path, raw: bool) -> Result<Pairs> {
    let folder = if scope.is_dir() { scope } else { scope.parent().unwrap_or(root) };
    let is_split = naming::is_input_folder(files::file_name(folder).as_bytes()).is_some();
    let mut pairs = Pairs::default();
    let mut all = match folder.parent().filter(|_| is_split && folder != root) {
        Some(above) => {
            walk(above, if scope.is_dir() { usize::MAX } else { 2 }, &mut pairs.manifests)?
        }
        None => walk(folder, if scope.is_dir() { usize::MAX } else { 1 }, &mut pairs.manifests)?,
    };
    all.par_sort_unstable_by(|a, b| {
        (&a.key, !a.is_input, bytes(&a.path)).cmp(&(&b.key, !b.is_input, bytes(&b.path)))
    });
    // A lone `input.txt` or `2` among `.in` files is not a case, unless a pair shows that it is.
    let is_pair = |group: &&[Found]| group[0].is_input && !group[group.len() - 1].is_input;
    let mut in_use: HashSet<_> =
        all.chunk_by(|a, b| a.key == b.key).filter(is_pair).map(|group| group[0].naming).collect();
    if !scope.is_dir()
        || !all.iter().any(|file| file.is_input && file.naming == Naming::Extension)
            && in_use.is_empty()
    {
        in_use.extend([Naming::Prefix, Naming::Folder]);
    }
    in_use.insert(Naming::Extension);

    let is_everything = scope == root;
    let is_wanted = |file: &&Found| {
        in_use.contains(&file.naming) && (is_everything || file.path.starts_with(scope))
    };

    for group in all.chunk_by_mut(|a, b| a.key == b.key) {
        let (inputs, answers) = group.split_at_mut(group.partition_point(|file| file.is_input));
        let is_left_out = |file: &&Found| {
            !in_use.contains(&file.naming)
                && file.naming != Naming::Polygon
                && !file.path.ends_with("input.txt")
        };
        pairs.unpaired.extend(inputs.iter().filter(is_left_out).map(|file| file.path.clone()));
        if inputs.is_empty() {
            let orphans = answers.iter().filter(is_wanted).map(|file| file.path.clone());
            pairs.orphans.extend(orphans.filter(|path| !is_compiled(path)));
        }
        let is_alone = inputs.len() == 1;
        for input in inputs.iter_mut().filter(|input| is_wanted(&&**input)) {
            log::debug!(
                "{} is an input by {:?} naming, with the answers {:?}",
                input.path.display(),
                input.naming,
                answers.iter().map(|answer| &answer.path).collect::<Vec<_>>()
            );
            pairs.cases.push(Case {
                name: case_name(root, &input.path),
                fault: fault_of(input, answers, raw).map(Into::into),
                input: take(&mut input.path),
                answer: answers.first_mut().map(|answer| {
                    if is_alone { take(&mut answer.path) } else { answer.path.clone() }
                }),
                setup: None,
            });
        }
    }
    drop(all);
    pairs.orphans.sort();
    pairs.unpaired.sort();
    pairs.cases.par_sort_by_cached_key(|case| natural_key(&case.name));
    make_names_unique(root, &mut pairs.cases);
    Ok(pairs)
}

/// `1.in` and `1.IN` keep their extensions, because reports tell cases apart by name.
fn make_names_unique(root: &Path, cases: &mut [Case]) {
    for namesakes in cases.chunk_by_mut(|a, b| a.name == b.name).filter(|group| group.len() > 1) {
        for case in namesakes {
            case.name = text::visible(bytes(case.input.strip_prefix(root).unwrap_or(&case.input)));
        }
    }
}
