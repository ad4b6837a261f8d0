package testdraw

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Mutants returns text and n edits of it, the same each time. As the corpus of a
// fuzz test they make a short, repeatable run, which "go test -fuzz" cannot.
func Mutants(text string, n int) []string {
	random := rand.New(rand.NewPCG(1, uint64(len(text))))
	tokens := regexp.MustCompile(`(?s)"(?:\\.|[^"\\])*"|[\w.+-]+|\s+|.`).FindAllString(text, -1)
	values := []string{
		`null`, `true`, `{}`, `[]`, `""`, `-1`, `1e999999`,
		`"\u0000"`, `"${x}"`, `"\ud800"`, "\"\xff\"", `[[null]]`, `{"":{}}`, `"#"`,
	}
	mutants := []string{text}
	for len(tokens) > 0 && len(mutants) <= n {
		edited := slices.Clone(tokens)
		i := random.IntN(len(tokens))
		// Most edits swap one value for another, so that the text still parses.
		for tries := 0; tries < 5 && len(strings.TrimSpace(edited[i])) < 2; tries++ {
			i = random.IntN(len(tokens))
		}
		switch random.IntN(5) {
		case 0:
			edited[i] = ""
		case 1, 2:
			edited[i] = tokens[random.IntN(len(tokens))]
		default:
			edited[i] = values[random.IntN(len(values))]
		}
		mutants = append(mutants, strings.Join(edited, ""))
	}
	return mutants
}
