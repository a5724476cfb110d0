//! How much a build checks, and what the checks found.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Checks {
    #[default]
    None,
    /// Without the checks that can make a program quadratic.
    Light,
    Full,
    /// Only for uses of variables that were never set, in C and C++.
    Unset,
    /// Only for a 64-bit value that does not fit the 32 bits that it is put into, in C and C++.
    Narrowing,
    /// All checks, and `LOCAL` is defined.
    Debug,
}

/// Each text is lines, or empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Diagnosis {
    /// What the run met, each with its line of source.
    pub faults: String,
    /// The compiler's, about the author's own files.
    pub warnings: String,
    /// The faults in judge's own words, with no value that the program printed.
    pub discreet_faults: String,
    /// The file and the line of the first fault, or else of the first warning.
    pub place: Option<(String, u32)>,
    pub is_stack_overflow: bool,
    /// Its faults are all overflows, which may be meant.
    pub is_arithmetic: bool,
    /// It uses an unset value, but gives the right answer also when such values are changed.
    pub is_right_despite_unset: bool,
    /// Without a fault: that none was found, and why the cause may have been missed.
    pub remark: String,
}

impl Diagnosis {
    /// The first fault, in one line.
    pub(crate) fn cause(&self) -> Option<&str> {
        self.faults.lines().next()
    }

    /// The first fault, or else the first warning, in one line.
    pub(crate) fn first_finding(&self) -> Option<&str> {
        self.cause().or(self.warnings.lines().next())
    }

    fn text_with(&self, faults: &str) -> Option<String> {
        let all = format!("{faults}{}{}", self.warnings, self.remark);
        (!all.is_empty()).then(|| all.trim_end().to_owned())
    }

    pub(crate) fn text(&self) -> Option<String> {
        self.text_with(&self.faults)
    }

    /// For an author who may not see the case.
    pub(crate) fn discreet_text(&self) -> Option<String> {
        self.text_with(&self.discreet_faults)
    }
}
