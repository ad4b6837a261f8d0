package testserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// interview asks a script's questions in the way of its revision. The result has all that the client answered.
func (s *Server) interview(m *message, p peer) {
	script := s.script()
	rounds := script.Questions[m.Params.Name]
	if script.Protocol != stateless {
		var replies []string
		for _, round := range rounds {
			for _, key := range slices.Sorted(maps.Keys(round)) {
				p.send([]byte(`{"jsonrpc":"2.0","id":`), quote(key), []byte(","), oneLine(round[key])[1:])
				replies = append(replies, string(<-s.replies))
			}
		}
		s.finish(m, p, strings.Join(replies, " "))
		return
	}

	// The state is the number of the round, and the answers so far.
	number, replies, _ := strings.Cut(m.Params.RequestState, " ")
	round, _ := strconv.Atoi(number)
	replies += string(m.Params.InputResponses)
	s.record("capabilities %s", m.Params.Meta.Capabilities)
	if round == len(rounds) {
		s.finish(m, p, replies)
		return
	}
	requests, _ := json.Marshal(rounds[round])
	const form = `{"resultType":"input_required","inputRequests":%s,"requestState":%s}`
	s.reply(p, m, "result", fmt.Appendf(nil, form, requests, quote(fmt.Sprint(round+1, " ", replies))))
}

// finish answers for a tool or a prompt with one text.
func (s *Server) finish(m *message, p peer, text string) {
	result := textResult(text)
	if m.Method == "prompts/get" {
		result = fmt.Appendf(nil, `{"messages":[{"role":"user","content":{"type":"text","text":%s}}]}`, quote(text))
	}
	s.reply(p, m, "result", result)
}

// read has a resource at each URI but those that say that they are missing.
func (s *Server) read(m *message, p peer) {
	if strings.Contains(m.Params.URI, "missing") {
		s.refuse(p, m, -32002, "unapproved words: no such resource")
		return
	}
	text := quote("text of " + m.Params.URI + os.Getenv("TOKEN"))
	s.reply(p, m, "result", fmt.Appendf(nil, `{"contents":[{"uri":%s,"text":%s}]}`, quote(m.Params.URI), text))
}
