// Package connect rewrites clients' files, so that the servers that are declared are reached through one gateway.
// It never loses, shows or copies a literal secret.
package connect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// A Gateway is what clients are connected to: the one at [scan.Project.Gateway], or else one that each client starts.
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
		if s.gateway == nil && s.leaving == nil {
			s.noteStaying()
		} else if err := s.connect(); err != nil {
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

// A site is one group of a file, which gets one gateway.
type site struct {
	*Gateway
	rewrite *Rewrite
	group   *clientfile.Group

	gateway *scan.Verdict // the entry that it has for the gateway already
	leaving []scan.Verdict
	staying []scan.Verdict
}

func (g *Gateway) newSite(r *Rewrite, group *clientfile.Group, verdicts []scan.Verdict) *site {
	s := &site{Gateway: g, rewrite: r, group: group}
	isWanted := func(v scan.Verdict) bool { return v.IsOurs && v.IsRemote == g.isRemote() }
	wanted := slices.IndexFunc(verdicts, isWanted)
	if wanted >= 0 {
		s.gateway = &verdicts[wanted]
	}
	for i, v := range verdicts {
		givesWay := v.Status == scan.Direct || v.IsOurs && !isWanted(v)
		switch {
		case i == wanted:
		case givesWay && s.obstacles(v) == nil:
			s.leaving = append(s.leaving, v)
		default:
			s.staying = append(s.staying, v)
		}
	}
	return s
}

// isConcerned reports whether the group has the gateway, or a server that belongs behind it.
func (s *site) isConcerned() bool {
	isDirect := func(v scan.Verdict) bool { return v.Status == scan.Direct }
	return s.gateway != nil || s.leaving != nil || slices.ContainsFunc(s.staying, isDirect)
}

// connect puts the gateway in the place of the entries that leave.
func (s *site) connect() error {
	entry, err := s.entry()
	if err != nil {
		return err
	}
	change := clientfile.Change{Path: s.group.Path}
	for _, v := range s.leaving {
		change.Remove = append(change.Remove, v.Entry.Name)
		s.show("- ", v.Entry.Node, v.Literals)
		s.noteMoved(v)
		if v.Declared != "" {
			s.rewrite.Replaced = append(s.rewrite.Replaced, v.Declared)
		}
	}
	switch {
	case s.gateway == nil:
		change.Put = entry.Named(s.freeName())
		s.show("+ ", change.Put, nil)
	case !exact.Equal(entry, s.gateway.Entry.Node):
		change.Put = entry.Named(s.gateway.Entry.Name)
		s.show("- ", s.gateway.Entry.Node, s.gateway.Literals)
		s.show("+ ", change.Put, s.gateway.Literals)
	}
	s.noteStaying()
	if change.Put == nil && change.Remove == nil {
		return nil
	}
	s.rewrite.file, err = s.rewrite.file.Apply(change)
	if err != nil {
		return err
	}
	return s.checkResult()
}

// freeName returns a name for the gateway that no entry keeps.
func (s *site) freeName() string {
	name := scan.Program
	isTaken := func(v scan.Verdict) bool { return v.Entry.Name == name }
	for n := 2; slices.ContainsFunc(s.staying, isTaken); n++ {
		name = scan.Program + "-" + strconv.Itoa(n)
	}
	return name
}

// checkResult reads the new text as a scan will, which is also what makes a second run change nothing.
func (s *site) checkResult() error {
	file := s.rewrite.file
	for _, group := range file.Groups {
		if !slices.Equal(group.Path, s.group.Path) {
			continue
		}
		next := s.newSite(s.rewrite, group, s.Judge(file, group))
		if next.gateway == nil {
			break
		}
		if next.gateway.Disabled {
			s.note("%q is switched off there. Switch it on, or the client has none of its tools.", next.gateway.Name)
		}
		return nil
	}
	return fmt.Errorf("the entry would not be this project's gateway; a path or a flag may hold what %s takes "+
		"for a variable", s.group.Client)
}

func (s *site) note(format string, args ...any) {
	s.rewrite.Notes = append(s.rewrite.Notes, fmt.Sprintf(format, args...))
}

func (g *Gateway) isRemote() bool { return g.Project.Gateway != "" }
