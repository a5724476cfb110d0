//! The files that every confined program may read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Not all of `/usr`: containers keep projects in `/usr/src` and `/usr/local/src`.
const SYSTEM: &str = "/bin /lib /lib32 /lib64 /usr/bin /usr/include /usr/lib /usr/lib32 /usr/lib64 \
    /usr/libexec /usr/share /usr/local/bin /usr/local/include /usr/local/lib /usr/local/libexec \
    /nix/store /gnu/store /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf \
    /etc/crypto-policies /etc/passwd /etc/group /etc/nsswitch.conf /proc/cpuinfo /proc/meminfo \
    /sys/devices/system/cpu /dev/random /dev/urandom /dev/zero";

pub(crate) fn system(secrets: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    without_secrets(&SYSTEM.split(' ').map(PathBuf::from).collect::<Vec<_>>(), secrets)
}

/// Landlock cannot make exceptions, so a directory that holds a secret becomes its other entries.
pub(crate) fn without_secrets(paths: &[PathBuf], secrets: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut pending: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
    pending.sort();
    pending.dedup();
    let mut granted = Vec::new();
    while let Some(path) = pending.pop() {
        // Paths sort by component, so those below one come right after it.
        let next = secrets.range(path.clone()..).next();
        if !next.is_some_and(|secret| secret.starts_with(&path)) {
            granted.push(path);
        } else if !secrets.contains(&path) {
            pending.extend(real_entries(&path));
        }
    }
    granted
}

fn real_entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| !path.is_symlink())
}
