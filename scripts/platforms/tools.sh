# shellcheck shell=bash
# Installs toolchains below $store, and puts them first on PATH.

# use_conda FOLDER PACKAGE...
use_conda() {
    local prefix=${store:?}/$1
    if [[ ! -d $prefix/bin ]]; then
        command -v micromamba > /dev/null || { echo 'install micromamba first' >&2; return 1; }
        # Rust would bring a C compiler along, and the system's is the one to link with.
        micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge "${@:2}" >&2
    fi
    export PATH=$prefix/bin:$PATH
}

# use_rust VERSION TARGET
use_rust() {
    use_conda "rust-$1" "rust=$1" "rust-std-x86_64-unknown-linux-gnu=$1" "rust-std-$2=$1"
}

# use_packages PACKAGE...: the few that the system itself must have.
use_packages() {
    dpkg -s "$@" &> /dev/null && return
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-remove --no-install-recommends "$@" >&2
}

# The oldest Rust that Cargo.toml allows, for both processors.
use_release_toolchain() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    if command -v micromamba > /dev/null; then
        use_rust "$version" aarch64-unknown-linux-gnu
    else
        rustup toolchain install "$version" --profile minimal --target aarch64-unknown-linux-gnu >&2
        export RUSTUP_TOOLCHAIN=$version
    fi
    use_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
}

static_flags() { echo "-C target-feature=+crt-static --remap-path-prefix ${CARGO_HOME:-$HOME/.cargo}=cargo"; }

# static_cargo PROCESSOR COMMAND ARGUMENT...: builds as for an archive, after use_release_toolchain.
static_cargo() {
    RUSTFLAGS=$(static_flags) cargo "${@:2}" --release --target "$1-unknown-linux-gnu" --target-dir "$store/release"
}
