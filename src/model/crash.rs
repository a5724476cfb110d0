//! What tells one crash from another.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// Two runs that crash for the same reason have equal values, whatever their inputs were.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crash {
    kind: CrashKind,
    /// The exception or failed check that was reported, without the values in it.
    error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum CrashKind {
    Status(i32),
    Signal(i32),
    TooManyTasks,
}

impl Crash {
    pub(crate) fn new(kind: CrashKind, error: Option<&str>) -> Self {
        static VALUES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|[^A-Za-z]"#).expect("it is valid"));
        Self { kind, error: error.map(|error| VALUES.replace_all(error, "").into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crashes_differ_by_their_errors_and_not_by_the_values_in_them() {
        let raised = |error| Crash::new(CrashKind::Status(1), Some(error));
        assert_eq!(raised("KeyError: 'ab'"), raised("KeyError: (-3, 40)"));
        assert_ne!(raised("KeyError: 3"), raised("IndexError: 3"));
    }
}
