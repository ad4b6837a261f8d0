package session

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// readEvents returns what the SDK sees of a stream that answers request 1, and the answer that the request gets.
func readEvents(stream string) (forSDK string, got *answer, err error) {
	x := &exchange{answer: make(chan *answer, 1)}
	s := &Session{opts: new(Options), pending: make(map[int64]*exchange)}
	s.life, s.fail = context.WithCancelCause(context.Background())
	s.greeting.Store(&greeting{version: lastStateful})
	s.register(x)
	text, err := io.ReadAll(newEvents(io.NopCloser(strings.NewReader(stream)), s, x.id))
	if len(x.answer) > 0 {
		got = <-x.answer
	}
	return string(text), got, err
}

func TestTheSDKSeesNoMessage(t *testing.T) {
	const reply = `{"jsonrpc":"2.0","id":1,"result":{"a":1}}`
	const other = "event: message\n\n"
	empty := "event: message\ndata: " + string(emptyAnswer(1)) + "\n\n"
	for _, tt := range []struct {
		name, stream, forSDK, result string
		err                          error
	}{
		{"an answer", "event: message\ndata: " + reply + "\n\n", empty, `{"a":1}`, nil},
		{"on two lines, by CR, without an end", "data: {\rdata:" + reply[1:], empty, `{"a":1}`, nil},
		{"in a batch", `data: [{"jsonrpc":"2.0","method":"x"},` + reply + "]\n\n", empty, `{"a":1}`, nil},
		{"with its id as a string", `data: {"jsonrpc":"2.0","id":"1","result":2}` + "\n\n", empty, "2", nil},
		{"to another request", `data: {"jsonrpc":"2.0","id":2,"result":2}` + "\n\n", other, "", nil},
		{"an error without an id", `data: {"jsonrpc":"2.0","id":null,"error":{"code":1}}` + "\n\n", empty, "", nil},
		{"in another kind of event", "event: ping\ndata: " + reply + "\n\n", "", "", nil},
		{"where to resume", "id: 7\nretry: 50\ndata: [DONE]\n\n", "id: 7\nretry: 50\n\n", "", nil},
		{"where to post", "event: endpoint\ndata: /m?s=1\n\n", "event: endpoint\ndata:/m?s=1\n\n", "", nil},
		{"a repeated result", `data: {"jsonrpc":"2.0","id":1,"result":1,"result":2}` + "\n\n", "", "", errInvalid},
	} {
		forSDK, got, err := readEvents(tt.stream)
		result := string(cmp.Or(got, new(answer)).result.Raw)
		if forSDK != tt.forSDK || result != tt.result || !errors.Is(err, tt.err) {
			t.Errorf("%s: got %q, %q and %v, want %q, %q and %v", tt.name, forSDK, result, err, tt.forSDK, tt.result, tt.err)
		}
	}
}

// The SDK is told that a request has its answer exactly when it has.
func FuzzEvents(f *testing.F) {
	const stream = "id: 1\r\n: c\n\nevent: message\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":{}}\n\n"
	for _, text := range testdraw.Mutants(stream, 500) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		forSDK, got, _ := readEvents(stream)
		told := strings.Contains("\n"+forSDK, "\ndata: "+string(emptyAnswer(1))+"\n")
		if told != (got != nil) {
			t.Errorf("the request got %v, and the SDK %q", got, forSDK)
		}
	})
}
