// Package proc runs a child process so that it, and all that it starts, can be ended.
package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// A Command says what to run. The child's environment is Env and nothing else.
type Command struct {
	Path string
	Args []string
	Env  []string
	Dir  string
	// Files are inherited as descriptors 3 and up. They stay the caller's to close.
	Files []*os.File
	// Stderr, if set, gets all that the child writes there, until [Process.Stop] returns. It must not fail.
	Stderr io.Writer
}

// A Process is a running child. The caller must call [Process.Stop].
type Process struct {
	Stdin, Stdout *os.File

	cmd    *exec.Cmd
	tree   *tree
	stderr tail
	exited chan struct{}

	patience atomic.Int64 // a time.Duration
	stopped  sync.Once
	cutShort bool
}

// Start runs c. Before the first child, it hides our own environment from other processes.
func Start(c Command) (*Process, error) {
	conceal()

	// The pipes are ours because exec would close its own before they are read to the end.
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer childOut.Close()

	p := &Process{Stdin: stdin, Stdout: stdout, exited: make(chan struct{})}
	p.cmd = &exec.Cmd{
		Path:       c.Path,
		Args:       append([]string{c.Path}, c.Args...),
		Dir:        c.Dir,
		Env:        append([]string{}, c.Env...), // nil would mean ours
		Stdin:      childIn,
		Stdout:     childOut,
		Stderr:     &p.stderr,
		ExtraFiles: c.Files,
		WaitDelay:  drainGrace,
	}
	if c.Stderr != nil {
		p.cmd.Stderr = io.MultiWriter(&p.stderr, c.Stderr)
	}
	p.tree, err = startTree(p.cmd)
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	rescue.Then(p.cmd.Wait, func(error) {
		close(p.exited)
		// A grandchild may hold the pipe open. The reader must still learn of the exit.
		_ = stdout.SetReadDeadline(time.Now().Add(drainGrace + signalGrace))
	})
	return p, nil
}

// Exit returns how the child ended, if it does so within wait.
func (p *Process) Exit(wait time.Duration) (*os.ProcessState, bool) {
	select {
	case <-p.exited:
	case <-time.After(wait):
	}
	if !p.hasExited() {
		return nil, false
	}
	return p.cmd.ProcessState, true
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Stderr returns the end of what the child wrote there, and whether there was more before it.
func (p *Process) Stderr() (text string, cut bool) { return p.stderr.read() }

// Output runs c to its end, or until ctx is done, and returns what it wrote.
func Output(ctx context.Context, c Command) (stdout []byte, stderr string, err error) {
	p, err := Start(c)
	if err != nil {
		return nil, "", err
	}
	defer p.Stop()
	forget := context.AfterFunc(ctx, p.Stop)
	defer forget()

	_ = p.Stdin.Close()
	var out bytes.Buffer
	_, _ = out.ReadFrom(p.Stdout) // the exit status tells of any failure
	<-p.exited
	err = context.Cause(ctx)
	if err == nil && !p.cmd.ProcessState.Success() {
		err = &exec.ExitError{ProcessState: p.cmd.ProcessState}
	}
	stderr, _ = p.Stderr()
	return out.Bytes(), stderr, err
}
