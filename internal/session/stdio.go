package session

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

var errExited = errors.New("the server exited")

// A child is the stdio transport. The SDK's CommandTransport fails on a line that is not a message, such as a banner,
// and on closing signals only the process that it started, not those below it.
type child struct {
	opts    *Options
	process *proc.Process
	cleanup func()
	lines   *bufio.Reader
	found   []jsonrpc.Message // on the last line, and not yet read
	skipped skipped
	writing chan struct{} // a mutex that a context can give up on
	called  atomic.Bool   // it has got as far as a call
}

func startChild(opts *Options) (*child, error) {
	command, cleanup, err := opts.Command()
	if err != nil {
		return nil, err
	}
	if opts.Trace != nil && command.Stderr == nil {
		command.Stderr = &relay{secrets: opts.Secrets, report: func(line string) { opts.Trace("stderr: " + line) }}
	}
	process, err := proc.Start(command)
	if err != nil {
		cleanup()
		advice := "Check command and dir: relative paths start in the configuration's folder"
		if errors.Is(err, fs.ErrPermission) {
			advice = "Make the file executable, or name its interpreter in command"
		}
		return nil, fmt.Errorf("cannot start the server: %w\n%s", err, advice)
	}
	return &child{
		opts: opts, process: process, cleanup: cleanup,
		lines: bufio.NewReaderSize(process.Stdout, 64<<10), writing: make(chan struct{}, 1),
	}, nil
}

func (c *child) Close() {
	c.process.Stop()
	c.cleanup()
	if c.process.CutShort() {
		c.opts.Warn(fmt.Sprintf("It was still running %s after the end of its input, and was stopped. "+
			"If it needs longer to save its work, raise shutdown_timeout.", c.opts.ShutdownTimeout))
	}
}

func (c *child) Read(context.Context) (jsonrpc.Message, error) {
	for len(c.found) == 0 {
		line, err := readLine(c.lines, exact.MaxMessage)
		if errors.Is(err, errTooLarge) {
			return nil, err
		}
		var noise []byte
		c.found, noise = sift(line)
		c.skip(noise)
		// The last message may lack its line break.
		if err != nil && len(c.found) == 0 {
			return nil, errExited
		}
	}
	message := c.found[0]
	c.found = c.found[1:]
	return message, nil
}

func (c *child) skip(noise []byte) {
	const longest = 200
	if len(noise) == 0 {
		return
	}
	text := "(a line of more than 64 KiB)"
	if len(noise) <= longestLine {
		text = prose.Clip(c.opts.Secrets.Line(string(noise)), longest)
	}
	c.skipped.add(text)
	if c.opts.Trace != nil {
		c.opts.Trace("skipped on stdout: " + text)
	}
}

// Write never leaves half a line for the next message to join. One that it has begun counts as sent.
func (c *child) Write(ctx context.Context, message jsonrpc.Message, x *exchange) error {
	select {
	case c.writing <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	line := append(encode(message), '\n')
	n, err := c.writeUntil(ctx, line)
	x.sent.Store(n > 0)
	timedOut := errors.Is(err, os.ErrDeadlineExceeded)
	if timedOut && n > 0 {
		// Half a message cannot be taken back, and other calls still need the pipe.
		finish := func() error {
			_, err := c.process.Stdin.Write(line[n:])
			return err
		}
		rescue.Then(finish, func(error) { <-c.writing })
		return context.Cause(ctx)
	}
	<-c.writing
	switch {
	case timedOut:
		return context.Cause(ctx)
	case err != nil:
		return errExited
	}
	return nil
}

// writeUntil gives up when ctx is done, since a child that is not reading blocks the write.
func (c *child) writeUntil(ctx context.Context, line []byte) (int, error) {
	stdin := c.process.Stdin
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		if err := stdin.SetWriteDeadline(time.Now()); err != nil {
			_ = stdin.Close() // where pipes have no deadline, this is the way out
		}
	})
	n, err := stdin.Write(line)
	inTime := stop()
	if !inTime {
		<-interrupted
		_ = stdin.SetWriteDeadline(time.Time{}) // for the next write
	}
	return n, err
}

// explain adds what the child left behind: its exit status, the end of its stderr and the likely fix.
func (c *child) explain(err error) error {
	if _, answered := errors.AsType[*RPCError](err); answered {
		return err
	}
	hint := ""
	if errors.Is(err, errExited) {
		var status string
		status, hint = c.exit()
		err = fmt.Errorf("%w%s", err, status)
	}
	hint = strings.TrimSpace(hint + "\n" + c.opts.Hint)
	stderr := c.lastWords()
	// A server could write the same words, so they count only before it has been sent a call.
	if failure := c.opts.SandboxFailure(stderr); failure != nil && !c.called.Load() {
		return failure
	}
	if stderr != "" {
		err = fmt.Errorf("%w\nIts stderr ends with:\n%s", err, hidden.Lines("  | ", stderr))
	}
	if noise := c.skipped.String(); noise != "" {
		const form = "%w\nThis was skipped on its stdout, which is only for messages:\n%s"
		err = fmt.Errorf(form, err, hidden.Lines("  | ", noise))
	}
	if hint != "" {
		err = fmt.Errorf("%w\n%s", err, hint)
	}
	return err
}

// exit says how a child ended, and what is the likely fix.
func (c *child) exit() (status, hint string) {
	const notFound = 127
	state, exited := c.process.Exit(200 * time.Millisecond)
	if !exited {
		return ", or closed its input or output", ""
	}
	status = fmt.Sprintf(" (%s)", state)
	if state.ExitCode() == notFound {
		return status, `Status 127 means that a program was not found. ` +
			`The server gets only the declared environment: add inherit_env = ["PATH"].`
	}
	if c.called.Load() {
		return status, "" // one that lacks a variable rarely gets so far
	}
	return status, "The server gets only the declared environment: " +
		"if it lacks an environment variable, set that in env or name it in inherit_env."
}

// lastWords returns the end of the child's stderr. Secrets are replaced before it is shortened.
func (c *child) lastWords() string {
	const mostLines, mostBytes = 20, 2000
	text, cut := c.process.Stderr()
	if cut {
		text = c.opts.Secrets.Tail(text)
	} else {
		text = c.opts.Secrets.Text(text)
	}
	text = text[max(0, len(text)-mostBytes):]
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}
