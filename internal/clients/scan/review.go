package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/trust"
)

// A Bypass is a way around the gate in a project's files: a server, or with no Line a file that cannot be read.
type Bypass struct {
	Server
	// Added is true if the branch has added it, changed its launch or switched it on.
	Added bool `json:"added,omitzero"`
}

// Message says in a sentence what is wrong. It is not escaped.
func (b Bypass) Message() string {
	if b.Line == 0 {
		return b.File + " may hold any server, because " + b.Reason + "."
	}
	return b.Server.Message()
}

// Advice says what to do about a server that declaring would not help, or returns "".
func (b Bypass) Advice() string {
	return map[Status]string{
		Direct: `Put it behind the gate with "mcpctl connect", or remove it.`,
		Gated:  "Give the entry the flags that it has in the base, or remove it.",
	}[b.Status]
}

// ProjectFiles returns the clients' files in the working folder, and in that of a local configuration.
func (p Project) ProjectFiles() []string {
	files := clientfile.InProject(".")
	if p.Config != nil && !gitsource.Is(p.ConfigFlag) && !paths.SameFile(p.Config.Dir, ".") {
		files = append(files, clientfile.InProject(p.Config.Dir)...)
	}
	return files
}

// Bypasses returns the project's unmanaged servers. With a base, which may be nil, it marks those that the branch
// adds, also in the files that it changes above and below the project. A direct entry, or a gateway's wider flags,
// count only as such an addition. Without a client's file it only stats.
func (p Project) Bypasses(ctx context.Context, base *trust.Base) (all []Bypass, err error) {
	own := p.ProjectFiles()
	for _, path := range slices.Concat(own, changedNearby(base, own)) {
		found, err := p.bypassesIn(ctx, base, path)
		if err != nil {
			return nil, err
		}
		for _, b := range found {
			if b.Added || b.Status == Unmanaged && slices.Contains(own, path) {
				all = append(all, b)
			}
		}
	}
	return all, nil
}

// changedNearby returns the other files that a client would read in the project: at the repository's root,
// for one that looks upwards, and in a folder below, for one that is started there.
func changedNearby(base *trust.Base, own []string) (files []string) {
	if base == nil {
		return nil
	}
	here := paths.Real(".")
	for _, path := range changedClientFiles(base) {
		isOwn := slices.ContainsFunc(own, func(other string) bool { return paths.InRealFolder(other) == path })
		_, statErr := os.Stat(path)
		if relative, err := filepath.Rel(here, path); err == nil && statErr == nil && !isOwn {
			files = append(files, relative)
		}
	}
	return files
}

func (p Project) bypassesIn(ctx context.Context, base *trust.Base, path string) (found []Bypass, err error) {
	before, compared, err := contentBefore(ctx, base, path)
	if err != nil {
		return nil, err
	}
	file, unreadable := clientfile.Read(path)
	if unreadable != nil {
		added := compared && (before == nil || !hasContent(path, before))
		return []Bypass{{Server{File: path, Status: Unmanaged, Reason: unreadable.Error()}, added}}, nil
	}
	wasOn := launchesIn(path, before)
	for _, v := range p.judgeAll(file) {
		on, existed := wasOn[launchKey(v.Entry)]
		added := compared && (!existed || !on && !v.Disabled)
		switch {
		case v.Status == Unmanaged || v.unchecked:
			found = append(found, Bypass{v.Server, added})
		case added && !v.Disabled && !v.IsRemote:
			v.Reason, err = p.retreat(ctx, base, v)
			if err != nil {
				return nil, err
			}
			if v.Reason != "" {
				found = append(found, Bypass{v.Server, true})
			}
		}
	}
	return found, nil
}

func hasContent(path string, content []byte) bool {
	if info, err := os.Stat(path); err != nil || info.Size() != int64(len(content)) || !info.Mode().IsRegular() {
		return false
	}
	stored, err := os.ReadFile(path)
	return err == nil && bytes.Equal(stored, content)
}

// contentBefore returns nil for a file that the branch adds. compared is false if the file is part of no branch.
func contentBefore(ctx context.Context, base *trust.Base, path string) (content []byte, compared bool, err error) {
	if base == nil || base.Root() == "" {
		return nil, false, nil
	}
	// The client's own folder may be a link, which must be followed as the base has it.
	dir, name, _ := clientfile.ProjectOf(paths.Absolute(path))
	relative, err := filepath.Rel(base.Root(), filepath.Join(paths.Real(dir), name))
	if err != nil || !filepath.IsLocal(relative) {
		return nil, false, nil
	}
	content, err = base.FileBefore(ctx, relative)
	if errors.Is(err, fs.ErrNotExist) {
		isPrivate, err := base.Ignores(ctx, relative)
		return nil, !isPrivate, err
	}
	if err != nil {
		return nil, true, fmt.Errorf("cannot read %s as the base has it: %w", path, err)
	}
	return content, true, nil
}

// launchesIn returns, for each launch in an earlier version of a file, whether it was switched on.
func launchesIn(path string, content []byte) map[string]bool {
	launches := make(map[string]bool)
	file, err := clientfile.Parse(path, content)
	if err != nil {
		return launches // no client could start anything from it either
	}
	for _, g := range file.Groups {
		for _, entry := range g.Entries {
			key := launchKey(entry)
			launches[key] = launches[key] || !entry.Disabled
		}
	}
	return launches
}

// launchKey is all of an entry but its name, and what is known not to bear on what it runs.
func launchKey(entry clientfile.Entry) string {
	if hasMemberTwice(entry) {
		return string(entry.JSON()) // their order counts
	}
	settings := []string{
		"description", "disabled", "enabled", "timeout", "startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec",
		"enabled_tools", "disabled_tools", "includeTools", "excludeTools", "disabledTools", "allowed",
	}
	members := slices.DeleteFunc(slices.Clone(entry.Members()), func(m *exact.Node) bool {
		return slices.Contains(settings, m.Name)
	})
	return string(entry.Client) + exact.Key(exact.Object(members...))
}
