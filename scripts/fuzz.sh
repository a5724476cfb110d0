#!/usr/bin/env bash
# Fuzzes the parsers side by side, and exits with 1 if any panics or hangs.
#
#   scripts/fuzz.sh [SECONDS] [TARGET]...
#
# The default is every folder of tests/fuzz/seeds, for 600 seconds. A target stops at its first
# finding. Its log and that input are in tests/fuzz/artifacts; the binary replays an input that it
# is given, with the target's name in FUZZ_TARGET.
set -euo pipefail
cd "$(dirname "$0")/../tests/fuzz"

seconds=${1:-600}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
    targets=(seeds/*)
    targets=("${targets[@]#seeds/}")
fi
for target in "${targets[@]}"; do
    if [[ ! $seconds =~ ^[1-9][0-9]*$ || ! -d seeds/$target ]]; then
        echo "usage: $0 [SECONDS] [TARGET]..., with targets from tests/fuzz/seeds" >&2
        exit 2
    fi
done

flags="--cfg fuzzing -Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$option"
done
# The versions that judge itself is built with.
cp ../../Cargo.lock .
# Naming the platform keeps the flags from build scripts, which do not link libFuzzer.
platform=$(rustc --print host-tuple)
RUSTFLAGS=$flags cargo build --target "$platform" --target-dir target

# Packages are written anew for each input, which is much quicker in memory.
scratch=$(mktemp -d /dev/shm/judge-fuzz.XXXXXX 2>/dev/null || mktemp -d)
pids=()
trap 'jobs -p | xargs kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

for target in "${targets[@]}"; do
    mkdir -p "corpus/$target" artifacts
    case $target in
    triangles | tetris) cp "../../testdata/$target"/sample/*.in "corpus/$target" ;;
    problem-toml) cp ../../problems/tetris/problem.toml "corpus/$target" ;;
    report) cp ../fixtures/*.json "corpus/$target" ;;
    esac
    # GITHUB_ACTIONS has a report's annotations rendered too.
    FUZZ_TARGET=$target TMPDIR=$scratch GITHUB_ACTIONS=true "target/$platform/debug/judge-fuzz" \
        -max_total_time="$seconds" -timeout=60 -max_len=8192 -print_final_stats=1 \
        -artifact_prefix="artifacts/$target-" "corpus/$target" "seeds/$target" \
        >/dev/null 2>"artifacts/$target.log" &
    pids+=($!)
done

status=0
for index in "${!targets[@]}"; do
    log=artifacts/${targets[index]}.log
    if wait "${pids[index]}"; then
        echo "${targets[index]}: $(grep -a '^Done ' "$log")"
    else
        echo "${targets[index]}: FAILED, see tests/fuzz/$log"
        status=1
    fi
done
exit "$status"
