#!/usr/bin/env bash
# Measures judge beside its baselines and peers, and prints the ratios of docs/performance.md.
#
#   scripts/bench.sh [ROW]...
#
# The rows are spawn peers builtin solver stream build scale course python batch stress edit reuse derived; all by default.
# Peers and inputs go into BENCH_DIR, outside the checkout. They take about 4 GB.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${BENCH_DIR:-${TMPDIR:-/tmp}/judge-bench}
mkdir -p "$work"

if ! command -v hyperfine > /dev/null || [[ ! -x /usr/bin/time ]]; then
    as_root=(env)
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq hyperfine time
fi
if [[ ! -x $work/peers/bin/bt ]]; then
    python3 -m venv "$work/peers"
    "$work/peers/bin/pip" install --quiet --disable-pip-version-check online-judge-tools bapctools setuptools
fi
cargo build --release --quiet

export PATH=$PWD/target/release:$PATH:$work/peers/bin XDG_CACHE_HOME=$work/cache
scripts=$PWD/scripts/bench
cd "$work"
exec python3 -B "$scripts/rows.py" "$@"
