#!/usr/bin/env bash
# Makes one plan, and renders it in every format. The verdict is an output, so that the reports are still posted.
# Servers run in this step, so it must never be given the token.
set -euo pipefail

out=$MCPCTL_OUT
mkdir -p "$out"
rm -f "$out"/{mcpctl.plan,plan.md,plan.html,plan.json,plan.sarif}

flags=(--config "$INPUT_CONFIG" --out "$out/mcpctl.plan")
flags+=(--fail-on "$INPUT_FAIL_ON" --fail-on-approved "${INPUT_FAIL_ON_APPROVED:-never}")
if [[ $INPUT_CHANGED == true && (-n ${GITHUB_BASE_REF:-} || ${GITHUB_EVENT_NAME:-} == merge_group) ]]; then
  flags+=(--changed)
fi

# repeat FLAG WORDS adds the flag once for each word. Unlike an unquoted variable, read expands no pattern.
repeat() {
  local word words
  read -r -d '' -a words <<<"$2" || true
  for word in ${words[@]+"${words[@]}"}; do
    flags+=("$1=$word")
  done
}
repeat --trust "$INPUT_TRUST ${RELEASED:-}"
repeat --accept "${INPUT_ACCEPT:-}"

code=0
persisted=$(bash "$(dirname "$0")/persisted.sh")
if [[ -n $persisted ]]; then
  echo "::error::No server was started, because it could read the token in ${persisted//$'\n'/ and }." \
    "Set persist-credentials: false on each actions/checkout of this job."
  code=1
else
  mcpctl plan "${flags[@]}" || code=$?
fi
echo "exit-code=$code" >>"$GITHUB_OUTPUT"

held=
if [[ -f $out/mcpctl.plan ]]; then
  mcpctl show "$out/mcpctl.plan" --format markdown >"$out/plan.md"
  mcpctl show "$out/mcpctl.plan" --format html >"$out/plan.html"
  mcpctl show "$out/mcpctl.plan" --format json >"$out/plan.json"
  mcpctl show "$out/mcpctl.plan" --format sarif >"$out/plan.sarif"
  held=$(jq --raw-output '[.held[] | .server + "@" + .digest] | join(" ")' "$out/plan.json")
  echo "planned=true" >>"$GITHUB_OUTPUT"
  echo "held=$held" >>"$GITHUB_OUTPUT"
else
  printf '### mcpctl plan\n\n**No plan could be made.** The log of this job says why.\n' >"$out/plan.md"
fi

if [[ -n $held && -n ${RELEASE_COMMIT:-} ]]; then
  # The plan leaves this much of a comment free. What does not fit is listed by the next run.
  held=$(fold -s -w 2000 <<<"$held" | sed -n 1p)
  cat >>"$out/plan.md" <<EOF

To release the held servers after review, someone other than the author who can push to this repository
posts this comment, and runs the job again:

    /mcpctl trust $RELEASE_COMMIT $held
EOF
fi
cat "$out/plan.md" >>"$GITHUB_STEP_SUMMARY"
