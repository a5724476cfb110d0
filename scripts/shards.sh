#!/usr/bin/env bash
# Splits one run into shards with GNU parallel, merges them, and exits as the whole run would.
#
#   scripts/shards.sh COUNT DIRECTORY [ARGUMENT OF judge run]...
#
# The parts and the merged report.json go into DIRECTORY. JUDGE names the binary. To use other
# machines that share this file system, set PARALLEL='--sshlogin a,b --workdir .'.
set -euo pipefail

if (($# < 2)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 COUNT DIRECTORY [ARGUMENT OF judge run]..." >&2
    exit 2
fi
count=$1 directory=$2 judge=${JUDGE:-judge}
shift 2
mkdir -p "$directory"

parts=()
for ((shard = 1; shard <= count; shard++)); do
    parts+=("$directory/shard-$shard-of-$count.json")
done
# A part left by an earlier run must not stand in for one that fails now.
rm -f "${parts[@]}"

# A shard's own exit status decides nothing: the merge notices a missing or damaged part.
for ((shard = 1; shard <= count; shard++)); do
    printf '%q ' "$judge" run "$@" --jobs 1 --shard "$shard/$count" --json "${parts[shard - 1]}"
    printf '\n'
done | PARALLEL_SHELL=bash parallel > /dev/null || true
exec "$judge" report "${parts[@]}" --json "$directory/report.json"
