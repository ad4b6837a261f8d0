#!/usr/bin/env bash
# Keeps one comment on the pull request for each configuration.
set -euo pipefail

marker="<!-- mcpctl plan: ${INPUT_CONFIG//[^A-Za-z0-9._\/]/_} -->"
issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues

# The token goes through a pipe, to stay out of the list of processes.
api() {
  curl --silent --show-error --fail --max-time 60 \
    --header @<(printf 'Authorization: Bearer %s\n' "$INPUT_TOKEN") \
    --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' "$@"
}

# Only a bot's comment is ours: anyone can write the marker.
find_comment() {
  local page comments id
  for ((page = 1; ; page++)); do
    comments=$(api "$issues/$PULL_REQUEST/comments?per_page=100&page=$page") || return
    id=$(jq -r --arg marker "$marker" 'map(select(.user.type == "Bot" and (.body | startswith($marker))))[0].id // empty' <<<"$comments")
    if [[ -n $id || $(jq length <<<"$comments") -lt 100 ]]; then
      echo "$id"
      return
    fi
  done
}

post() {
  local id method=POST url=$issues/$PULL_REQUEST/comments
  id=$(find_comment) || return
  [[ -z $id ]] || method=PATCH url=$issues/comments/$id
  jq --null-input --arg marker "$marker" --rawfile plan "$MCPCTL_OUT/plan.md" '{body: ($marker + "\n" + $plan)}' |
    api --request "$method" --data-binary @- "$url" >/dev/null
}

post || echo "::warning::The plan could not be posted as a comment, as is usual for a fork. It is in the job summary."
