//! Measures programs through `/proc`. A process that vanishes meanwhile counts as nothing.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use crate::model::Bytes;
use crate::sandbox::watch::Sample;
use crate::sandbox::wire::Partners;

/// A program may name itself with any bytes.
fn read(path: impl AsRef<Path>) -> String {
    fs::read(path).unwrap_or_default().to_str_lossy().into_owned()
}

fn entries(folder: String) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn tasks(pid: i32) -> impl Iterator<Item = PathBuf> {
    entries(format!("/proc/{pid}/task"))
}

/// The fields of a `stat` file from the state on.
fn stat_fields(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit_once(')').map_or("", |(_, rest)| rest).split_whitespace()
}

fn is_in_state(task: &Path, states: &str) -> bool {
    stat_fields(&read(task.join("stat"))).next().is_some_and(|state| states.contains(state))
}

/// Running, ready to run, or waiting for a disk.
fn is_working(task: &Path) -> bool {
    is_in_state(task, "RD")
}

/// The sum of some sizes in a file such as `status`.
fn sizes(path: PathBuf, names: &[&str]) -> Bytes {
    let size = |line: &str| -> Option<u64> {
        let (_, value) = line.split_once(':').filter(|(name, _)| names.contains(name))?;
        value.split_whitespace().next()?.parse().ok()
    };
    Bytes::kib(read(path).lines().filter_map(size).sum())
}

fn listed_children(parent: i32) -> Vec<i32> {
    let lists: Vec<_> = tasks(parent).map(|task| read(task.join("children"))).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).flat_map(str::parse).collect()
}

/// Each process that can be seen, and its parent.
fn parentage() -> Vec<(i32, i32)> {
    let with_parent = |folder: PathBuf| {
        let pid = folder.file_name()?.to_str()?.parse().ok()?;
        Some((pid, stat_fields(&read(folder.join("stat"))).nth(1)?.parse().ok()?))
    };
    entries("/proc".into()).filter_map(with_parent).collect()
}

pub(crate) fn descendants(ancestor: u32) -> Vec<i32> {
    // Not every kernel lists children, and `hidepid` hides a launcher, though not its programs.
    let is_listed = Path::new(&format!("/proc/{ancestor}/task/{ancestor}/children")).exists();
    let (everyone, ancestor) = ((!is_listed).then(parentage), ancestor as i32);
    let (mut found, mut done) = (vec![ancestor], 0);
    while let Some(&parent) = found.get(done) {
        done += 1;
        let is_child = |&(pid, of): &(i32, i32)| (of == parent && pid != ancestor).then_some(pid);
        match &everyone {
            Some(all) => found.extend(all.iter().filter_map(is_child)),
            None => found.extend(listed_children(parent)),
        }
    }
    found.split_off(1)
}

#[cfg(forks)]
pub(crate) fn peak_memory(pid: i32) -> Bytes {
    sizes(format!("/proc/{pid}/status").into(), &["VmHWM"])
}

/// To the nanosecond, unlike what a sample has.
#[cfg(forks)]
pub(crate) fn cpu_time(pid: i32) -> std::io::Result<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call writes only to the variable that it is given.
    let failed = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) | libc::clock_gettime(clock, &mut time)
    };
    let time = Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
    if failed == 0 { Ok(time) } else { Err(std::io::ErrorKind::NotFound.into()) }
}

/// Whether a process has no second thread, no child, and no file open but its standard streams.
#[cfg(forks)]
pub(crate) fn is_bare(pid: i32) -> bool {
    tasks(pid).count() == 1
        && descendants(pid as u32).is_empty()
        && entries(format!("/proc/{pid}/fd")).count() == 3
}

fn waits_on_pipe(task: &Path) -> bool {
    let place = read(task.join("wchan"));
    if !matches!(place.as_str(), "" | "0") {
        return place.contains("pipe_read");
    }
    // Some kernels, such as Debian's 5.10, name no place. The call and its first argument tell too.
    let call = read(task.join("syscall"));
    let mut words = call.split_whitespace();
    let number = words.next().and_then(|number| number.parse().ok());
    let descriptor =
        words.next().and_then(|hex| u32::from_str_radix(hex.strip_prefix("0x")?, 16).ok());
    let file =
        descriptor.and_then(|descriptor| task.join(format!("fd/{descriptor}")).metadata().ok());
    matches!(number, Some(libc::SYS_read | libc::SYS_readv))
        && file.is_some_and(|file| file.file_type().is_fifo())
}

pub(crate) fn is_blocked_on_input(launcher: u32) -> Option<bool> {
    // A server that waits to be forked is known by the socket on its standard error.
    let is_program = |pid: &i32| {
        !fs::metadata(format!("/proc/{pid}/fd/2")).is_ok_and(|meta| meta.file_type().is_socket())
    };
    let tasks: Vec<_> =
        descendants(launcher).into_iter().filter(is_program).flat_map(tasks).collect();
    let is_blocked = !tasks.is_empty() && tasks.iter().all(|task| waits_on_pipe(task));
    (!tasks.iter().any(|task| is_working(task))).then_some(is_blocked)
}

fn are_partners_working(partners: Partners) -> bool {
    let judge = std::os::unix::process::parent_id();
    let others = partners.launcher.into_iter().flat_map(descendants);
    // A judge that is suspended reads nothing, and that is not the program's fault.
    is_in_state(Path::new(&format!("/proc/{judge}/task/{}", partners.reader)), "RDTt")
        || others.flat_map(tasks).any(|task| is_working(&task))
}

pub(crate) fn sample(pids: &[i32], partners: Partners, memory_limit: Bytes) -> Sample {
    let mut sample = Sample::default();
    let mut living_tasks = Vec::new();
    let per_second = rustix::param::clock_ticks_per_second();
    let time = |ticks: &[u64]| Duration::from_millis(ticks.iter().sum::<u64>() * 1000 / per_second);
    let mut nameless = std::collections::HashMap::new();
    for &pid in pids {
        let stat = read(format!("/proc/{pid}/stat"));
        // User and system time, its own and that of the children that it has reaped.
        let ticks: Vec<u64> = stat_fields(&stat).skip(11).take(4).flat_map(str::parse).collect();
        sample.cpu += time(&ticks);
        sample.own_cpu.extend(ticks.get(..2).map(|own| (pid, time(own))));
        let tasks: Vec<_> = tasks(pid).collect();
        sample.tasks += tasks.len();
        sample.is_busy = sample.is_busy || tasks.iter().any(|task| is_working(task));
        // A main thread that has exited shows no memory and no files, while its process lives on.
        let Some(task) = tasks.into_iter().find(|task| !is_in_state(task, "ZX")) else { continue };
        sample.memory = sample.memory + sizes(task.join("status"), &["VmRSS", "VmPTE"]);
        // Programs cannot make a `memfd`, so one is their input, under whatever number.
        let is_input = |fd: &PathBuf| {
            fs::read_link(fd).is_ok_and(|name| name.as_os_str() == "/memfd:input (deleted)")
        };
        let open = entries(format!("{}/fd", task.display())).filter(|fd| !is_input(fd));
        for file in open.flat_map(fs::metadata).filter(|meta| meta.is_file() && meta.nlink() == 0) {
            nameless.insert((file.dev(), file.ino()), file.blocks() * 512);
        }
        living_tasks.push(task);
    }
    if living_tasks.len() > 1 && sample.memory > memory_limit {
        // Pages that processes share were counted more than once. This is exact, but slower.
        let share = |task: &PathBuf| sizes(task.join("smaps_rollup"), &["Pss"]).0;
        sample.memory = Bytes(living_tasks.iter().map(share).sum());
    }
    sample.hidden_files = Bytes(nameless.values().sum());
    sample.is_busy = sample.is_busy || are_partners_working(partners);
    sample
}
