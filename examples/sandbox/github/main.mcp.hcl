# The server gets a placeholder. mcpctl puts the token in its place on the way
# to api.github.com, and the server can reach no other host.
credential "github" {
  env   = "GITHUB_TOKEN"
  hosts = ["api.github.com"]
}

server "github" {
  stdio {
    command = "npx"
    args    = ["-y", "@modelcontextprotocol/server-github"]
    env     = { GITHUB_PERSONAL_ACCESS_TOKEN = credential.github }

    sandbox {
      hosts = ["api.github.com"]
    }
  }

  allow "get_*" { effects = ["network-read"] }
  allow "list_*" { effects = ["network-read"] }
  allow "create_issue" { effects = ["mutation"] }
}
