package batch_test

import (
	"bytes"
	"testing"

	"github.com/mcpctl/mcpctl/internal/cli/batch"
	"github.com/mcpctl/mcpctl/internal/cli/gate"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// Each line that is not blank gets one line of JSON, whatever it holds.
func FuzzBatch(f *testing.F) {
	client, err := mcpclient.Open("../../../mcpclient/testdata/mcpctl.lock.json", nil)
	if err != nil {
		f.Fatal(err)
	}
	defer client.Close()
	for _, text := range testdraw.Mutants(`{"id": [1], "server": "demo", "tool": "greet", "arguments": {"name": "a"}}`+"\r\n\n{\"id\": \"\xff\", \"tool\": 1}\n[\n", 300) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		var out bytes.Buffer
		if _, err := batch.Run(t.Context(), gate.Own{Client: client}, bytes.NewReader(in), &out, batch.Options{Check: true, KeepGoing: true}); err != nil {
			t.Fatal(err)
		}
		unanswered := 0
		text, _ := textfile.Decode(in)
		for line := range bytes.Lines(text) {
			unanswered += min(1, len(bytes.TrimSpace(line)))
		}
		for line := range bytes.Lines(out.Bytes()) {
			if members, err := exact.Members(line); err != nil || members["status"] == nil {
				t.Errorf("%q: %v", line, err)
			}
			unanswered--
		}
		if unanswered != 0 {
			t.Errorf("%q was answered with %q", in, &out)
		}
	})
}
