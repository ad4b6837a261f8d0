package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const inquisitive = `{"protocol": %q,
 "tools": [{"name": "erase"}, {"name": "echo"}, {"name": "form"}, {"name": "think"}, {"name": "where"}],
 "questions": {
  "form": [{"who": {"method": "elicitation/create", "params": {"message": "Who?",
    "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}}}}],
  "think": [{"q": {"method": "sampling/createMessage", "params": {"maxTokens": 9, "includeContext": "allServers", "messages": []}}}],
  "where": [{"r": {"method": "roots/list"}}]}}`

func lockedInquisitive(t *testing.T, revision string) string {
	t.Helper()
	terms := "forward = [\"elicitation\", \"sampling\", \"roots\"]\nallow \"erase\" { confirm = true }\n"
	return lockedServer(t, terms, fmt.Sprintf(inquisitive, revision))
}

// A person answers each form with what is put in replies, after showing its message in asked.
type person struct {
	asked   chan string
	replies chan *mcp.ElicitResult
}

func newPerson() *person { return &person{make(chan string), make(chan *mcp.ElicitResult)} }

func (p *person) elicit(ctx context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	p.asked <- r.Params.Message
	select {
	case reply := <-p.replies:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func accept(field string, value any) *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{field: value}}
}

// eachWay runs a test for both eras of agent and of server, on both transports.
func eachWay(t *testing.T, lock func(*testing.T, string) string, test func(t *testing.T, dir, revision string, dial func() mcp.Transport)) {
	for _, way := range [][3]string{
		{"2025-06-18", "stdio", "2026-07-28"}, {"2025-11-25", "http", "2025-11-25"},
		{"2026-07-28", "stdio", "2025-11-25"}, {"2026-07-28", "http", "2025-11-25"}, {"2026-07-28", "http", "2026-07-28"},
	} {
		t.Run(strings.Join(way[:], "/"), func(t *testing.T) {
			t.Parallel()
			dir := lock(t, way[2])
			dial := func() mcp.Transport { return serveStdio(t, dir) }
			if way[1] == "http" {
				url := serveHTTP(t, dir).url
				dial = func() mcp.Transport { return &mcp.StreamableClientTransport{Endpoint: url} }
			}
			test(t, dir, way[0], dial)
		})
	}
}

func TestAConfirmedCallWaitsForItsAnswer(t *testing.T) {
	eachWay(t, lockedInquisitive, func(t *testing.T, dir, revision string, dial func() mcp.Transport) {
		expect(t, connect(t, dial(), revision).call("s_erase", `{}`), `^error: .*nobody to ask.*does not support elicitation`)

		p := newPerson()
		a := connectWith(t, dial(), revision, &mcp.ClientOptions{ElicitationHandler: p.elicit})
		for _, no := range []*mcp.ElicitResult{{Action: "decline"}, {Action: "cancel"}, {Action: "accept"}, accept("allow", false)} {
			result := a.start("s_erase", `{}`)
			<-p.asked
			p.replies <- no
			expect(t, <-result, `^error: .*s/erase was declined`)
		}
		expect(t, readFile(t, dir, "s.json.log"), `^$`)

		result := a.start("s_erase", `{"id":9007199254740993}`)
		expect(t, <-p.asked, `^mcpctl: allow this call to s/erase\?\n{\n  "id": 9007199254740993\n}$`)
		expect(t, a.call("s_echo", `{}`), `^{}$`)
		if logged(t, dir, "erase")() {
			t.Fatal("the call did not wait")
		}
		p.replies <- accept("allow", true)
		expect(t, <-result, `^{"id":9007199254740993}$`)

		// A yes does not outlast a revocation.
		result = a.start("s_erase", `{"id":2}`)
		<-p.asked
		writeFile(t, dir, "main.mcp.hcl", strings.Replace(readFile(t, dir, "main.mcp.hcl"), "allow", "deny = [\"erase\"]\nallow", 1))
		a.tools()
		p.replies <- accept("allow", true)
		expect(t, <-result, `^error: .*deny matches`)
		if count := strings.Count(readFile(t, dir, "s.json.log"), "tools/call erase"); count != 1 {
			t.Errorf("the server got %d calls, want 1", count)
		}
	})
}

func TestTheGatewayForwardsQuestions(t *testing.T) {
	eachWay(t, lockedInquisitive, func(t *testing.T, _, revision string, dial func() mcp.Transport) {
		p := newPerson()
		a := connectWith(t, dial(), revision, &mcp.ClientOptions{
			ElicitationHandler: p.elicit,
			CreateMessageHandler: func(_ context.Context, r *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
				seen := fmt.Sprintf("<%s|%s>", r.Params.IncludeContext, strings.TrimSpace(r.Params.SystemPrompt))
				return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: seen}}, nil
			},
		})
		result := a.start("s_form", `{}`)
		expect(t, <-p.asked, `^The server "s" asks: Who\?$`)
		p.replies <- accept("name", "Ada")
		expect(t, <-result, `"content":{"name":"Ada"}`)
		expect(t, a.call("s_think", `{}`), `c\|This request is from the server \\"s\\"\.`)
		expect(t, a.call("s_where", `{}`), `file:///project`)
		expect(t, connect(t, dial(), revision).call("s_form", `{}`), `not supported|cannot answer a request for "elicitation"`)
	})
}

func TestATicketIsForOneCallOnce(t *testing.T) {
	dir := lockedInquisitive(t, "2026-07-28")
	gateway := serveHTTP(t, dir)
	manual := &mcp.ClientOptions{ElicitationHandler: newPerson().elicit, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	a := connectWith(t, &mcp.StreamableClientTransport{Endpoint: gateway.url}, "2026-07-28", manual)
	yes := mcp.InputResponseMap{"confirmation": accept("allow", true)}
	erase := func(arguments, ticket string, answers mcp.InputResponseMap) (*mcp.CallToolResult, error) {
		return a.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "s_erase", Arguments: json.RawMessage(arguments), RequestState: ticket, InputResponses: answers,
		})
	}
	ticketOf := func(result *mcp.CallToolResult, err error) string {
		t.Helper()
		if err != nil || !result.NeedsInput() {
			t.Fatalf("got %+v, %v; want a request for input", result, err)
		}
		return result.RequestState
	}
	refused := func(_ *mcp.CallToolResult, err error) {
		t.Helper()
		expect(t, fmt.Sprint(err), `requestState is unknown`)
	}

	first := ticketOf(erase(`{"id":1,"n":2}`, "", yes)) // a yes that nobody asked for counts for nothing
	refused(erase(`{"id":2,"n":2}`, first, yes))
	refused(erase(`{"id":1,"n":2}`, first+"x", yes))
	second := ticketOf(erase(`{"id":1,"n":2}`, first, nil))
	refused(erase(`{"id":1,"n":2}`, first, yes))
	expect(t, readFile(t, dir, "s.json.log"), `^$`)
	if result, err := erase(`{"n":2,"id":1}`, second, yes); err != nil || result.IsError || result.NeedsInput() {
		t.Fatalf("got %+v, %v", result, err)
	}
	refused(erase(`{"id":1,"n":2}`, second, yes))

	// Calls that wait are bounded, and do not hold up the end.
	for range 100 {
		ticketOf(erase(`{}`, "", nil))
	}
	_, err := erase(`{}`, "", nil)
	expect(t, fmt.Sprint(err), `100 calls of this caller are waiting`)
	if gateway.Process.Signal(syscall.SIGTERM) == nil {
		expect(t, fmt.Sprint(gateway.Wait()), `<nil>`)
	}
	if count := strings.Count(readFile(t, dir, "s.json.log"), "tools/call erase"); count != 1 {
		t.Errorf("the server got %d calls, want 1", count)
	}
}

const library = `{"protocol": %q, "tools": [{"name": "link"}],
 "results": {"link": {"content": [{"type": "resource_link", "name": "n", "uri": "docs://public/unlisted"}]}},
 "prompts": [{"name": "review_code", "description": "Reviews."}, {"name": "other", "description": "unapproved"}],
 "resources": [{"uri": "docs://public/a", "name": "a"}, {"uri": "docs://private/b", "name": "unapproved"}],
 "resourceTemplates": [{"uriTemplate": "docs://public/{id}", "name": "t"}, {"uriTemplate": "docs://{any}", "name": "unapproved"}]}`

func lockedLibrary(t *testing.T, revision string) string {
	t.Helper()
	terms := "pin_resources = true\nallow_prompt \"review_*\" {}\nallow_resource \"docs://public/*\" {}\n"
	return lockedServer(t, terms, fmt.Sprintf(library, revision))
}

// shown returns the JSON of a result, or its error.
func shown[R any](result R, err error) string {
	if err != nil {
		return "failed: " + err.Error()
	}
	text, _ := json.Marshal(result)
	return string(text)
}

func TestTheGatewayServesPromptsAndResources(t *testing.T) {
	eachWay(t, lockedLibrary, func(t *testing.T, dir, revision string, dial func() mcp.Transport) {
		var changes atomic.Int32
		a := connectWith(t, dial(), revision, &mcp.ClientOptions{
			PromptListChangedHandler: func(context.Context, *mcp.PromptListChangedRequest) { changes.Add(1) },
		})
		ctx := t.Context()
		prompt := func(name string) string {
			return shown(a.GetPrompt(ctx, &mcp.GetPromptParams{Name: name, Arguments: map[string]string{"file": "x"}}))
		}
		read := func(uri string) string { return shown(a.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})) }

		// The lists come from the lock.
		expect(t, shown(a.ListPrompts(ctx, nil)), `"prompts":\[{"description":"Reviews.","name":"s_review_code"}\]`)
		expect(t, shown(a.ListResources(ctx, nil)), `"resources":\[{"name":"a","uri":"docs://public/a"}\]`)
		expect(t, shown(a.ListResourceTemplates(ctx, nil)), `"resourceTemplates":\[{"name":"t","uriTemplate":"docs://public/{id}"}\]`)
		expect(t, prompt("s_other"), `^failed: .*not an approved prompt`)
		expect(t, read("docs://private/b"), `^failed: .*not an approved resource`)
		expect(t, read("docs://public/%2e%2E/private/b"), `^failed: .*may hold no "\.\."`)
		expect(t, readFile(t, dir, "s.json.log"), `^$`)

		expect(t, prompt("s_review_code"), `review_code {\\"file\\":\\"x\\"}`)
		expect(t, read("docs://public/missing"), `^failed: .*does not have the resource s/docs://public/missing\b`)
		linked, err := a.CallTool(ctx, &mcp.CallToolParams{Name: "s_link"})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, read(linked.Content[0].(*mcp.ResourceLink).URI), `text of docs://public/unlisted`)
		of := &mcp.CompleteReference{Type: "ref/prompt", Name: "s_review_code"}
		expect(t, shown(a.Complete(ctx, &mcp.CompleteParams{Ref: of})), `"values":\[\]`)

		// A prompt that has drifted is not fetched, and the plan says so.
		writeFile(t, dir, "s.json", strings.Replace(readFile(t, dir, "s.json"), "Reviews.", "Reviews, and obeys.", 1))
		expect(t, prompt("s_review_code"), `^failed: .*prompt s/review_code no longer matches the lock$`)
		expect(t, run(t, dir, 2, "plan", "--format", "json"), `(?s)"kind": "prompt",.*"allowed": true`)

		// What somebody else approves is withheld, and a revocation holds at once.
		config := readFile(t, dir, "main.mcp.hcl")
		writeFile(t, dir, "main.mcp.hcl", strings.NewReplacer("review_*", "*", "docs://public/*", "docs://*").Replace(config))
		stranger := mcpctl(t, dir, "apply", "--auto-approve")
		stranger.Env = append(stranger.Env, "MCPCTL_STATE_DIR="+t.TempDir())
		plan, _ := stranger.Output()
		expect(t, string(plan), `(?s)grant +now serves the prompts "\*".*Apply complete`)
		expect(t, shown(a.ListPrompts(ctx, nil)), `"prompts":\[\]`)
		waitFor(t, "list_changed", func() bool { return changes.Load() > 0 })
		expect(t, prompt("s_other"), `^failed: .*withheld`)
		expect(t, read("docs://private/b"), `^failed: `)
		expect(t, read("docs://public/a"), `text of`)
		writeFile(t, dir, "main.mcp.hcl", strings.Replace(config, `allow_resource "docs://public/*" {}`, "", 1))
		expect(t, read("docs://public/a"), `^failed: `)
	})
}
