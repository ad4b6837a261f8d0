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
	for line := range strings.Lines(goCommand(t, ".", "list", "-f", "{{.ImportPath}} {{join .Imports ` `}}", module+"/...")) {
		if fields := strings.Fields(line); slices.Contains(fields[1:], module+"/internal/session") && fields[0] != module+"/mcpclient" {
			t.Errorf("%s reaches a server without the gate", fields[0])
		}
	}
	for name, forbidden := range map[string]string{"mcpclient": "hashicorp/hcl", "plan": "modelcontextprotocol", "cmd/mcpctl": module + "/internal/dev"} {
		if strings.Contains(goCommand(t, ".", "list", "-deps", module+"/"+name), forbidden) {
			t.Errorf("%s links %s", name, forbidden)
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
