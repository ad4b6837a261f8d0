#!/usr/bin/env bash
# Fetches the base, and enough history to tell where the branch left it. The token
# is in the environment of this step alone, which ends before any server starts.
set -euo pipefail

# checkout prints the nearest folder at or above the configuration that has a .git, as no branch can commit one.
# Git's own search would also stop at a folder that a branch has laid out as a bare repository, and obey its settings.
checkout() {
  local folder=$INPUT_CONFIG
  [[ $folder == /* ]] || folder=$PWD/$folder
  while [[ ! -e $folder/.git ]]; do
    [[ -n $folder ]] || return 1
    folder=${folder%/*}
  done
  git -C "$folder" rev-parse --show-toplevel
}

root=$(checkout) || root=
echo "checkout=$root" >>"$GITHUB_OUTPUT"

if [[ ${GITHUB_EVENT_NAME:-} == merge_group ]]; then
  base=$(jq --exit-status --raw-output .merge_group.base_sha "$GITHUB_EVENT_PATH")
  refspec=$base
elif [[ -n ${GITHUB_BASE_REF:-} ]]; then
  base=refs/remotes/origin/$GITHUB_BASE_REF
  refspec=+refs/heads/$GITHUB_BASE_REF:$base
else
  exit 0
fi

if [[ -z $root ]]; then
  echo "::error::The base could not be fetched, because the configuration is in no checkout." \
    "Run actions/checkout first. If that has a path, start the input config with it."
  exit 1
fi
cd "$root"

# configure KEY VALUE sets an option of git for this process and its children, and writes no file.
configure() {
  local n=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$n=$1" "GIT_CONFIG_VALUE_$n=$2" "GIT_CONFIG_COUNT=$((n + 1))"
}

if [[ -n $INPUT_TOKEN ]]; then
  login=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')
  # An empty value drops the headers that are configured already.
  configure "http.$GITHUB_SERVER_URL/.extraheader" ""
  configure "http.$GITHUB_SERVER_URL/.extraheader" "Authorization: Basic $login"
fi
# Each of these can start a process that outlives git, with the token in its environment.
configure gc.auto 0
configure maintenance.auto false
configure core.fsmonitor false
configure credential.helper ""

fetch() {
  if ! GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --no-recurse-submodules origin "$refspec" "$@"; then
    echo "::error::The base could not be fetched. The token needs the permission contents: read."
    exit 1
  fi
}

is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }

# The base is fetched even if git has it: a runner that is used again may have an old one.
if is_shallow; then
  fetch --depth=1
else
  fetch
fi

# The commits at which the history is cut are asked for by name, since HEAD may be a merge that was made here.
for more in --deepen=50 --deepen=1000 --unshallow; do
  if ! is_shallow || git merge-base "$base" HEAD >/dev/null; then
    break
  fi
  read -r -d '' -a cuts <"$(git rev-parse --git-path shallow)" || true
  fetch "$more" "${cuts[@]}"
done
