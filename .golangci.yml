version: "2"

run:
  build-tags: [real]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      - text: "unknown `embed` tag" # it is the JSON library's
        linters: [staticcheck]
      - text: "the (roots|sampling) feature is deprecated" # agents and servers still use both
        linters: [staticcheck]
      - linters: [lll]
        path: _test\.go
      - text: stringsbuilder
        path: _test\.go

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mcpctl]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
