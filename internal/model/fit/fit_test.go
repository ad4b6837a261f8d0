package fit_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/fit"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/state"
)

const open = `"inputSchema":{"type":"object","properties":{}}`

func object(members string) *exact.Node { return testdraw.Parse("{" + members + "}") }

// A fitCase has the members of an item before and after, and a part of what is said of it.
type fitCase struct{ written, want, said string }

func (c fitCase) check(t *testing.T, got *exact.Node, omitted []string, err error) {
	t.Helper()
	said := strings.Join(omitted, "; ")
	if err != nil {
		said = err.Error()
	}
	isRight := c.want == "" && err != nil || c.want != "" && exact.Equal(got, object(c.want))
	if !isRight || !strings.Contains(said, c.said) || c.said == "" && said != "" {
		t.Errorf("{%s}\n got %s (%s)\nwant {%s} (%s)", c.written, got.JSON(), said, c.want, c.said)
	}
}

var tools = []fitCase{
	{`"title":null,"description":null,"outputSchema":null,"annotations":[],"_meta":[],"icons":{},"execution":null`, open, ""},
	{`"inputSchema":[],"x-vendor":null`, open + `,"x-vendor":null`, ""},
	{`"description":["a"]`, open, `"description"`},
	{`"annotations":{"readOnlyHint":"true","title":null,"x":1}`, open + `,"annotations":{"x":1}`, "readOnlyHint"},
	{`"icons":[{"src":"a:b","sizes":"1x1 any","theme":"blue"},"a:c"]`, open + `,"icons":[{"src":"a:b","sizes":["1x1","any"]}]`, "icons"},
	{`"execution":{"taskSupport":"never"}`, open + `,"execution":{}`, "taskSupport"},
	{`"execution":{"taskSupport":"required"}`, ``, "task"},
	{`"_meta":{"most":-1.79769313486232E+308}`, open + `,"_meta":{"most":-1.7976931348623157e308}`, ""},
	{`"_meta":` + strings.Repeat(`{"a":`, 101) + `1` + strings.Repeat(`}`, 101), ``, "nested"},

	{`"inputSchema":{"type":["object","null"],"required":null}`, open, ""},
	{
		`"inputSchema":{"properties":{},"not":false,"nullable":true}`,
		`"inputSchema":{"type":"object","properties":{},"not":false}`, "",
	},
	{`"inputSchema":{"type":"string"}`, ``, "not describe an object"},
	{`"inputSchema":{"properties":{"a":{"type":"file"}}}`, ``, "validate = false"},
	{
		`"inputSchema":{"$ref":"#/$defs/a","$defs":{"a":{"type":"object","properties":{"b":{}}}}}`,
		`"inputSchema":{"type":"object","properties":{"b":{}},"$defs":{"a":{"type":"object","properties":{"b":{}}}}}`, "",
	},
	{
		`"inputSchema":{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"items":[{}]}}}`,
		`"inputSchema":{"type":"object","properties":{"a":{"prefixItems":[{}]}}}`, "",
	},
	{
		`"inputSchema":{"properties":{"a":{"$anchor":"a","oneOf":[{"pattern":"(?i)a"},{"pattern":"b"}]}}}`,
		`"inputSchema":{"type":"object","properties":{"a":{"$anchor":"a","anyOf":[{},{"pattern":"b"}]}}}`, "pattern",
	},
	{
		`"inputSchema":{"properties":{"a":{"x-mcp-header":"A"}}}`,
		`"inputSchema":{"type":"object","properties":{"a":{}}}`, "x-mcp-header",
	},

	{`"outputSchema":{"$id":"urn:a","id":"a","type":"object"}`, open + `,"outputSchema":{"type":"object"}`, ""},
	{`"outputSchema":{"properties":{"a":{"enum":[]}}}`, open, "outputSchema"},
	{`"outputSchema":{"$schema":"http://json-schema.org/draft-07/schema","$ref":"#/not","not":{}}`, open, "outputSchema"},
	{`"outputSchema":{"$async":true}`, open, "outputSchema"},
	{`"outputSchema":{"$ref":"#/$defs/Gone"}`, ``, "validate = false"},
}

func TestTool(t *testing.T) {
	for _, test := range tools {
		got, omitted, err := fit.Tool(object(test.written), true)
		test.check(t, got, omitted, err)
	}
}

func TestUncheckedTool(t *testing.T) {
	test := fitCase{
		`"inputSchema":{"properties":{"a":{"type":"file","title":"A"},"b":{"$ref":"urn:b"},"c":1}},"outputSchema":{"type":"object"}`,
		`"inputSchema":{"type":"object","properties":{"a":{"title":"A"},"b":{},"c":{}}}`, "$ref, properties, type",
	}
	got, omitted, err := fit.Tool(object(test.written), false)
	test.check(t, got, omitted, err)
}

func TestOlderTool(t *testing.T) {
	for _, test := range []fitCase{
		{`"inputSchema":{"properties":{"a":true,"b":false}}`, `"inputSchema":{"properties":{"a":{},"b":{"not":{}}}}`, ""},
		{`"outputSchema":{"properties":{"a":true}}`, `"outputSchema":{"type":"object","properties":{"a":{}}}`, ""},
		{`"outputSchema":{"anyOf":[{"type":"object"}]}`, `"outputSchema":{"type":"object","anyOf":[{"type":"object"}]}`, ""},
		{
			`"outputSchema":{"type":"array","items":{"$ref":"#"}}`,
			`"outputSchema":{"type":"object","required":["result"],` +
				`"properties":{"result":{"type":"array","items":{"$ref":"#/properties/result"}}}}`, "",
		},
		{`"name":"t","outputSchema":{"type":["object","string"]}`, `"name":"t"`, "before 2026-07-28"},
		{`"name":"t","outputSchema":{"type":"array","prefixItems":[{}],"items":false}`, `"name":"t"`, "before 2026-07-28"},
	} {
		got, omitted := fit.OlderTool(object(test.written))
		test.check(t, got, omitted, nil)
	}
}

func TestItem(t *testing.T) {
	for kind, tests := range map[state.Kind][]fitCase{
		state.KindPrompt: {
			{`"name":"p","arguments":null,"description":null`, `"name":"p"`, ""},
			{`"arguments":{"name":"a","required":"true","title":null}`, `"arguments":[{"name":"a","required":true}]`, ""},
			{`"arguments":[null,{"title":"A"}]`, `"arguments":[]`, "arguments"},
		},
		state.KindResource: {
			{`"uri":"a:b c","size":1.0e1,"mimeType":null`, `"uri":"a:b c","name":"a:b c","size":10`, ""},
			{`"uri":"notes/a.md"`, ``, "scheme"},
			{`"uri":"db://users:all"`, ``, "port"},
			{`"uri":"note://my note"`, ``, "host"},
			{`"uri":"db://a:b@[::1]:1/c:d","name":"n"`, `"uri":"db://a:b@[::1]:1/c:d","name":"n"`, ""},
			{
				`"uri":"a:","name":"n","annotations":{"audience":"user","priority":5,"lastModified":"2026-01-02T03:04:05"}`,
				`"uri":"a:","name":"n","annotations":{"audience":["user"]}`, "lastModified",
			},
		},
		state.KindResourceTemplate: {{
			`"uriTemplate":"{a}","annotations":{"priority":1,"lastModified":"2026-01-02T03:04:05.6+01:00"}`,
			`"uriTemplate":"{a}","name":"{a}","annotations":{"priority":1,"lastModified":"2026-01-02T03:04:05.6+01:00"}`, "",
		}},
	} {
		for _, test := range tests {
			got, omitted, err := fit.Item(kind, object(test.written))
			test.check(t, got, omitted, err)
		}
	}
}

var results = []struct{ revision, listed, written, want string }{
	{"2025-11-25", ``, `"content":[{"type":"text","text":"a","x":null}],"structuredContent":{},"x":1`, ``},
	{"2026-07-28", ``, `"content":[],"structuredContent":[1]`, ``},
	{"2025-11-25", ``, `"content":[],"structuredContent":[1]`, `"content":[],"structuredContent":{"result":[1]}`},
	{"2025-11-25", ``, `"content":null,"structuredContent":null,"isError":null,"_meta":[]`, `"content":[]`},
	{"2025-11-25", `"outputSchema":{}`, `"structuredContent":null`, `"content":[],"structuredContent":{"result":null}`},
	{"2025-11-25", `"outputSchema":{}`, `"structuredContent":{},"isError":true`, `"content":[{"type":"text","text":"{}"}],"isError":true`},
	{"2025-03-26", ``, `"structuredContent":{"a":1}`, `"content":[{"type":"text","text":"{\"a\":1}"}],"structuredContent":{"a":1}`},
	{"2025-03-26", ``, `"content":[{"type":"text","text":"{\"a\": 1}"}],"structuredContent":{"a":1}`, ``},
	{"2025-03-26", ``, `"content":[{"type":"text","text":"b"}],"structuredContent":{"result":"b"}`, ``},
	{"2025-03-26", ``, `"content":[{"type":"audio","data":"AA==","mimeType":"a/b"}]`, ``},
	{
		"2024-11-05", ``, `"content":[{"type":"audio","data":"AA==","mimeType":"a/b"}]`,
		`"content":[{"type":"resource","resource":{"uri":"mcpctl:audio","mimeType":"a/b","blob":"AA=="}}]`,
	},
	{"2025-06-18", ``, `"content":[{"type":"resource_link","uri":"a:b"}]`, `"content":[{"type":"resource_link","uri":"a:b","name":"a:b"}]`},
	{
		"2025-03-26", ``, `"content":[{"type":"resource_link","uri":"a:b"}]`,
		`"content":[{"type":"text","text":"{\"type\":\"resource_link\",\"uri\":\"a:b\"}"}]`,
	},
	{"2026-07-28", ``, `"content":[{"type":"json"},"a"]`, `"content":[{"type":"text","text":"{\"type\":\"json\"}"},{"type":"text","text":"a"}]`},
	{
		"", ``, `"content":{"type":"resource","annotations":null,"resource":{"uri":"a:b","text":"c","blob":null}}`,
		`"content":[{"type":"resource","resource":{"uri":"a:b","text":"c"}}]`,
	},
}

func TestToolResult(t *testing.T) {
	for _, test := range results {
		got := fit.ToolResult(exact.Shallow(object(test.written).Raw), test.revision, object(test.listed).Raw)
		if want := object(cmp.Or(test.want, test.written)); !exact.Equal(testdraw.Parse(string(got.Raw)), want) {
			t.Errorf("{%s} for %s\n got %s\nwant %s", test.written, test.revision, got.Raw, want.Raw)
		}
	}
}

// The Go SDK's client is the judge: it must be able to read whatever is listed or returned.
func FuzzClientsCanRead(f *testing.F) {
	seed := func(members string) {
		for _, mutant := range testdraw.Mutants("{"+members+"}", 40) {
			f.Add(mutant)
		}
	}
	for _, test := range tools {
		seed(test.written)
	}
	for _, test := range results {
		seed(test.written)
		seed(`"messages":[{"role":"system",` + test.written + `}]`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		written, _ := exact.Parse([]byte(text))
		if written.Kind() != '{' {
			return
		}
		read := func(fitted *exact.Node, into any) {
			err := json.Unmarshal(fitted.Raw, into)
			// A result's numbers and binary data are never changed.
			_, isTool := into.(*mcp.Tool)
			isOfData := !isTool && err != nil && (strings.Contains(err.Error(), "base64") || strings.Contains(err.Error(), "float64"))
			if err != nil && !isOfData {
				t.Errorf("%s became %s: %v", text, fitted.Raw, err)
			}
		}
		for _, checked := range []bool{true, false} {
			if tool, _, err := fit.Tool(written.With("name", exact.String("t")), checked); err == nil {
				older, _ := fit.OlderTool(tool)
				read(tool, new(mcp.Tool))
				read(older, new(mcp.Tool))
			}
		}
		read(fit.ToolResult(exact.Shallow(written.Raw), "2025-11-25", nil), new(mcp.CallToolResult))
		read(fit.PromptResult(exact.Shallow(written.Raw), "2025-11-25"), new(mcp.GetPromptResult))
	})
}

func TestAResultThatPassesTheGateFitsWhatIsListed(t *testing.T) {
	listed := 0
	testdraw.Check(t, 1500, func(t *rapid.T) {
		written := testdraw.OddSchema(t, 2)
		tool, _, err := fit.Tool(exact.Object(written.Named("outputSchema")), true)
		if err != nil {
			return
		}
		older, _ := fit.OlderTool(tool)
		output := older.Get("outputSchema")
		if output == nil {
			return
		}
		listed++
		gate, _ := validate.Compile(written, validate.Output)
		client, err := validate.Compile(output, validate.Output)
		if err != nil || !schema.IsPlain(output) || output.Get("type").Text() != "object" {
			t.Fatalf("%s is listed as %s: %v", written.Raw, output.Raw, err)
		}
		for range 20 {
			value := testdraw.Value(t, 2)
			meantObject := tool.At("/outputSchema/type") == nil && tool.At("/outputSchema/properties") != nil
			if meantObject && value.Kind() != '{' {
				continue
			}
			result := fit.ToolResult(exact.Object(value.Named("structuredContent")), "2025-11-25", tool.Raw)
			sent := testdraw.Parse(string(result.Get("structuredContent").Raw))
			if gate.Validate(value) == nil && client.Validate(sent) != nil {
				t.Fatalf("%s passes %s, but %s does not pass %s", value.Raw, written.Raw, sent.Raw, output.Raw)
			}
		}
	})
	if listed < 300 {
		t.Errorf("only %d schemas were listed, which proves little", listed)
	}
}
