//! Sizes, times and the limits made of them.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Bytes(pub u64);

impl Bytes {
    pub(crate) const fn kib(count: u64) -> Self {
        Self(count << 10)
    }

    pub(crate) const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    /// A size that a user gave in MiB.
    pub(crate) fn checked_mib(count: u64) -> Result<Self> {
        ensure!((1..=1 << 20).contains(&count), "expected 1 to 1048576 MiB, found {count}");
        Ok(Self::mib(count))
    }

    pub(crate) const fn as_kib(self) -> u64 {
        self.0 >> 10
    }

    pub(crate) const fn as_mib(self) -> u64 {
        self.0 >> 20
    }
}

impl std::ops::Add for Bytes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, name) = match self.0 {
            0..1024 => (1, "B"),
            1024..0x10_0000 => (1 << 10, "KiB"),
            _ => (1 << 20, "MiB"),
        };
        let decimals = usize::from(!self.0.is_multiple_of(unit));
        write!(f, "{:.decimals$} {name}", self.0 as f64 / unit as f64)
    }
}

/// A time that a user gave in seconds.
pub(crate) fn seconds(value: f64) -> Result<Duration> {
    ensure!((0.001..=86_400.0).contains(&value), "expected 0.001 to 86400 seconds, found {value}");
    Ok(Duration::from_secs_f64(value))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Limits {
    /// CPU time.
    pub time: Duration,
    /// Peak resident memory.
    pub memory: Bytes,
    pub output: Bytes,
}

impl Limits {
    pub(crate) const SUBMISSION: Self =
        Self { time: Duration::from_secs(2), memory: Bytes::mib(256), output: Bytes::mib(256) };
    pub(crate) const COMPILER: Self =
        Self { time: Duration::from_secs(60), memory: Bytes::mib(2048), output: Bytes::mib(16) };
    /// For checkers, validators, interactors, generators and references.
    pub(crate) const HELPER: Self =
        Self { time: Duration::from_secs(10), memory: Bytes::mib(2048), output: Bytes::mib(1024) };
}
