package npm

import (
	"path"
	"path/filepath"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// format1Folder returns the install that the release of lock format 1 made for a dated pin. Its scripts ran
// unconfined, so it does not serve a server that has a sandbox.
func format1Folder(m machine.Machine, p state.Package) (folder string, found bool) {
	if !p.IsDated() || m.Sandbox != nil {
		return "", false
	}
	folder = filepath.Join(format1Release(m, p), strconv.FormatInt(p.Before.UnixMilli(), 10))
	return folder, paths.Exists(folder)
}

// format1Release returns the folder of all such installs of one release.
func format1Release(m machine.Machine, p state.Package) string {
	key := exact.HexDigest([]byte(p.Name + "@" + p.Version + " " + p.Integrity))
	return filepath.Join(m.Cache, "npm", path.Base(p.Name)+"-"+key[:32])
}
