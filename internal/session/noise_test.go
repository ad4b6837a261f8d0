package session

import (
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// sifted returns the messages of a line in short, and then its noise.
func sifted(line string) string {
	messages, noise := sift([]byte(line))
	var words []string
	for _, message := range messages {
		switch m := message.(type) {
		case *jsonrpc.Request:
			words = append(words, m.Method)
		case *answer:
			word := fmt.Sprint(m.ID.Raw())
			if m.doubtful {
				word += map[bool]string{false: "?", true: "!"}[m.Error != nil]
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ") + "|" + string(noise)
}

func TestSift(t *testing.T) {
	const one, two = `{"jsonrpc":"2.0","id":1,"result":{}}`, `{"result":{},"id":2,"jsonrpc":"2.0"}`
	const ours = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	for line, want := range map[string]string{
		one + "\r\n":                        "1|",
		"\ufeff" + one:                      "1|",
		one + two:                           "1 2|",
		"[" + one + ", " + two + "]":        "1 2|",
		"\x1b]0;title\a" + one:              "1?|\x1b]0;title\a",
		one + "done":                        "1?|done",
		`{"level":"info"}` + one:            `1?|{"level":"info"}`,
		"[INFO] { not json" + one:           "1?|[INFO] { not json",
		"Received: " + ours:                 "|Received:",
		`..{"jsonrpc":"2.0","method":"n"}`:  "n|..",
		`{"sent":` + one + `}`:              `|{"sent":` + one + `}`,
		`{"jsonrpc":"2.0","id":1,"meth...`:  `|{"jsonrpc":"2.0","id":1,"meth...`,
		`{"jsonrpc":"2.0","id":1,"result":`: `1!|{"jsonrpc":"2.0","id":1,"result":`,
		"[1, 2]":                            "|[1, 2]",
		// What a broken answer holds does not answer another request.
		`{"jsonrpc":"2.0","id":1,"result":[` + two: `1!|{"jsonrpc":"2.0","id":1,"result":[` + two,
	} {
		if got := sifted(line); got != want {
			t.Errorf("sift(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestNoiseHidesNoAnswer(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"\x1b[32m", "[INFO] ", "{ ", "}", "]", "50%\r", "{a: 1}", `{"a":1}`, "\xff", "'"}), 0, 40)
	testdraw.Check(t, 1000, func(t *rapid.T) {
		before, after := strings.Join(pieces.Draw(t, "before"), ""), strings.Join(pieces.Draw(t, "after"), "")
		if got := sifted(before + `{"jsonrpc":"2.0","id":7,"result":{}}` + after); !strings.HasPrefix(got, "7") {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzSift(f *testing.F) {
	for _, text := range testdraw.Mutants(`[INFO] {"jsonrpc":"2.0","id":1,"result":{"a":[1]}} [{"jsonrpc":"2.0","method":"ping","id":"p"}]`, 500) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		messages, noise := sift(line)
		if len(noise) > len(line) {
			t.Errorf("the noise is longer than the line: %q", noise)
		}
		for _, message := range messages {
			if m, ok := message.(*answer); ok && !m.doubtful && len(noise) > 0 {
				t.Error("an answer beside noise is taken without doubt")
			}
		}
	})
}
