//! Landlock: which files a program may open, and whom it may signal.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};

use crate::sandbox::Job;

pub(crate) const CONTROLS_TRUNCATION: i32 = 3;
pub(crate) const CONTROLS_SIGNALS: i32 = 6;
pub(crate) const PATH_BENEATH: u64 = 1;
/// Later versions add only what seccomp already denies.
const NEWEST_USED: i32 = 6;

/// The Landlock ABI in use, or 0. `JUDGE_LANDLOCK_ABI` lowers it, to test what older kernels get.
pub(crate) fn version() -> i32 {
    // SAFETY: with flag 1 the call reads no memory and returns the kernel's version.
    let offered = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, 1) };
    let cap = std::env::var("JUDGE_LANDLOCK_ABI").ok().and_then(|text| text.parse().ok());
    (offered as i32).min(cap.unwrap_or(NEWEST_USED)).clamp(0, NEWEST_USED)
}

/// The kernel's form of a rule that lets a program read its open directory in `/proc`.
pub(crate) fn rule_for_process(folder: i32) -> [u8; 12] {
    let (mut rule, access) = ([0; 12], (AccessFs::ReadFile | AccessFs::ReadDir).bits());
    rule[..8].copy_from_slice(&access.to_ne_bytes());
    rule[8..].copy_from_slice(&folder.to_ne_bytes());
    rule
}

/// Adds the caller's directory in `/proc` to `ruleset`, without allocating. The rule is of no
/// use to any later process, even one with the same id.
pub(crate) fn grant_own_process(ruleset: &OwnedFd) {
    use rustix::fs::{Mode, OFlags, open};
    // Most programs do without it, so a failure is not worth refusing the run.
    let Ok(own) = open(c"/proc/self", OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) else {
        return;
    };
    let (call, rule) = (libc::SYS_landlock_add_rule, rule_for_process(own.as_raw_fd()));
    // SAFETY: `rule` has the kernel's layout and outlives the call.
    unsafe { libc::syscall(call, ruleset.as_raw_fd(), PATH_BENEATH, rule.as_ptr(), 0) };
}

pub(crate) fn build(version: i32, job: &Job, scratch: &Path) -> Result<OwnedFd> {
    let abi = ABI::from(version);
    // The version is known, so anything less than full enforcement is an error.
    let mut rules = (Ruleset::default().set_compatibility(CompatLevel::HardRequirement))
        .handle_access(AccessFs::from_all(abi))?;
    if version >= CONTROLS_SIGNALS {
        rules = rules.scope(Scope::from_all(abi))?;
    }
    let mut rules = rules.create()?;
    for path in job.readable.iter().map(Path::new) {
        // A path that the launcher cannot reach is out of the program's reach as well.
        let Ok(handle) = PathFd::new(path) else { continue };
        let mut access = AccessFs::from_read(abi);
        if !path.is_dir() {
            access &= AccessFs::from_file(abi);
        }
        rules = rules.add_rule(PathBeneath::new(handle, access))?;
    }
    // Without links or special files, judge cannot be tricked when it reads what a program left.
    let mut special =
        AccessFs::MakeFifo | AccessFs::MakeSock | AccessFs::MakeChar | AccessFs::MakeBlock;
    if !job.makes_links {
        special |= AccessFs::MakeSym;
    }
    let rules = rules
        .add_rule(PathBeneath::new(PathFd::new(scratch)?, AccessFs::from_all(abi) & !special))?
        .add_rule(PathBeneath::new(PathFd::new("/dev/null")?, AccessFs::from_file(abi)))?;
    Option::<OwnedFd>::from(rules).context("Landlock enforces nothing")
}
