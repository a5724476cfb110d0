# shellcheck shell=bash
# Makes root directories of Debian, and boots one under qemu-system, with no network device and nothing shared
# with the host.

GUEST_PACKAGES=(base-files base-passwd bash dash coreutils diffutils findutils grep sed tar util-linux mount procps
    libc-bin iproute2 perl g++ python3 python3-seccomp nodejs default-jdk-headless)

# hosted PROGRAM ARGUMENT...: qemu or Python from Debian's packages, whatever the host has installed.
hosted() {
    local host=${store:?}/host
    unpack "$host" bookworm amd64 qemu-system-x86 qemu-system-arm python3
    local libraries=$host/usr/lib/x86_64-linux-gnu
    QEMU_MODULE_DIR=$libraries/qemu PYTHONHOME=$host/usr "$libraries/ld-linux-x86-64.so.2" \
        --library-path "$libraries:$libraries/pulseaudio" "$host/usr/bin/$1" "${@:2}"
}

# make_root FOLDER SUITE ARCHITECTURE [PACKAGE]...
make_root() {
    unpack "$1" "$2" "$3" "${GUEST_PACKAGES[@]}" "${@:4}"
    # What the packages' own scripts would have done.
    cp "$1"/usr/share/base-passwd/passwd.master "$1"/etc/passwd
    cp "$1"/usr/share/base-passwd/group.master "$1"/etc/group
    ln -sf gcc "$1"/usr/bin/cc
    ln -sf "/usr/lib/jvm/default-java/bin/"{java,javac} "$1"/usr/bin
}

# make_full_root FOLDER SUITE: with those of its toolchains that work without being installed.
make_full_root() {
    local newer=(libclang-rt-dev golang-go rustc)
    # Its Clang brings the sanitizers along, and its Go and Rust are too old for judge's flags.
    [[ $2 != bullseye ]] || newer=()
    make_root "$1" "$2" amd64 clang llvm pypy3 ruby php-cli gdc ldc ocaml ghc mawk "${newer[@]}"
    ln -sf php.default "$1"/usr/bin/php
    ln -sf mawk "$1"/usr/bin/awk
}

# make_disk ARCHITECTURE: a root file system.
make_disk() {
    local root=$store/root-$1
    [[ -f $root.ext4 ]] && return
    make_root "$root" bookworm "$1"
    hosted python3 -m compileall -q -s "$root" -p / "$root"/usr/lib/python3.11
    /usr/sbin/mke2fs -q -F -t ext4 -d "$root" "$root.part" 8G > /dev/null
    mv "$root.part" "$root.ext4"
    rm -r "$root"
}

# make_kernel FILE SUITE ARCHITECTURE: the cloud kernel, which needs no modules to boot.
make_kernel() {
    [[ -f $1 ]] && return
    unpack "$1.files" "$2" "$3" "linux-image-cloud-$3"
    mv "$1".files/boot/vmlinuz-* "$1"
    rm -r "$1.files"
}

# boot PROCESSOR SUITE ARCHIVE KERNEL_OPTIONS: unpacks the tar archive over the root, and runs its /guest/init.sh.
boot() {
    local architecture machine console
    case $1 in
    x86_64) machine=(qemu-system-x86_64 -cpu Nehalem -L "$store/host/usr/share/"seabios -L "$store/host/usr/share/"qemu)
        architecture=amd64 console=ttyS0 ;;
    aarch64) machine=(qemu-system-aarch64 -machine virt -cpu neoverse-n1) architecture=arm64 console=ttyAMA0 ;;
    esac
    local root=$store/root-$architecture kernel=$store/kernel-$2-$architecture
    make_disk "$architecture"
    make_kernel "$kernel" "$2" "$architecture"
    local start='mount -t devtmpfs dev /dev; tar -xf /dev/nvme0n2 -C /; exec /guest/init.sh'
    # Emulation translates a program anew at each address, and pays dearly for switching page tables.
    local quicker='norandmaps mitigations=off init_on_alloc=0'
    # The guest's clock counts instructions, so that limits of time mean the same on a busy host.
    hosted "${machine[@]}" -nodefaults -nic none -display none -serial stdio -no-reboot -m 4G -smp 1 \
        -icount shift=1,sleep=off -kernel "$kernel" -device nvme,serial=disks \
        -drive "id=root,file=$root.ext4,format=raw,if=none,snapshot=on" -device nvme-ns,drive=root \
        -drive "id=tests,file=$3,format=raw,if=none,snapshot=on" -device nvme-ns,drive=tests \
        -append "console=$console quiet panic=-1 root=/dev/nvme0n1 rootwait rw $quicker $4 init=/bin/sh -- -c \"$start\"" \
        < /dev/null
}
