package mcpclient

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/state"
)

// wholeCatalog reads a catalog, and again while a new server may still add a tool that s names or has.
func wholeCatalog(ctx context.Context, opened *session.Session, s *state.Server, kinds []state.Kind) (
	state.Catalog, error,
) {
	for {
		changes := opened.Changes()
		catalog, err := opened.Catalog(ctx, kinds...)
		if err != nil || !lacksTools(&catalog, s) || !opened.AwaitTools(ctx, changes) {
			return catalog, err
		}
	}
}

func lacksTools(live *state.Catalog, s *state.Server) bool {
	isMissing := func(name string) bool {
		if live.Tools[name] != nil {
			return false
		}
		_, malformed := live.MalformedTool(name)
		return !malformed
	}
	for name := range s.Catalog.Tools {
		if isMissing(name) {
			return true
		}
	}
	for label := range s.Allowlist.Allow {
		if !glob.IsPattern(label) && isMissing(label) {
			return true
		}
	}
	return len(live.Tools) == 0 && len(s.Allowlist.Allow) > 0 // patterns name no tool, but expect some
}
