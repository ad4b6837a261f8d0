package policy_test

import (
	"encoding/json"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

func TestPolicy(t *testing.T) {
	const limits, mutation = `"timeout":"20s","max_output":16777216`, `{"effects":["mutation"],"timeout":"20s","max_output":16777216}`
	for _, test := range []struct{ name, rules, hints, want string }{
		{"no allow", `{"allow":{"get":{},"get_x_*":{}}}`, `{}`, `null`},
		{"deny wins", `{"allow":{"get_x":{}},"deny":["*_x"]}`, `{}`, `null`},
		{"by name, no hints", `{"allow":{"get_x":{}}}`, `{}`, mutation},
		{"a pattern limits what the tool lacks", `{"allow":{"*":{"arguments":{"n":[1]}},"get_x":{}}}`, `{}`, `null`},
		{
			"unless its schema is said to be wrong", `{"allow":{"*":{"effects":[],"arguments":{"n":[1]},"validate":false}}}`, `{}`,
			`{` + limits + `,"skip_validation":true,"arguments":{"n":[1]}}`,
		},
		{"by name, writes", `{"allow":{"get_x":{}}}`, `{"readOnlyHint":false}`, mutation},
		{"by name, destroys", `{"allow":{"get_x":{}}}`, `{"destructiveHint":true}`, mutation},
		{"by name, read-only wins", `{"allow":{"get_x":{}}}`, `{"destructiveHint":true,"readOnlyHint":true}`, `{` + limits + `}`},
		{"by pattern, no hints", `{"allow":{"g*t*":{}}}`, `{}`, mutation},
		{"by pattern, not a boolean", `{"allow":{"*":{}}}`, `{"readOnlyHint":"true"}`, mutation},
		{"by pattern, read-only", `{"allow":{"*":{}}}`, `{"readOnlyHint":true}`, `{` + limits + `}`},
		{"declared none", `{"allow":{"*":{"effects":[]},"get_x":{}}}`, `{"readOnlyHint":false}`, `{` + limits + `}`},
		{"hints never relax", `{"allow":{"get_x":{"effects":["mutation"]}}}`, `{"readOnlyHint":true}`, mutation},
		{
			"union, and the name's own limits",
			`{"allow":{"*":{"effects":["network-read"],"timeout":"1s","max_output":5},"get_x":{"effects":["mutation"],"timeout":"9s"}}}`, `{}`,
			`{"effects":["mutation","network-read"],"timeout":"9s","max_output":5}`,
		},
		{
			"the strictest pattern",
			`{"timeout":"1s","allow":{"*":{"effects":[],"timeout":"9s","validate":false,"arguments":{"m":[1,2]}},` +
				`"get_*":{"timeout":"5s","validate":true,"arguments":{"m":[2.0,3]}}}}`, `{}`,
			`{"timeout":"5s","max_output":16777216,"arguments":{"m":[2]}}`,
		},
	} {
		var rules state.Allowlist
		if err := jsonv2.Unmarshal([]byte(test.rules), &rules); err != nil {
			t.Fatal(err)
		}
		got := json.RawMessage("null")
		tool := `{"inputSchema":{"allOf":[{"properties":{"m":{}}}]},"annotations":` + test.hints + `}`
		if result, allowed := policy.New(rules).Policy("get_x", []byte(tool)); allowed {
			got = exact.Marshal(result)
		}
		if !exact.Equal(testdraw.Parse(string(got)), testdraw.Parse(test.want)) {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
