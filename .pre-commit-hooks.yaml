- id: mcpctl-fmt
  name: mcpctl fmt
  description: Lays out *.mcp.hcl files in the standard way.
  language: golang
  entry: mcpctl fmt
  files: \.mcp\.hcl$

- id: mcpctl-validate
  name: mcpctl validate
  description: Checks the configuration, without a server or a secret. For another folder, set args to [--config, DIR].
  language: golang
  entry: mcpctl validate
  files: \.mcp\.hcl$
  pass_filenames: false
