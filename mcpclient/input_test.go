package mcpclient_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

const aForm = `{"q": {"method": "elicitation/create", "params": {"message": "Who?"}}}`

// inquisitive returns a project whose server asks once in form, and without end in nag.
func inquisitive(t *testing.T, revision string) *project {
	const script = `"protocol": %q, "tools": [{"name": "form"}, {"name": "nag"}, {"name": "hang"}], "questions": {"form": [%s], "nag": [%s]}`
	p := newProject(t, fmt.Sprintf(script, revision, aForm, strings.Repeat(aForm+",", 30)+aForm), "s")
	p.lock.Servers["s"].Launch.Forward = []state.Input{state.Elicitation}
	return p
}

func (p *project) setPolicy(tool string, change func(*state.Policy)) {
	policy := p.lock.Servers["s"].Policies[tool]
	change(&policy)
	p.lock.Servers["s"].Policies[tool] = policy
}

func answering(ctx context.Context, first func()) context.Context {
	return mcpclient.WithAnswers(ctx, func(context.Context, []mcpclient.Question) ([]json.RawMessage, error) {
		first()
		return []json.RawMessage{[]byte(`{"action": "decline"}`)}, nil
	}, state.Elicitation)
}

func TestTheTimeoutWaitsForAnAnswer(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			const timeout = time.Second
			p := inquisitive(t, revision)
			p.setPolicy("form", func(policy *state.Policy) { policy.Timeout = state.Duration(timeout) })
			ctx := answering(t.Context(), func() { time.Sleep(timeout * 3 / 2) })
			result, err := p.open(mcpclient.Options{}).Call(ctx, "s", "form", nil)
			if err != nil || !strings.Contains(result.Text(), `"action":"decline"`) {
				t.Fatalf("got %v, %v", result, err)
			}
		})
	}
}

func TestATimeoutIsADeadline(t *testing.T) {
	p := inquisitive(t, "2025-11-25")
	p.setPolicy("hang", func(policy *state.Policy) { policy.Timeout = state.Duration(time.Millisecond * 50) })
	_, err := p.open(mcpclient.Options{}).Call(t.Context(), "s", "hang", nil)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestQuestionsComeToAnEnd(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		asked := 0
		client := inquisitive(t, revision).open(mcpclient.Options{})
		_, _ = client.Call(answering(t.Context(), func() { asked++ }), "s", "nag", nil)
		if asked != 25 {
			t.Errorf("%s: the caller was asked %d times", revision, asked)
		}
	}
}

func TestARevokedCallIsNotContinued(t *testing.T) {
	p := inquisitive(t, "2026-07-28")
	client := p.open(mcpclient.Options{})
	_, err := client.Call(answering(t.Context(), func() { client.Reload(new(state.Lock), nil) }), "s", "form", nil)
	if mcpclient.StatusOf(err) != mcpclient.StatusUncertain || p.logged("s", "tools/call") != 1 {
		t.Errorf("got %v after %d requests", err, p.logged("s", "tools/call"))
	}
}

func TestCloseDoesNotWaitForAPerson(t *testing.T) {
	p := inquisitive(t, "2025-11-25")
	p.setPolicy("form", func(policy *state.Policy) { policy.Confirm = true })
	client := p.open(mcpclient.Options{})
	if _, err := client.Call(t.Context(), "s", "form", nil); !errors.Is(err, mcpclient.ErrUnconfirmed) {
		t.Errorf("with nobody to ask: %v", err)
	}
	closed := make(chan error)
	ctx := mcpclient.WithConfirm(t.Context(), func(ctx context.Context, _ mcpclient.Tool, _ json.RawMessage) (bool, error) {
		go func() { closed <- client.Close() }()
		<-ctx.Done()
		return true, nil // too late
	})
	_, err := client.Call(ctx, "s", "form", nil)
	if !errors.Is(err, mcpclient.ErrDeclined) || <-closed != nil || p.logged("s", "start") != 0 {
		t.Errorf("got %v", err)
	}
}
