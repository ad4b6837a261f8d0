// Package workspace holds the steps of plan and apply for one configuration
// and its lock. It never prints.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// A Location says where the configuration and the lock are.
type Location struct {
	Config    string // a folder or a file; empty for the current folder
	Lock      string // empty for the lock beside the configuration
	Variables hclconfig.Options
	// NeedsLock makes a missing lock an error. Otherwise it is one that approves nothing.
	NeedsLock bool
}

// ConfigPath returns the folder or file of the configuration.
func (l Location) ConfigPath() string { return cmp.Or(l.Config, ".") }

// LockPath returns the path of the lock, which may not exist.
func (l Location) LockPath() string {
	dir := l.ConfigPath()
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return cmp.Or(l.Lock, filepath.Join(dir, state.FileName))
}

// LoadConfig reads the configuration.
func (l Location) LoadConfig() (*state.Config, error) {
	config, err := hclconfig.Load(l.ConfigPath(), &l.Variables)
	if errors.Is(err, hclconfig.ErrNoFiles) {
		err = fmt.Errorf("%w\nRun \"mcpctl init\" to write one, or name one with --config", err)
	}
	return config, err
}

// ReadLock reads a lock that must exist.
func (l Location) ReadLock() (*state.Lock, error) {
	l.NeedsLock = true
	file, err := l.readFile()
	if err != nil {
		return nil, err
	}
	return file.Lock, nil
}

func (l Location) readFile() (*state.File, error) {
	file, err := state.ReadFile(l.LockPath())
	if err == nil && l.NeedsLock && !file.Exists() {
		return nil, fmt.Errorf("there is no lock at %s\nRun \"mcpctl apply\" to review the servers and write it", file.Path)
	}
	return file, err
}

// Approved reads what the gate obeys. The configuration may be absent only where
// --lock names a lock to use by itself.
func (l Location) Approved() (*state.Lock, *state.Config, error) {
	w, err := Open(l)
	if errors.Is(err, hclconfig.ErrNoFiles) && l.Config == "" && l.Lock != "" {
		lock, err := l.ReadLock()
		return lock, nil, err
	} else if err != nil {
		return nil, nil, err
	}
	lock, err := w.lock()
	return lock, w.Config, err
}

// Stamp changes whenever a file that [Location.Approved] reads does.
func (l Location) Stamp() string {
	files, _ := hclconfig.Files(l.ConfigPath()) // their absence is part of the stamp
	var b strings.Builder
	for _, name := range append(append(files, l.LockPath()), l.Variables.VarFiles...) {
		if info, err := os.Stat(name); err == nil {
			fmt.Fprintln(&b, name, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
	}
	return b.String()
}

// Client opens the gate on the lock, narrowed by the configuration and by base, which may be nil.
func (l Location) Client(base *Base, opts mcpclient.Options) (*mcpclient.Client, error) {
	lock, config, err := l.Approved()
	if err != nil {
		return nil, err
	}
	if opts.Config = config; config == nil {
		opts.Dir = filepath.Dir(l.LockPath())
	}
	if base != nil {
		opts.Hold = func(address string, locked *state.Server) error {
			return base.Refusal(address, &locked.Launch, locked.Pins)
		}
	}
	return mcpclient.New(lock, &opts)
}

// A Workspace is a configuration that has been read, and its lock.
type Workspace struct {
	Location
	Config *state.Config
	file   func() (*state.File, error)
}

// Open reads the configuration. The lock, which may be large, is read meanwhile and waited for later.
func Open(l Location) (*Workspace, error) {
	var file *state.File
	read := rescue.Go(func() (err error) {
		file, err = l.readFile()
		return err
	})
	config, err := l.LoadConfig()
	if err != nil {
		return nil, err
	}
	return &Workspace{Location: l, Config: config, file: sync.OnceValues(func() (*state.File, error) {
		err := <-read
		return file, err
	})}, nil
}

func (w *Workspace) lock() (*state.Lock, error) {
	file, err := w.file()
	if err != nil {
		return nil, err
	}
	return file.Lock, nil
}

// Apply writes the lock that was proposed, if the file is still the one that was read.
func (w *Workspace) Apply(ctx context.Context, p *Proposal) error {
	file, err := w.file()
	if err == nil {
		err = file.Replace(ctx, p.Next)
	}
	if errors.Is(err, state.ErrChanged) {
		return fmt.Errorf("%w, so nothing was written\nRun \"mcpctl apply\" again", err)
	}
	return err
}
