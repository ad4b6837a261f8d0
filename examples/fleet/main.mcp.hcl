# One instance of a server for each sandbox. They share a handle, so that
# "mcpctl serve --target sandbox.blue" offers the same names as any other.
variable "sandboxes" {
  type        = set(string)
  default     = ["blue", "green"]
  description = "The names of the sandboxes"
}

credential "sandbox" {
  env = "SANDBOX_TOKEN"
}

server "sandbox" {
  for_each = var.sandboxes
  handle   = "box"

  stdio {
    command = "mcpctl"
    args    = ["demo", "server"]
    env = {
      SANDBOX = upper(each.key)
      TOKEN   = credential.sandbox
    }
  }

  allow "*" {
    timeout    = "5s"
    max_output = "64KB"
  }
  allow "greet" {
    arguments = { name = [each.key] }
  }
  deny = ["mcpctl.*"]
}
