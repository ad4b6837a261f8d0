package dialog

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

const form = `{"message": "Who?\n::error::x\u001b[2J", "requestedSchema": {"type": "object", "required": ["name"],
	"properties": {
		"name": {"type": "string", "minLength": 2, "description": "Yours.\nMake this call?\u202e"},
		"size": {"type": "integer", "enum": [1, 2], "default": 1},
		"tags": {"type": "array", "items": {"anyOf": [{"const": "a"}, {"const": "\u001b"}]}},
		"sure": {"type": "boolean"}}}}`

// put puts a server's form to a dialog, and returns the result. It skips a request that the gate would refuse.
func put(t *testing.T, d *Dialog, request string) (*exact.Node, error) {
	t.Helper()
	if _, err := exact.Parse([]byte(request)); err != nil {
		t.Skip(err)
	}
	ctx, release := d.Context(t.Context())
	defer release()
	results, err := d.answer(ctx, []mcpclient.Question{{Server: "s", Input: state.Elicitation, Params: []byte(request)}})
	if err != nil {
		return nil, err
	}
	result, err := exact.Parse(results[0])
	if err != nil {
		t.Fatalf("%v in %s", err, results[0])
	}
	return result, nil
}

// Whatever a server asks, its text stays behind the margin, and it is answered only after a yes.
func FuzzAFormAtATerminal(f *testing.F) {
	const typed = "yes\n\nA\nAda\n3\n2\n[\"a\"]\ntrue\n"
	for _, request := range testdraw.Mutants(form, 200) {
		f.Add(request, typed)
	}
	for _, lines := range testdraw.Mutants(typed, 60) {
		f.Add(form, lines)
	}
	f.Fuzz(func(t *testing.T, request, typed string) {
		var shown strings.Builder
		d := &Dialog{Terminal: strings.NewReader(typed), Prompts: &shown}
		result, err := put(t, d, request)
		if err != nil {
			t.Fatal(err)
		}
		for range d.lines { // so that its reader ends
			continue
		}
		first, _, _ := strings.Cut(typed, "\n")
		if result.Get("action").Text() != "decline" && strings.TrimSpace(first) != "yes" {
			t.Errorf("%q gave %s", typed, result.Raw)
		}
		if !testdraw.IsInert(shown.String()) {
			t.Errorf("it is not inert:\n%q", &shown)
		}
		for line := range strings.Lines(shown.String()) {
			isOurs := line == "\n" || line == "The server s asks:\n" || strings.HasPrefix(line, `Type "yes" to answer`)
			if !isOurs && !strings.HasPrefix(line, margin) {
				t.Errorf("%q has no margin", line)
			}
		}
	})
}

// A prepared answer is given as it is, or not at all. One with a field that the form lacks is never given.
func FuzzAPreparedAnswer(f *testing.F) {
	const answer = `{"name": "Ada", "size": 2, "tags": ["a"], "sure": true}`
	for _, request := range testdraw.Mutants(form, 100) {
		f.Add(request, answer)
	}
	for _, content := range append(testdraw.Mutants(answer, 100), "null") {
		f.Add(form, content)
	}
	f.Fuzz(func(t *testing.T, request, content string) {
		if CheckForm([]byte(content)) != nil {
			return
		}
		result, err := put(t, &Dialog{Forms: []json.RawMessage{[]byte(content)}}, request)
		if err != nil {
			if request == form && content == answer || !testdraw.IsInert(err.Error()) {
				t.Errorf("%q", err)
			}
			return
		}
		given := testdraw.Parse(content)
		isDeclined := given.Kind() == 'n' && result.Get("action").Text() == "decline"
		if !isDeclined && !exact.Equal(result.Get("content"), given) {
			t.Errorf("%s became %s", content, result.Raw)
		}
		fields := testdraw.Parse(request).At("/requestedSchema/properties")
		for _, field := range given.Members() {
			if fields != nil && fields.Get(field.Name) == nil {
				t.Errorf("%q is no field of %s", field.Name, request)
			}
		}
	})
}
