package limit

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

// A Place says what the paths of one server mean. Its folders are absolute.
type Place struct {
	// Dir is where relative paths start. It is empty if the server has other files than ours,
	// as over HTTP or in a container: paths are then only text.
	Dir string
	// Project has the configuration, Cwd is path.cwd, and Home is ~.
	Project, Cwd, Home string
}

// longestPath is the limit of Linux. It also bounds how often one argument makes us ask the file system.
const longestPath = 4096

func (p Place) under(written []state.Template) (test, error) {
	var roots []string
	for _, root := range written {
		if problem := confinement.PathProblem(root); problem != "" {
			return nil, errors.New("a path " + problem)
		}
		roots = append(roots, p.expand(root))
	}
	judge := p.onDisk
	if p.Dir == "" {
		judge = asText
	}
	return func(value *exact.Node) (*exact.Node, *refusal) {
		if value.Kind() != '"' {
			return nil, new(refusal)
		}
		if refused := checkSpelling(value.Text()); refused != nil {
			return nil, refused
		}
		judged, refused := judge(value.Text(), roots)
		if refused != nil || judged == value.Text() {
			return value, refused
		}
		return exact.String(judged), nil
	}, nil
}

func (p Place) expand(root state.Template) string {
	text, _ := template.Literal(template.WithCwd(root, p.Cwd))
	if strings.HasPrefix(string(root), "~") && p.Home != "" {
		return p.Home + text[len("~"):]
	}
	return text
}

// checkSpelling refuses what servers commonly turn into another path before they use it.
func checkSpelling(text string) *refusal {
	decoded := strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", `\`).Replace(strings.ToLower(text))
	switch {
	case len(text) > longestPath:
		return &refusal{"it is longer than any path"}
	case strings.HasPrefix(text, "~"), hasScheme(text):
		return &refusal{"it may not start with ~ or a scheme"}
	case strings.ContainsFunc(text, unicode.IsControl), strings.TrimFunc(text, isPadding) != text:
		return &refusal{"it may hold no control character, and not start or end with a space or a quote"}
	case decoded != strings.ToLower(text) && goesUp(decoded):
		return &refusal{"it may not spell .. with %"}
	}
	return nil
}

// hasScheme lets the one letter of a Windows drive pass.
func hasScheme(text string) bool {
	scheme, _, found := strings.Cut(text, ":")
	parsed, err := url.Parse(scheme + ":")
	return found && len(scheme) > 1 && err == nil && parsed.Scheme != ""
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '"' || r == '\'' }

func goesUp(text string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' }), "..")
}

// asText returns a path without any "..", which a link on the server could lead elsewhere.
func asText(text string, roots []string) (string, *refusal) {
	clean := path.Clean(text)
	// The server may be on Windows, and take these for a separator and a drive.
	isForeign := strings.Contains(text, `\`) || strings.Index(clean, ":") == 1
	if isForeign || !slices.ContainsFunc(roots, func(root string) bool { return paths.Within(clean, root) }) {
		return "", new(refusal)
	}
	if goesUp(text) {
		return clean, nil
	}
	return text, nil
}

// onDisk returns the absolute path that the kernel would come to. The roots are resolved for each call,
// since a tool or a checkout can change them.
func (p Place) onDisk(text string, roots []string) (string, *refusal) {
	route, err := paths.Follow(p.Dir, text)
	if err != nil {
		return "", &refusal{"its links cannot be followed"}
	}
	var places []string
	for _, root := range roots {
		folder, err := p.folder(root)
		if err != nil {
			places = append(places, fmt.Sprintf("not %q, since %v", root, err))
			continue
		}
		if paths.Within(route.Target, folder) {
			return route.Target, nil
		}
		places = append(places, fmt.Sprintf("%q", folder))
	}
	return "", &refusal{"here that is " + strings.Join(places, ", ")}
}

// folder refuses a root that is reached through a link in the project, where a branch could point it anywhere.
func (p Place) folder(root string) (string, error) {
	route, err := paths.Follow(p.Dir, root)
	if err != nil {
		return "", errors.New("its links cannot be followed")
	}
	for _, link := range route.Links {
		// Run in the root or the home folder, mcpctl would take every link for the project's.
		inCwd := paths.Within(link, p.Cwd) && !paths.Within(p.Home, p.Cwd)
		if inCwd || paths.Within(link, p.Project) {
			return "", errors.New("a symbolic link in the project leads there; name its target")
		}
	}
	return route.Target, nil
}

// UsesCwd reports whether any limit refers to the folder where mcpctl runs.
func UsesCwd(limits map[string]state.Limit) bool {
	for _, l := range limits {
		for _, b := range l.Bounds {
			if slices.ContainsFunc(b.Under, template.UsesCwd) {
				return true
			}
		}
	}
	return false
}
