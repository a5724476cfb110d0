//! Puts the reports of the sanitizers and of the C++ library's checks into a few words.

use bstr::ByteSlice;

use super::finding::{Finding, Kind};
use crate::build::program::Program;
use crate::language::patterns;

const CRASH_MARKS: [&str; 2] =
    ["AddressSanitizer:DEADLYSIGNAL", "================================="];
const UNDEFINED: &str = ": runtime error: ";
/// What `judge_unset.c` prints before its trace.
const UNSET_MARK: &str = "\njudge: a value that was never set\n";
const LIBRARY_CHECK: &str = "\nIn function:\n";

fn before_crash(said: &str) -> &str {
    let end = said.find("ERROR: AddressSanitizer").unwrap_or(said.len());
    &said[..end]
}

/// What was printed before the report that stopped the program.
pub(super) fn before_reports(said: &[u8]) -> &[u8] {
    let has_crashed = said.contains_str("AddressSanitizer");
    let crash =
        CRASH_MARKS.iter().filter(|_| has_crashed).filter_map(|mark| said.rfind(mark)).min();
    let line_of = |mark: &str| Some(said[..said.find(mark)?].rfind("\n").unwrap_or(0));
    let end = [crash, line_of(UNDEFINED), line_of(LIBRARY_CHECK)].into_iter().flatten().min();
    &said[..end.unwrap_or(said.len())]
}

fn first_group(pattern: &str, text: &str) -> Option<String> {
    Some(patterns::get(pattern).captures(text)?[1].to_owned())
}

/// The first run of frames. Later ones tell where memory was allocated.
fn frames(report: &str) -> String {
    let is_frame = |line: &&str| line.trim_start().starts_with('#');
    let from_first = report.lines().skip_while(|line| !is_frame(line));
    from_first.take_while(is_frame).collect::<Vec<_>>().join("\n")
}

/// What the debug mode of libstdc++ said, whose lines are wrapped.
fn library_check(said: &str) -> Option<(Kind, String)> {
    let error = first_group(r"(?s)\nError: (.*?)\.?\n\n", said)?;
    let error = error.split_whitespace().collect::<Vec<_>>().join(" ");
    let container = first_group(r#"sequence "this".*\n\s*type = (?:\w+::)*(\w+)"#, said);
    let container = container.unwrap_or("container".into());
    let article = if container.starts_with('a') { "an" } else { "a" };
    let subscript = r"out-of-bounds index (-?\d+), but container only holds (\d+)";
    let message = match patterns::get(subscript).captures(&error) {
        Some(found) => {
            // A negative index has been made unsigned.
            let index = found[1].parse::<u64>().map_or(found[1].into(), |n| (n as i64).to_string());
            format!("index {index} of {article} {container} of size {}", &found[2])
        }
        None if error.contains("singular iterator") => {
            error.replace("a singular iterator", "an iterator that is no longer valid")
        }
        None => error.replace("empty container", &format!("empty {container}")),
    };
    Some((Kind::reported(&error), message))
}

/// `name` is the sanitizer's for the fault.
fn bad_access(name: &str, report: &str) -> (Kind, String) {
    let access = if report.contains("WRITE") { "a write" } else { "a read" };
    let is_before = patterns::has(r"bytes (?:to the left of|before)|underflows", report);
    let side = if is_before { "before the start of" } else { "past the end of" };
    let variable = first_group(r"global variable '(.*?)'", report)
        .or_else(|| first_group(r"'([^'\n]+)'.* <== Memory access", report))
        .map(|name| format!("`{name}`"));
    let size =
        if name.starts_with("heap") { first_group(r"(\d+)-byte region", report) } else { None };
    let block = size.map(|size| format!("a block of {size} bytes"));
    let bad = |target| (Kind::BadAccess, format!("{access} of {target}"));
    match name {
        "stack-overflow" => {
            (Kind::StackExhausted, "stack overflow: the recursion is endless or too deep".into())
        }
        "heap-use-after-free" => bad("memory that was freed or moved"),
        "stack-use-after-scope" | "stack-use-after-return" => {
            bad("a variable whose life has ended")
        }
        "SEGV" | "BUS" if report.contains("zero page") => {
            (Kind::Null, format!("{access} through a null pointer"))
        }
        "SEGV" | "BUS" => bad("memory that is not the program's"),
        "FPE" => (Kind::Division, "an arithmetic error, such as division by zero".into()),
        "ABRT" => (Kind::Other, "it aborted".into()),
        // The sanitizer names the array that it ran into, which is seldom the one that it left.
        _ if report.contains("partially underflows") => {
            (Kind::Index, format!("{access} outside an array"))
        }
        _ if name.contains("buffer-") => {
            let target = block.or(variable).unwrap_or("an array".into());
            (Kind::Index, format!("{access} {side} {target}"))
        }
        _ => (Kind::reported(name), name.replace('-', " ")),
    }
}

/// The failed assertion or uncaught exception before a sanitizer's report of the abort.
fn thrown(checked: &Program, said: &str) -> Option<(Kind, String)> {
    let (_, message) = checked.error_in(before_crash(said))?;
    let own = patterns::get(r"^\S+:\d+: ").replace(&message, "").into_owned();
    (!message.contains("runtime error: ")).then(|| (Kind::reported(&own), own))
}

fn crash<'a>(checked: &'a Program, said: &str) -> Option<Finding<'a>> {
    let name = first_group(r"SUMMARY: AddressSanitizer: ([\w-]+)", said)?;
    // Much output may have pushed the report's first lines out.
    let start = said.find("ERROR: AddressSanitizer").or(said.rfind("\n…\n")).unwrap_or(0);
    let (before, report) = said.split_at(start);
    let own_cause =
        if name == "ABRT" { library_check(before).or(thrown(checked, said)) } else { None };
    let (kind, message) = own_cause.unwrap_or_else(|| bad_access(&name, report));
    Some(Finding { kind, message, places: checked.places_in(&frames(report)) })
}

fn undefined_behaviour<'a>(checked: &'a Program, said: &str) -> Vec<Finding<'a>> {
    let mut found = Vec::new();
    for (at, _) in said.match_indices(UNDEFINED) {
        let own_line = said[..at].rsplit('\n').next().unwrap_or_default();
        let rest = &said[at + UNDEFINED.len()..];
        let (message, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let mut places = checked.places_in(own_line);
        places.extend(checked.places_in(&frames(rest.split(UNDEFINED).next().unwrap_or(rest))));
        let kind = Kind::reported(message);
        let array = r"^index (-?\d+) out of bounds for type '[^\[]*\[(\d+)\].*";
        let message = patterns::get(array).replace(message, "index $1 of an array of size $2");
        let message = patterns::get(r" 0x[0-9a-f]{6,}").replace_all(&message, "").into_owned();
        found.push(Finding { kind, message, places });
    }
    found
}

/// Only a program that passed the other checks gets this build, so unset memory explains any crash.
pub(super) fn unset_use<'a>(checked: &'a Program, said: &str) -> Option<Finding<'a>> {
    if let Some((_, trace)) = said.split_once(UNSET_MARK) {
        let message = "it uses a variable or an element that is unset: it was never given a value";
        let places = checked.places_in(&frames(trace));
        return Some(Finding { kind: Kind::Unset, message: message.into(), places });
    }
    let crash = crash(checked, said).filter(|crash| crash.kind != Kind::StackExhausted)?;
    let message = format!("unset memory leads to this: {}", crash.message);
    Some(Finding { kind: Kind::Unset, message, ..crash })
}

/// The crash comes first. If its line has undefined behaviour too, that says more.
pub(super) fn findings<'a>(checked: &'a Program, said: &str) -> Vec<Finding<'a>> {
    let mut all = undefined_behaviour(checked, before_crash(said));
    if let Some(crash) = crash(checked, said) {
        let is_vague = |finding: &Finding| finding.message.contains("insufficient space");
        let same =
            all.iter().position(|one| one.places.first() == crash.places.first() && !is_vague(one));
        let first = same.map_or(crash, |at| all.remove(at));
        all.insert(0, first);
    }
    all
}

/// Unsigned and small types are narrowed on purpose, as in `int last = v.size() - 1`.
pub(super) fn narrowings<'a>(checked: &'a Program, said: &str) -> Vec<Finding<'a>> {
    let pattern = r"of value (-?\d+) \(64-bit, signed\) to type .* changed the value to (-?\d+) \(32-bit, signed\)";
    let narrowing = |found: Finding<'a>| {
        let values =
            patterns::get(pattern).captures(&found.message).filter(|_| !found.places.is_empty())?;
        let message = format!("{} is narrowed to an int, and becomes {}", &values[1], &values[2]);
        Some(Finding { kind: Kind::Overflow, message, ..found })
    };
    undefined_behaviour(checked, said).into_iter().filter_map(narrowing).collect()
}
