#!/bin/bash
# The first process of a guest: runs the checks as an ordinary user, and prints how they ended.
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mkdir /dev/shm /dev/pts
mount -t tmpfs shm /dev/shm
mount -t devpts -o ptmxmode=666 pts /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
chmod 1777 /tmp
ip link set lo up
ldconfig

echo 'tester:x:4242:4242::/home/tester:/bin/bash' >> /etc/passwd
echo 'tester:x:4242:' >> /etc/group
install -d -o tester -g tester /home/tester "$(< /guest/cache)"
# As systemd sets them.
ulimit -n 524288
ulimit -Sn 1024
mapfile -t arguments < /guest/arguments
as_tester() { setpriv --reuid tester --regid tester --clear-groups --reset-env "$@"; }
# In a cgroup of the guest's, as a container's limit is set.
with_little_memory() (
    mount -t cgroup2 cgroup /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir little &&
        echo +memory > cgroup.subtree_control && echo 100M > little/memory.max &&
        echo "$BASHPID" > little/cgroup.procs && as_tester "$@"
)
checks() {
    with_little_memory /guest/little_memory.sh "${arguments[0]}" && as_tester /guest/checks.sh "${arguments[@]}"
}
# The kernel would report each kill on the console.
dmesg --console-level crit
checks 2>&1 < /dev/null | cat
echo "guest status ${PIPESTATUS[0]}"
# Restarts the guest, which ends qemu.
echo b > /proc/sysrq-trigger
