//! Hashes files. A large one is read once, for as long as it stays as it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use parking_lot::{Mutex, MutexGuard};

use super::ledger::Ledger;
use super::{Cache, Digest, digest};
use crate::files::{self, Stamp};
use crate::model::Bytes;

/// Reading a smaller file costs no more than looking it up.
const LARGE: Bytes = Bytes::kib(64);
/// Some file systems would not show a second change this soon after the first.
const SETTLING: Duration = Duration::from_secs(2);

/// For a file that many builds ask about. It is read once in a process, for as long as it stays as it is.
pub(super) fn of_small(path: &Path) -> Option<Digest> {
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, Digest)>> = Mutex::new(BTreeMap::new());
    let stamp = Stamp::of(path)?;
    if let Some((_, hash)) = KNOWN.lock().get(path).filter(|(then, _)| *then == stamp) {
        return Some(*hash);
    }
    let is_settled = SystemTime::UNIX_EPOCH + stamp.changed + SETTLING <= SystemTime::now();
    let hash = files::content_hash(path, true).ok()?.into();
    if is_settled {
        KNOWN.lock().insert(path.to_owned(), (stamp, hash));
    }
    Some(hash)
}

/// By default it remembers nothing.
#[derive(Default)]
pub(crate) struct FileHashes<'a> {
    cache: Option<&'a Cache>,
    known: OnceLock<Mutex<Ledger<'a>>>,
}

impl<'a> FileHashes<'a> {
    pub(crate) fn cached_by(cache: &'a Cache) -> Self {
        Self { cache: Some(cache), known: OnceLock::new() }
    }

    fn known(&self) -> Option<MutexGuard<'_, Ledger<'a>>> {
        let cache = self.cache?;
        let open = || Ledger::open(cache, blake3::hash(b"the hashes of large files").into());
        Some(self.known.get_or_init(|| open().into()).lock())
    }

    /// `None` for what cannot be read, which fails alike wherever it is judged.
    pub(crate) fn of_file(&self, path: &Path) -> Option<Digest> {
        let meta = path.metadata().ok().filter(|meta| meta.is_file())?;
        let read = || files::content_hash(path, true).ok().map(Digest::from);
        let stamp = Stamp::from(&meta);
        if meta.len() < LARGE.0
            || SystemTime::UNIX_EPOCH + stamp.changed + SETTLING > SystemTime::now()
        {
            return read();
        }
        let key = digest(&(std::path::absolute(path).ok()?.as_os_str(), &stamp)).ok()?;
        if let Some(hash) = self.known().and_then(|mut known| known.get(&key)) {
            log::debug!("{}: its hash is remembered", path.display());
            return Some(hash);
        }
        let hash = read()?;
        if let Some(mut known) = self.known().filter(|_| Stamp::of(path) == Some(stamp)) {
            known.put(key, &hash);
        }
        Some(hash)
    }

    pub(crate) fn of_folder(&self, folder: &Path) -> Vec<(String, Option<Digest>)> {
        let names = files::files_below(folder).unwrap_or_default();
        let of_name = |name: &Path| (name.display().to_string(), self.of_file(&folder.join(name)));
        names.iter().map(|name| of_name(name)).collect()
    }
}

impl Drop for FileHashes<'_> {
    fn drop(&mut self) {
        if let Some(known) = self.known.take() {
            known.into_inner().save();
        }
    }
}
