//! Two caches on one folder share nothing but its files, as two judges do.

use std::fs;

use tempfile::TempDir;

use super::*;

const BOUND: Bytes = Bytes::mib(1);

fn key(number: u32) -> blake3::Hash {
    blake3::hash(&number.to_le_bytes())
}

fn data(size: usize) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("data"), vec![7; size]).unwrap();
    folder
}

fn size_below(root: &Path) -> u64 {
    let all = walkdir::WalkDir::new(root).into_iter().map(|item| item.unwrap().metadata().unwrap());
    all.filter(|meta| meta.is_file()).map(|meta| meta.len()).sum()
}

#[test]
fn a_stream_of_builds_stays_near_the_bound_in_a_lasting_and_in_a_temporary_cache() {
    let (folder, data) = (TempDir::new().unwrap(), data(50_000));
    for root in [Some(folder.path()), None] {
        let cache = Cache::open(root, BOUND).unwrap();
        for number in 0..100 {
            let build = cache.store_data(key(number), data.path()).unwrap();
            let root = build.path.ancestors().nth(2).unwrap();
            assert!(size_below(root) <= BOUND.0 + BOUND.0 / 8, "after {number}");
        }
        assert!(cache.find_data(key(99)).is_some() && cache.find_data(key(0)).is_none());
    }
}

#[test]
fn a_build_stays_while_any_judge_has_it_pinned_and_may_go_afterwards() {
    let (folder, data) = (TempDir::new().unwrap(), data(300_000));
    let open = || Cache::open(Some(folder.path()), BOUND).unwrap();
    let made = open().store_data(key(0), data.path()).unwrap();
    let (path, found) = (made.path.clone(), open().find_data(key(0)).unwrap());
    let other = open();
    let mut numbers = 1..;
    for pin in [made.pin, found.pin] {
        for number in numbers.by_ref().take(8) {
            other.store_data(key(number), data.path()).unwrap();
        }
        assert_eq!(fs::read(path.join("data")).unwrap().len(), 300_000);
        drop(pin);
    }
    let newest: Vec<_> = (100..103).map(|n| other.store_data(key(n), data.path())).collect();
    assert!(newest.iter().all(Result::is_ok) && !path.exists());
}

#[test]
fn what_a_killed_judge_has_pinned_or_drafted_goes() {
    let (folder, data) = (TempDir::new().unwrap(), data(2 << 20));
    let cache = Cache::open(Some(folder.path()), BOUND).unwrap();
    let path = cache.store_data(key(0), data.path()).unwrap().path;
    let killed = folder.path().join("users/killed");
    fs::create_dir_all(killed.join("draft-1")).unwrap();
    for name in ["alive".into(), format!("{}.pin", files::file_name(&path))] {
        fs::write(killed.join(name), "").unwrap();
    }
    drop(cache);
    assert!(!path.exists() && !killed.exists());
}

#[test]
#[cfg(target_os = "linux")]
fn pins_keep_no_file_open() {
    let (folder, data) = (TempDir::new().unwrap(), data(1));
    let cache = Cache::open(Some(folder.path()), BOUND).unwrap();
    let builds: Vec<_> = (0..300).map(|n| cache.store_data(key(n), data.path()).unwrap()).collect();
    let open = fs::read_dir("/proc/self/fd").unwrap().flatten();
    let targets = open.filter_map(|descriptor| fs::read_link(descriptor.path()).ok());
    assert_eq!(targets.filter(|target| target.starts_with(folder.path())).count(), 1);
    assert!(builds.iter().all(|build| build.path.join("data").exists()));
}
