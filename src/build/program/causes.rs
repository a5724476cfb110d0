//! Puts the known causes of a program's failure into words.

use std::path::Path;

use bstr::ByteSlice;

use super::Program;
use crate::files;
use crate::language::{C_COMMENTS, patterns};
use crate::model::{Crash, CrashKind, Diagnosis, Family, Verdict, text};
use crate::sandbox::{Denial, Ending, Outcome, Stop};
use crate::source::{Bundle, driver};

const LONGEST_CAUSE: usize = 160;
/// A name in quotes that looks like an input file's.
const INPUT_NAME: &str = r#"(?i)["'](?:\./)?([\w-]+\.inp?|(?:in|input|data)\w*\.(?:txt|dat))["']"#;
const OUTPUT_NAME: &str = r"(?i)\.(out|ans|sol|txt|dat)$";

/// What a program that failed printed last.
fn last_words(outcome: &Outcome) -> &[u8] {
    &outcome.stderr[outcome.stderr.len().saturating_sub(8 << 10)..]
}

/// The input file that a source names outside its comments and its blocks for local testing.
pub(super) fn named_input(bundle: &Bundle) -> Option<String> {
    let language = &bundle.language;
    let text = bundle.files.get(&bundle.entry).filter(|text| !text.contains(&0))?;
    // Patterns are slow, and most sources name no file.
    let endings = [".in", ".IN", ".txt", ".TXT", ".dat", ".DAT"];
    if !endings.iter().any(|ending| text.contains_str(ending)) {
        return None;
    }
    let code = match language.family {
        Family::C | Family::Cpp => {
            driver::without_local_blocks(&patterns::without_comments(text, C_COMMENTS))
        }
        Family::Python => patterns::without_comments(text, "#.*"),
        _ if language.syntax.comments.is_empty() => patterns::without_comments(text, C_COMMENTS),
        _ => patterns::without_comments(text, &language.syntax.comments),
    };
    Some(patterns::get(INPUT_NAME).captures(&code)?[1].to_owned())
}

/// If a tool says that it was refused a file, a sentence on that.
pub(crate) fn denied_file(said: &[u8]) -> Option<String> {
    let line =
        said.lines().rfind(|line| line.to_ascii_lowercase().contains_str("permission denied"))?;
    let line = line.to_str_lossy();
    let last = patterns::get(r#"(?:^|[\s'"(])(/[^\s'":,)]+)"#).captures_iter(&line).last();
    let path = last.map_or("a file".into(), |found| text::clipped(&found[1], LONGEST_CAUSE));
    Some(denied_access(&path))
}

/// Names the folder above `source` in which the compiler would have found the header that it missed.
pub(crate) fn missing_header(said: &[u8], source: &Path) -> Option<String> {
    let missed = patterns::get(r"fatal error: (?:'(.+)' file not found|(.+): No such file)");
    let said = said.to_str_lossy();
    let parts = missed.captures(&said)?;
    let name = Path::new(parts.get(1).or(parts.get(2))?.as_str());
    let real =
        source.canonicalize().ok().filter(|_| name.is_relative() && !name.starts_with(".."))?;
    let folder = real.ancestors().skip(2).find(|folder| folder.join(name).is_file())?;
    let folder = files::as_argument(&files::shortest(folder));
    Some(format!(
        "{} is found with -I {}",
        text::visible(text::path(name)),
        shell_words::quote(&folder)
    ))
}

fn denied_access(path: &str) -> String {
    format!(
        "the sandbox denied access to {path}; -I DIR lets it read a library, and --sandbox off allows all"
    )
}

impl Program {
    /// An absurd allocation fails before it takes any memory, so only the runtime's words show it.
    pub(crate) fn says_out_of_memory(&self, outcome: &Outcome) -> bool {
        let marks = &self.bundle.language.failures.out_of_memory;
        marks.iter().any(|mark| last_words(outcome).contains_str(mark))
    }

    /// The exception, panic or failed check that the runtime reported.
    fn reported_error(&self, outcome: &Outcome) -> Option<String> {
        if outcome.stderr.is_empty() {
            return None;
        }
        let said = self.with_original_names(&outcome.stderr);
        let (_, error) = self.error_in(&said.to_str_lossy())?;
        Some(text::clipped(error, LONGEST_CAUSE))
    }

    /// How a run that got `RTE` crashed.
    pub(crate) fn crash(&self, outcome: &Outcome, diagnosis: Option<&Diagnosis>) -> Crash {
        let (kind, number) = match (outcome.stop, outcome.ending) {
            (Some(Stop::Tasks), _) => (CrashKind::TooManyTasks, None),
            (_, Ending::Status(status)) => (CrashKind::Status, Some(status)),
            (_, Ending::Signal(signal)) => (CrashKind::Signal, Some(signal)),
        };
        let reported = self.reported_error(outcome);
        Crash::new(kind, number, diagnosis.and_then(Diagnosis::cause).or(reported.as_deref()))
    }

    /// Where the runtime's report starts, and what it says.
    pub(super) fn error_in(&self, said: &str) -> Option<(usize, String)> {
        self.bundle.language.failures.errors.iter().find_map(|pattern| {
            let found = patterns::get(pattern).captures_iter(said).last()?;
            Some((found.get(0)?.start(), patterns::groups(&found).join(": ")))
        })
    }

    fn denial(&self, outcome: &Outcome) -> Option<String> {
        if !self.environment.is_confined {
            return None;
        }
        let says = |mark: &str| last_words(outcome).contains_str(mark);
        // The JVM looks for a network as it starts, and does without.
        let needed_network = !outcome.ending.is_success()
            && (outcome.stderr.is_empty()
                || ["ocket", "not implemented", "ENOSYS", ".net."].into_iter().any(says));
        // A runtime tries calls and files unasked, and reports the failures that matter.
        let fails_silently = self.family().is_c() || self.family() == Family::Executable;
        let denied = outcome.clues.denied.as_ref().filter(|denial| match denial {
            Denial::Process | Denial::SharedMemory => true,
            Denial::Network => needed_network,
            Denial::Call(_) | Denial::Reading(_) | Denial::Writing(_) => fails_silently,
        });
        let shown = |path| text::clipped(text::path(path), LONGEST_CAUSE);
        let what = match denied {
            Some(Denial::Process) => "starting a process",
            Some(Denial::Network) => "using the network",
            Some(Denial::SharedMemory) => "shared memory",
            Some(Denial::Call(name)) => &format!("the system call {name}"),
            Some(Denial::Reading(path)) => return Some(denied_access(&shown(path))),
            Some(Denial::Writing(path)) => &format!("writing to {}", shown(path)),
            None if says("annot fork") => "starting a process",
            None if says("Function not implemented") => "a system call",
            None => return denied_file(last_words(outcome)),
        };
        Some(format!("the sandbox denied {what}; --sandbox off allows it"))
    }

    /// Whether it looked for files where the problem has streams.
    fn misplaced_files(&self, outcome: &Outcome) -> Option<String> {
        let (known, clues) = (&self.rules.files, &outcome.clues);
        let is_missed = |name: &&String| clues.ignored_input || outcome.stderr.contains_str(name);
        let input = self.named_input.as_ref().filter(is_missed);
        let is_output = |name: &&String| {
            known.output.is_none() && patterns::has(OUTPUT_NAME, name) && !known.has(name.as_ref())
        };
        let output = clues.files_instead.iter().find(is_output);
        let output = output.map(|name| text::clipped(name, LONGEST_CAUSE));
        Some(match (input, output) {
            (Some(input), Some(output)) => format!(
                "it uses {input} and {output}, which needs --input-file {input} --output-file {output}"
            ),
            (Some(input), None) => format!("it opens {input}, which needs --input-file {input}"),
            (None, Some(output)) => {
                format!("it wrote {output}, which needs --output-file {output}")
            }
            (None, None) => return None,
        })
    }

    /// What judge kept from it, if it says that something is missing.
    fn withholding(&self, error: Option<&str>) -> Option<String> {
        let misses_module =
            patterns::has("No module named|Cannot find module|LoadError|Failed opening", error?);
        let general = || "-I DIR makes a folder of modules a library".to_owned();
        let withheld = self.bundle.withheld.first().or(self.environment.withheld.first());
        misses_module.then(|| withheld.map_or_else(general, text::visible))
    }

    /// The message of a failed case, with the cause if it is known.
    pub(crate) fn explain(&self, verdict: Verdict, message: String, outcome: &Outcome) -> String {
        // An exception in another thread ends no program, but it does spoil the answer.
        let may_have_thrown = matches!(verdict, Verdict::Rte | Verdict::Wa);
        let error = may_have_thrown.then(|| self.reported_error(outcome)).flatten();
        let remedy = self
            .misplaced_files(outcome)
            .or_else(|| self.denial(outcome))
            .or_else(|| self.withholding(error.as_deref()));
        let message = match error {
            Some(error) if verdict == Verdict::Rte => {
                format!("{error} ({})", fatal_signal(outcome).unwrap_or(message))
            }
            Some(error) => format!("{message}, after {error}"),
            None => message,
        };
        match remedy {
            Some(remedy) => format!("{message}; {remedy}"),
            None => message,
        }
    }
}

/// The signal that ended a run, without guesses at its meaning, for when the cause is known.
fn fatal_signal(outcome: &Outcome) -> Option<String> {
    let (None, Ending::Signal(signal)) = (outcome.stop, outcome.ending) else { return None };
    Some(format!("killed by {}", signal_hook::low_level::signal_name(signal)?))
}
