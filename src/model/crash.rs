//! What tells one crash from another.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// Two runs that crash for the same reason have equal values, whatever their inputs were.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Crash {
    pub kind: CrashKind,
    /// The exit status or the signal.
    pub number: Option<i32>,
    /// The exception or failed check that was reported, without the values and places in it.
    pub error: Option<String>,
}

/// Reports store the names of the variants, so they must stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CrashKind {
    Status,
    Signal,
    TooManyTasks,
    /// A report of another version does not say.
    #[serde(other)]
    Other,
}

impl Crash {
    pub(crate) fn new(kind: CrashKind, number: Option<i32>, error: Option<&str>) -> Self {
        static VALUES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\S+\.\w+:\d+|'[^']*'|"[^"]*"|[^A-Za-z]"#).expect("it is valid")
        });
        Self { kind, number, error: error.map(|error| VALUES.replace_all(error, "").into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crashes_differ_by_their_errors_and_not_by_the_values_in_them() {
        let raised = |error| Crash::new(CrashKind::Status, Some(1), Some(error));
        assert_eq!(raised("KeyError: 'ab'"), raised("KeyError: (-3, 40)"));
        assert_eq!(raised("panicked at ana/a.rs:3:1: no"), raised("panicked at bo.rs:9:5: no"));
        assert_ne!(raised("KeyError: 3"), raised("IndexError: 3"));
    }
}
