name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The containers are Ubuntu 22.04, so that the programs need no glibc newer than 2.35.
          - {os: ubuntu-24.04, container: "buildpack-deps:jammy", target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-24.04-arm, container: "buildpack-deps:jammy", target: aarch64-unknown-linux-gnu}
          - {os: macos-26, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      NAME: seamline-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: cargo build --release --locked --package seamline-cli
      - name: The tag is the version, and the program solves a problem
        run: |
          test "$(target/release/seamline --version)" = "seamline ${GITHUB_REF_NAME#v}"
          target/release/seamline solve robin --out "$RUNNER_TEMP/run"
      - name: Pack
        run: |
          mkdir "$NAME"
          cp target/release/seamline README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE "$NAME"
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  wheel:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-26]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      # One wheel serves every CPython from this version on.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.95.0
          manylinux: "2_28"
          args: --release --out dist --manifest-path crates/python/Cargo.toml
      - name: The wheel and its command solve a problem outside the checkout
        run: |
          python -m pip install dist/*.whl
          cd "$RUNNER_TEMP"
          python -W error -c 'import seamline; print(seamline.solve("robin"))'
          test "$(seamline --version)" = "seamline ${GITHUB_REF_NAME#v}"
          seamline solve robin
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl

  publish:
    needs: [build, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz ./*.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.whl SHA256SUMS --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
