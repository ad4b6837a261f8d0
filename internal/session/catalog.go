package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// A list is one of the lists that a server advertises.
type list struct {
	capability string // that announces it
	method     string
	member     string // of a page, which holds the entries
	key        string // the member that names an entry
}

func listOf(kind state.Kind) list {
	switch kind {
	case state.KindTool:
		return list{"tools", "tools/list", "tools", "name"}
	case state.KindPrompt:
		return list{"prompts", "prompts/list", "prompts", "name"}
	case state.KindResource:
		return list{"resources", "resources/list", "resources", "uri"}
	default:
		return list{"resources", "resources/templates/list", "resourceTemplates", "uriTemplate"}
	}
}

// A tally counts a catalog against its limits.
type tally struct{ bytes, entries, pages atomic.Int64 }

// add counts one page. The lists are read at once, and share the limits.
func (t *tally) add(size, entries int) error {
	allBytes := t.bytes.Add(int64(size))
	allEntries := t.entries.Add(int64(entries))
	allPages := t.pages.Add(1)
	switch {
	case allBytes > maxCatalog:
		return errors.New("the catalog is larger than 256 MiB, which is the limit")
	case allEntries > maxEntries:
		return errTooManyEntries
	case allPages > maxPages:
		return errors.New("the catalog has more than 10,000 pages, which is the limit")
	}
	return nil
}

var errTooManyEntries = errors.New("the catalog has more than 100,000 entries, which is the limit")

// Catalog reads every page of the lists of the given kinds. It returns all of them or an error.
func (s *Session) Catalog(ctx context.Context, kinds ...state.Kind) (state.Catalog, error) {
	ctx, cancel := withTimeout(ctx, s.opts.Timeout)
	defer cancel()
	var total tally
	entries := make([][]entry, len(kinds))
	err := rescue.Each(kinds, len(kinds), func(i int, kind state.Kind) (err error) {
		entries[i], err = s.list(ctx, listOf(kind), &total)
		if err != nil {
			return fmt.Errorf("%s failed: %w", listOf(kind).method, err)
		}
		return nil
	})
	if err != nil {
		return state.Catalog{}, s.explain(err)
	}

	g := s.greeting.Load()
	catalog := state.Catalog{ProtocolVersion: g.version}
	catalog.Info = single(&catalog, state.KindInfo, g.info)
	catalog.Instructions = single(&catalog, state.KindInstructions, g.instructions)
	for i, kind := range kinds {
		file(&catalog, kind, entries[i])
	}
	slices.SortFunc(catalog.Malformed, state.Malformed.Compare)
	return catalog, nil
}

// list reads the pages of one list. A list that the server does not have is empty.
func (s *Session) list(ctx context.Context, l list, total *tally) ([]entry, error) {
	offered := s.greeting.Load().offers(l.capability)
	// Tools are asked for even if they are not offered: other clients would find them.
	isTools := l.member == "tools"
	if !offered && !isTools {
		return nil, nil
	}
	// Servers that offer resources often lack one of their two lists. One that offers tools must list them.
	mayBeMissing := !offered || !isTools

	var all, firstPage []entry
	var params []byte
	seen := make(map[string]bool) // the digests of pages
	for {
		isFirst := params == nil
		changes := s.Changes()
		result, err := s.read(ctx, l.method, params, s.exchange())
		if isFirst && mayBeMissing && isMethodNotFound(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		p, err := readPage(result, l, s.opts.Secrets)
		if isFirst && errors.Is(err, errNullTools) && s.AwaitTools(ctx, changes) {
			continue // it has found none yet
		}
		if err != nil {
			return nil, err
		}
		if isFirst {
			firstPage = p.entries
		}
		if string(params) == `"cursor":""` && slices.EqualFunc(firstPage, p.entries, sameEntry) {
			// "" is a valid cursor, but this server means "no more" by it, and has started over.
			return all, nil
		}
		if err := total.add(len(result.Raw), len(p.entries)); err != nil {
			return nil, err
		}
		all = append(all, p.entries...)
		if p.cursor == nil {
			return all, nil
		}

		// A server that keeps its place by itself may give one cursor for every page.
		digest := p.digest()
		if seen[digest] {
			return nil, errors.New("the server repeats a cursor with the same page, so its pages never end")
		}
		seen[digest] = true
		params = append([]byte(`"cursor":`), p.cursor...)
	}
}

// digest identifies a page by its cursor and the names on it.
func (p page) digest() string {
	text := slices.Clone(p.cursor)
	for _, e := range p.entries {
		text = fmt.Appendf(text, "%q", e.names)
	}
	return exact.Digest(text)
}

func sameEntry(a, b entry) bool { return bytes.Equal(a.text, b.text) }

// single returns the server's info or instructions, unless they are absent or malformed.
func single(catalog *state.Catalog, kind state.Kind, text []byte) state.Definition {
	if isAbsent(text) || string(text) == `""` {
		return nil
	}
	if fault := faultOf(text); fault != "" {
		m := state.Malformed{Kind: kind, Reason: fault, Digest: exact.Digest(exact.Compact(text))}
		catalog.Malformed = append(catalog.Malformed, m)
		return nil
	}
	return text
}

// file puts each entry in the catalog, as a definition or as malformed.
func file(catalog *state.Catalog, kind state.Kind, entries []entry) {
	uses := make(map[string]int, len(entries))
	for _, e := range entries {
		for _, name := range e.names {
			uses[name]++
		}
	}
	definitions := make(state.Definitions, len(entries))
	for _, e := range entries {
		m := state.Malformed{Kind: kind}
		if len(e.names) > 0 {
			m.Name = strings.ToValidUTF8(e.names[0], "\ufffd") // as the lock would write it
		}
		switch {
		case e.fault != "":
			m.Reason = e.fault
			m.Digest = exact.Digest(exact.Compact(e.text))
		case m.Name == "":
			m.Reason = "it has no name"
			m.Digest = definition.Digest(kind, e.text)
		case uses[m.Name] > 1:
			m.Reason = "its name is repeated"
			m.Digest = definition.Digest(kind, e.text)
		default:
			definitions[m.Name] = e.text
			continue
		}
		catalog.Malformed = append(catalog.Malformed, m)
	}
	*catalog.List(kind) = definitions
}
