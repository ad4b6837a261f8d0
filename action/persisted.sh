#!/usr/bin/env bash
# Prints each file in which a checkout has left a token or a key. A server could read it there.
set -euo pipefail

# holds_secret FILE looks for a header, a password in a URL, or the key of checkout's ssh-key input.
holds_secret() {
  local settings
  settings=$(git config --file "$1" --list 2>/dev/null) || return
  grep --quiet --ignore-case --extended-regexp \
    -e '^http\.(.*\.)?extraheader=.*authorization:' \
    -e '^(remote|url|submodule)\..*https?://[^/@:]*:[^/@]+@' \
    -e '^core\.sshcommand=.* -i "?[$]RUNNER_TEMP/' <<<"$settings"
}

# configs prints the files that git reads here, and those of the job's other checkouts and submodules.
configs() {
  git config --list --show-origin --name-only | sed -n $'s/^file:\\([^\t]*\\)\t.*/\\1/p' | sed 's/^"\(.*\)"$/\1/'
  # A folder that cannot be read here cannot be read by a server either.
  find "${GITHUB_WORKSPACE:-.}" -type f -name 'config*' -path '*/.git/*' 2>/dev/null || true
  # Newer versions of checkout keep the token here, and include the file on a condition.
  if [[ -d ${RUNNER_TEMP:-} ]]; then
    find "$RUNNER_TEMP" -maxdepth 1 -name 'git-credentials-*'
  fi
}

configs | sort -u | while IFS= read -r file; do
  if holds_secret "$file"; then
    echo "$file"
  fi
done
