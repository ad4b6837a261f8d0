package connect

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// A site is one group of a file, which gets one gateway.
type site struct {
	*Gateway
	rewrite *Rewrite
	group   *clientfile.Group

	existing *scan.Verdict // the entry that it has for the gateway already
	leaving  []scan.Verdict
	staying  []scan.Verdict
}

func (g *Gateway) newSite(r *Rewrite, group *clientfile.Group, verdicts []scan.Verdict) *site {
	s := &site{Gateway: g, rewrite: r, group: group}
	isWanted := func(v scan.Verdict) bool { return v.IsOurs && v.IsRemote == g.isRemote() }
	wanted := slices.IndexFunc(verdicts, isWanted)
	if wanted >= 0 {
		s.existing = &verdicts[wanted]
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
	return s.existing != nil || s.leaving != nil || slices.ContainsFunc(s.staying, isDirect)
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
	case s.existing == nil:
		change.Put = entry.Named(s.freeName())
		s.show("+ ", change.Put, nil)
	case !exact.Equal(entry, s.existing.Entry.Node):
		change.Put = entry.Named(s.existing.Entry.Name)
		s.show("- ", s.existing.Entry.Node, s.existing.Literals)
		s.show("+ ", change.Put, s.existing.Literals)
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
		if next.existing == nil {
			break
		}
		if next.existing.Disabled {
			s.note("%q is switched off there. Switch it on, or the client has none of its tools.", next.existing.Name)
		}
		return nil
	}
	return fmt.Errorf("the entry would not be this project's gateway; a path or a flag may hold what %s takes "+
		"for a variable", s.group.Client)
}

func (s *site) note(format string, args ...any) {
	s.rewrite.Notes = append(s.rewrite.Notes, fmt.Sprintf(format, args...))
}
