package template_test

import (
	"slices"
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

func FuzzATemplateReadsBack(f *testing.F) {
	for _, text := range testdraw.Mutants("a$$${env:A}$${path:cwd}${path:cwd}/${env:1}$", 100) {
		f.Add(text, "/a$")
		f.Add("${path:cwd}{env:A}", text)
	}
	f.Fuzz(func(t *testing.T, text, dir string) {
		parts := template.Split(text)
		if diff := cmp.Diff(parts, template.Split(template.Join(parts...))); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
		credentials := func(text string) (all []string) {
			template.Expand(text, func(env string) string {
				all = append(all, env)
				return ""
			})
			return all
		}
		if placed := template.WithCwd(text, dir); template.UsesCwd(placed) || !slices.Equal(credentials(placed), credentials(text)) {
			t.Errorf("%q in the folder %q is %q", text, dir, placed)
		}
	})
}
