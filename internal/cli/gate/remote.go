package gate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// Remote is the gate of the exec that this process runs in.
type Remote struct {
	Socket string
	Terms  Terms
	Warn   func(server, message string)
}

// Tool implements [Gate].
func (g Remote) Tool(ctx context.Context, server, name string) (mcpclient.Tool, error) {
	end, _, err := g.exchange(ctx, opTool, Call{Server: server, Tool: name}, new(dialog.Dialog))
	if err != nil {
		return mcpclient.Tool{}, err
	}
	if len(end.Tools) != 1 {
		return mcpclient.Tool{}, errors.New("mcpctl exec has answered without the tool")
	}
	return end.tools(server)[0], nil
}

// List implements [Gate].
func (g Remote) List(ctx context.Context, server string) ([]mcpclient.Tool, error) {
	end, _, err := g.exchange(ctx, opList, Call{Server: server}, new(dialog.Dialog))
	return end.tools(server), err
}

// Check implements [Gate].
func (g Remote) Check(ctx context.Context, call Call) error {
	_, _, err := g.exchange(ctx, opCheck, call, new(dialog.Dialog))
	return err
}

// Call implements [Gate].
func (g Remote) Call(ctx context.Context, call Call, caller *dialog.Dialog) (*mcpclient.Result, error) {
	end, body, err := g.exchange(ctx, opCall, call, caller)
	if len(body) == 0 {
		return nil, err
	}
	return &mcpclient.Result{Raw: body, IsError: end.IsError, Redacted: end.Redacted}, err
}

// tools is nil only if the reply has no list.
func (r reply) tools(server string) []mcpclient.Tool {
	if r.Tools == nil {
		return nil
	}
	tools := make([]mcpclient.Tool, len(r.Tools))
	for i, t := range r.Tools {
		tools[i] = mcpclient.Tool{Server: server, Name: t.Name, Definition: t.Definition, Policy: t.Policy}
	}
	return tools
}

// exchange makes one request, and returns the final reply with the error that it reports.
func (g Remote) exchange(ctx context.Context, op operation, call Call, caller *dialog.Dialog) (reply, []byte, error) {
	// Running alone in its place would lose the servers' state, and the limits of the exec.
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: g.Socket, Net: "unix"})
	if err != nil {
		return reply{}, nil, fmt.Errorf("the mcpctl exec that this runs in cannot be reached: %w\n"+
			"If it has ended, unset %s", err, SocketEnv)
	}
	defer conn.Close()
	r := request{
		Version: version.String(), Operation: op, Server: call.Server, Tool: call.Tool, Terms: g.Terms,
		Roots: caller.Roots, HasTerminal: caller.Terminal != nil,
	}
	for _, form := range caller.Forms {
		r.Forms = append(r.Forms, form)
	}
	if err := writeFrame(conn, r, call.Arguments); err != nil {
		return reply{}, nil, &mcpclient.Error{Status: mcpclient.StatusNotSent, Reason: "mcpctl exec has ended", Cause: err}
	}
	// The final reply still comes, and says whether the call was sent.
	stop := context.AfterFunc(ctx, func() { _ = conn.CloseWrite() })
	defer stop()

	end, body, err := g.follow(conn, call.Server, caller)
	switch {
	case err != nil && op == opCall:
		const reason = "mcpctl exec has ended during the call, which may have run"
		return reply{}, nil, &mcpclient.Error{Status: mcpclient.StatusUncertain, Reason: reason, Cause: err}
	case err != nil:
		return reply{}, nil, fmt.Errorf("mcpctl exec has ended: %w", err)
	case end.Status != mcpclient.StatusOK:
		return end, body, &mcpclient.Error{Status: end.Status, Reason: end.Error}
	}
	return end, body, nil
}

// follow passes between the socket and the person, until the final reply.
func (g Remote) follow(conn *net.UnixConn, server string, caller *dialog.Dialog) (reply, []byte, error) {
	// What is typed stays for the script, unless there is a question.
	relayTyping := sync.OnceFunc(func() {
		rescue.Then(func() error {
			_, err := io.Copy(conn, caller.Terminal)
			return err
		}, func(error) { fmt.Fprintln(conn, endOfTyping) })
	})
	replies := bufio.NewReader(conn)
	for {
		next, body, err := readFrame[reply](replies)
		switch {
		case err != nil || next.Final:
			return next, body, err
		case next.Warning != "":
			g.Warn(server, next.Warning)
		case caller.Terminal != nil:
			fmt.Fprint(caller.Prompts, next.Prompt)
			relayTyping()
		}
	}
}
