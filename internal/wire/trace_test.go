package wire_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/wire"
)

func TestParseTrace(t *testing.T) {
	const id, span = "0123456789abcdef0123456789abcdef", "00000000000000a1"
	const parent = "00-" + id + "-" + span + "-01"
	for given, want := range map[wire.Trace]wire.Trace{
		{parent, "a=1,b=2"}:                   {parent, "a=1,b=2"},
		{"01" + parent[2:] + "-more", ""}:     {parent, ""},
		{parent, "a=1\r\nHost: x"}:            {parent, ""},
		{parent, strings.Repeat("a=1,", 200)}: {parent, ""},

		{"", "a=1"}:                                      {},
		{parent + "-more", ""}:                           {},
		{"ff" + parent[2:], ""}:                          {},
		{strings.ToUpper(parent), ""}:                    {},
		{strings.Replace(parent, "89ab", "8_ab", 1), ""}: {},
		{strings.Replace(parent, id, strings.Repeat("0", 32), 1), ""}: {},
		{strings.Replace(parent, "a1-", "00-", 1), ""}:                {},
	} {
		got := wire.ParseTrace(given.Parent, given.State)
		if got != want || (got.ID() == id) != (want.Parent != "") {
			t.Errorf("%q: got %q with the id %q, want %q", given, got, got.ID(), want)
		}
	}
}

func FuzzParseTrace(f *testing.F) {
	const ids = "-0123456789abcdef0123456789abcdef-00000000000000a1-01"
	for _, parent := range []string{"00" + ids, "01" + ids + "-more", "00" + ids + "\n"} {
		for _, state := range testdraw.Mutants("a=1, b=2", 30) {
			f.Add(parent, state)
		}
	}
	parentForm := regexp.MustCompile(`^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)
	stateForm := regexp.MustCompile(`^[ -~]{0,512}$`)
	f.Fuzz(func(t *testing.T, parent, state string) {
		got := wire.ParseTrace(parent, state)
		if got == (wire.Trace{}) {
			return
		}
		if !parentForm.MatchString(got.Parent) || !stateForm.MatchString(got.State) {
			t.Errorf("got %q", got)
		}
		if again := wire.ParseTrace(got.Parent, got.State); again != got {
			t.Errorf("%q is passed on as %q", got, again)
		}
	})
}
