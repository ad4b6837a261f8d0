package session

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/internal/secret"
)

func TestStderrIsFitForALogHoweverItIsCut(t *testing.T) {
	const token, phrase = "made-up-0123456789", "correct horse\nbattery staple"
	secrets := new(secret.Redactor)
	secrets.Add(token, "$TOKEN")
	secrets.Add(phrase, "$PHRASE")
	text := "with " + token + "\r\n\n\x1b[2J\nsaid " + phrase + ".\n" +
		strings.Repeat(" ", longestLine-9) + token + "\nunfinished"
	want := []string{
		"with $TOKEN", `\u001b[2J`, "said " + secret.Masked, secret.Masked + ".",
		"(a line of more than 64 KiB is left out)", "unfinished",
	}
	for _, size := range []int{1, 7, 4096, len(text)} {
		var got []string
		r := &relay{secrets: secrets, report: func(line string) { got = append(got, line) }}
		for piece := range slices.Chunk([]byte(text), size) {
			_, _ = r.Write(piece)
		}
		r.close()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("in pieces of %d:\n%s", size, diff)
		}
	}
}

func TestAFloodOnStderrIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []string
		r := &relay{secrets: new(secret.Redactor), report: func(line string) { got = append(got, line) }}
		fmt.Fprint(r, strings.Repeat("noise\n", 1000))
		time.Sleep(time.Second)
		fmt.Fprintln(r, "later")
		if diff := cmp.Diff([]string{"noise", "(900 more lines are left out)", "later"}, got[99:]); diff != "" {
			t.Error(diff)
		}
	})
}
