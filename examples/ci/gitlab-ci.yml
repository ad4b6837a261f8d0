# Needs mcpctl, git and the servers' launchers in the job's image. To release a
# held server, run the manual job with MCPCTL_TRUST set to what the plan prints.
mcp-plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}
    - if [ -n "$branch" ]; then git fetch --no-tags origin "+refs/heads/$branch:refs/remotes/origin/$branch"; fi
    - mcpctl plan --out mcpctl.plan ${MCPCTL_TRUST:+--trust "$MCPCTL_TRUST"}
  after_script:
    - mcpctl show mcpctl.plan --format markdown > plan.md
  artifacts:
    when: always
    expose_as: MCP plan
    paths: [plan.md, mcpctl.plan]

mcp-plan-trusted:
  extends: mcp-plan
  environment: mcp-trust
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: manual
      allow_failure: true
