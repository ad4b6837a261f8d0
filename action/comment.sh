#!/usr/bin/env bash
# Keeps one comment on the pull request for each configuration.
set -euo pipefail
# shellcheck source=action/api.sh
source "$(dirname "$0")/api.sh"

# A name that cannot stand in an HTML comment as it is goes by its digest, so that no two share a marker.
name=$INPUT_CONFIG
if [[ $name == *[^A-Za-z0-9._/]* ]]; then
  name=$(git hash-object --stdin <<<"$name")
fi
marker="<!-- mcpctl plan: $name -->"

# Anyone can write the marker, so a comment is ours only if this token's account wrote it.
find_comment() {
  local login
  login=$(viewer) || return
  comments "$PULL_REQUEST" | jq --slurp --raw-output --arg marker "$marker" --arg login "$login" \
    'map(select(.user.login == $login and (.body | startswith($marker))))[0].id // empty'
}

post() {
  local id method=POST path=issues/$PULL_REQUEST/comments
  id=$(find_comment) || return
  if [[ -n $id ]]; then
    method=PATCH
    path=issues/comments/$id
  fi
  jq --null-input --arg marker "$marker" --rawfile plan "$MCPCTL_OUT/plan.md" '{body: ($marker + "\n" + $plan)}' |
    api "$path" --request "$method" --data-binary @- >/dev/null
}

post || echo "::warning::The plan could not be posted as a comment. It is in the job summary." \
  "The token needs pull-requests: write, which a fork's does not have."
