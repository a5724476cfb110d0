//! Finished builds, named by a hash of all that went into them.
//!
//! An entry appears by one rename, so a judge that is killed leaves no half entry. Every judge
//! holds a shared lock while it runs, and only the last one to leave removes anything.

use std::fs::{self, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use tempfile::TempDir;

use crate::files;
use crate::model::Bytes;

/// In each entry: the size of its other files. Its time is that of the entry's last use.
const STAMP: &str = ".size";
/// In the cache: present while it may be over its bound.
const HAS_GROWN: &str = "grown";
const DEFAULT_BOUND: Bytes = Bytes::mib(1024);

pub(crate) fn location() -> Option<PathBuf> {
    Some(etcetera::base_strategy::Xdg::new().ok()?.cache_dir().join("judge"))
}

pub(crate) struct Cache {
    root: PathBuf,
    lock: File,
    /// Stands in when the user's cache cannot be used.
    temporary: Option<TempDir>,
}

fn size_of(entry: &Path) -> Result<u64> {
    files::files_below(entry)?.iter().map(|name| Ok(entry.join(name).metadata()?.len())).sum()
}

fn stated_size(entry: &Path) -> Option<u64> {
    fs::read_to_string(entry.join(STAMP)).ok()?.parse().ok()
}

/// Root may enter another user's private directory, but its programs lose that right.
fn is_open_to_programs(path: &Path) -> bool {
    let is_open = |folder: &Path| {
        folder.metadata().is_ok_and(|meta| meta.uid() == 0 || meta.mode() & 0o001 != 0)
    };
    !rustix::process::geteuid().is_root() || path.ancestors().all(is_open)
}

impl Cache {
    fn at(root: &Path) -> Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(root.join("builds"))?;
        let root = root.canonicalize()?;
        ensure!(is_open_to_programs(&root), "confined programs cannot reach it");
        root.to_str().context("the path is not UTF-8")?;
        let lock = File::options().create(true).append(true).read(true).open(root.join("lock"))?;
        lock.lock_shared()?;
        Ok(Self { root, lock, temporary: None })
    }

    pub(crate) fn open() -> Result<Self> {
        if let Some(cache) = location().and_then(|root| Self::at(&root).ok()) {
            return Ok(cache);
        }
        let temporary = files::private_directory().context("cannot make a directory for builds")?;
        let mut cache = Self::at(temporary.path())?;
        cache.temporary = Some(temporary);
        Ok(cache)
    }

    pub(crate) fn path_of(&self, key: blake3::Hash) -> PathBuf {
        self.root.join("builds").join(&key.to_hex()[..32])
    }

    /// The entry, if it is there and whole.
    pub(crate) fn find(&self, key: blake3::Hash) -> Option<PathBuf> {
        let entry = self.path_of(key);
        if stated_size(&entry)? != size_of(&entry).ok()? {
            return None;
        }
        let _ =
            File::open(entry.join(STAMP)).and_then(|stamp| stamp.set_modified(SystemTime::now()));
        Some(entry)
    }

    /// Keeps a copy of the directory `built`.
    pub(crate) fn store(&self, key: blake3::Hash, built: &Path) -> Result<PathBuf> {
        let entry = self.path_of(key);
        let store = || -> Result<()> {
            File::create(self.root.join(HAS_GROWN))?;
            let draft =
                tempfile::Builder::new().prefix("draft-").tempdir_in(self.root.join("builds"))?;
            let size = files::copy_tree(built, draft.path())?;
            // A confined linker cannot set the mode of its output.
            for name in files::files_below(draft.path())? {
                fs::set_permissions(draft.path().join(name), fs::Permissions::from_mode(0o755))?;
            }
            fs::write(draft.path().join(STAMP), size.0.to_string())?;
            if fs::rename(draft.path(), &entry).is_err() && self.find(key).is_none() {
                // What is in the way is damaged, rather than another judge's equal build.
                let _ = fs::remove_dir_all(&entry);
                fs::rename(draft.path(), &entry)
                    .or_else(|error| self.find(key).map(drop).ok_or(error))?;
            }
            Ok(())
        };
        store().with_context(|| files::cannot_write(&entry))?;
        Ok(entry)
    }

    /// Removes drafts, then the entries that were used longest ago.
    fn trim(&self) -> Result<()> {
        let stated =
            std::env::var("JUDGE_CACHE_MIB").ok().and_then(|text| text.parse::<u32>().ok());
        let bound = stated.map_or(DEFAULT_BOUND, |count| Bytes::mib(count.into()));
        let mut entries = files::children(&self.root.join("builds"))?;
        entries.sort_by_cached_key(|entry| {
            entry.join(STAMP).metadata().and_then(|meta| meta.modified()).ok()
        });
        let mut kept = 0;
        for entry in entries.iter().rev() {
            let size =
                stated_size(entry).filter(|_| !files::file_name(entry).starts_with("draft-"));
            // A small entry still takes a few blocks.
            kept += size.map_or(0, |size| size + (16 << 10));
            if size.is_none() || kept > bound.0 {
                let _ = fs::remove_file(entry.join(STAMP));
                fs::remove_dir_all(entry)?;
            }
        }
        Ok(fs::remove_file(self.root.join(HAS_GROWN))?)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if self.root.join(HAS_GROWN).exists()
            && self.lock.unlock().is_ok()
            && self.lock.try_lock().is_ok()
        {
            // The marker stays after a failure, so the next judge tries again.
            let _ = self.trim();
        }
    }
}
