module github.com/mcpctl/mcpctl

go 1.26.8

require (
	github.com/agext/levenshtein v1.2.3
	github.com/dlclark/regexp2/v2 v2.18.0
	github.com/dustin/go-humanize v1.1.0
	github.com/go-json-experiment/json v1.27.2
	github.com/gofrs/flock v0.13.2
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)

require go.yaml.in/yaml/v3 v3.0.6 // indirect
