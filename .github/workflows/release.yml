name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # action/download.sh knows these targets and the archives' names.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      TARGET: ${{ matrix.target }}
      # musl is static by default. This spares Windows users the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      BINARY: target/${{ matrix.target }}/release/iglint${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - run: cargo build --locked --release --package iglint --target "$TARGET"
      - name: The binary works, and has the tag's version
        run: |
          test "$("$BINARY" --version)" = "iglint ${GITHUB_REF_NAME#v}"
          "$BINARY" check examples/clean
      - name: The binary is static
        if: runner.os == 'Linux'
        run: file "$BINARY" | grep -E 'statically linked|static-pie linked'
      - name: Pack
        run: |
          mkdir contents dist
          cp "$BINARY" LICENSE README.md contents
          (cd contents && tar -czf "../dist/iglint-$TARGET.tar.gz" -- *)
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # Creates the release.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - name: Write checksums
        run: for archive in *.tar.gz; do sha256sum "$archive" >"$archive.sha256"; done
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$IS_PRERELEASE" iglint-*
