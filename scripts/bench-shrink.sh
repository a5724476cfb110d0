#!/usr/bin/env bash
# Measures `judge shrink` on a case of 200,000 numbers, and on the wrong answers of contests that you have.
#
#   scripts/bench-shrink.sh [FOLDER]...     each holds ICPC packages, at any depth
#
# The shrunk inputs go into BENCH_DIR, outside the checkout. JUDGE names another binary to measure.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=${BENCH_DIR:-${TMPDIR:-/tmp}/judge-bench}/shrink
mkdir -p "$work"
if [[ -z ${JUDGE-} ]]; then
    cargo build --release --quiet --manifest-path "$root/Cargo.toml"
    JUDGE=$root/target/release/judge
fi
exec python3 -B "$root/scripts/bench/shrinking.py" "$JUDGE" "$work" "$@"
