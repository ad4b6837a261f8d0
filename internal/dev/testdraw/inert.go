package testdraw

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Hostile is a text that would act on a terminal or on a pipeline's runner, or break a table, if it were printed as is.
const Hostile = "a\tb\r\n::error::c ##[error]d \x1b[2J\u202e\U000e0041 \xff\ve"

var runnersCommand = regexp.MustCompile(`(?m)^\s*::[A-Za-z].*::|##\[`)

// IsInert reports whether output is lines of visible text, in which a runner finds no command.
func IsInert(output string) bool {
	isHidden := func(r rune) bool { return r != '\n' && hidden.Is(r) }
	return utf8.ValidString(output) && !strings.ContainsFunc(output, isHidden) && !runnersCommand.MatchString(output)
}
