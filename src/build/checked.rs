//! A checked build: a source compiled so that a mistake stops it at the line that makes it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::plan::Plan;
use super::program::Program;
use crate::files;
use crate::language::{Language, Toolchain};
use crate::model::{Bytes, Checks, Family, Limits};
use crate::source::{Bundle, Source};

/// In a checked build's folder: what the compiler printed.
const WARNINGS: &str = "judge_warnings.txt";
/// With it, each `lower_bound` and each push on a heap looks at the whole range.
const SLOW_CHECK: &str = "-D_GLIBCXX_DEBUG";
/// Frames without their functions, whose names in C++ would push the report's start out of reach.
/// Looking for uses after return, which newer compilers do unasked, makes a deep recursion take minutes.
const ASAN_OPTIONS: &str = "handle_abort=1:handle_sigill=1:print_legend=0:quarantine_size_mb=32:\
    detect_stack_use_after_return=0:malloc_context_size=0:stack_trace_format='    #%n %S'";
const UBSAN_OPTIONS: &str = "print_stacktrace=1:stack_trace_format='    #%n %S'";
/// The program that watches for unset values, and the flags that make a compiler call it.
const UNSET_WATCH: &str = include_str!("judge_unset.c");
const UNSET_FLAGS: &str = "-w -O0 -g1 -fsanitize=address -ftrivial-auto-var-init=pattern";
const UNSET_FLAGS_OF_GCC: &str =
    "-ftrapv -fsanitize-coverage=trace-cmp --param=asan-instrumentation-with-call-threshold=0";
const UNSET_FLAGS_OF_CLANG: &str = "-fsanitize-coverage=func,trace-loads,trace-pc-guard";
/// How many times its time and its memory a sanitized program gets.
pub(crate) const SLOWDOWN: u32 = 5;
const GROWTH: u64 = 3;
const SANITIZERS_OWN: Bytes = Bytes::mib(128);

/// What a diagnosis needs to know of a checked build.
#[derive(Clone)]
pub(crate) struct Checked {
    pub family: Family,
    pub folder: PathBuf,
    /// The author's files: each one's name in the build, and where it came from.
    pub own_files: Vec<(PathBuf, PathBuf)>,
    /// The name and the text of a source in memory.
    pub text: Option<(PathBuf, Vec<u8>)>,
    pub checks: Checks,
    is_slowed: bool,
}

impl Language {
    /// Fills new memory with the byte that the watch looks for, which each compiler chooses itself.
    pub(super) fn watch_for_unset(&mut self, is_clang: bool) {
        let (own_flags, byte) =
            if is_clang { (UNSET_FLAGS_OF_CLANG, 0xAA) } else { (UNSET_FLAGS_OF_GCC, 0xFE) };
        let name = format!("judge_unset.{}", if self.family == Family::C { "c" } else { "cpp" });
        let flags = [UNSET_FLAGS, own_flags, &name];
        self.flags.extend(flags.iter().flat_map(|words| words.split(' ')).map(String::from));
        self.files.insert(name, UNSET_WATCH.into());
        let options = self.environment.entry("ASAN_OPTIONS".into()).or_default();
        *options += &format!(":malloc_fill_byte={byte}:max_malloc_fill_size={}", 64 << 20);
        // A header for these flags would push more useful ones out of the cache.
        self.precompile.clear();
    }

    pub(super) fn with_checks(&self, checks: Checks) -> Self {
        let mut checked = self.clone();
        if checks == Checks::None {
            return checked;
        }
        let wanted = |flag: &&String| match checks {
            Checks::Unset => false,
            Checks::Light => *flag != SLOW_CHECK,
            _ => true,
        };
        checked.flags.extend(self.check_flags.iter().filter(wanted).cloned());
        let mut set = |name: &str, value: &str| {
            let options = checked.environment.entry(name.into()).or_default();
            *options = format!("{value}:{options}").trim_end_matches(':').into();
        };
        match self.family {
            Family::C | Family::Cpp => {
                // A diagnosis goes on after a harmless overflow, to find the crash behind it.
                let halts = u8::from(checks == Checks::Debug);
                set("ASAN_OPTIONS", ASAN_OPTIONS);
                set("UBSAN_OPTIONS", &format!("{UBSAN_OPTIONS}:halt_on_error={halts}"));
                checked.flags.retain(|flag| flag != "-static");
            }
            Family::Rust | Family::Cargo => {
                checked.environment.insert("RUST_BACKTRACE".into(), "1".into());
            }
            _ => {}
        }
        if checks == Checks::Debug {
            checked.flags.extend_from_slice(&self.local_flags);
            checked.environment.insert("LOCAL".into(), "1".into());
        }
        checked.is_checked = true;
        checked
    }
}

/// The name is new, so that nothing which a build left under it is followed.
pub(super) fn keep_warnings(folder: &Path, printed: &[u8]) -> Result<()> {
    let path = folder.join(WARNINGS);
    let _ = std::fs::remove_file(&path);
    let written = File::create_new(&path).and_then(|mut file| file.write_all(printed));
    written.with_context(|| files::cannot_write(&path))
}

impl Checked {
    pub(super) fn of(source: &Source, bundle: &Bundle, folder: &Path) -> Option<Self> {
        // A report must not quote the problem's own code.
        let is_problems = |path: &PathBuf| {
            source.rules.graders.contains(path)
                || source.rules.included.as_ref().is_some_and(|folder| path.starts_with(folder))
        };
        let own = bundle.originals.iter().filter(|(_, original)| !is_problems(original));
        let Language { family, check_flags, is_checked, .. } = &bundle.language;
        is_checked.then(|| Self {
            family: *family,
            text: source.text.map(|text| (source.path.to_owned(), text.to_vec())),
            checks: source.checks,
            folder: folder.to_owned(),
            own_files: own.map(|(name, original)| (name.clone(), original.clone())).collect(),
            is_slowed: check_flags.iter().any(|flag| flag.starts_with("-fsanitize=")),
        })
    }

    pub(super) fn warnings(&self) -> Vec<u8> {
        files::start_of(&self.folder.join(WARNINGS), Bytes::kib(64))
    }
}

impl Toolchain {
    pub(super) fn is_clang(&self) -> bool {
        files::file_name(&files::real_path(&self.tool)).contains("clang")
    }
}

impl Plan {
    pub(super) fn is_clang(&self) -> bool {
        self.surroundings.toolchains[0].is_clang()
    }

    /// Clang's sanitizers start a program to find the line of an address. GCC's do it themselves.
    pub(super) fn starts_symbolizer(&self) -> bool {
        self.bundle.language.is_checked && self.is_sanitized() && self.is_clang()
    }
}

impl Program {
    pub(crate) fn is_checked(&self) -> bool {
        self.checked.is_some()
    }

    pub(crate) fn checked_family(&self) -> Option<Family> {
        self.checked.as_ref().map(|checked| checked.family)
    }

    /// Whether its checks cost so much that its time and memory say nothing of the plain build's.
    pub(crate) fn is_slowed_by_checks(&self) -> bool {
        self.checked.as_ref().is_some_and(|checked| checked.is_slowed)
    }

    /// `limits`, with room for what its checks cost.
    pub(crate) fn with_room_for_checks(&self, limits: Limits) -> Limits {
        if !self.is_slowed_by_checks() {
            return limits;
        }
        let memory = Bytes(limits.memory.0 * GROWTH) + SANITIZERS_OWN;
        Limits { time: limits.time * SLOWDOWN, memory, ..limits }
    }

    /// The stack for this memory limit. A sanitizer must see an endless recursion before the limit does.
    pub(super) fn stack_within(&self, memory: Bytes) -> Bytes {
        if self.is_slowed_by_checks() { Bytes(memory.0 / 2).min(Bytes::mib(1024)) } else { memory }
    }
}
