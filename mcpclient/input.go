package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A Question is a server's request for input. All of it but Server and Input is text that nobody has approved.
type Question struct {
	Server string
	Input  state.Input
	// Key tells it from the others that are asked with it.
	Key string
	// Params are those of the protocol's request, with credentials replaced.
	Params json.RawMessage
}

// An Answerer returns the protocol's result for each question, in order, such as
// {"action": "accept", "content": {...}} for an elicitation. It must return when ctx is done.
type Answerer func(ctx context.Context, questions []Question) ([]json.RawMessage, error)

type answersKey struct{}

type answers struct {
	answer Answerer
	inputs []state.Input
}

// WithAnswers returns a context in which a call can give these inputs to a server whose launch forwards them.
// answer may run on another goroutine than the call, and the call's timeout waits for it. A server before
// 2026-07-28 does not say which call a question is for, so it may go to any that the caller has in flight there.
func WithAnswers(ctx context.Context, answer Answerer, inputs ...state.Input) context.Context {
	return context.WithValue(ctx, answersKey{}, answers{answer, inputs})
}

// A MissingInput is the cause of an [Error] where a server needs inputs that the call could not give.
type MissingInput struct {
	Inputs []state.Input
	// Forwarded is true if the launch allows them, so that only [WithAnswers] is lacking.
	Forwarded bool
}

func (m *MissingInput) Error() string {
	var names []string
	for _, input := range m.Inputs {
		names = append(names, strconv.Quote(string(input)))
	}
	if m.Forwarded {
		return "this caller cannot answer a request for " + strings.Join(names, " or ")
	}
	return "the server's forward does not name " + strings.Join(names, " or ")
}

// lacks names first what no caller could give.
func (a *approval) lacks(inputs ...state.Input) error {
	barred := slices.DeleteFunc(slices.Clone(inputs), func(input state.Input) bool {
		return slices.Contains(a.server.locked.Launch.Forward, input)
	})
	if len(barred) > 0 {
		return &MissingInput{Inputs: barred}
	}
	return &MissingInput{Inputs: inputs, Forwarded: true}
}

// maxRounds is how often a server may ask during one call.
const maxRounds = 25

// An interview passes the questions of one call to its caller.
type interview struct {
	client   *Client
	approval *approval
	secrets  *secret.Redactor
	answers  // with only the inputs that are forwarded
	rounds   *atomic.Int32
}

func (c *call) interview(ctx context.Context, conn *connection) interview {
	given, _ := ctx.Value(answersKey{}).(answers)
	given.inputs = slices.DeleteFunc(slices.Clone(c.approval.server.locked.Launch.Forward), func(i state.Input) bool {
		return !slices.Contains(given.inputs, i)
	})
	return interview{c.client, c.approval, conn.secrets, given, &c.rounds}
}

// one answers a request that a server sends by itself.
func (i interview) one(ctx context.Context, input state.Input, params []byte) ([]byte, error) {
	q, err := i.question(string(input), input.Method(), params)
	if err != nil {
		return nil, err
	}
	results, err := i.ask(ctx, []Question{q})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// continuation answers the requests in a result. It returns the members that the call has in its next round.
func (i interview) continuation(ctx context.Context, result map[string][]byte) ([]byte, error) {
	var questions []Question
	for _, request := range exact.Shallow(result["inputRequests"]).Members() {
		members, _ := exact.Members(request.Raw) // without a method it is refused
		q, err := i.question(request.Name, exact.Text(members["method"]), members["params"])
		if err != nil {
			return nil, err
		}
		questions = append(questions, q)
	}
	memory := result["requestState"]
	if len(questions) == 0 && exact.Text(memory) == "" {
		return nil, errors.New("it did not say what it needs")
	}
	results, err := i.ask(ctx, questions)
	if err != nil {
		return nil, err
	}

	var responses []*exact.Node
	for n, q := range questions {
		responses = append(responses, &exact.Node{Name: q.Key, Raw: results[n]})
	}
	members := fmt.Appendf(nil, `,"inputResponses":%s`, exact.Object(responses...).Raw)
	if memory != nil {
		members = fmt.Appendf(members, `,"requestState":%s`, exact.Compact(memory))
	}
	return members, nil
}

// question refuses what the server was not told that it may ask for.
func (i interview) question(key, method string, params []byte) (Question, error) {
	inputs := state.Inputs()
	at := slices.IndexFunc(inputs, func(input state.Input) bool { return input.Method() == method })
	if at < 0 {
		return Question{}, errors.New("it is of a kind that mcpctl does not know")
	}
	input := inputs[at]
	switch {
	case !slices.Contains(i.inputs, input):
		return Question{}, i.approval.lacks(input)
	case int64(len(params)) > i.approval.Policy.MaxOutput:
		return Question{}, errors.New("it is larger than max_output")
	}

	params, _ = i.secrets.JSON(orNone(params))
	request, err := exact.Parse(params)
	switch mode := request.Get("mode").Text(); {
	case err != nil || request.Kind() != '{':
		return Question{}, errors.New("its parameters are not a JSON object with distinct members")
	case input == state.Elicitation && mode != "" && mode != "form":
		return Question{}, errors.New("only forms are passed on, and no link to follow")
	case input == state.Sampling && request.Get("tools") != nil:
		return Question{}, errors.New("it offers the model tools that nobody has approved")
	}
	// By includeContext a server would get to read what other servers have said.
	return Question{i.approval.Server, input, key, request.With("includeContext", nil).Raw}, nil
}

// ask returns one answer to each question, on one line.
func (i interview) ask(ctx context.Context, questions []Question) ([]json.RawMessage, error) {
	if i.rounds.Add(1) > maxRounds {
		return nil, fmt.Errorf("it has asked %d times, which is the limit", maxRounds)
	}
	if len(questions) == 0 {
		return nil, nil // it only wants to be called again with its state
	}
	ctx, release := i.client.awaiting(ctx)
	defer release()
	results, err := i.answer(ctx, questions)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, err
	case len(results) != len(questions):
		return nil, fmt.Errorf("%d answers were given to %d questions", len(results), len(questions))
	}
	completed := make([]json.RawMessage, len(results))
	for n, q := range questions {
		result, err := exact.Parse(results[n])
		if err != nil || result.Kind() != '{' {
			return nil, errors.New("an answer is not a JSON object")
		}
		completed[n] = exact.Compact(withDefaults(result, q).Raw)
	}
	return completed, nil
}

// withDefaults fills in what an accepted form leaves out, as the protocol has clients do.
func withDefaults(result *exact.Node, q Question) *exact.Node {
	if q.Input != state.Elicitation || result.Get("action").Text() != "accept" {
		return result
	}
	request, _ := exact.Parse(q.Params) // it has been parsed before
	content := result.Get("content")
	var defaults []*exact.Node
	for _, field := range request.At("/requestedSchema/properties").Members() {
		if content.Get(field.Name) == nil {
			defaults = append(defaults, field.Get("default").Named(field.Name))
		}
	}
	return result.With("content", exact.Object(slices.Concat(content.Members(), defaults)...))
}
