#!/usr/bin/env bash
# Finds the held servers that a reviewer has released, with a comment of the form
#
#   /mcpctl trust COMMIT ADDR@DIGEST...
#
# It counts if COMMIT is the head of the pull request, and if its writer can push
# to the repository and did not open the pull request. In any doubt nothing is released.
set -euo pipefail
# shellcheck source=action/api.sh
source "$(dirname "$0")/api.sh"

# pull_request prints the pull request that this run is for, if there is one.
pull_request() {
  if [[ ${GITHUB_EVENT_NAME:-} != merge_group ]]; then
    jq '.pull_request // empty' "$GITHUB_EVENT_PATH"
  elif [[ $(jq --raw-output .merge_group.head_ref "$GITHUB_EVENT_PATH") =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then
    # Only the name of the queue's branch tells which one it is.
    api "pulls/${BASH_REMATCH[1]}"
  fi
}

# requests prints a line for each release of the head: its writer, then its servers.
# An edited comment does not count, since whoever can push can edit anyone's.
requests() {
  local number author
  number=$(jq .number <<<"$pull")
  author=$(jq .user.id <<<"$pull")
  comments "$number" | jq --raw-output --arg head "$head" --argjson author "$author" '
    select(.user.type == "User" and .user.id != $author and .updated_at == .created_at)
    | [.body | split("\n")[0] // "" | scan("\\S+")] as $words
    | select($words[:3] == ["/mcpctl", "trust", $head])
    | [.user.login, ($words[3:][] | select(test("^[^@*]+@[0-9a-f]{32}$")))]
    | join(" ")'
}

can_push() {
  api "collaborators/$1/permission" | jq --exit-status '.permission | IN("admin", "write")' >/dev/null
}

give_up() {
  echo "::warning::The comments could not be read, so none releases a server. The token needs pull-requests: read."
  exit 0
}

pull=$(pull_request) || give_up
[[ -n $pull ]] || exit 0
head=$(jq --exit-status --raw-output .head.sha <<<"$pull")
echo "commit=$head" >>"$GITHUB_OUTPUT"

lines=$(requests) || give_up
released=
while read -r login servers; do
  if [[ -n $servers ]] && can_push "$login"; then
    echo "A comment by $login releases servers at $head."
    released+=" $servers"
  fi
done <<<"$lines"
echo "trust=${released# }" >>"$GITHUB_OUTPUT"
