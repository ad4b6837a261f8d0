package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func TestEachResultIsCheckedOutOnceAndOnOneLine(t *testing.T) {
	room := &cloakroom{results: make(map[string][]byte)}
	checkIn := room.checkIn(func(_ context.Context, method string, _ mcp.Request) (mcp.Result, error) {
		return &rawResult{text: fmt.Appendf(nil, "{\r\n  \"of\": %q\n}", method)}, nil
	})
	numbers := make(map[string][]byte)
	for _, method := range []string{"a b", "c"} {
		result, _ := checkIn(t.Context(), method, nil)
		numbers[method], _ = json.Marshal(result)
	}
	for method, number := range numbers {
		if got, want := string(room.checkOut(number)), `{"of":"`+method+`"}`; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := room.checkOut([]byte("{}")); string(got) != "{}" || len(room.results) > 0 {
		t.Errorf("the SDK's own result became %s, and %d are left", got, len(room.results))
	}
}

// Whatever a client writes, it reads only whole messages without hidden text, and its next request is answered.
func FuzzStdio(f *testing.F) {
	const greeting = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}` + "\n"
	const last = "\n" + `{"jsonrpc":"2.0","id":"the last of all","method":"tools/list"}` + "\n"
	const seed = `[{"jsonrpc":"2.0","id":1,"method":"tools/list"},{"jsonrpc":"2.0","id":"\u200b","method":"ping"}]` + "\r\n" +
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"s_t","arguments":{"a":[1]}}}` + "\n" +
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`
	for _, text := range testdraw.Mutants(seed, 200) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		if err := serving(t, "", io.Discard).ServeStdio(t.Context(), strings.NewReader(greeting+input+last), &out); err != nil {
			t.Fatal(err)
		}
		answered := false
		for line := range bytes.Lines(out.Bytes()) {
			whole, err := exact.Parse(line, exact.Lenient)
			if err != nil || !bytes.Equal(hidden.EscapeJSON(line), line) {
				t.Fatalf("%q: %v", line, err)
			}
			for _, message := range append(whole.Elements(), whole) {
				if result := message.Get("result"); result != nil && result.Kind() != '{' {
					t.Errorf("a result is %s", result.Raw)
				}
			}
			answered = answered || whole.Get("id").Text() == "the last of all" && whole.At("/result/tools/0/name").Text() == "s_t"
		}
		if !answered {
			t.Errorf("the last request has no answer in\n%s", &out)
		}
	})
}
