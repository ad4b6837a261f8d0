#!/usr/bin/env bash
# Fills the cache before any server has run, so that what is saved is only what the lock pins.
# A failure is left for the plan to report. Install scripts run in this step, so it must never be given the token.
set -euo pipefail

persisted=$(bash "$(dirname "$0")/persisted.sh")
if [[ -z $persisted ]] && mcpctl install --prune --config "$INPUT_CONFIG"; then
  echo "installed=true" >>"$GITHUB_OUTPUT"
fi
