#!/usr/bin/env bash
# A regression check to copy: judges every problem, and fails if any case does.
#
#   scripts/regress.sh [FLAG]...     such as --junit judge.xml, or --baseline old.json
#
# JUDGE names the binary. By default it is built from this checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -n ${JUDGE:-} ]]; then
    judge=("$JUDGE")
elif grep -qs '^name = "judge"' Cargo.toml; then
    judge=(cargo run --release --quiet --)
else
    judge=(judge)
fi
exec "${judge[@]}" run problems "$@"
