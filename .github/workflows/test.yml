name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: scripts/platforms.sh oldest-rust workflows dependencies

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo run --locked -- doctor
      - run: cargo run --locked -- run tetris problems/tetris/submissions/accepted/*.{c,py,rs}
      - run: cargo test --locked --lib
      # Without CI=true, a test whose toolchain is missing is skipped.
      - run: env -u CI cargo test --locked --test cli
        # Some of these expect GNU tools and a large stack, and none has been seen to pass on macOS yet.
        continue-on-error: ${{ runner.os == 'macOS' }}
