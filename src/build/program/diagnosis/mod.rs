//! Reads what a checked build and its compiler printed, and names the author's own lines.

mod finding;
mod places;
mod sanitizers;

use bstr::ByteSlice;
use finding::{Finding, Kind, written};

use super::Program;
use crate::build::runtime_checks::WARNINGS;
use crate::files;
use crate::language::patterns;
use crate::model::{Bytes, Checks, Diagnosis, Family, Verdict};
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

impl Program {
    fn warnings_found(&self) -> Vec<Finding<'_>> {
        let printed = files::start_of(&self.folder.join(WARNINGS), Bytes::kib(64));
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

    /// The exception or panic that the runtime reported, at the innermost of the author's lines.
    fn traced_error(&self, said: &str) -> Option<Finding<'_>> {
        let (start, message) = self.error_in(said)?;
        let start = said[..start].rfind('\n').map_or(0, |end| end + 1);
        let mut places = self.places_in(&said[start..]);
        if self.family() == Family::Python {
            places.reverse();
        }
        if places.is_empty() {
            // Some runtimes name the place first.
            places.extend(self.places_in(&said[..start]).pop());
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
        let said = self.is_checked().then(|| outcome.stderr.to_str_lossy())?;
        let mut faults = Vec::new();
        if self.checks == Checks::Unset {
            faults.extend(sanitizers::unset_use(self, &said));
        } else if self.checks == Checks::Narrowing {
            faults = sanitizers::narrowings(self, &said);
        } else if self.family().is_c() {
            faults = sanitizers::findings(self, &said);
        } else if verdict.is_failure() {
            faults.extend(self.traced_error(&said));
        }
        let warnings = self.warnings_found();
        let discreet: Vec<_> = faults.iter().map(Finding::discreet).collect();
        let place = faults.first().or(warnings.first()).and_then(|first| first.places.first());
        Some(Diagnosis {
            place: place.map(|place| (place.shown_file(), place.line as u32)),
            is_stack_overflow: faults.first().is_some_and(|it| it.kind == Kind::StackExhausted),
            is_arithmetic: faults.iter().all(|it| it.kind == Kind::Overflow),
            faults: written(&faults, MOST_FAULTS),
            discreet_faults: written(&discreet, MOST_FAULTS),
            warnings: written(&warnings, MOST_WARNINGS),
            ..Diagnosis::default()
        })
    }

    /// What it printed itself, without a sanitizer's report, which a diagnosis tells more briefly.
    pub(crate) fn own_words<'a>(&self, stderr: &'a [u8]) -> &'a [u8] {
        if self.is_slowed_by_checks() { sanitizers::before_reports(stderr) } else { stderr }
    }
}
