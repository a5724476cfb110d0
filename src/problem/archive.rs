//! A package as a `.zip` or `.kpp` file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::is_manifest;
use crate::files;
use crate::model::Bytes;

const LARGEST_UNPACKED: Bytes = Bytes::mib(8192);
const MOST_ENTRIES: usize = 200_000;

pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zip" || extension == "kpp")
}

/// The folder of the archive that holds the manifest: the top, or one below it.
fn package_root(archive: &mut ZipArchive<File>) -> Option<PathBuf> {
    (0..archive.len())
        .filter_map(|index| archive.by_index_raw(index).ok()?.enclosed_name())
        .filter(|name| is_manifest(name) && name.components().count() <= 2)
        .filter_map(|name| name.parent().map(Path::to_owned))
        .min()
}

pub(crate) fn is_package_archive(path: &Path) -> bool {
    let archive = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
    archive.is_some_and(|mut archive| package_root(&mut archive).is_some())
}

fn unpack(path: &Path, into: &Path) -> Result<()> {
    let mut archive = ZipArchive::new(File::open(path)?)?;
    let root = package_root(&mut archive).context("it holds no problem.yaml or other manifest")?;
    ensure!(archive.len() <= MOST_ENTRIES, "it holds more than {MOST_ENTRIES} files");
    let mut total = 0_u64;
    for index in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(index)?.size());
    }
    ensure!(total <= LARGEST_UNPACKED.0, "it unpacks to more than {LARGEST_UNPACKED}");
    let mut links = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry.enclosed_name().context("one of its paths leaves the package")?;
        let Some(below) = name.strip_prefix(&root).ok().filter(|_| !entry.is_dir()) else {
            continue;
        };
        let (copy, is_link, size) = (into.join(below), entry.is_symlink(), entry.size());
        fs::create_dir_all(copy.parent().unwrap_or(into))?;
        if is_link {
            links.push((io::read_to_string(entry.take(4096))?, copy));
        } else {
            let copied = io::copy(&mut entry.take(size + 1), &mut File::create(copy)?)?;
            ensure!(copied == size, "{} is not of the size that it claims", name.display());
        }
    }
    // Made last, so that nothing is written through one.
    links.into_iter().try_for_each(|(target, link)| Ok(std::os::unix::fs::symlink(target, link)?))
}

/// A temporary directory, and the problem's directory in it.
pub(super) fn open(path: &Path) -> Result<(tempfile::TempDir, PathBuf)> {
    let root = files::private_directory()?;
    let directory = root
        .path()
        .join(path.file_stem().filter(|stem| *stem != "..").unwrap_or("package".as_ref()));
    unpack(path, &directory).with_context(|| format!("cannot unpack {}", path.display()))?;
    Ok((root, directory))
}
