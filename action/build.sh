#!/usr/bin/env bash
# Builds iglint from the Action's own checkout.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"
cd "$GITHUB_ACTION_PATH"

install=(cargo install --locked --force --path . --root "$install_root" --target-dir "$install_root/target")
if command -v rustup >/dev/null; then
  # The runner's default toolchain may be too old, and is not ours to change.
  toolchain=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  rustup toolchain install "$toolchain" --profile minimal --no-self-update
  rustup run "$toolchain" "${install[@]}"
elif command -v cargo >/dev/null; then
  "${install[@]}"
else
  fail "No released binary fits this ref and runner, and building one needs Rust. Install it in an earlier step"
fi
