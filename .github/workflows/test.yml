name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      CARGO_TERM_COLOR: always
    steps:
      - uses: actions/checkout@v6
      # Pinned, because each release of Rust adds lints, and warnings fail the build.
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt
      - uses: Swatinem/rust-cache@v2
      - name: Cache libtorch and the Python environment
        uses: actions/cache@v5
        with:
          path: ~/.cache/seamline
          key: downloads-${{ hashFiles('xtask/src/libtorch.rs', 'benchmarks/requirements/*.txt') }}
      - name: Install Open MPI and libclang
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends libopenmpi-dev openmpi-bin libclang-dev
      - run: .ci/run
