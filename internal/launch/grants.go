package launch

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

// GrantPath returns where a path of a sandbox block leads, for a child whose dir is given. It follows no link.
func GrantPath(dir string, grant state.Template) (string, error) {
	path, _ := template.Literal(grant)
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return filepath.Clean(pins.Path(dir, path)), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}
