package main

import (
	"maps"
	"net/http"
	"testing"

	"github.com/mcpctl/mcpctl/internal/wire"
)

func TestGatewayChecksParamHeaders(t *testing.T) {
	dir := lockedServer(t, "", `{"tools": [{"name": "echo", "inputSchema": {"type": "object", "properties": {
		"region": {"type": ["string", "null"], "x-mcp-header": "Region"},
		"dry": {"type": "boolean", "x-mcp-header": "Dry"},
		"page": {"type": "object", "properties": {"size": {"type": "integer", "x-mcp-header": "Size"}}}}}}]}`)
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
			answer, _ := answerTo(t, request)

			accepted := test.mismatch == ""
			want := `(?s)^200 .*"structuredContent"`
			if !accepted {
				want = `^400 .*"id":7,"error":{"code":-32020,"message":"the header ` + test.mismatch + ` does not match`
			}
			expect(t, answer, want)
			if sent := logged(t, dir, "tools/call")(); sent != accepted {
				t.Errorf("the call reached the server: %t, want %t", sent, accepted)
			}
		})
	}
}
