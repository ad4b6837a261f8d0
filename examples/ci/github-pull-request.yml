# Checks each pull request, also in a merge queue. A server that the branch changes is
# held, and fails the job, until a reviewer releases it with the comment that the plan prints.
name: MCP servers

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false # a server could read the token
      - uses: mcpctl/mcpctl@main # pin this to a commit
        with:
          release-by-comment: "true"
        env:
          WIKI_TOKEN: ${{ secrets.WIKI_TOKEN }}
