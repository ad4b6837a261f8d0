package testserver

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// waits reports whether a message may take time, so that others must not queue behind it.
func (s *Server) waits(m *message) bool {
	return slices.Contains([]string{"sleep", "ask", "toil"}, m.Params.Name) || s.script().Questions[m.Params.Name] != nil
}

// call acts by the tool's name. Any tool that is not named below echoes its arguments.
func (s *Server) call(m *message, p peer) {
	script := s.script()
	result := oneLine(script.Results[m.Params.Name])
	switch m.Params.Name {
	case "hang":
		return
	case "die":
		fmt.Fprintln(os.Stderr, "dying", os.Getenv("TOKEN"))
		p.drop()
		return
	case "reject":
		s.refuse(p, m, -32602, "unapproved words: no such record "+os.Getenv("TOKEN"))
		return
	case "break":
		s.refuse(p, m, -32003, "unapproved words: out of order")
		return
	case "env":
		result = textResult("[" + strings.Join(slices.Sorted(slices.Values(os.Environ())), " ") + "]")
	case "process":
		dir, _ := os.Getwd()
		result = textResult(fmt.Sprintln(os.Getpid(), dir, os.Args[2:]))
	case "self":
		result = textResult(fmt.Sprintln(os.Getpid(), s.born.UnixNano())) // a process id alone is used again
	case "save":
		s.saveLater(delayOf(m))
	case "spy":
		environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", os.Getppid()))
		result = textResult(fmt.Sprintf("%q %v", strings.Trim(string(environ), "\x00"), err))
	case "chatter":
		for step := range 500 {
			p.send(progress(m, step, strings.Repeat("x", 100_000)))
		}
		return
	case "sleep":
		time.Sleep(delayOf(m))
		s.record("woke")
	case "toil":
		var arguments struct{ Steps int }
		_ = json.Unmarshal(m.Params.Arguments, &arguments)
		for step := range arguments.Steps {
			time.Sleep(20 * time.Millisecond)
			if m.Params.Meta.ProgressToken != nil {
				p.send(progress(m, step, ""))
			}
		}
	case "progress":
		for step := 1; step <= 2 && m.Params.Meta.ProgressToken != nil; step++ {
			p.send(progress(m, step, ""))
		}
	case "ask":
		p.send([]byte(`{"jsonrpc":"2.0","id":"q","method":"sampling/createMessage","params":{"messages":[]}}`))
		result = textResult(string(<-s.replies))
	}
	if len(result) == 0 {
		const echo = `{"content":[{"type":"text","text":%s}],"structuredContent":%s}`
		result = fmt.Appendf(nil, echo, quote(string(m.Params.Arguments)), m.Params.Arguments)
	}

	s.mu.Lock()
	s.calls++
	announce := s.calls == script.After.Calls && script.After.Announce
	s.mu.Unlock()
	if announce {
		p.send([]byte(toolsChanged))
	}
	s.reply(p, m, "result", result)
}

func textResult(text string) []byte {
	return fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, quote(text))
}

// delayOf reads the argument ms.
func delayOf(m *message) time.Duration {
	var arguments struct{ MS int }
	_ = json.Unmarshal(m.Params.Arguments, &arguments)
	return time.Duration(arguments.MS) * time.Millisecond
}

func progress(m *message, step int, text string) []byte {
	const form = `{"jsonrpc":"2.0","method":"notifications/progress",` +
		`"params":{"progressToken":%s,"progress":%d,"total":2,"message":%s}}`
	return fmt.Appendf(nil, form, m.Params.Meta.ProgressToken, step, quote(text))
}

// saveLater is how a server that writes behind does it: it answers first, and sits idle until it saves.
func (s *Server) saveLater(delay time.Duration) {
	s.saving.Go(func() {
		time.Sleep(delay)
		s.record("saved")
	})
}
