package launch

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

// Expand returns the text of a child's argument, value or path, with each credential as value gives it.
func Expand(t state.Template, value func(env string) string) string {
	if template.UsesCwd(t) {
		t = template.WithCwd(t, paths.Real("."))
	}
	return template.Expand(t, value)
}

func (s *Server) usesCwd() bool { return slices.ContainsFunc(s.Launch.Templates(), template.UsesCwd) }

func (s *Server) checkCwd() error {
	if !s.usesCwd() {
		return nil
	}
	return CheckCwd(s.Address)
}

// CheckCwd keeps path.cwd from standing for everything: agents often start a gateway in the root or the home folder.
func CheckCwd(address string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return &Error{
			Kind: Setup, Reason: address + " uses path.cwd, which must not be the home folder", Cause: err,
			Advice: "The server was not started. Set that variable for mcpctl.",
		}
	}
	cwd := paths.Real(".")
	if !paths.Within(paths.Real(home), cwd) && filepath.Dir(cwd) != cwd {
		return nil
	}
	return &Error{
		Kind:   Setup,
		Reason: address + " uses path.cwd, and mcpctl runs in the root, the home folder or a folder above it",
		Advice: "The server was not started. Run mcpctl in the folder that the server is to work in.",
	}
}

// Place returns what the paths in the arguments of a server's tools mean. dir is the project's folder.
func Place(dir string, l *state.Launch) limit.Place {
	place := limit.Place{Project: paths.Real(dir), Cwd: paths.Real(".")}
	place.Home, _ = os.UserHomeDir() // without one, ~ is a folder that nothing lies in
	if l.Stdio != nil && !source.Of(l.Stdio).Container {
		place.Dir = pins.Path(place.Project, l.Stdio.Dir)
	}
	return place
}
