//! Reads what a checked build and its compiler printed, and names the author's own lines.

mod places;
mod sanitizers;

use std::collections::HashSet;
use std::fmt::Write;

use bstr::ByteSlice;
use places::Place;

use super::Program;
use crate::build::checked::Checked;
use crate::language::patterns;
use crate::model::{Checks, Diagnosis, Family, Verdict, text};
use crate::sandbox::Outcome;

const MOST_FAULTS: usize = 3;
const MOST_WARNINGS: usize = 4;
const MOST_CALLERS: usize = 4;
const LONGEST_LINE: usize = 200;
/// It is no fault of a run that was not stopped, since checks make every frame larger.
const STACK_OVERFLOW: &str = "stack overflow: the recursion is endless or too deep";

/// A pattern for a message, and judge's own words for it. The first that matches counts.
const KINDS: [(&str, &str); 11] = [
    ("never given a value$|^unset memory", "use of a variable that was never given a value"),
    ("(?i)stack ?overflow|recursion|stack level", "stack overflow"),
    ("(?i)index|out.of.(?:range|bounds)|the (?:start|end) of|range check", "index out of range"),
    ("(?i)(?:divi|modulo|remainder).*zero|/ by zero|ZeroDivision", "division by zero"),
    ("(?i)overflow|shift|outside the range", "arithmetic overflow"),
    ("(?i)null|none|\\bnil\\b", "use of a missing value"),
    ("freed|no longer valid|life has ended|not the program's", "bad memory access"),
    ("empty ", "use of an empty container"),
    ("(?i)assert", "failed assertion"),
    ("(?i)EOF|NoSuchElement|InputMismatch|NumberFormat|ValueError|Parse", "bad conversion or read"),
    ("KeyError", "missing key"),
];

/// Built-in exceptions that have no kind above. Their names hold nothing of the input.
const EXCEPTIONS: &str = "NameError UnboundLocalError TypeError AttributeError ImportError \
    ModuleNotFoundError FileNotFoundError PermissionError OSError MemoryError RuntimeError \
    NotImplementedError StopIteration SyntaxError UnicodeDecodeError UnicodeEncodeError \
    ReferenceError ClassCastException ConcurrentModificationException EmptyStackException \
    FileNotFoundException IllegalArgumentException IllegalStateException \
    NegativeArraySizeException OutOfMemoryError UnsupportedOperationException";

/// Free Pascal gives only a number.
const NUMBERED_ERRORS: [(&str, &str); 7] = [
    ("Runtime error 106", "what it reads is not a number"),
    ("Runtime error 200", "division by zero"),
    ("Runtime error 201", "an index or a value out of range"),
    ("Runtime error 202", "stack overflow"),
    ("Runtime error 207", "an invalid floating-point operation"),
    ("Runtime error 215", "arithmetic overflow"),
    ("Runtime error 216", "a use of memory that is not the program's"),
];

struct Finding<'a> {
    message: String,
    /// The innermost first, and then those that called it.
    places: Vec<Place<'a>>,
}

impl Finding<'_> {
    /// A program can put its input into any message, and into a long trace.
    fn discreet(&self) -> Self {
        let kind = KINDS.iter().find(|(pattern, _)| patterns::has(pattern, &self.message));
        let place = self.places.first().filter(|place| place.code().is_some());
        let thrown = self.message.split(':').next().and_then(|class| class.rsplit('.').next());
        // It goes before a kind: `name 'index' is not defined` is about no index.
        let name = EXCEPTIONS.split(' ').find(|name| Some(*name) == thrown);
        let name = name.filter(|_| !patterns::has("'NoneType'|of null", &self.message));
        let message = name.or(kind.map(|(_, kind)| *kind)).unwrap_or("an error").into();
        Self { message, places: place.copied().into_iter().collect() }
    }

    fn write(&self, shown: &mut String) {
        let message = text::clipped(&self.message, LONGEST_LINE);
        let Some((place, callers)) = self.places.split_first() else {
            return shown.push_str(&(message + "\n"));
        };
        let _ = writeln!(shown, "{place}: {message}");
        if let Some(code) = place.code() {
            let _ = writeln!(shown, "{:>5} | {}", place.line, text::clipped(code, LONGEST_LINE));
        }
        let mut seen = HashSet::from([place]);
        let callers = callers.iter().filter(|&caller| seen.insert(caller)).take(MOST_CALLERS);
        let callers: Vec<_> = callers.map(|caller| caller.after(place)).collect();
        if !callers.is_empty() {
            let _ = writeln!(shown, "        called from {}", callers.join(", "));
        }
    }
}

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
            found.extend((!places.is_empty()).then_some(Finding { message, places }));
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
        let mut message = patterns::get(own_place).replace(&message, "").into_owned();
        if let Some((_, meaning)) = NUMBERED_ERRORS.iter().find(|(known, _)| *known == message) {
            message = format!("{message}: {meaning}");
        }
        (!places.is_empty()).then_some(Finding { message, places })
    }

    /// The causes of a run with this verdict, one or more lines each. Only a checked build has any.
    pub(crate) fn diagnose(&self, verdict: Verdict, outcome: &Outcome) -> Option<Diagnosis> {
        let checked = self.checked.as_ref()?;
        let said = outcome.stderr.to_str_lossy();
        let mut faults = Vec::new();
        if checked.checks == Checks::Unset {
            faults.extend(sanitizers::unset_use(checked, &said, self.thrown(&said)));
        } else if matches!(checked.family, Family::C | Family::Cpp) {
            faults = sanitizers::findings(checked, &said, self.thrown(&said));
        } else if verdict.is_failure() {
            faults.extend(self.traced_error(checked, &said));
        }
        let written = |findings: Vec<Finding>, most| {
            let (mut shown, mut seen) = (String::new(), HashSet::new());
            let distinct = findings.iter().filter(|finding| seen.insert(finding.places.first()));
            distinct.take(most).for_each(|finding| finding.write(&mut shown));
            shown
        };
        let warnings = checked.warnings_found();
        let place = faults.first().or(warnings.first()).and_then(|first| first.places.first());
        Some(Diagnosis {
            place: place.map(|place| (place.shown_file(), place.line as u32)),
            is_stack_overflow: faults.first().is_some_and(|fault| fault.message == STACK_OVERFLOW),
            discreet_faults: written(faults.iter().map(Finding::discreet).collect(), MOST_FAULTS),
            remark: String::new(),
            faults: written(faults, MOST_FAULTS),
            warnings: written(warnings, MOST_WARNINGS),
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
