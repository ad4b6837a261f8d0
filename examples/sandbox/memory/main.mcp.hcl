# The graph is kept in .memory, in the folder where mcpctl runs. Left to itself
# the server would keep it in its package, which a sandbox never lets it change.
server "memory" {
  stdio {
    command = "npx"
    args    = ["-y", "@modelcontextprotocol/server-memory"]
    env     = { MEMORY_FILE_PATH = "${path.cwd}/.memory/graph.jsonl" }

    sandbox {
      write = ["${path.cwd}/.memory"]
    }
  }

  allow "*" {}
}
