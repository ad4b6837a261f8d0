# Needs mcpctl, git and the servers' launchers in the job's image.
#
# To release held servers, a maintainer sets the project's CI/CD variable MCPCTL_TRUST
# to "COMMIT ADDR@DIGEST...", and retries the job. Do not make the job manual: whoever
# runs a manual job, the author too, can give it variables.
mcp-plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: "0" # the plan must see where the branch left its target
  script:
    - |
      branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}
      if [ -n "$branch" ]; then
        git fetch --no-tags origin "+refs/heads/$branch:refs/remotes/origin/$branch"
      fi
      # The runner may have put the job's token in this URL.
      git remote set-url origin "$CI_PROJECT_URL.git"

      # A release counts only for the commit that it names, and only with a digest.
      head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
      echo "To release a held server, MCPCTL_TRUST must start with $head."
      commit=
      trust=
      for word in ${MCPCTL_TRUST:-}; do
        case $word in
          *@*) if [ "$commit" = "$head" ]; then trust="$trust --trust=$word"; fi ;;
          *) commit=$word ;;
        esac
      done
      mcpctl plan --out mcpctl.plan $trust
  after_script:
    - mcpctl show mcpctl.plan --format markdown > plan.md
  artifacts:
    when: always
    expose_as: MCP plan
    paths: [plan.md, mcpctl.plan]
