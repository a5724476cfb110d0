//! A file appears complete or not at all.

use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::cannot_write;

static SAVING: AtomicUsize = AtomicUsize::new(0);

/// While one exists, results are on their way to a regular file, and a signal waits for them.
pub(crate) struct Saving(());

impl Saving {
    pub(crate) fn begin() -> Self {
        SAVING.fetch_add(1, SeqCst);
        Self(())
    }

    pub(crate) fn is_under_way() -> bool {
        SAVING.load(SeqCst) > 0
    }
}

impl Drop for Saving {
    fn drop(&mut self) {
        SAVING.fetch_sub(1, SeqCst);
    }
}

/// A device, a pipe or an open descriptor is written to, never replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|meta| !meta.is_file() && !meta.is_dir())
}

/// A temporary file beside the real file behind `path`, and that real path.
fn draft(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    let real = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(
        !real.is_dir() && !path.as_os_str().as_encoded_bytes().ends_with(b"/"),
        "it is a directory"
    );
    let folder = real.parent().context("it has no directory")?;
    ensure!(folder.is_dir(), "its directory does not exist");
    let mode = fs::metadata(&real).map_or(Permissions::from_mode(0o666), |meta| meta.permissions());
    let file = tempfile::Builder::new().prefix(".judge-").permissions(mode).tempfile_in(folder)?;
    Ok((file, real))
}

fn fill(file: &File, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut writer = BufWriter::new(file);
    content(&mut writer)?;
    Ok(writer.flush()?)
}

/// Fails now if writing `path` later would.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    if !is_stream(path) {
        draft(path).with_context(|| cannot_write(path))?;
    }
    Ok(())
}

pub(crate) fn replace_with(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let write = || {
        if is_stream(path) {
            return fill(&File::options().append(true).open(path)?, content);
        }
        let _saving = Saving::begin();
        let (file, real) = draft(path)?;
        fill(file.as_file(), content)?;
        // On macOS, `sync_data` asks for more than a network share can do.
        rustix::fs::fsync(&file)?;
        file.persist(real).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| cannot_write(path))
}

pub(crate) fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).with_context(|| cannot_write(path))
}

fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(|| cannot_write(path))
}

/// Writes a file, and the directories above it, over whatever is there.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    make_parent(path)?;
    replace_with(path, |out| Ok(out.write_all(bytes)?))
}

/// Writes a new file, and the directories above it. Fails if the file exists.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    make_parent(path)?;
    let write = || -> Result<()> {
        let _saving = Saving::begin();
        let (mut file, real) = draft(path)?;
        file.write_all(bytes)?;
        file.persist_noclobber(real).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| cannot_write(path))
}
