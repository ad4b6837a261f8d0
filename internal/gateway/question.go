package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// withAsker lets a call reach its agent, for the inputs that the agent says it can give.
// ask gets the questions as the agent is to see them.
func withAsker(ctx context.Context, inputs []state.Input, ask mcpclient.Answerer) context.Context {
	if slices.Contains(inputs, state.Elicitation) {
		ctx = mcpclient.WithConfirm(ctx, confirmer(ask))
	}
	relay := func(ctx context.Context, questions []mcpclient.Question) ([]json.RawMessage, error) {
		var all []mcpclient.Question
		for _, q := range questions {
			all = append(all, labelled(q))
		}
		return ask(ctx, all)
	}
	return mcpclient.WithAnswers(ctx, relay, inputs...)
}

// inputsOf returns what a client has declared that it can give.
func inputsOf(declared *mcp.ClientCapabilities) (inputs []state.Input) {
	if declared == nil {
		return nil
	}
	// A client that names no mode of elicitation takes forms.
	if modes := declared.Elicitation; modes != nil && (modes.Form != nil || modes.URL == nil) {
		inputs = append(inputs, state.Elicitation)
	}
	if declared.RootsV2 != nil {
		inputs = append(inputs, state.Roots)
	}
	if declared.Sampling != nil {
		inputs = append(inputs, state.Sampling)
	}
	return inputs
}

// labelled says in a question which server it is from. To the agent it would seem to be the gateway's own.
func labelled(q mcpclient.Question) mcpclient.Question {
	params := exact.Shallow(q.Params)
	prefix := func(member, label string) []byte {
		return params.With(member, exact.String(label+hidden.Controls(params.Get(member).Text()))).Raw
	}
	switch q.Input {
	case state.Elicitation:
		q.Params = prefix("message", fmt.Sprintf("The server %q asks: ", q.Server))
	case state.Sampling:
		q.Params = prefix("systemPrompt", fmt.Sprintf("This request is from the server %q.\n\n", q.Server))
	}
	return q
}

// confirmationForm has a field that starts out false, because some clients accept a form without any by themselves.
const confirmationForm = `{"type":"object","required":["allow"],"properties":{"allow":` +
	`{"type":"boolean","title":"Allow this call","default":false}}}`

func confirmer(ask mcpclient.Answerer) mcpclient.Confirmer {
	return func(ctx context.Context, tool mcpclient.Tool, arguments json.RawMessage) (bool, error) {
		message := fmt.Sprintf("mcpctl: allow this call to %s/%s?\n%s",
			tool.Server, hidden.Escape(tool.Name), hidden.EscapeJSON(exact.Indent(arguments)))
		form := &exact.Node{Name: "requestedSchema", Raw: []byte(confirmationForm)}
		params := exact.Object(exact.String(message).Named("message"), form)
		answers, err := ask(ctx, []mcpclient.Question{{Input: state.Elicitation, Key: "confirmation", Params: params.Raw}})
		if err != nil {
			return false, err
		}
		answer, _ := exact.Parse(answers[0]) // what cannot be read is no yes
		return answer.Get("action").Text() == "accept" && string(answer.At("/content/allow").JSON()) == "true", nil
	}
}

// askInSession sends each question as a request, as is done before 2026-07-28.
func (g *Gateway) askInSession(session *mcp.ServerSession) mcpclient.Answerer {
	return func(ctx context.Context, questions []mcpclient.Question) (answers []json.RawMessage, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(g.stopping, cancel) // no answer can come after that
		defer stop()
		for _, q := range questions {
			var answer json.RawMessage
			switch q.Input {
			case state.Elicitation:
				answer, err = send(ctx, q.Params, session.Elicit)
			case state.Sampling:
				answer, err = send(ctx, q.Params, session.CreateMessageWithTools)
			case state.Roots:
				answer, err = send(ctx, q.Params, session.ListRoots)
			}
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
		return answers, nil
	}
}

// send makes one of the SDK's typed requests, from JSON to JSON.
func send[P, R any](ctx context.Context, text []byte, request func(context.Context, *P) (*R, error)) ([]byte, error) {
	params := new(P)
	if err := json.Unmarshal(text, params); err != nil {
		return nil, err
	}
	result, err := request(ctx, params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
