name: mcpctl plan
description: Checks MCP servers against their lock, and reports the plan in the job summary, a comment and SARIF.

inputs:
  config:
    description: The folder or file of the configuration, from the workspace. It includes checkout's path, if that is set.
    default: .
  fail-on:
    description: The least risk that fails the job (cosmetic, low, medium, high, critical or never).
    default: cosmetic
  fail-on-approved:
    description: The least risk, in what the branch's lock approves, that fails the job. It takes the same levels.
    default: never
  accept:
    description: The rules whose critical findings the branch may approve, separated by white space.
    default: ""
  release-by-comment:
    description: >-
      Whether someone who can push, and did not open the pull request, may release held servers with a comment.
      Needs pull-requests: read.
    default: "false"
  trust:
    description: Held servers to release, as ADDR or ADDR@DIGEST, separated by white space.
    default: ""
  changed:
    description: Whether to check only the servers that the pull request touches.
    default: "false"
  cache:
    description: Whether to keep the installed packages between runs. Only a push, a schedule or a manual run saves them.
    default: "true"
  comment:
    description: "Whether to keep one comment on the pull request up to date. Needs pull-requests: write."
    default: "true"
  sarif:
    description: >-
      Whether to upload the plan to code scanning.
      Needs security-events: write, and in a private repository also actions: read.
    default: "false"
  artifact:
    description: The name under which to keep the saved plan and its reports; empty for none.
    default: mcpctl-plan
  token:
    description: The token to fetch the base and to comment with. mcpctl and the servers never get it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: That of mcpctl plan. 0 is no changes, 2 is drift or a held server, and 1 is an error.
    value: ${{ steps.plan.outputs.exit-code }}
  held:
    description: The held servers, in the form that the trust input takes.
    value: ${{ steps.plan.outputs.held }}
  folder:
    description: Holds mcpctl.plan, plan.md, plan.html, plan.json and plan.sarif.
    value: ${{ runner.temp }}/mcpctl-plan

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false

    # From the action's own source, which the branch under review cannot edit.
    - name: Build mcpctl
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        go build -o "$RUNNER_TEMP/mcpctl-bin/" ./cmd/mcpctl
        echo "$RUNNER_TEMP/mcpctl-bin" >> "$GITHUB_PATH"

    # Each use of the token is a step of its own, which has ended before a server starts.
    - name: Fetch the base
      id: fetch
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/fetch.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Read releases
      id: release
      if: inputs.release-by-comment == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/release.sh"
      env:
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Find the cache
      id: cache
      if: inputs.cache == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/cache.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}

    - id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.prefix }}${{ hashFiles('**/mcpctl.lock.json') }}
        restore-keys: ${{ steps.cache.outputs.prefix }}

    - name: Install
      id: install
      if: steps.cache.outputs.saves == 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}

    # Before the plan, in which a server that has no sandbox could write there.
    - if: steps.install.outputs.installed == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - name: Plan
      id: plan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/plan.sh"
      env:
        MCPCTL_OUT: ${{ runner.temp }}/mcpctl-plan
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_APPROVED: ${{ inputs.fail-on-approved }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_TRUST: ${{ inputs.trust }}
        INPUT_CHANGED: ${{ inputs.changed }}
        RELEASED: ${{ steps.release.outputs.trust }}
        RELEASE_COMMIT: ${{ steps.release.outputs.commit }}

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
      env:
        MCPCTL_OUT: ${{ runner.temp }}/mcpctl-plan
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}

    - if: inputs.artifact != '' && steps.plan.outputs.planned == 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/mcpctl-plan
        overwrite: true

    # After the other reports, since it fails in a repository that has no code scanning.
    - if: inputs.sarif == 'true' && steps.plan.outputs.planned == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/mcpctl-plan/plan.sarif
        checkout_path: ${{ steps.fetch.outputs.checkout || github.workspace }}
        category: mcpctl/${{ inputs.config }}

    - name: Verdict
      shell: bash
      run: exit "$EXIT_CODE"
      env:
        EXIT_CODE: ${{ steps.plan.outputs.exit-code }}
