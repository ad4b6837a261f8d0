package plan

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

func (s *serverDiff) pins() (details []Detail) {
	before, after := s.before.Pins, s.after.Pins
	others := replacements(before.Package, after.Package)
	differences("", tree(before.WithoutTree()), tree(after.WithoutTree()), func(path string, was, is *exact.Node) {
		if !slices.ContainsFunc(others, func(r replaced) bool { return r.detail.Path == path }) {
			details = append(details, pinChanged.detail(path, was, is))
		}
	})
	for _, r := range others {
		details = append(details, r.detail)
	}
	return append(details, treeDetails(before.Package, after.Package)...)
}

// completesPin reports whether the pins change only by locking the tree or the digest of what ran without one.
// The server still runs as it did until that is applied.
func (s *serverDiff) completesPin() bool {
	before, after := s.before.Pins.Package, s.after.Pins.Package
	if before.IsZero() {
		return !after.IsZero() && s.before.Launch.Equal(&s.after.Launch) && s.keepsFiles()
	}
	return before.IsDated() && !after.IsDated() && before.SameRelease(after) && s.keepsFiles()
}

func (s *serverDiff) keepsFiles() bool { return maps.Equal(s.before.Pins.Files, s.after.Pins.Files) }

// AddUpgrade notes that a server's package now resolves to other code than the pinned one.
func (p *Plan) AddUpgrade(server string, pinned, latest state.Package) {
	c := Change{Server: server, Kind: state.KindPins, Action: Update, NeedsUpgrade: true}
	for _, r := range replacements(pinned, latest) {
		c.Details = append(c.Details, r.detail)
	}
	if c.Details == nil {
		d := packageOutdated.detail("/package/version", exact.String(pinned.Version), exact.String(latest.Version))
		d.Message = age(latest)
		c.Details = []Detail{d}
	}
	h := newHighlighter(server, state.KindPins, "", true)
	h.add(Access, c.Details[0].Path, "would run other code after an upgrade").rank = 2
	p.Highlights = append(p.Highlights, h.all...)
	p.Findings = append(p.Findings, replacement(server, pinned, latest)...)
	p.Changes = append(p.Changes, c)
	p.rank()
}

// replaced is one version of a package that has two contents.
type replaced struct {
	id     string
	detail Detail
}

func replacements(before, after state.Package) (all []replaced) {
	told := make(map[string]bool)
	add := func(id, path string, was, is *exact.Node) {
		if !told[id] {
			all = append(all, replaced{id, integrityChanged.detail(path, was, is)})
		}
		told[id] = true
	}
	sameVersion := !before.IsZero() && before.Name == after.Name && before.Version == after.Version
	if sameVersion && before.Integrity != after.Integrity {
		id := after.Name + "@" + after.Version
		add(id, "/package/integrity", exact.String(before.Integrity), exact.String(after.Integrity))
	}
	former := after.Replaced(before)
	for _, i := range slices.Sorted(maps.Keys(former)) {
		was, is, path := former[i], after.Tree[i], "/package/tree/"+strconv.Itoa(i)
		if is.Hashes != nil {
			add(is.ID(), path+"/hashes", tree(was.Hashes), tree(is.Hashes))
		} else {
			add(is.ID(), path+"/integrity", exact.String(was.Integrity), exact.String(is.Integrity))
		}
	}
	return all
}

// replacement returns a finding for each version of a package that has two contents.
func replacement(server string, before, after state.Package) (findings []Finding) {
	for _, r := range replacements(before, after) {
		findings = append(findings, packageReplaced.about(server, state.KindPins, "",
			"The registry now has other content for %s. A published version should never change.", r.id))
	}
	return findings
}
