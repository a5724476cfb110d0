//! A directory of finished builds, named by a hash of all that went into them.
//!
//! An entry appears by one rename, so a judge that is killed leaves no half entry. Every judge
//! holds a shared lock while it runs, and only the last one to leave removes a sound entry.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use walkdir::WalkDir;

use super::dependencies::Dependencies;
use crate::files::{self, Stamp};
use crate::model::Bytes;

/// In each entry: the size of its other files. Its time is that of the entry's last use.
const STAMP: &str = ".size";
/// In each entry: a hash of its other files, and then the build's dependencies.
const RECORD: &str = ".record";
/// In an entry whose dependencies have changed: the name of its successor. The entry itself stays,
/// because another judge may be running it.
const NEWER: &str = ".newer";
/// In an entry whose hash was found right: the state of its files then.
const CHECKED: &str = ".checked";
/// In an entry that is no build: a hash of some bytes, and then the bytes.
const NOTE: &str = "note";
/// File times are coarse, so a change this soon after another may not show in them.
const SETTLING: Duration = Duration::from_millis(50);
/// On the store: present while it may be over its bound.
const HAS_GROWN: &str = "grown";

#[derive(Clone)]
pub(crate) struct Build {
    pub path: PathBuf,
    pub dependencies: Dependencies,
}

/// A directory that a build has left, and how to keep it.
pub(crate) struct Built<'a> {
    pub root: &'a Path,
    pub dependencies: Dependencies,
    pub keeps_hidden: bool,
    /// It may have written its own path into `run`.
    pub is_scripted: bool,
    /// Links that lead out of the build are kept only if they end below one of these.
    pub linkable: &'a [PathBuf],
}

pub(crate) struct Store {
    root: PathBuf,
    bound: Bytes,
    lock: File,
}

fn stated_size(entry: &Path) -> Option<u64> {
    fs::read_to_string(entry.join(STAMP)).ok()?.parse().ok()
}

fn touch(entry: &Path) {
    let _ = File::open(entry.join(STAMP)).and_then(|stamp| stamp.set_modified(SystemTime::now()));
}

/// Of every name, mode and byte in an entry, and of its serialised dependencies.
fn content_hash(entry: &Path, dependencies: &[u8]) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(dependencies);
    for item in WalkDir::new(entry).sort_by_file_name() {
        let item = item?;
        let (name, meta) = (item.path().strip_prefix(entry)?, item.path().symlink_metadata()?);
        if [STAMP, RECORD, NEWER, CHECKED].iter().any(|own| name == Path::new(own)) {
            continue;
        }
        hasher.update(format!("{name:?} {:o};", meta.mode()).as_bytes());
        if meta.is_file() {
            hasher.update(&meta.len().to_le_bytes()).update_reader(File::open(item.path())?)?;
        } else if meta.is_symlink() {
            hasher.update(fs::read_link(item.path())?.as_os_str().as_encoded_bytes());
        }
    }
    Ok(hasher.finalize())
}

/// Changes when any file of an entry is written or changes its mode, and when the machine restarts,
/// since a crash can empty a file unseen. It saves reading a large program for every run.
fn outward_state(entry: &Path) -> Option<blake3::Hash> {
    static BOOT: LazyLock<Option<Vec<u8>>> =
        LazyLock::new(|| fs::read("/proc/sys/kernel/random/boot_id").ok());
    let settled = SystemTime::UNIX_EPOCH.elapsed().ok()?.checked_sub(SETTLING)?;
    let mut state = postcard::to_extend(&entry.metadata().ok()?.mode(), BOOT.clone()?).ok()?;
    for item in WalkDir::new(entry).min_depth(1).sort_by_file_name() {
        let item = item.ok()?;
        if item.depth() > 1 || ![STAMP, NEWER, CHECKED].iter().any(|own| item.file_name() == *own) {
            let stamp = Stamp::of(item.path()).filter(|stamp| stamp.changed < settled)?;
            state = postcard::to_extend(&(item.file_name(), stamp), state).ok()?;
        }
    }
    Some(blake3::hash(&state))
}

/// The entry, unless it is missing or damaged.
fn open_entry(entry: &Path) -> Option<Build> {
    let state = outward_state(entry);
    let record = fs::read(entry.join(RECORD)).ok()?;
    let (hash, dependencies) = record.split_first_chunk::<32>()?;
    let checked = entry.join(CHECKED);
    if !state.is_some_and(|state| fs::read(&checked).is_ok_and(|noted| noted == state.as_bytes())) {
        if content_hash(entry, dependencies).ok()? != *hash {
            log::debug!("{} is damaged", entry.display());
            return None;
        }
        let _ = state.map(|state| fs::write(&checked, state.as_bytes()));
    }
    Some(Build { path: entry.to_owned(), dependencies: postcard::from_bytes(dependencies).ok()? })
}

/// Root may enter another user's private directory, but its programs lose that right.
fn is_open_to_programs(path: &Path) -> bool {
    let is_open = |folder: &Path| {
        folder.metadata().is_ok_and(|meta| meta.uid() == 0 || meta.mode() & 0o001 != 0)
    };
    !rustix::process::geteuid().is_root() || path.ancestors().all(is_open)
}

impl Built<'_> {
    /// Copies the build into `draft`, which is to become `entry`, and returns its size.
    fn copy(&self, draft: &Path, entry: &Path) -> Result<u64> {
        let is_kept = |item: &walkdir::DirEntry| {
            self.keeps_hidden || !item.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut size = 0;
        for item in WalkDir::new(self.root).min_depth(1).into_iter().filter_entry(is_kept) {
            let item = item?;
            let copy = draft.join(item.path().strip_prefix(self.root)?);
            if item.file_type().is_dir() {
                fs::create_dir(&copy)?;
            } else if item.file_type().is_file() {
                size += fs::copy(item.path(), &copy)?;
                // A confined linker cannot always set the mode of its output.
                fs::set_permissions(&copy, Permissions::from_mode(0o755))?;
            } else if let Some(target) = self.link_target(item.path(), entry) {
                std::os::unix::fs::symlink(target, &copy)?;
            }
        }
        let run = draft.join("run");
        if self.is_scripted && !run.is_symlink() {
            let script = fs::read(&run)?;
            if !script.contains(&0) {
                let [from, to] = [self.root, entry].map(|path| path.as_os_str().as_encoded_bytes());
                fs::write(&run, script.replace(from, to))?;
            }
        }
        Ok(size)
    }

    fn link_target(&self, link: &Path, entry: &Path) -> Option<PathBuf> {
        let real = link.canonicalize().ok().filter(|_| link.is_symlink())?;
        match real.strip_prefix(self.root) {
            Ok(inside) => Some(entry.join(inside)),
            Err(_) => self.linkable.iter().any(|folder| real.starts_with(folder)).then_some(real),
        }
    }
}

impl Store {
    pub(super) fn at(root: &Path, bound: Bytes) -> Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(root.join("builds"))?;
        let root = root.canonicalize()?;
        ensure!(is_open_to_programs(&root), "confined programs cannot reach it");
        root.to_str().context("the path is not UTF-8")?;
        let lock = File::options().create(true).append(true).read(true).open(root.join("lock"))?;
        lock.lock_shared()?;
        Ok(Self { root, bound, lock })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    fn path_of(&self, key: blake3::Hash) -> PathBuf {
        self.root.join("builds").join(&key.to_hex()[..32])
    }

    /// The latest build with this key, if it is there and whole.
    pub(super) fn find(&self, key: blake3::Hash) -> Option<Build> {
        let first = self.path_of(key);
        let newer =
            fs::read(first.join(NEWER)).ok().and_then(|hex| blake3::Hash::from_hex(hex).ok());
        let build = open_entry(&newer.map_or(first.clone(), |newer| self.path_of(newer)))?;
        if newer.is_some() {
            touch(&first);
        }
        touch(&build.path);
        Some(build)
    }

    pub(super) fn store(&self, key: blake3::Hash, built: &Built) -> Result<Build> {
        let first = self.path_of(key);
        let is_same = |build: &Build| {
            build.dependencies.digest.is_some()
                && build.dependencies.digest == built.dependencies.digest
        };
        match self.place(&first, built).with_context(|| files::cannot_write(&first))? {
            None => Ok(Build { path: first, dependencies: built.dependencies.clone() }),
            Some(other) if is_same(&other) => {
                let _ = fs::remove_file(first.join(NEWER));
                Ok(other)
            }
            Some(_) => {
                let moment =
                    || format!("{:?} {}", SystemTime::now(), built.root.display()).into_bytes();
                let state = built.dependencies.digest.map_or_else(moment, Vec::from);
                let successor = blake3::keyed_hash(key.as_bytes(), &state);
                let path = self.path_of(successor);
                self.place(&path, built).with_context(|| files::cannot_write(&path))?;
                // A reader that sees half of this only builds again.
                let _ = fs::write(first.join(NEWER), successor.to_hex().as_bytes());
                Ok(Build { path, dependencies: built.dependencies.clone() })
            }
        }
    }

    /// What was last noted under this key, if it is there and whole.
    pub(super) fn read_note(&self, key: blake3::Hash) -> Option<Vec<u8>> {
        let entry = self.path_of(key);
        let mut note = fs::read(entry.join(NOTE)).ok()?;
        let (hash, content) = note.split_first_chunk::<32>()?;
        if blake3::keyed_hash(key.as_bytes(), content) != *hash {
            log::debug!("{} is damaged", entry.display());
            return None;
        }
        touch(&entry);
        note.drain(..blake3::OUT_LEN);
        Some(note)
    }

    /// Unlike a build, a note is replaced, since nothing runs from it.
    pub(super) fn write_note(&self, key: blake3::Hash, content: &[u8]) -> Result<()> {
        let entry = self.path_of(key);
        File::create(self.root.join(HAS_GROWN))?;
        fs::create_dir_all(&entry)?;
        let mut draft =
            tempfile::Builder::new().prefix("draft-").tempfile_in(self.root.join("builds"))?;
        draft.write_all(blake3::keyed_hash(key.as_bytes(), content).as_bytes())?;
        draft.write_all(content)?;
        draft.persist(entry.join(NOTE))?;
        Ok(fs::write(entry.join(STAMP), content.len().to_string())?)
    }

    /// Makes `entry`, or returns the sound one that is there.
    fn place(&self, entry: &Path, built: &Built) -> Result<Option<Build>> {
        if let Some(other) = open_entry(entry) {
            return Ok(Some(other));
        }
        File::create(self.root.join(HAS_GROWN))?;
        let draft =
            tempfile::Builder::new().prefix("draft-").tempdir_in(self.root.join("builds"))?;
        let size = built.copy(draft.path(), entry)?;
        let dependencies = postcard::to_stdvec(&built.dependencies)?;
        let hash = content_hash(draft.path(), &dependencies)?;
        fs::write(draft.path().join(RECORD), [hash.as_bytes(), &dependencies[..]].concat())?;
        fs::write(draft.path().join(STAMP), (size + dependencies.len() as u64).to_string())?;
        if fs::rename(draft.path(), entry).is_ok() {
            return Ok(None);
        }
        // Judges that repair one entry take turns, so that none removes what another just made.
        let turn = File::open(self.root.join("builds"))?;
        let _ = turn.lock();
        if let Some(other) = open_entry(entry) {
            return Ok(Some(other));
        }
        remove(entry)?;
        match fs::rename(draft.path(), entry) {
            Ok(()) => Ok(None),
            Err(error) => Ok(Some(open_entry(entry).ok_or(error)?)),
        }
    }

    /// Removes drafts, then the entries that were used longest ago.
    fn trim(&self) -> Result<()> {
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
            if size.is_none() || kept > self.bound.0 {
                remove(entry)?;
            }
        }
        Ok(fs::remove_file(self.root.join(HAS_GROWN))?)
    }
}

/// Whatever it has become, and whatever its modes are.
fn remove(entry: &Path) -> std::io::Result<()> {
    if !entry.symlink_metadata()?.is_dir() {
        return fs::remove_file(entry);
    }
    fs::set_permissions(entry, Permissions::from_mode(0o700))?;
    let _ = fs::remove_file(entry.join(STAMP));
    files::remove_directory(entry)
}

impl Drop for Store {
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
