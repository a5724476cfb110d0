//! A checked build: a source compiled so that a mistake stops it at the line that makes it.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::program::Program;
use crate::files;
use crate::language::{Language, Toolchain, commands};
use crate::model::{Bytes, Checks, Family, Limits};

/// In a checked build's folder: what the compiler printed.
pub(super) const WARNINGS: &str = "judge_warnings.txt";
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
/// GCC has no such check.
const NARROWING_FLAGS: &str = "-w -O1 -g1 -fsanitize=implicit-signed-integer-truncation";
/// How many times its time and its memory a sanitized program gets.
pub(crate) const SLOWDOWN: u32 = 5;
const GROWTH: u64 = 3;
const SANITIZERS_OWN: Bytes = Bytes::mib(128);

fn is_sanitizer(flag: impl AsRef<str>) -> bool {
    flag.as_ref().starts_with("-fsanitize=")
}

impl Language {
    pub(super) fn is_sanitized(&self) -> bool {
        commands::compiler_words(self).into_iter().any(is_sanitizer)
    }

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
            Checks::Unset | Checks::Narrowing => false,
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
        if checks == Checks::Narrowing {
            checked.flags.extend(NARROWING_FLAGS.split(' ').map(String::from));
            checked.lookup.tools =
                vec![if self.family == Family::C { "clang" } else { "clang++" }.into()];
            checked.precompile.clear();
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

impl Toolchain {
    pub(super) fn is_clang(&self) -> bool {
        files::file_name(&files::real_path(&self.tool)).contains("clang")
    }
}

impl Program {
    pub(crate) fn is_checked(&self) -> bool {
        self.bundle.language.is_checked
    }

    /// Whether a checked build of it would find more than its own crashes.
    pub(crate) fn has_checks(&self) -> bool {
        self.family().is_c() || matches!(self.family(), Family::Rust | Family::Cargo)
    }

    /// Whether its checks cost so much that its time and memory say nothing of the plain build's.
    pub(crate) fn is_slowed_by_checks(&self) -> bool {
        self.is_checked() && self.bundle.language.check_flags.iter().any(is_sanitizer)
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
