# Checks for a company to start from. Keep them in a repository of their own, and name it everywhere:
#
#   export MCPCTL_POLICY='git::https://git.example.com/security/mcp-policy.git?ref=main'

locals {
  packages = [
    "@modelcontextprotocol/server-filesystem",
    "@modelcontextprotocol/server-memory",
    "mcp-server-git",
  ]

  # Programs that run without a package, such as your own. They still have to be pinned, by pin_files.
  commands = ["./bin/tickets-mcp"]

  # A package's name says what runs only if nothing else in the launch adds code or picks the registry.
  # These are the launchers, each with a pattern for the flags that do so, and the variables that do.
  launchers = {
    npx    = "^--registry"
    uvx    = "^(--with|-w|-i|--(default-|extra-)?index)"
    docker = "^--entrypoint"
    podman = "^--entrypoint"
  }
  loader_env = "(?i)^(NODE_(OPTIONS|PATH)$|NPM_CONFIG_|PYTHON(PATH|HOME|STARTUP)$|UV_|LD_|DYLD_|DOCKER_|CONTAINER_|(PATH|HOME)$)"

  hosts   = ["api.githubcopilot.com"]
  domains = ["example.com"]
}

check "tool" "effects_are_declared" {
  condition     = tool.declares_effects
  error_message = "Say what the tool does, with effects in its allow block. For one that only computes, write effects = []."
}

# The server's own word counts too, so leaving "destructive" out of effects is no way around it.
check "tool" "destructive_tools_have_a_reason" {
  condition = tool.reason != "" || !(
    contains(tool.effects, "destructive") || try(tool.annotations.destructiveHint, false)
  )
  error_message = "A destructive tool needs a reason, such as the ticket that approved it."
}

check "server" "servers_have_an_owner" {
  condition     = server.owner != ""
  error_message = "Name the team that answers for the server, as owner."
}

check "server" "code_is_pinned" {
  condition     = server.transport != "stdio" || server.pinned
  error_message = "Its code can change without a plan. Run a package, or list the program in pin_files."
}

# A container cannot have a sandbox block. Exempt the images that you trust here, by server.package.
check "server" "credentials_are_sandboxed" {
  condition     = server.transport != "stdio" || length(server.credentials) == 0 || try(server.sandbox.required, false)
  error_message = "It gets ${join(", ", server.credentials)}, so it needs a sandbox block, without required = false."
}

check "server" "only_these_packages" {
  condition = server.transport != "stdio" || (
    server.package != "" ? contains(local.packages, server.package) : contains(local.commands, server.command)
  )
  error_message = "${server.package != "" ? server.package : server.command} has not been approved for use here."
}

check "server" "packages_run_as_published" {
  condition = server.package == "" || (
    contains(keys(local.launchers), server.command) &&
    !anytrue([for name in server.env : can(regex(local.loader_env, name))]) &&
    !anytrue([for arg in server.args : can(regex(lookup(local.launchers, server.command, ""), arg))])
  )
  error_message = "Its launcher, its env or its flags could run other code than ${server.package}, or take that from another registry."
}

# Roots can take the place of the folders that a server was given, and sampling lets it prompt the caller's model.
check "server" "servers_ask_only_people" {
  condition     = length(setsubtract(server.forward, ["elicitation"])) == 0
  error_message = "Take roots and sampling out of forward."
}

check "server" "only_these_hosts" {
  condition = server.transport == "stdio" || contains(local.hosts, server.host) || anytrue([
    for domain in local.domains : endswith(server.host, ".${domain}")
  ])
  error_message = "${server.host} has not been approved for use here."
}
