package main

import (
	"slices"
	"strings"
	"testing"
)

const module = "github.com/mcpctl/mcpctl"

func TestLayers(t *testing.T) {
	imports := make(map[string][]string)
	for line := range strings.Lines(goCommand(t, ".", "list", "-f", "{{.ImportPath}} {{join .Imports ` `}}", module+"/...")) {
		fields := strings.Fields(strings.ReplaceAll(line, module+"/", ""))
		imports[fields[0]] = fields[1:]
	}
	// Each of these may be imported only by the packages that are named, or that lie below one.
	for guarded, users := range map[string][]string{
		"internal/session":             {"mcpclient"},
		"internal/pool":                {"mcpclient"},
		"internal/launch/proc":         {"internal/launch", "internal/session"},
		"internal/launch/source/npm":   {"internal/launch/source"},
		"internal/launch/source/uv":    {"internal/launch/source"},
		"internal/launch/source/image": {"internal/launch/source"},
	} {
		if imports[guarded] == nil {
			t.Errorf("there is no package %s", guarded)
		}
		for name, imported := range imports {
			isUser := func(user string) bool { return strings.HasPrefix(name+"/", user+"/") }
			if slices.Contains(imported, guarded) && !slices.ContainsFunc(users, isUser) {
				t.Errorf("%s imports %s", name, guarded)
			}
		}
	}
	for name, forbidden := range map[string][]string{
		"state":           {"jsonschema", "regexp2", "os/exec", "modelcontextprotocol"},
		"plan":            {"modelcontextprotocol"},
		"mcpclient":       {"hashicorp/hcl"},
		"internal/pool":   {module + "/state"},
		"internal/launch": {module + "/mcpclient", module + "/internal/session"},
		"cmd/mcpctl":      {module + "/internal/dev"},
	} {
		linked := goCommand(t, ".", "list", "-deps", module+"/"+name)
		for _, other := range forbidden {
			if strings.Contains(linked, other) {
				t.Errorf("%s links %s", name, other)
			}
		}
	}
}
