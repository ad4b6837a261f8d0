package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
)

func TestValidate(t *testing.T) {
	for _, test := range []struct{ schema, value, problem string }{
		{`{"$schema":"http://json-schema.org/draft-07/schema#","format":"email"}`, `"no"`, ""},
		{`{"$ref":"#/x/0","x":[{"items":{"format":"email"}}]}`, `["no"]`, ""},
		{`{"items":[{"type":"string"}]}`, `[1]`, "want string"},
		{`{"pattern":"^(?!x)\\_"}`, `"_"`, ""},
		{`{"pattern":"^\\p{L}+$"}`, `"é"`, ""},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "maximum"},
		{`{"type":"integer"}`, `1.0`, ""},
		{`{"required":["a"],"properties":{"a":{"anyOf":[{"default":1},{"type":"null"}]}}}`, `{}`, ""},
		{`{"properties":{"a":{"$ref":"#"}},"additionalProperties":false}`, `{"a":{"z":1,"y":1}}`, "'y', 'z' not allowed"},
		{`{"$ref":"#"}`, `1`, "circle"},
		{`{"$ref":"file:///etc/hostname"}`, `1`, "none is ever fetched"},
		{`{"$ref":"http://127.0.0.1:1/s"}`, `1`, "none is ever fetched"},
		{`{"type":"text"}`, `1`, "/type"},
	} {
		v, err := validate.Compile(testdraw.Parse(test.schema), validate.Input)
		if err == nil {
			err = v.Validate(testdraw.Parse(test.value))
		}
		if (err == nil) != (test.problem == "") || !strings.Contains(fmt.Sprint(err), test.problem) {
			t.Errorf("%s against %s: %v, want %q", test.value, test.schema, err, test.problem)
		}
	}
}
