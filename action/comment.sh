#!/usr/bin/env bash
# Keeps one comment on the pull request for each configuration.
set -euo pipefail
# shellcheck source=action/api.sh
source "$(dirname "$0")/api.sh"

marker="<!-- mcpctl plan: ${INPUT_CONFIG//[^A-Za-z0-9._\/]/_} -->"

# Only a bot's comment is ours: anyone can write the marker.
find_comment() {
  comments "$PULL_REQUEST" | jq --slurp --raw-output --arg marker "$marker" \
    'map(select(.user.type == "Bot" and (.body | startswith($marker))))[0].id // empty'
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

post || echo "::warning::The plan could not be posted as a comment, as is usual for a fork. It is in the job summary."
