# shellcheck shell=bash
# GitHub's API, for the scripts that source this file. They run in steps of
# their own, so that no process that has the token is alive while a server runs.

# request URL [CURL_OPTION...] makes one request.
# The token goes through a pipe, to stay out of the list of processes.
request() {
  curl --silent --show-error --fail --max-time 60 \
    --header @<(printf 'Authorization: Bearer %s\n' "$INPUT_TOKEN") \
    --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' \
    "${@:2}" "$1"
}

# api PATH [CURL_OPTION...] makes a REST request. PATH starts at the repository.
api() { request "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1" "${@:2}"; }

# viewer prints the login that the token acts as. REST tells that only of a person's token.
viewer() {
  request "$GITHUB_GRAPHQL_URL" --data '{"query": "{ viewer { login } }"}' |
    jq --exit-status --raw-output .data.viewer.login
}

# comments NUMBER prints each comment of a pull request as a line of JSON.
comments() {
  local page list
  for ((page = 1; ; page++)); do
    list=$(api "issues/$1/comments?per_page=100&page=$page") || return
    jq --compact-output '.[]' <<<"$list" || return
    [[ $(jq length <<<"$list") -eq 100 ]] || return 0
  done
}
