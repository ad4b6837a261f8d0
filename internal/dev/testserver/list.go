package testserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func (s *Server) listTools(m *message, p peer) {
	script := s.script()
	tools := script.Tools
	s.mu.Lock()
	if script.After.Calls > 0 && s.calls >= script.After.Calls {
		tools = script.After.Tools
	}
	place := s.pages % max(len(tools), 1)
	s.pages++
	s.mu.Unlock()
	if s.has("late") && !s.hasAllTools.Load() {
		tools = tools[:1]
	}
	if s.has("announce-first") {
		p.send([]byte(toolsChanged))
	}
	page, _ := strconv.Atoi(*cmp.Or(m.Params.Cursor, new("")))
	result := func(format string, args ...any) { s.reply(p, m, "result", fmt.Appendf(nil, format, args...)) }
	switch {
	case script.ToolsFile != "":
		text, _ := os.ReadFile(script.ToolsFile)
		s.reply(p, m, "result", []byte(`{"tools":`), text, []byte("}"))
	case s.has("fail-second-page") && page > 0:
		s.refuse(p, m, -32603, "the database is down; "+os.Getenv("TOKEN"))
	case s.has("no-list"):
		result(`{}`)
	case s.has("two-lists"):
		result(`{"tools":[],"tools":[{"name":"extra"}]}`)
	case s.has("endless-pages"):
		result(`{"tools":[],"nextCursor":"%d"}`, page+1)
	case s.has("repeat-cursor"):
		result(`{"tools":[],"nextCursor":"1"}`)
	case s.has("one-cursor") && place < len(tools)-1:
		result(`{"tools":[%s],"nextCursor":"next"}`, oneLine(tools[place]))
	case s.has("one-cursor"):
		result(`{"tools":[%s]}`, oneLine(tools[place]))
	case s.has("many-entries"):
		result(`{"tools":[%s{}],"nextCursor":"%d"}`, strings.Repeat("{},", 30_000), page+1)
	case s.has("large-pages"):
		result(`{"tools":[],"padding":"%s","nextCursor":"%d"}`, strings.Repeat("x", 30<<20), page+1)
	case s.has("large-message"):
		result(`{"tools":[],"padding":"%s"}`, strings.Repeat("x", 65<<20))
	case s.has("deep"):
		result(`{"tools":[{"name":"deep","x":%s%s}]}`, strings.Repeat("[", 300), strings.Repeat("]", 300))
	case s.has("empty-cursor") && m.Params.Cursor == nil:
		result(`{"tools":[%s],"nextCursor":""}`, oneLine(tools[0]))
	case s.has("empty-cursor"):
		s.list(m, p, "tools", tools[1:])
	case s.has("empty-cursor-means-end"):
		result(`{"tools":[%s],"nextCursor":""}`, joined(tools))
	default:
		s.list(m, p, "tools", tools)
	}
}

func joined(items []json.RawMessage) []byte {
	lines := make([][]byte, len(items))
	for i, item := range items {
		lines[i] = oneLine(item)
	}
	return bytes.Join(lines, []byte(","))
}

func (s *Server) list(m *message, p peer, member string, items []json.RawMessage) {
	start, _ := strconv.Atoi(*cmp.Or(m.Params.Cursor, new("")))
	end := len(items)
	next := ""
	if size := s.script().PageSize; size > 0 && start+size < end {
		end = start + size
		next = fmt.Sprintf(`,"nextCursor":"%d"`, end)
	}
	page := fmt.Appendf(nil, `{"ttlMs":3600000,"%s":[%s]%s}`, member, joined(items[start:end]), next)
	s.reply(p, m, "result", page)
}
