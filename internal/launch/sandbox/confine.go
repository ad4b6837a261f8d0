//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/grant"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/proxy"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/stage"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/supervisor"
)

// Available returns nil if a server can be confined here, and else says why not.
func Available() error {
	_, err := stage.Probe()
	return err
}

// Confine returns a command that runs cmd in a sandbox, and may be started once. The process
// becomes the server, so its ID, its signals and its exit status are the server's own. If it
// cannot confine itself, it says why on stderr and exits with status 126.
//
// Unless there is an error, call cleanup when the process has been stopped or has failed to start.
// It ends whatever is left of the server, and removes its temporary folder.
func Confine(cmd proc.Command, spec Spec) (confined proc.Command, cleanup func(), err error) {
	abi, err := stage.Probe()
	if err != nil {
		return proc.Command{}, nil, err
	}
	return machine{abi: abi}.confine(cmd, spec)
}

// A machine is the kernel and the network on which a sandbox is built.
type machine struct {
	abi      stage.ABI
	upstream proxy.Upstream
}

func (m machine) confine(cmd proc.Command, spec Spec) (confined proc.Command, cleanup func(), err error) {
	if err := checkSecrets(cmd, spec.Secrets); err != nil {
		return proc.Command{}, nil, err
	}
	b := new(box)
	confined, err = b.build(m, cmd, spec)
	if err != nil {
		b.dismantle()
		return proc.Command{}, nil, err
	}
	return confined, sync.OnceFunc(b.dismantle), nil
}

// A box holds the parts of one sandbox that have been made so far.
type box struct {
	warden     *stage.Warden
	scratch    *scratch
	proxy      *proxy.Proxy
	rules      *stage.Ruleset
	supervisor *supervisor.Supervisor
}

func (b *box) build(m machine, cmd proc.Command, spec Spec) (confined proc.Command, err error) {
	// The warden comes first, so that it starts up while the rest is prepared.
	b.warden, err = stage.StartWarden()
	if err != nil {
		return proc.Command{}, err
	}
	if err := os.MkdirAll(spec.Home, 0o700); err != nil {
		return proc.Command{}, fmt.Errorf("making the server's home folder: %w", err)
	}
	b.scratch, err = newScratch()
	if err != nil {
		return proc.Command{}, err
	}
	files, err := grant.Resolve(grant.Request{
		Command: cmd, Projects: spec.Projects, Read: spec.Read, Write: spec.Write, Make: spec.Make,
		Forbidden: spec.Forbidden,
		Code:      slices.Concat(spec.Code, []string{b.scratch.root}),
		Own:       slices.Concat(spec.Own, []string{spec.Home, b.scratch.temp}),
	})
	if err != nil {
		return proc.Command{}, err
	}
	b.rules, err = stage.NewRuleset(m.abi, files.Read, slices.Concat(files.Write, files.Devices))
	if err != nil {
		return proc.Command{}, err
	}
	b.proxy, err = proxy.New(proxy.Config{
		Hosts: spec.Hosts, Secrets: spec.Secrets, Blocked: spec.Blocked, Upstream: m.upstream,
	})
	if err != nil {
		return proc.Command{}, err
	}
	b.supervisor, err = supervisor.Start(b.proxy, files.Write)
	if err != nil {
		return proc.Command{}, err
	}

	cmd.Env, err = b.environment(cmd.Env, spec, files)
	if err != nil {
		return proc.Command{}, err
	}
	return stage.Command(cmd, b.rules, b.warden, b.supervisor.Socket), nil
}

// environment returns the server's variables as they must be inside the box.
func (b *box) environment(outside []string, spec Spec, files grant.Set) ([]string, error) {
	env := environment(slices.Clone(outside))
	env.rehome(spec.Home, b.scratch.temp)
	for _, name := range slices.Sorted(maps.Keys(files.Variables)) {
		env.suggest(files.Variables[name], name)
	}
	if len(spec.Hosts) == 0 {
		env.unset(trustVariables()...)
		return env, nil
	}
	err := env.trust(b.proxy.Authority(), b.scratch.root)
	return env, err
}

// dismantle kills the server first, and removes its files only when it is gone.
func (b *box) dismantle() {
	if b.warden != nil {
		b.warden.Stop()
	}
	if b.proxy != nil {
		b.proxy.Close()
	}
	if b.supervisor != nil {
		b.supervisor.Stop()
	}
	if b.rules != nil {
		_ = b.rules.Close()
	}
	if b.scratch != nil {
		b.scratch.remove()
	}
}

// checkSecrets refuses secrets that could not be kept from the server.
func checkSecrets(cmd proc.Command, secrets []Secret) error {
	const distinctive = 12 // a shorter value may be part of a path by chance
	for _, secret := range secrets {
		if secret.Value == "" || secret.Placeholder == "" || secret.Value == secret.Placeholder {
			return errors.New("a credential with hosts is empty or has no placeholder; give it a value")
		}
		token := secret.WithoutScheme().Value
		holds := func(text string) bool { return len(token) >= distinctive && strings.Contains(text, token) }
		if i := slices.IndexFunc(cmd.Env, holds); i >= 0 {
			name, _, _ := strings.Cut(cmd.Env[i], "=")
			return fmt.Errorf("the variable %s would give the server the value of a credential with hosts; "+
				"set it from that credential, or leave it out", name)
		}
		if slices.ContainsFunc(cmd.Args, holds) {
			return errors.New("an argument would give the server the value of a credential with hosts; " +
				"set it from that credential, or leave it out")
		}
	}
	return nil
}
