package main

import (
	"go/ast"
	"go/parser"
	"go/token"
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
		"internal/session":           {"mcpclient"},
		"internal/pool":              {"mcpclient"},
		"internal/launch/proc":       {"internal/launch", "internal/session"},
		"internal/launch/source/npm": {"internal/launch/source"},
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

// A panic in any other goroutine would exit with 2, which reads as drift.
func TestGoroutinesStartInRescue(t *testing.T) {
	const files = `{{if .Module}}{{if .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}` + "\n" + `{{end}}{{end}}{{end}}`
	names := strings.Split(strings.TrimSpace(goCommand(t, ".", "list", "-deps", "-f", files, ".")), "\n")
	found := 0
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if _, starts := node.(*ast.GoStmt); starts && file.Name.Name == "rescue" {
				found++
			} else if starts {
				t.Errorf("%s has a go statement", name)
			}
		}
	}
	if found == 0 {
		t.Error("the search does not even find the one in rescue")
	}
}
