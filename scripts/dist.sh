#!/usr/bin/env bash
# dist.sh [x86_64|aarch64]...: makes static Linux archives, wheels and their checksums in target/dist.
# Needs Debian or Ubuntu on x86-64, and micromamba or rustup.
set -euo pipefail
cd "$(dirname "$0")/.."
store=$PWD/target/platforms
dist=$PWD/target/dist
source scripts/platforms/tools.sh

(($#)) || set -- x86_64 aarch64
for processor; do
    [[ $processor =~ ^(x86_64|aarch64)$ ]] || { echo "expected x86_64 or aarch64, found $processor" >&2; exit 2; }
done
use_release_toolchain
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build PROCESSOR: prints the path of the binary.
build() {
    static_cargo "$1" build --locked || return
    echo "$store/release/$1-unknown-linux-gnu/release/judge"
}

# The licences of all that is linked in, which a binary must carry along.
notices() {
    local name number file
    echo 'judge is linked with these crates, the Rust standard library (MIT OR Apache-2.0) and the GNU C Library.'
    cargo tree --locked --target x86_64-unknown-linux-gnu --edges normal,no-proc-macro --prefix none \
        --format '{p} {l}' | sed '1d; s/ (\*)$//' | sort -u |
        while read -r name number licence; do
            printf '\n==== %s %s: %s\n' "$name" "$number" "$licence"
            for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${number#v}"/{LICEN[CS]E*,COPYING*,NOTICE*}; do
                [[ ! -f $file ]] || cat "$file"
            done
        done
    printf '\n==== The GNU C Library %s\n' "$(dpkg-query -W -f '${Version}' libc6-dev:amd64)"
    cat /usr/share/doc/libc6-dev/copyright /usr/share/common-licenses/LGPL-2.1
}

# What is the same for every processor, laid out as below /usr/local.
judge=$(build x86_64)
share=$work/share
mkdir -p "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/judge}
"$judge" completions bash > "$share/bash-completion/completions/judge"
"$judge" completions zsh > "$share/zsh/site-functions/_judge"
"$judge" completions fish > "$share/fish/vendor_completions.d/judge.fish"
"$judge" man "$share/man/man1"
cp -r README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs "$share/doc/judge"
notices > "$share/doc/judge/NOTICES"

python3 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet --disable-pip-version-check 'maturin==1.*' wheel
rm -rf "$dist"
mkdir -p "$dist"
for processor; do
    name=judge-$version-$processor-linux
    binary=$(build "$processor")
    if readelf --program-headers --dynamic "$binary" | grep -E 'INTERP|NEEDED'; then
        echo "$binary is not static" >&2
        exit 1
    fi
    install -D "$binary" "$work/$name/bin/judge"
    cp -r "$share" "$work/$name"
    tar -c -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
        --mtime="@${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}" "$name" | gzip -9n > "$dist/$name.tar.gz"
    RUSTFLAGS=$(static_flags) "$work/tools/bin/maturin" build --release --target "$processor-unknown-linux-gnu" \
        --target-dir "$store/release" --out "$work/$processor" --interpreter python3.12 --auditwheel skip
    # Maturin takes an unused feature of a dependency for a tie to one Python. The binary suits every Python and C library.
    "$work/tools/bin/wheel" tags --remove --python-tag py3 --abi-tag none \
        --platform-tag "manylinux2014_$processor.musllinux_1_1_$processor" "$work/$processor"/*.whl
    mv "$work/$processor"/*.whl "$dist"
done
(cd "$dist" && sha256sum -- *.tar.gz *.whl | tee SHA256SUMS)
