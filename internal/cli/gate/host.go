package gate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A Host opens a gate to the [Remote] of other processes.
type Host struct {
	Own   Own
	Terms Terms // its own
	// Credentials returns the environment variables that a server's credentials are read from.
	Credentials func(server string) []string
}

// Serve answers until the listener is closed, and then waits for the requests that are under way.
// The end of ctx closes the listener, and ends those too.
func (h *Host) Serve(ctx context.Context, listener net.Listener) error {
	stop := context.AfterFunc(ctx, func() { _ = listener.Close() })
	defer stop()
	var requests sync.WaitGroup
	defer requests.Wait()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		requests.Add(1)
		// A caller learns of a failure here by getting no final reply.
		rescue.Then(func() error { return h.answer(ctx, conn) }, func(error) { requests.Done() })
	}
}

func (h *Host) answer(ctx context.Context, conn net.Conn) error {
	defer conn.Close()
	const farewell = time.Second
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(farewell)) })
	defer stop()
	input := bufio.NewReader(conn)
	r, arguments, err := readFrame[request](input)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	typed, typing := io.Pipe()
	defer typed.Close()
	rescue.Then(func() error { return passTyping(input, typing) }, func(error) { cancel(interrupted{}) })

	caller := &dialog.Dialog{Roots: r.Roots, Prompts: prompter{conn}}
	if r.HasTerminal {
		caller.Terminal = typed
	}
	for _, form := range r.Forms {
		caller.Forms = append(caller.Forms, form)
	}
	ctx = mcpclient.WithRestarts(ctx, func(restart mcpclient.Restart) {
		warning := "It has been restarted, because " + restart.Reason + ". What it kept from earlier calls is gone."
		_ = writeFrame(conn, reply{Warning: warning}, nil) // the final one would fail too
	})
	end, body, err := h.perform(ctx, r, Call{r.Server, r.Tool, arguments}, caller)
	end.Final = true
	end.Status = mcpclient.StatusOf(err)
	if err != nil {
		end.Error = h.message(err, r.Terms)
	}
	return writeFrame(conn, end, body)
}

// interrupted is why a request is cancelled when its caller leaves.
type interrupted struct{}

func (interrupted) Error() string { return "it was interrupted" }

func (interrupted) Is(target error) bool { return target == context.Canceled }

// passTyping returns when the caller closes its half of the connection.
func passTyping(input io.Reader, typing io.WriteCloser) error {
	defer typing.Close()
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		if strings.HasSuffix(lines.Text(), endOfTyping) {
			_ = typing.Close()
		}
		fmt.Fprintln(typing, lines.Text()) // once the pipe is closed, this drops it
	}
	return lines.Err()
}

func (h *Host) perform(ctx context.Context, r request, call Call, caller *dialog.Dialog) (reply, []byte, error) {
	if err := h.agree(r); err != nil {
		return reply{}, nil, err
	}
	ctx = mcpclient.WithNarrowing(ctx, r.Terms.narrowing())
	switch r.Operation {
	case opTool:
		t, err := h.Own.Tool(ctx, call.Server, call.Tool)
		if err != nil {
			return reply{}, nil, err
		}
		return listing([]mcpclient.Tool{t}), nil, nil
	case opList:
		tools, err := h.Own.List(ctx, call.Server)
		return listing(tools), nil, err
	case opCheck:
		return reply{}, nil, h.Own.Check(ctx, call)
	case opCall:
		result, err := h.Own.Call(ctx, call, caller)
		if result == nil {
			return reply{}, nil, err
		}
		return reply{IsError: result.IsError, Redacted: result.Redacted}, result.Raw, err
	}
	return reply{}, nil, fmt.Errorf("mcpctl exec has no operation %q", r.Operation)
}

func listing(tools []mcpclient.Tool) (r reply) {
	if tools != nil {
		r.Tools = []tool{}
	}
	for _, t := range tools {
		r.Tools = append(r.Tools, tool{t.Name, t.Definition, t.Policy})
	}
	return r
}

// message is what the command would have printed alone, unless it is exec that lacks a flag.
func (h *Host) message(err error, terms Terms) string {
	hasFlag := terms.AllowMutation || len(terms.AllowMutationOf) > 0
	if errors.Is(err, mcpclient.ErrMutation) && hasFlag && !h.Terms.AllowMutation {
		return fmt.Sprintf("%s\nInside exec, both the call and exec need it.", advice.Message(err))
	}
	return advice.Message(err)
}

// A prompter shows what is written to it on the caller's terminal.
type prompter struct{ conn net.Conn }

func (p prompter) Write(text []byte) (int, error) {
	return len(text), writeFrame(p.conn, reply{Prompt: string(text)}, nil)
}
