#!/usr/bin/env bash
# in_root.sh ROOT COMMAND...: runs a command as an ordinary user in another system's files, on this kernel.
# It starts in the repository, and its mounts end with its namespaces.
set -euo pipefail
(($$ == 1)) || exec unshare --map-user 4242 --map-group 4242 --keep-caps --mount --pid --fork "$0" "$@"
root=$(realpath "$1")
mount --bind "$root" "$root"
mkdir -p "$root"/{dev,proc,tmp,old,home/tester}
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount -t tmpfs tmp "$root/tmp"
# The tests know these by the paths that they had when they were built.
for folder in "$PWD" "$(realpath target/platforms)"; do
    mkdir -p "$root$folder"
    mount --bind "$folder" "$root$folder"
done
grep -q tester "$root/etc/passwd" || echo 'tester:x:4242:4242::/home/tester:/bin/bash' >> "$root/etc/passwd"
# Unlike chroot, this lets the tests make namespaces of their own.
PATH=/usr/sbin:/usr/bin
pivot_root "$root" "$root/old"
cd "$PWD"
hash -r
ldconfig
ghc-pkg recache --global
python3 -m compileall -q /usr/lib/python3.*
env -i HOME=/home/tester PATH=/usr/bin LANG=C.UTF-8 setpriv --inh-caps -all --ambient-caps -all "${@:2}"
