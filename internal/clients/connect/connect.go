// Package connect rewrites clients' files, so that the servers that are declared are reached through one gateway.
// It never loses, shows or copies a literal secret.
package connect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/state"
)

// A Gateway is what clients are connected to: the one at its GatewayURL, or else one that each client starts.
type Gateway struct {
	scan.Project
	Lock *state.Lock // empty if there is none yet
	// TokenEnv is the environment variable that has the token for a gateway at a URL, if it needs one.
	TokenEnv string
	// Flags are for a gateway that a client starts, beside those that say where the project is.
	Flags []Flag
}

// A Flag is one of serve's.
type Flag struct {
	Name, Value string // with no value, it is a switch
	IsPath      bool
}

// A Rewrite is what becomes of one file. Its texts hold no secret, and are not escaped.
type Rewrite struct {
	Path string
	// Diff has the entries that go and come, as lines that start with - and +. It is empty if the file stays as it is.
	Diff string
	// Replaced has the addresses of the servers whose entries give way.
	Replaced []string
	Notes    []string

	stored []byte // nil for a file that is yet to be made
	file   *clientfile.File
}

// Plan works out the changes to some files, of which a person has named some, and what to tell them. It writes nothing.
func (g *Gateway) Plan(files, named []string) (changes []*Rewrite, notes []string, err error) {
	for i, path := range files {
		isLinkedBefore := slices.ContainsFunc(files[:i], func(other string) bool { return paths.SameFile(path, other) })
		if isLinkedBefore {
			continue
		}
		r, err := g.Rewrite(path, slices.Contains(named, path))
		if err != nil {
			return nil, nil, fmt.Errorf("cannot connect %s: %w\nNo file was changed", path, err)
		}
		if r.Diff != "" {
			changes = append(changes, r)
		}
		for _, note := range r.Notes {
			notes = append(notes, path+": "+note)
		}
	}
	return changes, append(notes, g.advice(changes)...), nil
}

// Rewrite works out the change to one file, and writes nothing.
// A file that a person has named gets a gateway even if it has no declared server, and is made if it is missing.
func (g *Gateway) Rewrite(path string, isNamed bool) (*Rewrite, error) {
	file, err := g.read(path)
	if err != nil {
		return nil, err
	}
	r := &Rewrite{Path: path, stored: file.Stored, file: file}
	var sites []*site
	for _, group := range file.Groups {
		sites = append(sites, g.newSite(r, group, g.Judge(file, group)))
	}
	if isNamed && !slices.ContainsFunc(sites, (*site).isConcerned) {
		home := file.Home()
		s := g.newSite(r, home, g.Judge(file, home))
		return r, s.connect()
	}
	for _, s := range sites {
		if s.existing == nil && s.leaving == nil {
			s.noteStaying()
			continue
		}
		if err := s.connect(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (g *Gateway) read(path string) (*clientfile.File, error) {
	_, err := os.Lstat(path)
	_, _, isKnown := clientfile.ProjectOf(path)
	isKnown = isKnown || slices.Contains(clientfile.UserPaths(g.Env), path)
	if errors.Is(err, fs.ErrNotExist) && isKnown {
		return clientfile.Parse(path, nil)
	}
	return clientfile.Read(path)
}

func (g *Gateway) isRemote() bool { return g.GatewayURL != "" }
