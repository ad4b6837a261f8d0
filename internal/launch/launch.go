// Package launch turns a server's launch into something to talk to. It is the only reader of credentials.
//
// [Server.Resolve] works out which code a plan runs, and [Verify] checks that the code is what a lock pins.
// [Server.Prepare] then gives a [Target]: an HTTP endpoint, or a plain command with its cleanup.
package launch

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A Server is one launch, on this machine and in this run.
type Server struct {
	Address string
	Launch  *state.Launch
	// Labels name its credentials in errors. They are nil without a configuration.
	Labels map[string]state.Label

	// Dir is the absolute path of the project's folder, where relative paths start.
	Dir     string
	Env     environ.Env
	Offline bool
	// EmptyDir starts a child in an empty folder, where it finds none of the project's files by itself.
	EmptyDir bool
	// Writable is true if this run may call a tool of the server that changes something.
	// Otherwise the write of its sandbox is read-only.
	Writable bool

	// Warn is told what a person should know, and Blocked what a sandbox has refused. Both must be set.
	Warn, Blocked func(message string)
}

// A Target is a server that is ready to be reached. Exactly one of Command and Endpoint is set.
type Target struct {
	// Command returns what to run for one start of a child. The caller calls cleanup once that has ended.
	Command  func() (cmd proc.Command, cleanup func(), err error)
	Endpoint *Endpoint
	// Credentials knows what the server is given. Secrets also knows the placeholders that a sandbox gives for them.
	Credentials, Secrets *secret.Redactor
	// Hint says what to change if a confined child fails. It is empty for any other server.
	Hint string

	confined *Server // nil unless it is a child in a sandbox
}

// Prepare does all that comes before a start: it reads the credentials, and installs a pinned package.
func (s *Server) Prepare(ctx context.Context, pinned state.Pins) (*Target, error) {
	if err := s.CheckCredentials(); err != nil {
		return nil, err
	}
	if err := confinement.Check(s.Launch); err != nil {
		return nil, s.unconfinable(err)
	}
	values := s.redactor()
	target := &Target{Credentials: values, Secrets: values}
	var err error
	if s.Launch.Stdio != nil {
		err = s.prepareChild(ctx, target, pinned)
	} else {
		target.Endpoint, err = s.endpoint(target.Secrets)
	}
	if err != nil {
		return nil, target.Secrets.Error(err)
	}
	return target, nil
}
