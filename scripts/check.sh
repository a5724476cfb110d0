#!/usr/bin/env bash
# The quick check after an edit: format, lints, and the tests that need no rare language and no long wait.
#
#   scripts/check.sh [FILTER]...     such as stress:: for only those tests
#
# It needs cargo-nextest. .ci/run has every check.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo fmt --check
cargo clippy --locked --quiet --all-targets -- -D warnings
cargo nextest run --locked --profile quick "$@"
