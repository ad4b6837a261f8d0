package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
)

// home returns the folder that is kept for this server in this project.
func (s *Server) home() (string, error) {
	own, ownErr := userdir.State(s.Env)
	cache, cacheErr := userdir.Cache(s.Env)
	dir := paths.Real(s.Dir)
	if paths.Within(dir, paths.Real(cache)) { // the copy of a git source, which serves every project
		dir += "\x00" + paths.Real(".")
	}
	project := exact.HexDigest([]byte(dir))[:32]
	return filepath.Join(own, "homes", project, s.Address), cmp.Or(ownErr, cacheErr)
}

// placeData returns the variable that has a server keep its data in its own home, unless its launch has a place.
func (s *Server) placeData(data *machine.Data) (env []string, err error) {
	if data == nil {
		return nil, nil
	}
	_, declared := s.Launch.Stdio.Env[data.Variable]
	if declared || s.Env.Select(Inherited(s.Launch.Stdio)...).Get(data.Variable) != "" {
		return nil, nil
	}
	home, err := s.home()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(home, data.Name)
	if data.Former != "" && !paths.Exists(file) {
		s.Warn(fmt.Sprintf("Its data is now kept for this project alone. To keep what all projects shared, copy %s to %s.",
			data.Former, file))
	}
	return []string{data.Variable + "=" + file}, os.MkdirAll(home, 0o700)
}
