package inventory

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/state"
)

// A Commit says what git records, which is what its author chose to write.
type Commit struct {
	ID      string     `json:"commit"`
	Date    state.Date `json:"date"`
	Author  string     `json:"author"`
	Subject string     `json:"subject"`

	isOldest bool // it has no parent, as far as the repository knows
}

// A History is where a lock is kept in git.
type History struct {
	// Git runs git in the repository, and returns its output.
	Git func(ctx context.Context, args ...string) (string, error)
	// Tip is the revision to go back from, and Path that of the lock from the repository's root.
	Tip, Path string
}

// ErrShallow reports that some entries are older than the history at hand.
var ErrShallow = errors.New(`the clone is shallow; run "git fetch --unshallow"`)

// An entry is a server or a tool whose commit is being sought.
type entry struct {
	approved **Commit
	isIn     func(*state.Lock) bool
}

// Attribute gives each server and tool the commit that brought it into the lock as it is now. It follows first
// parents, so that is the merge and not a commit of the merged branch. What is not committed gets none.
func (inv *Inventory) Attribute(ctx context.Context, h History) error {
	commits, err := h.commits(ctx)
	if err != nil {
		return err
	}
	open := inv.entries()
	for _, commit := range commits {
		if len(open) == 0 {
			return nil
		}
		then, err := h.lockAt(ctx, commit.ID)
		if err != nil {
			forget(open)
			return err
		}
		open = slices.DeleteFunc(open, func(e entry) bool { return !e.isIn(then) })
		for _, e := range open {
			*e.approved = commit
		}
		if commit.isOldest && len(open) > 0 && h.isShallow(ctx) {
			forget(open)
			return ErrShallow
		}
	}
	return nil
}

// forget is for entries whose search ends early. The commit that they have got to need not be theirs.
func forget(entries []entry) {
	for _, e := range entries {
		*e.approved = nil
	}
}

func (inv *Inventory) entries() (entries []entry) {
	for _, s := range inv.Servers {
		now := inv.lock.Servers[s.Name]
		entries = append(entries, entry{&s.Approved, func(lock *state.Lock) bool {
			then := lock.Servers[s.Name]
			return then != nil && then.Launch.Equal(&now.Launch) && then.Pins.Equal(now.Pins)
		}})
	}
	for _, t := range inv.Tools {
		now := inv.lock.Servers[t.Server].Catalog.Tools[t.Name]
		entries = append(entries, entry{&t.Approved, func(lock *state.Lock) bool {
			then := lock.Servers[t.Server]
			if then == nil {
				return false
			}
			policy, allowed := then.Policies[t.Name]
			return allowed && policy.Equal(t.Policy) && definition.Equal(state.KindTool, then.Catalog.Tools[t.Name], now)
		}})
	}
	return entries
}

// commits returns those that change the lock, the newest first. A new repository has no HEAD yet, and so none.
func (h History) commits(ctx context.Context) (commits []*Commit, err error) {
	const fields = 5
	listed, err := h.Git(ctx, "rev-list", "--first-parent", "--no-commit-header",
		"--format=%H%x00%P%x00%cs%x00%an <%ae>%x00%s%x00", "--ignore-missing", h.Tip, "--", h.Path)
	if err != nil {
		return nil, err
	}
	for record := range slices.Chunk(strings.Split(listed, "\x00"), fields) {
		if len(record) == fields {
			commits = append(commits, &Commit{
				ID: strings.TrimSpace(record[0]), isOldest: record[1] == "",
				Date: state.Date(record[2]), Author: record[3], Subject: record[4],
			})
		}
	}
	return commits, nil
}

// lockAt takes a lock that is missing or damaged for what it was to the gate: one that approves nothing.
func (h History) lockAt(ctx context.Context, commit string) (*state.Lock, error) {
	text, unread := h.Git(ctx, "cat-file", "blob", commit+":"+h.Path)
	if unread != nil {
		listed, err := h.Git(ctx, "ls-tree", commit, "--", h.Path)
		if err != nil || listed != "" {
			return nil, unread
		}
	}
	lock, err := state.Decode([]byte(text))
	if err != nil {
		return new(state.Lock), nil
	}
	return lock, nil
}

func (h History) isShallow(ctx context.Context) bool {
	answer, _ := h.Git(ctx, "rev-parse", "--is-shallow-repository")
	return answer != "false"
}
