#!/bin/bash
# checks.sh JUDGE GUARDS TESTS [FILTER]...: what is run on each platform.
set -euo pipefail
cd /
echo "$(uname -srm), as $(id -un), with $(grep Seccomp_filters /proc/self/status)"
# With nothing on PATH, it does not spend minutes on trying toolchains, which the tests do.
doctor=$(PATH=/nowhere "$1" doctor)
echo "$doctor"
# The tests hold each claim of doctor's against an attempt. This holds them against the platform.
[[ $(grep -c '  enforced' <<< "$doctor") == "$2" ]] || { echo "doctor should call $2 guards enforced"; exit 1; }
"$1" run triangles tetris
"${@:3}"
