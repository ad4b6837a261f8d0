# The server reaches one port of this machine. Its credential has no hosts,
# because a value can be put in only over HTTPS: the server holds the password,
# and has nowhere else to send it.
credential "redis" {
  env = "REDIS_PASSWORD"
}

server "redis" {
  stdio {
    command = "npx"
    args    = ["-y", "@modelcontextprotocol/server-redis", "redis://:${credential.redis}@localhost:6379"]

    sandbox {
      hosts = ["localhost:6379"]
    }
  }

  allow "get" { effects = ["network-read"] }
  allow "list" { effects = ["network-read"] }
  allow "set" { effects = ["mutation"] }
}
