package session

import (
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// Whatever a server sends is refused, or is locked so that it reads back as no change.
func FuzzCatalog(f *testing.F) {
	for _, text := range testdraw.Mutants(`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a","n":1.0},{"name":"b"},{"name":"b"},null],"nextCursor":""}}`, 300) {
		f.Add([]byte(text))
	}
	for _, text := range testdraw.Mutants("{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"tools\":[{\"name\":\"\xff\"},{\"name\":\"c\",\"name\":\"d\"}]}}", 300) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		message, _ := decode(line)
		response, ok := message.(*answer)
		if !ok {
			return
		}
		p, err := readPage(response.result, listOf(state.KindTool), new(secret.Redactor))
		if err != nil {
			return
		}
		server := &state.Server{Launch: state.Launch{Stdio: &state.Stdio{Command: "x"}}}
		file(&server.Catalog, state.KindTool, p.entries)
		observed := &state.Lock{Servers: map[string]*state.Server{"s": server}}
		locked, err := state.Decode(observed.Encode())
		if err != nil {
			t.Fatal(err)
		}
		if changes := plan.Diff(locked, observed).Changes; changes != nil {
			t.Errorf("it reads back with the changes %+v", changes)
		}
	})
}
