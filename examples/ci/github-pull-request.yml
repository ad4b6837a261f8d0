# Checks each pull request. A server that the branch changes is held until a
# required reviewer of the "mcp-trust" environment approves the second job.
name: MCP servers

on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  WIKI_TOKEN: ${{ secrets.WIKI_TOKEN }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      held: ${{ steps.plan.outputs.held }}
    steps:
      - uses: actions/checkout@v4
      - id: plan
        uses: mcpctl/mcpctl@main # pin this to a commit
        continue-on-error: true
      # With a held server, the next job has the last word.
      - if: steps.plan.outcome == 'failure' && steps.plan.outputs.held == ''
        run: exit 1

  trusted:
    needs: plan
    if: needs.plan.outputs.held != ''
    runs-on: ubuntu-latest
    environment: mcp-trust
    steps:
      - uses: actions/checkout@v4
      - uses: mcpctl/mcpctl@main # pin this to a commit
        with:
          trust: ${{ needs.plan.outputs.held }}
