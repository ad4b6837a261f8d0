package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/cli/gate"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// openGate returns the gate of the exec that this command runs in, or else one for the files as they are now.
func (a *app) openGate(ctx context.Context, cmd *cli.Command, opts mcpclient.Options) (gate.Gate, func(), error) {
	if remote := a.remoteGate(cmd, opts); remote != nil {
		return remote, func() {}, nil
	}
	client, err := a.openClient(ctx, cmd, opts)
	if err != nil {
		return nil, nil, err
	}
	return gate.Own{Client: client}, func() { a.closeClient(client) }, nil
}

// followGate is openGate for a command that lasts, and so must notice a revocation.
func (a *app) followGate(ctx context.Context, cmd *cli.Command, opts mcpclient.Options) (gate.Gate, func(), error) {
	if remote := a.remoteGate(cmd, opts); remote != nil {
		return remote, func() {}, nil
	}
	files, err := a.follow(ctx, cmd, workspace.AsStarted, opts)
	if err != nil {
		return nil, nil, err
	}
	stopPolling := files.Poll(ctx)
	return following(ctx, files), func() {
		stopPolling()
		a.closeClient(files.Client)
	}, nil
}

func following(ctx context.Context, files *workspace.Follower) gate.Own {
	refresh := func() (*state.Lock, error) {
		reading := files.Refresh(ctx)
		return reading.Lock, reading.Err
	}
	return gate.Own{Client: files.Client, Refresh: refresh, Turns: new(gate.Turns)}
}

// remoteGate returns nil outside exec.
func (a *app) remoteGate(cmd *cli.Command, opts mcpclient.Options) *gate.Remote {
	socket := a.env.Get(gate.SocketEnv)
	if socket == "" {
		return nil
	}
	return &gate.Remote{Socket: socket, Terms: a.terms(cmd, opts), Warn: a.warn}
}

func (a *app) terms(cmd *cli.Command, opts mcpclient.Options) gate.Terms {
	terms := gate.Terms{
		AllowMutation: opts.AllowMutation, AllowMutationOf: opts.AllowMutationOf,
		Offline: opts.Offline, Reveal: opts.Reveal, Recheck: int64(opts.Recheck),
		Settings: make(map[string]string), Env: make(map[string]string),
	}
	for _, entry := range a.env {
		name, value, _ := strings.Cut(entry, "=")
		terms.Env[name] = value
	}
	// A script may move to a folder that is no project.
	if _, err := hclconfig.Files("."); err == nil || cmd.IsSet("config") || cmd.IsSet("lock") {
		terms.Settings["the project"] = projectOf(a.location(cmd))
	}
	if opts.AuditLog != "" && cmd.IsSet("audit-log") {
		terms.Settings["--audit-log"] = paths.Absolute(opts.AuditLog)
	}
	if cmd.IsSet("base") {
		terms.Settings["--base"] = cmd.String("base")
	}
	for _, flag := range []string{"var", "var-file", "policy", "trust"} {
		if cmd.IsSet(flag) {
			terms.Settings["--"+flag] = strings.Join(cmd.StringSlice(flag), "\x00")
		}
	}
	return terms
}

// projectOf identifies a lock. The path of a git source's changes with each commit.
func projectOf(l workspace.Location) string {
	if l.Catalog != nil && l.Lock == "" {
		return l.Catalog.String()
	}
	return paths.Real(l.LockPath())
}
