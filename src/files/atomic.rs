//! A file appears complete or not at all.

use std::fs::{self, File, Permissions};
use std::io::Write;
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

/// Fails now if writing `path` later would.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    if !is_stream(path) {
        draft(path).with_context(|| cannot_write(path))?;
    }
    Ok(())
}

pub(crate) fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).with_context(|| cannot_write(path))
}

fn save(path: &Path, bytes: &[u8], may_replace: bool) -> Result<()> {
    let _saving = Saving::begin();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (mut file, real) = draft(path)?;
    file.write_all(bytes)?;
    let saved = if may_replace {
        // On macOS, `sync_data` asks for more than a network share can do.
        rustix::fs::fsync(&file)?;
        file.persist(real)
    } else {
        file.persist_noclobber(real)
    };
    Ok(saved.map(drop).map_err(|failure| failure.error)?)
}

/// Writes a file, and the directories above it, over whatever is there.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_stream(path) {
        return append(path, bytes);
    }
    save(path, bytes, true).with_context(|| cannot_write(path))
}

/// Writes a new file, and the directories above it. Fails if the file exists.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    save(path, bytes, false).with_context(|| cannot_write(path))
}

/// The same as [`check_writable`], for a file whose folders may be still to be made.
pub(crate) fn check_creatable(path: &Path) -> Result<()> {
    let is_new = |above: &&Path| !above.as_os_str().is_empty() && !above.exists();
    check_writable(path.ancestors().take_while(is_new).last().unwrap_or(path))
}
