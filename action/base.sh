#!/usr/bin/env bash
# Prints the commit or directory to compare with, having fetched it if need be. Prints nothing where there is none.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"
export GIT_TERMINAL_PROMPT=0

commit_of() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }

fetch() {
  local command=(git fetch --quiet --no-tags --no-recurse-submodules "$@")
  "${command[@]}" && return
  [[ -n ${INPUT_TOKEN:-} ]] || return 1
  # The token stays off the disk and the command line, and goes to this GitHub server alone.
  local key="http.$GITHUB_SERVER_URL/.extraheader" credentials
  credentials=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')
  # The empty value drops a header that the checkout kept.
  GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$key GIT_CONFIG_VALUE_0='' \
    GIT_CONFIG_KEY_1=$key GIT_CONFIG_VALUE_1="Authorization: Basic $credentials" "${command[@]}"
}

# Prints the commit of a hash, branch or tag.
obtain() {
  commit_of "$1" && return
  local name=${1#origin/}
  commit_of "refs/remotes/origin/$name" && return
  # Anything else would be read as a refspec, which can write to a local branch.
  [[ $name != +* ]] && git check-ref-format --allow-onelevel "$name" || return 1
  # A depth would cut the history of a full clone.
  if is_shallow; then fetch --depth=1 -- origin "$name"; else fetch -- origin "$name"; fi && commit_of FETCH_HEAD
}

# with_history COMMIT COMMAND... deepens the history of HEAD and COMMIT until COMMAND succeeds.
with_history() {
  local commit=$1 more
  shift
  for more in --deepen=50 --deepen=1000 --unshallow; do
    "$@" && return
    is_shallow && fetch "$more" -- origin "$(commit_of HEAD)" "$commit" || return 1
  done
  "$@"
}

# Prints the commit at which HEAD left a revision.
fork_point() {
  local tip
  tip=$(obtain "$1") && with_history "$tip" git merge-base HEAD "$tip"
}

named_base() {
  local name=${1%%[~^]*} tip
  tip=$(obtain "$name") && with_history "$tip" commit_of "$tip${1#"$name"}"
}

pull_request_base() {
  local parents
  # Read from the object itself, because a shallow checkout hides parents from `rev-parse`.
  parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p')
  if [[ $parents == *$'\n'"$PULL_REQUEST_HEAD" ]]; then
    # GitHub's merge commit. The event's base can be older than its first parent, and would blame others' edits.
    obtain "${parents%%$'\n'*}"
  else
    fork_point "$PULL_REQUEST_BASE"
  fi
}

push_base() {
  # A new ref's `before` is all zeros.
  if [[ ${PUSH_BEFORE:-} == *[!0]* ]]; then
    obtain "$PUSH_BEFORE" && return
    annotate warning "Could not fetch $PUSH_BEFORE, the commit before this push. A force push may have removed it"
  fi
  if [[ $GITHUB_REF == refs/heads/* && $GITHUB_REF != "refs/heads/$DEFAULT_BRANCH" ]]; then
    fork_point "origin/$DEFAULT_BRANCH" && return
  fi
  annotate notice "This push has no earlier commit to compare with, so its effect on nodes is not checked"
}

base=${INPUT_BASE:-}
if [[ $base == none ]]; then
  exit 0
elif [[ -d $base ]]; then
  printf '%s\n' "$base"
elif [[ $base == -* ]]; then
  fail "The base '$base' is no directory, and a revision cannot start with '-'"
elif [[ -n $base ]]; then
  named_base "$base" || fail "The base '$base' is neither a directory nor a revision that could be fetched"
elif ! commit_of HEAD >/dev/null; then
  annotate warning "The workspace is not a git checkout, so the effect of the edit on nodes is not checked"
elif [[ -n ${PULL_REQUEST_BASE:-} ]]; then
  pull_request_base || fail "Could not fetch the pull request's base. Check out with 'fetch-depth: 0', or set 'base'"
elif [[ $GITHUB_EVENT_NAME == merge_group ]]; then
  obtain "$MERGE_GROUP_BASE" || fail "Could not fetch $MERGE_GROUP_BASE, the merge group's base"
elif [[ $GITHUB_EVENT_NAME == push ]]; then
  push_base
fi
