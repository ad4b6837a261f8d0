#!/usr/bin/env bash
# Makes one plan, and renders it in every format. The verdict is an output, so that the reports are still posted.
set -euo pipefail

out=$MCPCTL_OUT
mkdir -p "$out"
rm -f "$out"/{mcpctl.plan,plan.md,plan.json,plan.sarif}

flags=(--config "$INPUT_CONFIG" --fail-on "$INPUT_FAIL_ON" --out "$out/mcpctl.plan")
if [[ -n ${GITHUB_BASE_REF:-} ]]; then
  base=refs/remotes/origin/$GITHUB_BASE_REF
  if ! git rev-parse --quiet --verify "$base" >/dev/null; then
    # If this fails, mcpctl says what is missing.
    git fetch --quiet --no-tags --depth=1 origin "+refs/heads/$GITHUB_BASE_REF:$base" || true
  fi
  [[ $INPUT_CHANGED != true ]] || flags+=(--changed)
fi
read -r -d '' -a trusted <<<"$INPUT_TRUST" || true
for server in ${trusted[@]+"${trusted[@]}"}; do
  flags+=("--trust=$server")
done

code=0
mcpctl plan "${flags[@]}" || code=$?
echo "exit-code=$code" >>"$GITHUB_OUTPUT"

if [[ -f $out/mcpctl.plan ]]; then
  mcpctl show "$out/mcpctl.plan" --format markdown >"$out/plan.md"
  mcpctl show "$out/mcpctl.plan" --format json >"$out/plan.json"
  mcpctl show "$out/mcpctl.plan" --format sarif >"$out/plan.sarif"
  echo "planned=true" >>"$GITHUB_OUTPUT"
  jq -r '"held=" + ([.held[] | .server + "@" + .digest] | join(" "))' "$out/plan.json" >>"$GITHUB_OUTPUT"
else
  printf '### mcpctl plan\n\n**No plan could be made.** The log of this job says why.\n' >"$out/plan.md"
fi
cat "$out/plan.md" >>"$GITHUB_STEP_SUMMARY"
