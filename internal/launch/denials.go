package launch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/template"
)

// reporter returns what tells of each block once, however often the child is started.
func (s *Server) reporter() func(sandbox.Block) {
	secrets := s.redactor()
	var told sync.Map
	return func(block sandbox.Block) {
		_, again := told.LoadOrStore(block, true)
		if !again {
			s.Blocked(secrets.Text(s.explain(block))) // the child chose the name
		}
	}
}

func (s *Server) explain(block sandbox.Block) string {
	host, grantable := block.Grant()
	granted := s.Launch.Stdio.Sandbox.Hosts
	patterns, _ := confinement.Patterns(granted) // they were checked before the start
	switch {
	case !grantable:
		return fmt.Sprintf("Its sandbox blocked %s.", block)
	case s.Offline && slices.ContainsFunc(patterns, block.IsWithin):
		return fmt.Sprintf("Its sandbox blocked %s, because this run is offline.", host)
	}
	return fmt.Sprintf("Its sandbox blocked %s. To grant it, write %s in the sandbox block.",
		block, describe("hosts", append(slices.Clone(granted), host.String())))
}

// hint says what to change if a confined child fails for want of a file.
func (s *Server) hint() string {
	block := s.Launch.Stdio.Sandbox
	hint := `It runs in a sandbox. If it was denied a file, add that path to read or write in its sandbox block, ` +
		`which now has ` + describe("read", block.Read) + " and " + describe("write", block.Write) + "."
	if len(block.Write) > 0 && !s.Writable {
		hint += " In this run write is read-only, because no tool of the server that changes something may be called."
	}
	return hint
}

// describe writes an attribute as a configuration would have it.
func describe[T ~string](attribute string, values []T) string {
	if len(values) == 0 {
		return "no " + attribute
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(strings.Replace(string(value), template.Cwd, "${path.cwd}", 1))
	}
	return fmt.Sprintf("%s = [%s]", attribute, strings.Join(quoted, ", "))
}
