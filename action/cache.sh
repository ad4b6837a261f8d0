#!/usr/bin/env bash
# Chooses the folder of the installs, and the start of their key in the runner's cache.
set -euo pipefail

folder=$RUNNER_TEMP/mcpctl-cache
echo "MCPCTL_CACHE_DIR=$folder" >>"$GITHUB_ENV"
echo "folder=$folder/packages" >>"$GITHUB_OUTPUT"

# An addon is built for one version of Node.js. It is asked outside the checkout, where no file chooses what runs.
node=$(cd "$RUNNER_TEMP" && node --version 2>/dev/null) || node=none
config=$(cksum <<<"$INPUT_CONFIG" | cut -d' ' -f1)
echo "prefix=mcpctl-$RUNNER_OS-$RUNNER_ARCH-${node%%.*}-$config-" >>"$GITHUB_OUTPUT"

# Later runs hand their credentials to what is saved, so no pull request may add to it.
case $GITHUB_EVENT_NAME in
push | schedule | workflow_dispatch) echo "saves=true" >>"$GITHUB_OUTPUT" ;;
esac
