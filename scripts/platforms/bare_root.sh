#!/usr/bin/env bash
# bare_root.sh ARCHIVE: installs it as docs/platforms.md says, in a root directory with no shell and no C library.
set -euo pipefail
(cd "$(dirname "$1")" && sha256sum --check --ignore-missing SHA256SUMS)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir -p "$root"/{usr/local,tmp,proc,dev,sum}
touch "$root"/dev/{null,urandom}
tar -xf "$1" --strip-components 1 -C "$root/usr/local"
echo '1 2' > "$root/sum/1.in"
echo 3 > "$root/sum/1.out"
gcc -static -x c -o "$root/adds" - <<< '#include <stdio.h>
int main(void) { int a, b; return scanf("%d %d", &a, &b) != 2 || printf("%d\n", a + b) < 0; }'

# The mounts are those of any container, and end with the namespace.
inside() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --map-root-user --mount --pid --fork --mount-proc="$root/proc" bash -ec '
        for device in null urandom; do mount --bind "/dev/$device" "$0/dev/$device"; done
        exec env -i /usr/sbin/chroot "$0" /usr/local/bin/judge "$@"' "$root" "$@"
}
inside doctor
inside run triangles tetris
inside run sum -s adds --sandbox required
