# The server is told of two folders, and the kernel holds it to them: it reads
# docs, and writes in out only under --allow-mutation.
server "files" {
  stdio {
    command = "npx"
    args    = ["-y", "@modelcontextprotocol/server-filesystem", "docs", "out"]

    sandbox {
      read  = ["docs"]
      write = ["out"]
    }
  }

  allow "read_*" { effects = ["filesystem-read"] }
  allow "list_*" { effects = ["filesystem-read"] }
  allow "write_file" { effects = ["filesystem-write"] }
}
