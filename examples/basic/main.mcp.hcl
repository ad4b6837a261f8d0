# The smallest configuration: mcpctl's own demo server, with two tools allowed.
server "demo" {
  stdio {
    command = "mcpctl"
    args    = ["demo", "server"]
  }

  allow "greet" {}
  allow "mcpctl.version" {}
}
