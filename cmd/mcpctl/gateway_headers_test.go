package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// statelessCall returns the request for a tools/call of the revision without sessions. It asks for progress.
func statelessCall(t *testing.T, url, tool, arguments string) *http.Request {
	t.Helper()
	const form = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{` +
		`"progressToken":"p","io.modelcontextprotocol/protocolVersion":%q,` +
		`"io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"},` +
		`"io.modelcontextprotocol/clientCapabilities":{}}}}`
	body := strings.NewReader(fmt.Sprintf(form, tool, arguments, wire.Stateless))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set(wire.HeaderVersion, wire.Stateless)
	request.Header.Set(wire.HeaderMethod, "tools/call")
	request.Header.Set(wire.HeaderName, tool)
	return request
}

func TestGatewayChecksParamHeaders(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", declare("s"))
	writeFile(t, dir, "s.json", `{"tools": [{"name": "echo", "inputSchema": {"type": "object", "properties": {
		"region": {"type": ["string", "null"], "x-mcp-header": "Region"},
		"dry": {"type": "boolean", "x-mcp-header": "Dry"},
		"page": {"type": "object", "properties": {"size": {"type": "integer", "x-mcp-header": "Size"}}}}}}]}`)
	run(t, dir, 0, "apply", "--auto-approve")
	url := serveHTTP(t, dir).url

	const (
		region      = "Mcp-Param-Region"
		encodedName = "=?base64?c19lY2hv?="
	)
	tests := []struct {
		name      string
		arguments string
		headers   http.Header
		mismatch  string // the header that the refusal names
	}{
		{"equal", `{"region":"eu"}`, http.Header{region: {"eu"}}, ""},
		{"neither", `{}`, nil, ""},
		{"null", `{"region":null}`, nil, ""},
		{"encoded", `{"region":"é"}`, http.Header{region: {"=?base64?w6k=?="}}, ""},
		{"boolean", `{"dry":true}`, http.Header{"Mcp-Param-Dry": {"true"}}, ""},
		{"nested integer", `{"page":{"size":1e1}}`, http.Header{"Mcp-Param-Size": {"10"}}, ""},
		{"encoded name", `{"region":"eu"}`, http.Header{region: {"eu"}, wire.HeaderName: {encodedName}}, ""},

		{"different", `{"region":"us"}`, http.Header{region: {"eu"}}, region},
		{"no header", `{"region":"us"}`, nil, region},
		{"no header for an empty string", `{"region":""}`, nil, region},
		{"no argument", `{}`, http.Header{region: {"eu"}}, region},
		{"repeated", `{"region":"eu"}`, http.Header{region: {"eu", "us"}}, region},
		{"repeated, with no argument", `{}`, http.Header{region: {"", "us"}}, region},
		{"badly encoded", `{"region":"eu"}`, http.Header{region: {"=?base64?*?="}}, region},
		{"different integer", `{"page":{"size":11}}`, http.Header{"Mcp-Param-Size": {"10"}}, "Mcp-Param-Size"},
		{
			"different, with an encoded name", `{"region":"us"}`,
			http.Header{region: {"eu"}, wire.HeaderName: {encodedName}}, region,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeFile(t, dir, "s.json.log", "")
			request := statelessCall(t, url, "s_echo", test.arguments)
			maps.Copy(request.Header, test.headers)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			if err != nil {
				t.Fatal(err)
			}

			accepted := test.mismatch == ""
			want := `(?s)^200 .*"structuredContent"`
			if !accepted {
				want = `^400 .*"id":7,"error":{"code":-32020,"message":"the header ` + test.mismatch + ` does not match`
			}
			expect(t, fmt.Sprintf("%d %s", response.StatusCode, body), want)
			if sent := logged(t, dir, "tools/call")(); sent != accepted {
				t.Errorf("the call reached the server: %t, want %t", sent, accepted)
			}
		})
	}
}
