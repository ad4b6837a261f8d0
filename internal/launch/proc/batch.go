package proc

import (
	"errors"
	"strings"
)

// batchCommandLine returns the command line on which cmd.exe runs a .cmd file
// with its arguments as text. The usual Windows quoting would let & and % act.
func batchCommandLine(argv []string) (string, error) {
	// %cd:~,% expands to nothing, and parts a % from the name that follows it.
	escape := strings.NewReplacer(`"`, `""`, `%`, `%%cd:~,%`)
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("a .cmd launcher cannot be given an argument with a line break")
		}
		// Backslashes that come before a quote are doubled for the program behind the script.
		parts := strings.Split(arg, `"`)
		for j, part := range parts {
			parts[j] += part[len(strings.TrimRight(part, `\`)):]
		}
		quoted[i] = `"` + escape.Replace(strings.Join(parts, `"`)) + `"`
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(quoted, " ") + `"`, nil
}
