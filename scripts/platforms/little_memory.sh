#!/bin/bash
# little_memory.sh JUDGE: with 100 MiB for all processes, the kernel's kills must not be held against a program.
set -euo pipefail
cd "$(mktemp -d)"
echo > 1.in
echo 3 > 1.out
cat > needs_200_mib.c << 'END'
#include <stdio.h>
static volatile char big[200 << 20];
int main(void) { for (int i = 0; i < 200 << 20; i += 4096) big[i] = 1; puts("3"); }
END
cat > compiles_in_250_mib.c << 'END'
#define TEN(x) x x x x x x x x x x
long sum = TEN(TEN(TEN(TEN(TEN(TEN(+1 +1))))));
int main(void) { return 0; }
END
report=$("$1" run . needs_200_mib.c compiles_in_250_mib.c -t 10) || true
echo "$report"
[[ $(grep -c '^JE  .*container ran out of memory' <<< "$report") == 2 ]]
