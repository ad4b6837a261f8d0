package mcpclient_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

func TestAnAnswerIsReadHoweverItIsFramed(t *testing.T) {
	for name, frame := range map[string]struct{ kind, form string }{
		"plain text":        {"text/plain", "%s"},
		"no type":           {"", "%s"},
		"a mark":            {asJSON, "\ufeff%s"},
		"a mark on events":  {asEvents, "\ufeffdata: %s\n\n"},
		"CR":                {asEvents, "event: message\rdata: %s\r\r"},
		"CRLF":              {asEvents, "event: message\r\ndata: %s\r\n\r\n"},
		"events with noise": {asEvents, "data: ping\n\ndata: {}\n\ndata: %s\n\ndata: [DONE]\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := behind(t, "2026-07-28", func(r passing) bool {
				if r.id == "" || r.method == "subscriptions/listen" {
					return false
				}
				answer := httptest.NewRecorder()
				r.pass(answer)
				r.send(frame.kind, answer.Code, "%s", fmt.Sprintf(frame.form, strings.TrimSpace(answer.Body.String())))
				return true
			})
			client := p.applied()
			p.call(client, "s", "echo", `{}`, mcpclient.StatusOK)
			p.call(client, "s", "echo", `{}`, mcpclient.StatusOK)
			if calls := p.logged("s", "tools/call echo"); calls != 2 {
				t.Errorf("the server got %d calls, want 2", calls)
			}
		})
	}
}

func TestToolsThatAreNullAtFirst(t *testing.T) {
	for name, nulls := range map[string]int32{"late": 1, "never": 1000} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var listings atomic.Int32
			p := behind(t, "2025-11-25", func(r passing) bool {
				if r.method != "tools/list" || listings.Add(1) > nulls {
					return false
				}
				r.send(asJSON, 200, `{"jsonrpc":"2.0","id":%s,"result":{"tools":null}}`, r.id)
				return true
			})
			if name == "late" {
				p.call(p.applied(), "s", "echo", `{}`, mcpclient.StatusOK)
			} else if err := p.apply(); err == nil || !strings.Contains(err.Error(), `"tools" are null`) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnErrorWithoutAnIDEndsItsCall(t *testing.T) {
	for kind, form := range map[string]string{asJSON: "%s", asEvents: "data: %s\n\n"} {
		p := behind(t, "2025-11-25", func(r passing) bool {
			if r.method == "tools/call" {
				r.send(kind, 200, form, `{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"it broke"}}`)
			}
			return r.method == "tools/call"
		})
		_, err := p.applied().Call(t.Context(), "s", "echo", nil)
		if mcpclient.StatusOf(err) != mcpclient.StatusUncertain || !strings.Contains(err.Error(), "it broke") {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}

func TestAnSSEStreamMustStartWithItsEndpoint(t *testing.T) {
	p := behind(t, "2025-11-25", func(r passing) bool {
		r.send(asEvents, 200, "data: %s\n\n", `{"jsonrpc":"2.0","method":"notifications/message"}`)
		_ = http.NewResponseController(r.ResponseWriter).Flush()
		<-r.Context().Done()
		return true
	})
	declared := p.config.Servers["s"]
	declared.Launch = state.Launch{SSE: declared.Launch.HTTP}
	declared.Options.StartupTimeout = state.Duration(10 * time.Second)
	if err := p.apply(); !strings.Contains(fmt.Sprint(err), `want "endpoint"`) {
		t.Errorf("got %v", err)
	}
}
