#!/usr/bin/env bash
# Runs iglint once, for the annotations, the job summary, the outputs and SARIF.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

scratch=$(mktemp -d "$RUNNER_TEMP/iglint-check.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# add_words INPUT TEXT. xargs honours quotes as a shell does, but expands nothing.
add_words() {
  [[ $2 == *[![:space:]]* ]] || return 0
  xargs printf '%s\0' <<<"${2//$'\r'/}" >"$scratch/words" || fail "The input '$1' has an unclosed quote"
  local word
  while IFS= read -r -d '' word; do arguments+=("$word"); done <"$scratch/words"
}

# iglint overwrites a report, while the runner's files are for appending.
arguments=(check --format=github "--report=markdown=$scratch/summary" "--report=github-output=$scratch/outputs")

base=$(bash "$GITHUB_ACTION_PATH/action/base.sh")
if [[ -n $base ]]; then arguments+=("--base=$base"); else arguments+=(--no-base); fi
if [[ -n ${INPUT_FAIL_ON:-} ]]; then arguments+=("--fail-on=$INPUT_FAIL_ON"); fi
if [[ -n ${INPUT_CONFIG:-} ]]; then arguments+=("--config=$INPUT_CONFIG"); fi
if [[ -n ${INPUT_SARIF_FILE:-} ]]; then
  mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
  arguments+=("--report=sarif=$INPUT_SARIF_FILE")
fi
add_words args "${INPUT_ARGS:-}"
arguments+=(--)
add_words paths "${INPUT_PATHS:-}"

status=0
"$install_root/bin/iglint" "${arguments[@]}" </dev/null || status=$?

if [[ -f $scratch/outputs ]]; then cat "$scratch/outputs" >>"$GITHUB_OUTPUT"; fi
if [[ -f $scratch/summary ]]; then cat "$scratch/summary" >>"$GITHUB_STEP_SUMMARY"; fi
exit "$status"
