package confinement

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

// PathProblem says why a sandbox cannot grant a path, or else returns "". It goes on from the words "A path".
func PathProblem(t state.Template) string {
	grant := string(t)
	start, rest, _ := strings.Cut(grant, "/")
	_, startIsLiteral := template.Literal(start)
	_, restIsLiteral := template.Literal(rest)
	switch {
	case strings.TrimSpace(grant) == "":
		return `must not be empty; the child's own folder is "."`
	case !restIsLiteral || !startIsLiteral && start != template.Cwd:
		return "cannot hold a credential, and can hold path.cwd only at its start"
	case strings.Contains(grant, "*"):
		return "is no pattern: name a folder, which takes in all that lies below it"
	case strings.HasPrefix(start, "~") && start != "~", strings.HasPrefix(grant, "$HOME"):
		return `names the home folder as "~" or "~/NAME"`
	case (start == "~" || start == template.Cwd) && slices.Contains(strings.Split(rest, "/"), ".."):
		return `must not go back up with ".." after ~ or path.cwd`
	}
	return ""
}

func coversPath(grants []state.Template, grant state.Template) bool {
	covers := func(outer state.Template) bool { return Contains(string(outer), string(grant)) }
	return slices.ContainsFunc(grants, covers)
}

// Contains reports whether the text of two paths shows that inner is outer, or lies below it.
func Contains(outer, inner string) bool {
	outer, inner = path.Clean(outer), path.Clean(inner)
	if outer == "." {
		return goesDown(inner)
	}
	below, isBelow := strings.CutPrefix(inner, strings.TrimSuffix(outer, "/")+"/")
	return inner == outer || outer == "/" || isBelow && !strings.HasPrefix(below+"/", "../")
}

// goesDown reports whether a path is sure to lie in the child's folder.
func goesDown(grant string) bool {
	first, _, _ := strings.Cut(path.Clean(grant), "/")
	return first != "" && first != ".." && first != "~" && !strings.HasPrefix(first, "$")
}

// describePath names a path for a person.
func describePath(grant state.Template) string {
	const cwd = "the folder where mcpctl runs"
	if grant == template.Cwd {
		return cwd
	}
	if below, found := strings.CutPrefix(string(grant), template.Cwd+"/"); found {
		return quote(below) + " in " + cwd
	}
	return quote(string(grant))
}
