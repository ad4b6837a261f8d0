package template_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/model/template"
)

func TestTextAndReferencesStayApart(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) (s string) {
		for range rapid.IntRange(0, 4).Draw(t, "pieces") {
			s += testdraw.OneOf(t, "$", "{", "${env:A}", "env:A}", "a")
		}
		return s
	})
	testdraw.Check(t, 1000, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		joined := template.Join(template.Part{Text: before}, template.Part{Env: "B"}, template.Part{Text: after})
		got := template.Expand(joined, func(name string) string { return "<" + name + ">" })
		if diff := cmp.Diff(before+"<B>"+after, got); diff != "" {
			t.Fatalf("%s: %s", joined, diff)
		}
	})
}
