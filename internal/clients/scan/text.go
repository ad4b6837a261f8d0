package scan

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/text/columns"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// Message says in a sentence how a server stands. It is not escaped.
func (s Server) Message() string {
	standing := map[Status]string{
		Gated:     "is a gateway",
		Direct:    "reaches server " + s.Declared + " around the gate",
		Unmanaged: "is not declared",
	}
	message := fmt.Sprintf("%q in %s %s", s.Name, s.File, standing[s.Status])
	if s.Reason != "" {
		message += ": " + s.Reason
	}
	return message + "."
}

// Count returns how many servers have a status.
func (r Result) Count(status Status) (n int) {
	for _, s := range r.Servers {
		if s.Status == status {
			n++
		}
	}
	return n
}

// Secrets returns how many literal secrets there are.
func (r Result) Secrets() (n int) {
	for _, s := range r.Servers {
		n += len(s.Secrets)
	}
	return n
}

// Text returns the servers under their files, and a summary with what to do next.
func (r Result) Text() []byte {
	var b bytes.Buffer
	var rows [][]string
	for i, s := range r.Servers {
		rows = append(rows, []string{string(s.Status), s.Name, s.remarks()})
		if isLast := i+1 == len(r.Servers) || r.Servers[i+1].heading() != s.heading(); isLast {
			fmt.Fprintf(&b, "%s\n%s", hidden.Escape(s.heading()), columns.Format("  ", rows))
			rows = nil
		}
	}
	if len(r.Servers) > 0 {
		fmt.Fprintln(&b)
	}

	count := func(status Status) string { return humanize.Comma(int64(r.Count(status))) }
	fmt.Fprintf(&b, "%s: %s gated, %s direct, %s unmanaged. %s.\n", words.Count(len(r.Servers), "server"),
		count(Gated), count(Direct), count(Unmanaged), words.Count(r.Secrets(), "literal secret"))
	if r.Count(Unmanaged) > 0 {
		fmt.Fprintln(&b, `Declare what is unmanaged with "mcpctl import FILE --out NAME.mcp.hcl", or remove it.`)
	}
	if r.Count(Direct) > 0 {
		fmt.Fprintln(&b, `"mcpctl connect" puts what is direct behind the gate.`)
	}
	return b.Bytes()
}

func (s Server) heading() string {
	if s.Project != "" {
		return s.File + ", for " + s.Project
	}
	return s.File
}

func (s Server) remarks() string {
	var remarks []string
	if s.Declared != "" && s.Declared != s.Name {
		remarks = append(remarks, "declared as "+s.Declared)
	}
	if s.Disabled {
		remarks = append(remarks, "disabled")
	}
	if s.Reason != "" {
		remarks = append(remarks, s.Reason)
	}
	if s.Secrets != nil {
		remarks = append(remarks, "a literal secret in "+strings.Join(s.Secrets, " and in "))
	}
	return strings.Join(remarks, "; ")
}
