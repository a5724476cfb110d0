//! A problem, bare pairs or submissions as a `.zip` or `.kpp` file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use zip::ZipArchive;
use zip::read::ZipFile;

use super::{is_manifest, is_stray};
use crate::files;
use crate::model::{Bytes, Cancel};

const LARGEST_UNPACKED: Bytes = Bytes::mib(8192);
const MOST_ENTRIES: usize = 200_000;

/// What has been unpacked so far. Archives inside one another share the limits of one.
#[derive(Default)]
pub(crate) struct Unpacked {
    entries: usize,
    bytes: u64,
}

pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension()
        .is_some_and(|own| ["zip", "kpp"].iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn names(archive: &mut ZipArchive<File>) -> Vec<PathBuf> {
    (0..archive.len())
        .filter_map(|index| archive.by_index_raw(index).ok()?.enclosed_name())
        .collect()
}

/// An error if it cannot be read.
pub(super) fn holds_problem(path: &Path) -> Result<bool> {
    let opened = File::open(path).map_err(Into::into).and_then(ZipArchive::new);
    let mut archive = opened.with_context(|| format!("cannot unpack {}", path.display()))?;
    Ok(names(&mut archive).iter().any(|name| is_manifest(name) && name.components().count() <= 2))
}

/// The one folder that wraps all else, if there is one.
fn wrapper(archive: &mut ZipArchive<File>) -> PathBuf {
    let mut names = names(archive);
    names.retain(|name| !name.iter().any(|part| is_stray(part.as_encoded_bytes())));
    let top =
        names.iter().find(|name| name.components().count() > 1).and_then(|name| name.iter().next());
    top.filter(|top| names.iter().all(|name| name.starts_with(top))).unwrap_or_default().into()
}

struct Placing<'a> {
    /// The folder of the archive that is wanted.
    root: &'a Path,
    into: &'a Path,
    keeps_empty_folders: bool,
}

/// The files that could not be unpacked, each by its path in the archive and with the cause.
type Failures = Vec<(PathBuf, anyhow::Error)>;

fn refuse_any(failures: Failures) -> Result<()> {
    let first = failures.into_iter().next();
    first.map_or(Ok(()), |(name, error)| Err(error.context(name.display().to_string())))
}

/// A link is only noted in `links`, with its target.
fn unpack_file(
    entry: ZipFile<'_, File>,
    copy: &Path,
    links: &mut Vec<(String, PathBuf)>,
) -> Result<()> {
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    if entry.is_symlink() {
        links.push((io::read_to_string(entry.take(4096))?, copy.to_owned()));
        return Ok(());
    }
    let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
    let (mode, size) = (if is_executable { 0o755 } else { 0o644 }, entry.size());
    let mut file = File::options().write(true).create(true).truncate(true).mode(mode).open(copy)?;
    let copied = io::copy(&mut entry.take(size + 1), &mut file);
    if copied.as_ref().ok() != Some(&size) {
        fs::remove_file(copy)?;
    }
    ensure!(copied? == size, "it is not of the size that it claims");
    Ok(())
}

fn unpack(
    mut archive: ZipArchive<File>,
    Placing { root, into, keeps_empty_folders }: Placing,
    so_far: &mut Unpacked,
    cancel: &Cancel,
) -> Result<Failures> {
    let entries = so_far.entries + archive.len();
    ensure!(entries <= MOST_ENTRIES, "it holds more than {MOST_ENTRIES} files");
    let mut total = so_far.bytes;
    for index in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(index)?.size());
    }
    ensure!(total <= LARGEST_UNPACKED.0, "it unpacks to more than {LARGEST_UNPACKED}");
    *so_far = Unpacked { entries, bytes: total };
    fs::create_dir_all(into)?;
    let (mut links, mut failures) = (Vec::new(), Vec::new());
    for index in 0..archive.len() {
        cancel.check()?;
        let (name, is_folder) = {
            let entry = archive.by_index_raw(index)?;
            (entry.enclosed_name().context("one of its paths leaves the package")?, entry.is_dir())
        };
        let Ok(below) = name.strip_prefix(root) else { continue };
        let copy = into.join(below);
        let unpacked = match is_folder {
            true if keeps_empty_folders => fs::create_dir_all(copy).map_err(Into::into),
            true => Ok(()),
            false => (archive.by_index(index).map_err(Into::into))
                .and_then(|entry| unpack_file(entry, &copy, &mut links)),
        };
        failures.extend(unpacked.err().map(|error| (name, error)));
    }
    // Made last, so that nothing is written through one.
    for (target, link) in links {
        if let Err(error) = std::os::unix::fs::symlink(target, &link) {
            failures.push((link.strip_prefix(into)?.to_owned(), error.into()));
        }
    }
    Ok(failures)
}

/// Puts all that it can of an archive into a new folder. An error does not name the archive.
pub(crate) fn unpack_into(
    path: &Path,
    into: &Path,
    so_far: &mut Unpacked,
    cancel: &Cancel,
) -> Result<Failures> {
    let placing = Placing { root: Path::new(""), into, keeps_empty_folders: true };
    unpack(ZipArchive::new(File::open(path)?)?, placing, so_far, cancel)
}

/// A temporary directory with all of the archive, as it is.
pub(crate) fn open_whole(path: &Path) -> Result<TempDir> {
    let root = files::private_directory()?;
    unpack_into(path, root.path(), &mut Unpacked::default(), &Cancel::default())
        .and_then(refuse_any)
        .with_context(|| format!("cannot unpack {}", path.display()))?;
    Ok(root)
}

/// A temporary directory, and in it a directory of the archive's name with its contents.
pub(super) fn open(path: &Path, cancel: &Cancel) -> Result<(TempDir, PathBuf)> {
    let root = files::private_directory()?;
    let name = path.file_stem().filter(|stem| *stem != ".." && *stem != ".");
    let directory = root.path().join(name.unwrap_or("package".as_ref()));
    let unpacked = || {
        let mut archive = ZipArchive::new(File::open(path)?)?;
        let wrapper = wrapper(&mut archive);
        let placing = Placing { root: &wrapper, into: &directory, keeps_empty_folders: false };
        unpack(archive, placing, &mut Unpacked::default(), cancel).and_then(refuse_any)
    };
    unpacked().with_context(|| format!("cannot unpack {}", path.display()))?;
    Ok((root, directory))
}
