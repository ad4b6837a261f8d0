// Package proc runs a child process so that it, and all that it starts, can be ended.
package proc

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// Together these keep a child that will not exit from delaying us by a second.
const (
	inputGrace  = 250 * time.Millisecond // from the end of input to SIGTERM
	idleGrace   = 4 * time.Millisecond   // the same, for a child that is idle and has nothing to save
	signalGrace = 450 * time.Millisecond // from SIGTERM to the kill
	drainGrace  = 100 * time.Millisecond // for output that is still in a pipe
	poll        = 2 * time.Millisecond
)

// A Command says what to run. The child's environment is Env and nothing else.
type Command struct {
	Path string
	Args []string
	Env  []string
	Dir  string
	// Files are inherited as descriptors 3 and up. They stay the caller's to close.
	Files []*os.File
}

// A Process is a running child. The caller must call [Process.Stop].
type Process struct {
	Stdin, Stdout *os.File

	cmd     *exec.Cmd
	tree    *tree
	stderr  tail
	exited  chan struct{}
	stopped sync.Once
	patient atomic.Bool
}

// Start runs c.
func Start(c Command) (*Process, error) {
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
		Path: c.Path, Args: append([]string{c.Path}, c.Args...), Dir: c.Dir,
		Env:   append([]string{}, c.Env...), // nil would mean ours
		Stdin: childIn, Stdout: childOut, Stderr: &p.stderr, ExtraFiles: c.Files, WaitDelay: drainGrace,
	}
	if p.tree, err = startTree(p.cmd); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	rescue.Then(p.cmd.Wait, func(error) {
		close(p.exited)
		// A grandchild may hold the pipe open. The reader must still learn of the exit.
		_ = stdout.SetReadDeadline(time.Now().Add(drainGrace + signalGrace))
	})
	return p, nil
}

// BePatient makes [Process.Stop] give the child time to save its work even if it seems idle.
func (p *Process) BePatient() { p.patient.Store(true) }

// Stop ends the child and its descendants: first the end of input, then SIGTERM,
// so that a launcher such as "docker run" can clean up, then a kill.
func (p *Process) Stop() {
	p.stopped.Do(func() {
		if _, exited := p.Exit(0); !exited {
			p.tree.survey()
		}
		_ = p.Stdin.Close()
		// Some servers only sit out a timer after the end of their input.
		for deadline := time.Now().Add(inputGrace); time.Now().Before(deadline); {
			if _, exited := p.Exit(idleGrace); exited || !p.patient.Load() && p.tree.idle() {
				break
			}
		}
		if p.tree.terminate() {
			for deadline := time.Now().Add(signalGrace); p.tree.alive() && time.Now().Before(deadline); {
				if _, exited := p.Exit(poll); exited && p.tree.alive() {
					time.Sleep(poll)
				}
			}
		}
		p.tree.kill()
		<-p.exited
		_ = p.Stdout.Close()
	})
}

// Exit returns how the child ended, if it does so within wait.
func (p *Process) Exit(wait time.Duration) (*os.ProcessState, bool) {
	select {
	case <-p.exited:
	case <-time.After(wait):
	}
	select {
	case <-p.exited:
		return p.cmd.ProcessState, true
	default:
		return nil, false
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
	defer context.AfterFunc(ctx, p.Stop)()
	_ = p.Stdin.Close()
	var out bytes.Buffer
	_, _ = out.ReadFrom(p.Stdout) // the exit status tells of any failure
	<-p.exited
	if err = context.Cause(ctx); err == nil && !p.cmd.ProcessState.Success() {
		err = &exec.ExitError{ProcessState: p.cmd.ProcessState}
	}
	stderr, _ = p.Stderr()
	return out.Bytes(), stderr, err
}

// A tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 32 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > 2*keep {
		t.data, t.cut = append(t.data[:0], t.data[len(t.data)-keep:]...), true
	}
	return len(p), nil
}

func (t *tail) read() (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data), t.cut
}
