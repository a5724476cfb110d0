//! Tells that a file has changed, without reading it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

/// Changes whenever a file does. The time of the last change cannot be set back.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Stamp {
    inode: u64,
    size: u64,
    pub changed: Duration,
}

impl From<&fs::Metadata> for Stamp {
    fn from(meta: &fs::Metadata) -> Self {
        let changed = Duration::new(meta.ctime() as u64, meta.ctime_nsec() as u32);
        Self { inode: meta.ino(), size: meta.len(), changed }
    }
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        Some(Self::from(&fs::metadata(path).ok()?))
    }
}
