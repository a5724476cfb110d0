//! The files that no program may read, and what that leaves of those that it is granted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

/// Every confined program may read these. Not all of `/usr`: containers keep projects in
/// `/usr/src` and `/usr/local/src`.
const SYSTEM: &str = "/bin /lib /lib32 /lib64 /usr/bin /usr/include /usr/lib /usr/lib32 /usr/lib64 \
    /usr/libexec /usr/share /usr/local/bin /usr/local/include /usr/local/lib /usr/local/libexec \
    /nix/store /gnu/store /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf \
    /etc/crypto-policies /etc/passwd /etc/group /etc/nsswitch.conf /proc/cpuinfo /proc/meminfo \
    /sys/devices/system/cpu /dev/random /dev/urandom /dev/zero";

/// Real paths that stay unreadable even if they lie in a readable directory.
#[derive(Default)]
pub(crate) struct Secrets(Mutex<BTreeSet<PathBuf>>);

impl Secrets {
    /// Keeps `paths` from every program that is built from now on.
    pub(crate) fn hide(&self, paths: impl IntoIterator<Item = PathBuf>) {
        self.0.lock().extend(paths.into_iter().filter_map(|path| path.canonicalize().ok()));
    }

    /// It changes whenever more is hidden.
    pub(crate) fn count(&self) -> usize {
        self.0.lock().len()
    }

    pub(crate) fn holds(&self, real: &Path) -> bool {
        self.0.lock().contains(real)
    }

    /// The outermost secrets in `paths`.
    pub(crate) fn within(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let real: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut found = Vec::new();
        for path in &real {
            let secrets = self.0.lock();
            let mut below: Vec<_> = secrets
                .range(path.clone()..)
                .take_while(|one| one.starts_with(path))
                .cloned()
                .collect();
            below.dedup_by(|inner, outer| inner.starts_with(outer));
            found.append(&mut below);
        }
        found
    }

    /// The system's libraries and `paths`, less the secrets inside them.
    pub(crate) fn readable(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let system: Vec<_> = SYSTEM.split(' ').map(PathBuf::from).collect();
        [self.taken_from(&system), self.taken_from(paths)].concat()
    }

    /// Landlock cannot make exceptions, so a directory that holds a secret becomes its other entries.
    pub(crate) fn taken_from(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let real: BTreeSet<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let (secrets, mut pending, mut granted) = (self.0.lock(), Vec::from_iter(real), Vec::new());
        while let Some(path) = pending.pop() {
            // Paths sort by component, so those below one come right after it.
            let next = secrets.range(path.clone()..).next();
            if !next.is_some_and(|secret| secret.starts_with(&path)) {
                granted.push(path);
            } else if !secrets.contains(&path) {
                let entries = std::fs::read_dir(&path).into_iter().flatten().flatten();
                pending.extend(entries.map(|entry| entry.path()).filter(|path| !path.is_symlink()));
            }
        }
        granted
    }
}
