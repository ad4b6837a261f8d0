package definition_test

import (
	"testing"

	"github.com/mcpctl/mcpctl/internal/model/definition"
)

func TestAdmitsFreeText(t *testing.T) {
	for pattern, want := range map[string]bool{
		`.*`: true, `(?s).+`: true, `[^']+`: true, `\S+`: true, `\w{1,}`: true, `\p{Han}+`: true,
		`.{1,40}`: true, `([a-z]{1,8} ){1,6}`: true, `(\w{1,30}/){1,9}`: true, `a|.*`: true,
		`.`: true, `.{1,15}`: true, `[A-Za-z0-9_/]{1,40}`: true,

		`'[A-Za-z0-9_/+-]{1,40}'`: false, `\d+`: false, `[0-9a-fA-F-]+`: false, `v\d+(\.\d+)*`: false,
		`(Linux|macOS|Windows)`: false, `on [a-z]{1,30} today`: false, `\d+ .{1,3}`: false,
	} {
		const text = "Use 'Europe/Oslo' or 'UTC' if the user names no zone, on build7 today."
		if got := definition.AdmitsFreeText(pattern, text); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}
