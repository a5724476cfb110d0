//! Reads what a checked build and its compiler printed, and names the author's own lines.

mod finding;
mod places;
mod sanitizers;

use bstr::ByteSlice;
use finding::{Finding, Kind, written};

use super::Program;
use crate::build::checked::Checked;
use crate::language::patterns;
use crate::model::{Checks, Diagnosis, Family, Verdict};
use crate::sandbox::Outcome;

const MOST_FAULTS: usize = 3;
const MOST_WARNINGS: usize = 4;

/// Free Pascal gives only a number.
const NUMBERED_ERRORS: [(&str, Kind, &str); 7] = [
    ("Runtime error 106", Kind::Conversion, "what it reads is not a number"),
    ("Runtime error 200", Kind::Division, "division by zero"),
    ("Runtime error 201", Kind::Index, "an index or a value out of range"),
    ("Runtime error 202", Kind::Recursion, "stack overflow"),
    ("Runtime error 207", Kind::Other, "an invalid floating-point operation"),
    ("Runtime error 215", Kind::Overflow, "arithmetic overflow"),
    ("Runtime error 216", Kind::BadAccess, "a use of memory that is not the program's"),
];

impl Checked {
    fn warnings_found(&self) -> Vec<Finding<'_>> {
        let printed = self.warnings();
        let printed = printed.to_str_lossy();
        let mut found = Vec::new();
        // The one is a C compiler's form, and the other is Rust's.
        let pattern = r"(?m)^(.*:\d+):\d+: (warning: .*)|^(warning: .*)\n +--> (.*:\d+):";
        for warning in patterns::get(pattern).captures_iter(&printed) {
            let part = |one, other| warning.get(one).or(warning.get(other)).map(|it| it.as_str());
            let places = self.places_in(part(1, 4).unwrap_or_default());
            let message = part(2, 3).unwrap_or_default().to_owned();
            if !places.is_empty() {
                found.push(Finding { kind: Kind::Other, message, places });
            }
        }
        found
    }
}

impl Program {
    /// The exception or panic that the runtime reported, at the innermost of the author's lines.
    fn traced_error<'a>(&self, checked: &'a Checked, said: &str) -> Option<Finding<'a>> {
        let (start, message) = self.error_in(said)?;
        let start = said[..start].rfind('\n').map_or(0, |end| end + 1);
        let mut places = checked.places_in(&said[start..]);
        if checked.family == Family::Python {
            places.reverse();
        }
        if places.is_empty() {
            // Some runtimes name the place first.
            places.extend(checked.places_in(&said[..start]).pop());
        }
        let own_place = r"^panicked at .*?:\d+:\d+: |^\S+:\d+: | at \S+ line \d+(?:, <.*)?$";
        let message = patterns::get(own_place).replace(&message, "").into_owned();
        let (kind, message) = match NUMBERED_ERRORS.iter().find(|(known, ..)| *known == message) {
            Some((_, kind, meaning)) => (*kind, format!("{message}: {meaning}")),
            None => (Kind::reported(&message), message),
        };
        (!places.is_empty()).then_some(Finding { kind, message, places })
    }

    /// The causes of a run with this verdict, one or more lines each. Only a checked build has any.
    pub(crate) fn diagnose(&self, verdict: Verdict, outcome: &Outcome) -> Option<Diagnosis> {
        let checked = self.checked.as_ref()?;
        let said = outcome.stderr.to_str_lossy();
        let mut faults = Vec::new();
        if checked.checks == Checks::Unset {
            faults.extend(sanitizers::unset_use(checked, &said, self.thrown(&said)));
        } else if checked.family.is_c() {
            faults = sanitizers::findings(checked, &said, self.thrown(&said));
        } else if verdict.is_failure() {
            faults.extend(self.traced_error(checked, &said));
        }
        let warnings = checked.warnings_found();
        let discreet: Vec<_> = faults.iter().map(Finding::discreet).collect();
        let place = faults.first().or(warnings.first()).and_then(|first| first.places.first());
        Some(Diagnosis {
            is_right_despite_unset: false,
            place: place.map(|place| (place.shown_file(), place.line as u32)),
            is_stack_overflow: faults
                .first()
                .is_some_and(|first| first.kind == Kind::StackExhausted),
            faults: written(&faults, MOST_FAULTS),
            discreet_faults: written(&discreet, MOST_FAULTS),
            warnings: written(&warnings, MOST_WARNINGS),
            remark: String::new(),
        })
    }

    /// The failed assertion or uncaught exception before a sanitizer's report of the abort.
    fn thrown(&self, said: &str) -> Option<String> {
        let (_, message) = self.error_in(sanitizers::before_crash(said))?;
        let is_own = !message.contains("runtime error: ");
        is_own.then(|| patterns::get(r"^\S+:\d+: ").replace(&message, "").into_owned())
    }

    /// What it printed itself, without a sanitizer's report, which a diagnosis tells more briefly.
    pub(crate) fn own_words<'a>(&self, stderr: &'a [u8]) -> &'a [u8] {
        if self.is_slowed_by_checks() { sanitizers::before_reports(stderr) } else { stderr }
    }
}
