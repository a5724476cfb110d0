//! One binary for every target, so that there is one build. `scripts/fuzz.sh` builds and runs it.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| judge::fuzzing::run(&TARGET, bytes));
