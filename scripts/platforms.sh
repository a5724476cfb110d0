#!/usr/bin/env bash
# platforms.sh [CHECK]...: tests judge on other kernels and processors. docs/platforms.md lists the checks.
# Needs Debian or Ubuntu on x86-64, and micromamba. TESTS='a b' chooses other tests.
set -euo pipefail
cd "$(dirname "$0")/.."
store=$PWD/target/platforms
mkdir -p "$store/logs"
source scripts/platforms/debian.sh
source scripts/platforms/machine.sh
source scripts/platforms/tools.sh

CHECKS=(oldest-rust macos workflows dependencies archives static debian-11 debian-13 docker
    linux-6.1 no-landlock linux-5.10 linux-6.12 aarch64)
# The last two hold that Python starts cold where it cannot be forked.
ANYWHERE='confinement:: limits:: processes:: interaction:: hosts:: warm::confined::a_fork_is_denied warm::it_starts_cold'
# These expect forks, which need Landlock.
WARM='warm::confined:: warm::compiled::a_ warm::compiled::each warm::compiled::memory warm::a_program_sees warm::both_sides warm::start_up warm::a_case_near'

# build_tests PROCESSOR: sets `judge` and `tests` to the two binaries, built as for an archive.
build_tests() {
    use_release_toolchain
    static_cargo "$1" test --locked --no-run --test cli --message-format json-render-diagnostics |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' > "$work/built"
    judge=$(grep '/judge$' "$work/built")
    tests=$(grep '/cli-[^/]*$' "$work/built")
}

# in_guest PROCESSOR SUITE GUARDS [KERNEL_OPTIONS]: boots the kernel of that suite of Debian's. GUARDS is how
# many `judge doctor` must call enforced.
in_guest() {
    local files=$work/files filters
    (($3 < 6)) || ANYWHERE+=" $WARM"
    read -ra filters <<< "${TESTS:-$ANYWHERE}"
    build_tests "$1"
    mkdir -p "$files/guest"
    # The tests know the binary and the cache by the paths that they had when they were built.
    cp --parents "$judge" "$tests" "$files"
    echo "${judge%/*/*}/tmp" > "$files/guest/cache"
    cp scripts/platforms/{init,checks,little_memory}.sh "$files/guest"
    printf '%s\n' "$judge" "$3" "$tests" "${filters[@]}" > "$files/guest/arguments"
    tar -cf "$work/files.tar" --owner 0 --group 0 --mode a+rX -C "$files" .
    boot "$1" "$2" "$work/files.tar" "${4-}" | tee "$work/console"
    grep -q '^guest status 0' "$work/console"
}

# whole_suite [WRAPPER]...: every test through the static binary.
whole_suite() {
    local filters path=$PATH
    read -ra filters <<< "${TESTS-}"
    build_tests x86_64
    # The tests build Rust programs with this machine's own toolchain.
    PATH=$path "$@" "$tests" "${filters[@]}"
}

# in_root SUITE: with the toolchains of that suite of Debian's.
in_root() {
    make_full_root "$store/root-$1" "$1"
    whole_suite scripts/platforms/in_root.sh "$store/root-$1"
}

# On this machine's kernel, where the profile must take no guard away.
under_dockers_profile() {
    local profile=$store/docker.json guards filters
    read -ra filters <<< "${TESTS:-$ANYWHERE warm::}"
    unpack_file "$profile" trixie amd64 golang-github-docker-docker-dev '*/profiles/seccomp/default.json'
    use_packages python3-seccomp
    build_tests x86_64
    guards=$("$judge" doctor | grep -c '  enforced')
    /usr/bin/python3 scripts/platforms/under_profile.py "$profile" \
        scripts/platforms/checks.sh "$judge" "$guards" "$tests" "${filters[@]}"
}

check() {
    case $1 in
    oldest-rust)
        use_release_toolchain
        CARGO_PROFILE_DEV_DEBUG=false cargo check --locked --all-targets --target-dir "$store/build"
        ;;
    macos)
        use_rust 1.96 aarch64-apple-darwin
        # There is no C compiler for macOS here. Nothing is linked, so this machine's builds the parsers.
        CRATE_CC_NO_DEFAULTS=1 CC_aarch64_apple_darwin=gcc cargo clippy --locked --all-targets --target aarch64-apple-darwin --target-dir "$store/macos" \
            --features blake3/no_neon -- -D warnings
        ;;
    workflows)
        use_conda linters actionlint cargo-audit
        actionlint .github/workflows/*.yml
        for page in docs/{ci,libraries}.md; do
            # shellcheck disable=SC2016 # The backquotes are Markdown's.
            sed -n '/^```yaml/,/^```$/{/^```/!p}' "$page" | actionlint -
        done
        ;;
    dependencies)
        use_conda linters actionlint cargo-audit
        # ADVISORIES names a checkout of RustSec's database, for a machine that cannot fetch it.
        cargo-audit audit --deny warnings ${ADVISORIES:+--db "$ADVISORIES" --no-fetch}
        ;;
    static) whole_suite ;;
    debian-11) in_root bullseye ;;
    debian-13) in_root trixie ;;
    docker) under_dockers_profile ;;
    linux-6.1) in_guest x86_64 bookworm 6 ;;
    no-landlock) in_guest x86_64 bookworm 4 lsm=yama ;;
    linux-5.10) in_guest x86_64 bullseye 4 ;;
    # As Ubuntu sets it, only a process's ancestors may read its memory.
    linux-6.12) in_guest x86_64 trixie 6 sysctl.kernel.yama.ptrace_scope=1 ;;
    aarch64) in_guest aarch64 bookworm 6 ;;
    archives)
        scripts/dist.sh
        scripts/platforms/bare_root.sh target/dist/judge-*-x86_64-linux.tar.gz
        ;;
    esac
}

(($#)) || set -- "${CHECKS[@]}"
for name; do
    [[ " ${CHECKS[*]} " == *" $name "* ]] || { echo "unknown check $name; there are: ${CHECKS[*]}" >&2; exit 2; }
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0
for name; do
    printf '\n== %s\n' "$name"
    work=$(mktemp -d -p "$scratch")
    # Not as the condition of an `if`, where a failing step would not end the check.
    set +e
    (set -e; check "$name") 2>&1 | tee "$store/logs/$name.log"
    if ((PIPESTATUS[0])); then echo "FAILED  $name" && status=1; else echo "passed  $name"; fi >> "$scratch/results"
    set -e
done
echo
cat "$scratch/results"
exit $status
