package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

// productFiles parses the files of every package that the command links, for this system.
func productFiles(t *testing.T) (*token.FileSet, []*ast.File) {
	t.Helper()
	const format = `{{if .Module}}{{if .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}};{{end}}{{end}}{{end}}`
	listed := goCommand(t, ".", "list", "-deps", "-f", format, ".")
	positions := token.NewFileSet()
	var files []*ast.File
	for name := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == ';' || r == '\n' }) {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return positions, files
}

// A panic in any other goroutine would exit with 2, which reads as drift.
func TestGoroutinesStartInRescue(t *testing.T) {
	positions, files := productFiles(t)
	found := 0
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if _, starts := node.(*ast.GoStmt); starts && file.Name.Name == "rescue" {
				found++
			} else if starts {
				t.Errorf("%s: a go statement", positions.Position(node.Pos()))
			}
		}
	}
	if found == 0 {
		t.Error("the search does not even find the one in rescue")
	}
}

// The header of an if or a switch may declare what it tests. A change of state stands on its own line.
func TestHeadersOnlyDeclare(t *testing.T) {
	positions, files := productFiles(t)
	for _, file := range files {
		for node := range ast.Preorder(file) {
			var header ast.Stmt
			switch statement := node.(type) {
			case *ast.IfStmt:
				header = statement.Init
			case *ast.SwitchStmt:
				header = statement.Init
			}
			assignment, assigns := header.(*ast.AssignStmt)
			if header != nil && (!assigns || assignment.Tok != token.DEFINE) {
				t.Errorf("%s: a side effect in a header", positions.Position(header.Pos()))
			}
		}
	}
}
