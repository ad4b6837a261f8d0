# Catches a server that changes while nobody is looking.
name: MCP drift

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  actions: read # the upload to code scanning needs it in a private repository
  contents: read
  security-events: write

jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false # a server could read the token
      - uses: mcpctl/mcpctl@main # pin this to a commit
        with:
          sarif: "true"
        env:
          WIKI_TOKEN: ${{ secrets.WIKI_TOKEN }}
