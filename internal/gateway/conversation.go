package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A conversation is one call for a client of 2026-07-28, which cannot be sent a request. The call's questions are
// the result of the client's request, and the call waits here until another brings the answers.
// So what a person agrees to is kept by the gateway, and the client has only a ticket that works once.
type conversation struct {
	owner, topic string
	cancel       context.CancelFunc

	progress chan mcpclient.Progress
	rounds   chan round
	ended    chan outcome
	open     round // what the client has been asked; it belongs to whoever has taken the ticket
}

// A round is the questions that a call is waiting on.
type round struct {
	questions []mcpclient.Question
	answers   chan []json.RawMessage
}

type outcome struct {
	result *exact.Node
	err    error
}

// begin starts the work of a turn. It goes on when ctx has ended.
func (g *Gateway) begin(ctx context.Context, t *turn, work work) *conversation {
	life := visitOf(ctx).life
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(life, cancel)
	c := &conversation{
		owner: mcpclient.CallerOf(ctx).Name, topic: t.topic(ctx), cancel: cancel,
		progress: make(chan mcpclient.Progress, 16), rounds: make(chan round), ended: make(chan outcome, 1),
	}
	ctx = withAsker(ctx, t.inputs(), c.asker(g.stopping))
	ctx = mcpclient.WithProgress(ctx, func(p mcpclient.Progress) {
		select {
		case c.progress <- p:
		default: // nobody is listening
		}
	})
	var result *exact.Node
	rescue.Then(func() (err error) {
		result, err = work(ctx)
		return err
	}, func(err error) {
		stop()
		cancel()
		c.ended <- outcome{result, err}
	})
	return c
}

func (c *conversation) asker(stopping context.Context) mcpclient.Answerer {
	return func(ctx context.Context, questions []mcpclient.Question) ([]json.RawMessage, error) {
		r := round{questions, make(chan []json.RawMessage, 1)}
		for rounds := c.rounds; ; rounds = nil {
			select {
			case rounds <- r:
			case answers := <-r.answers:
				return answers, nil
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			case <-stopping.Done():
				return nil, errStopping
			}
		}
	}
}

var errStopping = errors.New("the gateway is stopping")

// answer gives the call what a turn has brought, and reports whether that was all that it had asked for.
func (c *conversation) answer(t *turn) bool {
	var answers []json.RawMessage
	for _, q := range c.open.questions {
		response := t.responses[q.Key]
		answer, err := json.Marshal(response)
		if response == nil || err != nil {
			return false
		}
		answers = append(answers, answer)
	}
	c.open.answers <- answers
	return true
}

// follow returns the end of the call or its next questions, whichever comes first.
func (c *conversation) follow(ctx context.Context, t *turn, waiting *conversations) (*exact.Node, error) {
	for {
		select {
		case p := <-c.progress:
			t.report(ctx, p)
		case c.open = <-c.rounds:
			return waiting.park(c)
		case end := <-c.ended:
			for len(c.progress) > 0 {
				t.report(ctx, <-c.progress)
			}
			return end.result, end.err
		case <-ctx.Done():
			c.cancel()
			return nil, ctx.Err()
		}
	}
}

// The bounds on conversations that wait for their clients.
const (
	maxWaiting = 100 // for each caller
	ticketLife = 15 * time.Minute
)

// conversations has those that wait for their clients. The zero value is empty.
type conversations struct {
	mu      sync.Mutex
	tickets map[string]ticket
	counts  map[string]int // by owner
}

type ticket struct {
	*conversation
	expiry *time.Timer
}

// park returns the result that asks a conversation's open questions.
func (cs *conversations) park(c *conversation) (*exact.Node, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.counts[c.owner] >= maxWaiting {
		c.cancel()
		message := fmt.Sprintf("%d calls of this caller are waiting for answers, which is the limit", maxWaiting)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: message}
	}
	if cs.tickets == nil {
		cs.tickets = make(map[string]ticket)
		cs.counts = make(map[string]int)
	}
	id := rand.Text()
	// The call gives up sooner by itself. Until this, a late client still learns how it ended.
	cs.tickets[id] = ticket{c, time.AfterFunc(ticketLife, func() { cs.take(id, c.topic) })}
	cs.counts[c.owner]++

	var requests []*exact.Node
	for _, q := range c.open.questions {
		params := &exact.Node{Name: "params", Raw: q.Params}
		requests = append(requests, exact.Object(exact.String(q.Input.Method()).Named("method"), params).Named(q.Key))
	}
	return exact.Object(
		exact.String("input_required").Named("resultType"),
		exact.Object(requests...).Named("inputRequests"),
		exact.String(id).Named("requestState"),
	), nil
}

// take returns nil unless a ticket is unused, and was given for this topic.
func (cs *conversations) take(id, topic string) *conversation {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	t, known := cs.tickets[id]
	if !known || t.topic != topic {
		return nil
	}
	t.expiry.Stop()
	delete(cs.tickets, id)
	cs.counts[t.owner]--
	if cs.counts[t.owner] == 0 {
		delete(cs.counts, t.owner)
	}
	return t.conversation
}
