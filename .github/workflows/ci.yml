name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      # The rust-version of Cargo.toml. A fixed toolchain also keeps new lints from failing old code.
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Put conda, which installs the workflow linters, on PATH
        run: sudo ln -sf "$CONDA/bin/conda" /usr/local/bin/conda
      - run: .ci/run

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The clean example passes
        uses: ./ # zizmor: ignore[self-repository] actionlint refuses the other form
        with:
          paths: examples/clean
      - name: The faulty examples fail
        id: faulty
        continue-on-error: true
        uses: ./ # zizmor: ignore[self-repository] actionlint refuses the other form
        with:
          paths: examples
          config: examples/.iglint.yaml
          base: none
          sarif-file: iglint.sarif
      - name: The failed step left its outputs and SARIF
        shell: bash
        env:
          OUTCOME: ${{ steps.faulty.outcome }}
          ERRORS: ${{ steps.faulty.outputs.errors }}
        run: test "$OUTCOME" = failure && test "$ERRORS" -gt 0 && test -s iglint.sarif
