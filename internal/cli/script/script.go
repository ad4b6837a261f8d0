// Package script runs the user's own command, with the streams, the signals and the exit code that a shell gives it.
package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// The exit codes by which shells say that a command was not run.
const (
	notRunnable = 126
	notFound    = 127
)

// Interrupted is the exit code of a command that Ctrl-C has ended.
const Interrupted = 130

// A Command is run as it is, without a shell.
type Command struct {
	Args, Env      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// When Stop is closed the command gets Signal, and when Kill is closed it is killed.
	Stop, Kill <-chan struct{}
	Signal     func() os.Signal
}

// Run waits for a command, and returns its exit code.
func Run(c Command) (code int, err error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env = c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.WaitDelay = time.Second // for streams that are not files, and that it has left to another process
	signal := prepare(cmd)
	if err := cmd.Start(); err != nil {
		code = notRunnable
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			code = notFound
		}
		return code, fmt.Errorf("cannot run the command: %w", err)
	}
	ended := rescue.Go(cmd.Wait)
	for {
		select {
		case <-ended:
			return exitCode(cmd.ProcessState), nil
		case <-c.Stop:
			c.Stop = nil
			signal(c.Signal())
		case <-c.Kill:
			c.Kill = nil
			signal(os.Kill)
		}
	}
}
